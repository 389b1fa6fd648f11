"""Chooses the instructions for each operation, in the program's order."""

from collections import Counter

from fieldgen.ir.word.program import EVERY_READ, Op, Value, Word, WordProgram, bound
from fieldgen.targets.order import Streamed
from fieldgen.targets.x86_64.flags import CARRY, Flags, paired_additions
from fieldgen.targets.x86_64.registers import Home, Registers, low_half

_MOST_SCALE_BITS = 3  # of an index in lea


class Selector:
    def __init__(self, code: WordProgram, order: Streamed, available: tuple[str, ...]) -> None:
        self.order = order
        self.word_bits = code.word_bits
        self.staged_reads = code.staged_reads
        self.registers = Registers(order, code.word_bits, available)
        self.flags = Flags(self.registers)
        self.emit = self.registers.emit
        self.name = self.registers.name
        self.paired = paired_additions(order.ops)
        self.products = [op for op in reversed(order.ops) if op.kind == "mul"]
        self.reads: Counter[Value] = Counter()

    def run(self) -> Registers:
        handlers = {
            "note": self.note, "load": self.load, "store": self.store, "argument": lambda op: None,
            "add": self.add, "sub": self.sub, "mul": self.mul, "mul_low": self.mul_low,
            "and": self.logic, "or": self.logic, "xor": self.logic, "shl": self.shift,
            "shr": self.shift, "funnel": self.funnel, "mask": self.mask, "select": self.select,
        }  # fmt: skip
        for op in self.order.ops:
            self.registers.reserved = {"rdx"} if self.products else set()
            self.registers.keep(*op.args)
            handlers[op.kind](op)
            self.registers.finish_operation()
        return self.registers

    def expendable(self, value: Value) -> bool:
        return value in self.registers.place and not self.registers.outlives(value)

    def commuted(self, a: Value, b: Value) -> tuple[Value, Value]:
        """Returns the two values, with the better one to overwrite first."""

        def cost(value: Value) -> tuple[bool, bool, bool]:
            in_register = value in self.registers.place
            return not self.expendable(value), bool(self.registers.immediate(value)), in_register

        return (b, a) if cost(b) < cost(a) else (a, b)

    def two_address(self, op: Op, a: Value, b: Value, immediate: bool = True) -> tuple[str, str]:
        """Returns the operands of an instruction that turns a copy of `a` into the result."""
        registers = self.registers
        if a is b and a not in registers.place:
            target = self.in_place(op, a)
            return target, target
        source = (immediate and registers.immediate(b)) or registers.operand(b)
        target = registers.copy(a)
        registers.bind(op.results[0], target)
        return source, self.name(target)

    def note(self, op: Op) -> None:
        self.registers.lines.append(f"/* {op.text} */")

    def element(self, op: Op) -> Home:
        return Home(self.registers.pointers[op.text], op.count * self.word_bits // 8)

    def load(self, op: Op) -> None:
        word = op.results[0]
        self.registers.home[word] = self.element(op)
        if word in self.order.pinned:
            self.registers.register(word)
            del self.registers.home[word]

    def store(self, op: Op) -> None:
        self.flags.as_word(*op.args)
        source = self.name(self.registers.register(op.args[0]))
        address = self.registers.address(self.element(op))
        self.registers.stores[len(self.registers.lines)] = op.count, address
        self.emit("mov", source, address)

    def add(self, op: Op) -> None:
        self.flags.as_word(*op.args[:2])
        a, b = self.commuted(*op.args[:2])
        carry_in, carry_out = op.args[2], op.results[1]
        if carry_in == 0 and not self.registers.outlives(carry_out) and self.flags.in_use():
            self.add_without_flags(op, a, b)
            return
        flag = self.paired.get(self.registers.now)
        if carry_in != 0 and (flag is None or self.flags.holding(carry_in) != flag):
            self.flags.into_carry(carry_in)
            flag = None
        if flag is None:
            self.flags.give_up()
            self.emit("add" if carry_in == 0 else "adc", *self.two_address(op, a, b))
        else:
            operands = self.two_address(op, a, b, immediate=False)
            if carry_in == 0:
                self.flags.start_chain(flag)
            self.flags.give_up(flag)
            self.emit(f"ad{flag}x", *operands)
        self.flags.held[flag or CARRY] = carry_out
        if not carry_out.bound:
            self.flags.clear.add(flag or CARRY)

    def add_without_flags(self, op: Op, a: Value, b: Value) -> None:
        other = self.registers.register(b)
        target = self.registers.copy(a)
        self.emit("lea", f"(%%{target},%%{other})", self.name(target))
        self.registers.bind(op.results[0], target)

    def sub(self, op: Op) -> None:
        a, b, borrow = op.args
        self.flags.as_word(a, b)
        if borrow != 0:
            self.flags.into_carry(borrow)
        self.flags.give_up()
        if a == 0 and borrow == 0:
            self.emit("neg", self.in_place(op, b))
        else:
            self.emit("sub" if borrow == 0 else "sbb", *self.two_address(op, a, b))
        self.flags.held[CARRY] = op.results[1]

    def in_place(self, op: Op, value: Value) -> str:
        target = self.registers.copy(value)
        self.registers.bind(op.results[0], target)
        return self.name(target)

    def mul(self, op: Op) -> None:
        self.products.pop()
        self.mulx(op)

    def mulx(self, op: Op) -> None:
        registers = self.registers
        self.flags.as_word(*op.args)
        other, shared = op.args
        if registers.place.get(other) == "rdx" and registers.place.get(shared) != "rdx":
            other, shared = shared, other
        registers.into_rdx(shared)
        self.reads[other] += 1
        early = other in registers.home and self.reads[other] <= self.staged_reads
        if registers.place.get(other) != "rdx" and (
            self.expendable(other) or (early and other not in registers.place)
        ):
            low = registers.copy(other)
            source = self.name(low)
        else:
            source, low = registers.operand(other), registers.fresh()
        # With one register for both halves, mulx gives the high one.
        high = registers.fresh() if registers.outlives(op.results[0]) else low
        self.emit("mulx", source, self.name(low), self.name(high))
        for word, register in zip(op.results, (low, high), strict=False):
            registers.bind(word, register)

    def mul_low(self, op: Op) -> None:
        self.flags.as_word(*op.args)
        a, b = self.commuted(*op.args)
        if b in (3, 5, 9):
            source = self.registers.register(a)
            self.emit("lea", f"(%%{source},%%{source},{bound(b) - 1})", self.beside(op, a))
        elif self.flags.in_use():
            self.mulx(op)
        elif isinstance(a, int) and self.belongs_in_rdx(op.results[0]):
            self.flags.give_up()
            self.registers.into_rdx(a)
            self.emit("imul", self.registers.operand(b), self.name("rdx"))
            self.registers.bind(op.results[0], "rdx")
        else:
            self.flags.give_up()
            if self.staged_reads and b in self.registers.home and a in self.registers.home:
                self.registers.register(b)
            self.emit("imul", *self.two_address(op, a, b))

    def belongs_in_rdx(self, value: Value) -> bool:
        """Returns whether to compute a row's factor, such as a quotient, where mulx reads it.

        That spares a move. On a Zen 3 it pays where every read is staged, and would cost a
        curve's fused formulas about 1%.
        """
        is_next = bool(self.products) and self.products[-1].args[1] is value
        return is_next and self.staged_reads == EVERY_READ

    def beside(self, op: Op, source: Value) -> str:
        """Returns the result's register, for an instruction that does not read it."""
        registers = self.registers
        target = registers.place[source] if self.expendable(source) else registers.fresh()
        registers.bind(op.results[0], target)
        return self.name(target)

    def logic(self, op: Op) -> None:
        self.flags.as_word(*op.args)
        if op.kind == "and" and op.args[1] == 0xFFFFFFFF:
            source = self.registers.register(op.args[0])
            self.beside(op, op.args[0])
            self.emit("mov", low_half(source), low_half(self.registers.place[op.results[0]]))
            return
        self.flags.give_up()
        self.emit(op.kind, *self.two_address(op, *self.commuted(*op.args)))

    def shift(self, op: Op) -> None:
        self.flags.as_word(*op.args)
        self.flags.give_up()
        self.emit(op.kind, f"${op.count}", self.in_place(op, op.args[0]))

    def funnel(self, op: Op) -> None:
        """Emits a funnel shift without shrd, which is microcode on AMD."""
        registers, (low, high), rest = self.registers, op.args, self.word_bits - op.count
        self.flags.as_word(low, high)
        self.flags.give_up()
        if low is high:
            self.emit("ror", f"${op.count}", self.in_place(op, low))
            return
        lower = registers.copy(low)
        self.emit("shr", f"${op.count}", self.name(lower))
        if rest <= _MOST_SCALE_BITS:
            upper = registers.register(high)
            self.emit("lea", f"(%%{lower},%%{upper},{1 << rest})", self.name(lower))
        else:
            upper = registers.copy(high)
            self.emit("shl", f"${rest}", self.name(upper))
            self.emit("or", self.name(upper), self.name(lower))
        registers.bind(op.results[0], lower)

    def mask(self, op: Op) -> None:
        bit = op.args[0]
        if self.flags.holding(bit) == CARRY:
            self.flags.give_up()
            target = self.registers.fresh()
            self.emit("sbb", self.name(target), self.name(target))
            self.registers.bind(op.results[0], target)
        else:
            self.flags.as_word(bit)
            self.flags.give_up()
            self.emit("neg", self.in_place(op, bit))

    def select(self, op: Op) -> None:
        bit, if_zero, if_one = op.args
        self.flags.as_word(if_zero, if_one)
        if not self.flags.holding(bit):
            self.flags.into_carry(bit)
        flag = self.flags.holding(bit)
        kept, moved = self.commuted(if_zero, if_one)
        if isinstance(moved, int) and isinstance(kept, Word) and not self.expendable(kept):
            kept, moved = moved, kept
        condition = f"cmov{flag}" if kept is if_zero else f"cmovn{flag}"
        self.emit(condition, *self.two_address(op, kept, moved, immediate=False))
