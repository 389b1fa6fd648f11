"""Chooses the PTX instructions of a word program.

The assembler joins `mad.lo.cc` and a following `madc.hi.cc` into one wide multiply-add, whose
addend and result are each an aligned pair of registers. So a product is fused into a chain of
additions only where both of its halves enter it in turn, and the words that they meet were not
born in the other halves of such pairs.
"""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from fieldgen.ir.word.program import Op, Value, Word, WordProgram
from fieldgen.targets.ptx.chains import Chain, unbroken_runs

WIDE_REGISTER = "w"
_ONES = 0xFFFFFFFF
_LOGIC = {"and": "and.b32", "or": "or.b32", "xor": "xor.b32", "mul_low": "mul.lo.u32"}
_SHIFTS = {"shl": "shl.b32", "shr": "shr.u32", "funnel": "shf.r.wrap.b32"}


class Instruction(NamedTuple):
    """The first operand is the result. Registers are t0, t1... and predicates q0, q1..."""

    name: str
    operands: tuple[str, ...]


class Listing:
    """`inputs` and `outputs` hold the register of each load or argument, and of each store."""

    def __init__(self, code: WordProgram) -> None:
        ops = [op for op in code.live_ops() if op.kind != "note"]
        self.instructions: list[Instruction] = []
        self.inputs: dict[Op, str] = {}
        self.registers = self.predicates = 0
        self._makers = {word: op for op in ops for word in op.results}
        self._uses = Counter(arg for op in ops for arg in op.args)
        self._names: dict[Value, str] = {}
        self._masks: dict[Value, str] = {}
        self._tests: dict[Value, str] = {}
        self._halves: dict[Value, str] = {}  # Which half of a pair of registers a word is in.
        for run in unbroken_runs(ops):
            self._run(run)
        self.outputs = {op: self._name(op.args[0]) for op in ops if op.kind == "store"}

    def _register(self) -> str:
        self.registers += 1
        return f"t{self.registers - 1}"

    def _emit(self, name: str, *operands: str) -> str:
        self.instructions.append(Instruction(name, (result := self._register(), *operands)))
        return result

    def _name(self, value: Value) -> str:
        """Returns the operand for a value, which is computed here if this is its first use."""
        if not isinstance(value, Word):
            return str(value) if value < 10 else f"{value:#x}"
        if value not in self._names:
            self._compute(value)
        return self._names[value]

    def _mask(self, bit: Value) -> str:
        if bit not in self._masks:
            self._masks[bit] = self._emit("neg.s32", self._name(bit))
        return self._masks[bit]

    def _test(self, bit: Value) -> str:
        if bit not in self._tests:
            tested = self._masks.get(bit) or self._name(bit)
            self._tests[bit] = f"q{self.predicates}"
            self.predicates += 1
            self.instructions.append(Instruction("setp.ne.u32", (self._tests[bit], tested, "0")))
        return self._tests[bit]

    def _compute(self, word: Word) -> None:
        op = self._makers[word]
        if word in self._masks:  # It is a borrow, which left the flag as a mask.
            name = self._emit("neg.s32", self._masks[word])
        elif op.kind in ("load", "argument"):
            name = self.inputs[op] = self._register()
        elif op.kind == "mul":
            name = self._product(op, word)
        elif op.kind == "mask":
            name = self._mask(op.args[0])
        elif op.kind == "select":
            choices = [self._name(op.args[2]), self._name(op.args[1])]
            name = self._emit("selp.b32", *choices, self._test(op.args[0]))
        elif op.kind in _SHIFTS:
            name = self._emit(_SHIFTS[op.kind], *map(self._name, op.args), str(op.count))
        else:
            name = self._emit(_LOGIC[op.kind], *map(self._name, op.args))
        self._names[word] = name

    def _product(self, op: Op, wanted: Word) -> str:
        """Returns one half of a product that is not fused. If both are used, both are made."""
        factors = [self._name(arg) for arg in op.args]
        low, high = op.results
        if not (self._uses[low] and self._uses[high]):
            return self._emit("mul.lo.u32" if wanted is low else "mul.hi.u32", *factors)
        self._names |= {low: self._register(), high: self._register()}
        pair = f"{{{self._names[low]}, {self._names[high]}}}"
        self.instructions += [
            Instruction("mul.wide.u32", (WIDE_REGISTER, *factors)),
            Instruction("mov.b64", (pair, WIDE_REGISTER)),
        ]
        return self._names[wanted]

    def _fused_products(self, run: Chain) -> dict[Op, tuple[Op, str, Value]]:
        """Returns the product, its half and the other addend, for each link that multiplies."""
        fused: dict[Op, tuple[Op, str, Value]] = {}
        for first, second in pairwise(run if run[0].kind == "add" else ()):
            for low, under in (first.args[1::-1], first.args[:2]):
                product = self._makers.get(low) if isinstance(low, Word) else None
                if first in fused or not product or product.kind != "mul":
                    continue
                high = product.results[1]
                if product.results[0] is not low or high not in second.args[:2]:
                    continue
                over = second.args[second.args[0] is high]
                alone = self._uses[low] == self._uses[high] == 1
                if alone and self._half(under) != "hi" and self._half(over) != "lo":
                    fused |= {first: (product, "lo", under), second: (product, "hi", over)}
        return fused

    def _half(self, value: Value) -> str:
        op = self._makers.get(value) if isinstance(value, Word) else None
        if op and op.kind == "mul":
            return "lo" if op.results[0] is value else "hi"
        return self._halves.get(value, "")

    def _run(self, run: Chain) -> None:
        kind, carry_in = run[0].kind, run[0].args[2]
        fused = self._fused_products(run)
        if carry_in != 0 and kind == "add":
            self._emit("add.cc.u32", self._name(carry_in), self._name(_ONES))
        elif carry_in != 0:
            self._emit("sub.cc.u32", "0", self._masks.get(carry_in) or self._name(carry_in))
        for link in run:
            result, carry = link.results
            takes = "c" if link is not run[0] or carry_in != 0 else ""
            gives = ".cc" if self._uses[carry] else ""
            if link in fused:
                product, half, addend = fused[link]
                name, args = f"mad{takes}.{half}{gives}.u32", [*product.args, addend]
                self._halves[result] = half
            else:
                name, args = f"{kind}{takes}{gives}.u32", list(link.args[:2])
            self._names[result] = self._emit(name, *map(self._name, args))
            if self._uses[carry] > (link is not run[-1]):
                kept = self._names if kind == "add" else self._masks
                kept[carry] = self._emit(f"{kind}c.u32", "0", "0")
