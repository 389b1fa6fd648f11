"""Prints a WordProgram as C statements without branches. templates/words.h.j2 has their helpers."""

from fieldgen.ir.word.program import Op, Value, Word, WordProgram
from fieldgen.targets.order import streamed

_OPERATORS = {"and": "&", "or": "|", "xor": "^", "mul_low": "*"}


class Printer:
    def __init__(self, code: WordProgram, prefix: str) -> None:
        self.code = code
        self.prefix = prefix
        self.ops = streamed(code).ops
        self.used = {arg for op in self.ops for arg in op.args}
        self.names: dict[Value, str] = {}
        self.masks: dict[Value, str] = {}
        self.pairs: dict[tuple[Value, ...], str] = {}
        self.lines: list[str] = []
        self.type = f"uint{code.word_bits}_t"

    def name(self, value: Value) -> str:
        if isinstance(value, Word):
            return self.names[value]
        suffix = "ull" if self.code.word_bits == 64 else "u"
        return str(value) if value < 10 else f"{value:#x}{suffix}"

    def declare(self, name: str, expression: str) -> str:
        self.lines.append(f"const {self.type} {name} = {expression};")
        return name

    def define(self, word: Word, expression: str, always: bool = False) -> None:
        if always or word in self.used:
            letter = "c" if word.bound == 1 else "t"
            self.names[word] = self.declare(f"{letter}{len(self.names)}_", expression)

    def load(self, op: Op) -> None:
        """Prints a load. Word 2 of `a->w` is called a_2_, unless that name is taken."""
        array, source = op.text.removesuffix("->w"), f"{op.text}[{op.count}]"
        name = f"{array}_{op.count}_"
        if array.isidentifier() and name not in self.names.values():
            self.names[op.results[0]] = self.declare(name, source)
        else:
            self.define(op.results[0], source)

    def define_pair(self, op: Op, expression: str) -> None:
        pair = self.pairs[op.results] = f"d{len(self.pairs)}_"
        self.lines.append(f"const {self.prefix}_dword {pair} = {expression};")
        self.names[op.results[0]] = f"({self.type}){pair}"
        self.names[op.results[1]] = f"({self.type})({pair} >> {self.code.word_bits})"

    def double_word(self, low: Value, high: Value) -> str:
        widen = f"({self.prefix}_dword)"
        if high == 0:
            return widen + self.name(low)
        if (low, high) in self.pairs:
            return self.pairs[low, high]
        return f"({widen}{self.name(high)} << {self.code.word_bits} | {self.name(low)})"

    def add_or_sub(self, op: Op) -> None:
        low, carry = op.results
        sign = " + " if op.kind == "add" else " - "
        terms = [self.name(x) for i, x in enumerate(op.args) if x != 0 or (i, sign) == (0, " - ")]
        if carry not in self.used:
            self.define(low, sign.join(terms) or "0")
            return
        if len(terms) == 2 and all(isinstance(x, Word) for x in op.args[:2]):
            self.define(low, sign.join(terms), always=op.kind == "add")
            lesser, greater = (self.names[low], terms[0]) if op.kind == "add" else terms
            self.define(carry, f"{lesser} < {greater}")
            return
        helper = "adc" if op.kind == "add" else "sbb"
        arguments = ", ".join([*terms, "0", "0", "0"][:3])
        pair = f"s{len(self.names)}_"
        self.lines.append(f"const {self.prefix}_sum {pair} = {self.prefix}_{helper}({arguments});")
        self.names[low], self.names[carry] = f"{pair}.low", f"{pair}.carry"

    def mask(self, bit: Value) -> str:
        if bit not in self.masks:
            call = f"{self.prefix}_mask({self.name(bit)})"
            self.masks[bit] = self.declare(f"m{len(self.masks)}_", call)
        return self.masks[bit]

    def expression(self, op: Op, args: list[str]) -> str:
        match op.kind:
            case "argument":
                return f"({self.type})({op.text})"
            case "shl" | "shr":
                return f"{args[0]} {'<<' if op.kind == 'shl' else '>>'} {op.count}"
            case "funnel":
                return f"{args[0]} >> {op.count} | {args[1]} << {self.code.word_bits - op.count}"
            case "select" if op.args[1] == 0:
                return f"{args[2]} & {self.mask(op.args[0])}"
            case "select":
                return f"{self.prefix}_pick({self.mask(op.args[0])}, {args[1]}, {args[2]})"
        return f" {_OPERATORS[op.kind]} ".join(args)

    def statement(self, op: Op) -> None:
        args = [self.name(arg) for arg in op.args]
        match op.kind:
            case "note":
                self.lines.append(f"/* {op.text} */")
            case "load":
                self.load(op)
            case "mask":
                self.names[op.results[0]] = self.mask(op.args[0])
            case "store":
                self.lines.append(f"{op.text}[{op.count}] = {args[0]};")
            case "return":
                self.lines.append(f"return (int){args[0]};")
            case "add" | "sub":
                self.add_or_sub(op)
            case "mul" | "mul_add":
                terms = "".join(f" + {term}" for term in args[2:] if term != "0")
                self.define_pair(op, f"({self.prefix}_dword){args[0]} * {args[1]}{terms}")
            case "accumulate":
                self.define_pair(op, f"{self.double_word(*op.args[:2])} + {args[2]}")
            case "clmul":
                self.define_pair(op, f"{self.prefix}_clmul({args[0]}, {args[1]})")
            case _:
                self.define(op.results[0], self.expression(op, args))


def statements(code: WordProgram, prefix: str) -> list[str]:
    """Returns the C statements. Local names end in _, so that they hide none of the caller's."""
    printer = Printer(code, prefix)
    for op in printer.ops:
        printer.statement(op)
    return printer.lines
