"""Defines straight-line programs that do the same to each 64-bit lane of a vector.

A value stands for an integer within known bounds, and its register holds that integer modulo 2^64.
Sums and differences are exact, and may be negative for a while. Any other operation refuses a
value that may not fit what its instruction reads. No instruction branches or takes an address from
data: every program is constant-time.
"""

from collections.abc import Sequence
from typing import NamedTuple

from fieldgen.ir.dead_code import live

WORD = (1 << 64) - 1
HALF = (1 << 32) - 1
IFMA_BITS = 52
_IFMA = (1 << IFMA_BITS) - 1
FREE = ("constant", "assume", "wrap")  # These become no instruction.


class LaneOverflowError(Exception):
    """A value may lie outside what an instruction reads."""


class Value(NamedTuple):
    """In every lane the value is at least `low` and at most `high`."""

    number: int
    low: int
    high: int


class Instruction(NamedTuple):
    op: str
    result: Value
    inputs: tuple[Value, ...] = ()
    immediates: tuple[int, ...] = ()
    array: str = ""


Operand = Value | int


class LaneProgram:
    """Builds a program for vectors of 4 or 8 lanes. An integer operand is the same in every lane.

    Repeated work is done once. An array is a pointer to whole vectors, of any alignment. Arrays
    may overlap if every load comes before the first store.
    """

    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        self._instructions: list[Instruction] = []
        self._known: dict[object, Value] = {}

    def instructions(self) -> list[Instruction]:
        """Returns the instructions that a store depends on."""
        return live(self._instructions)

    def length(self) -> int:
        """Returns the number of instructions that cost something."""
        return sum(instruction.op not in FREE for instruction in self.instructions())

    def load(self, array: str, index: int, high: int = WORD) -> Value:
        return self._emit("load", 0, high, (), index, array=array)

    def flag(self, name: str) -> Value:
        """Returns in lane i the bit i of an int that the function is given."""
        return self._emit("flag", 0, 1, (), array=name)

    def store(self, array: str, index: int, x: Operand) -> None:
        value = self._within(x, WORD)
        self._instructions.append(Instruction("store", Value(-1, 0, 0), (value,), (index,), array))

    def constant(self, numbers: int | Sequence[int]) -> Value:
        """Returns one number in every lane, or a number for each."""
        each = [numbers] * self.lanes if isinstance(numbers, int) else numbers
        return self._emit("constant", min(each), max(each), (), *each)

    def assume(self, x: Value, high: int) -> Value:
        """Returns x, which the algorithm claims is from 0 to `high`. It costs nothing."""
        return self._emit("assume", max(x.low, 0), min(x.high, high), (x,))

    def wrapped(self, x: Value) -> Value:
        """Returns x modulo 2^64. It costs nothing."""
        return x if x.low >= 0 and x.high <= WORD else self._emit("wrap", 0, WORD, (x,))

    def add(self, x: Operand, y: Operand) -> Value:
        a, b = self._value(x), self._value(y)
        if _is(a, 0) or _is(b, 0):
            return b if _is(a, 0) else a
        return self._emit("add", a.low + b.low, a.high + b.high, (a, b))

    def sub(self, x: Operand, y: Operand) -> Value:
        a, b = self._value(x), self._value(y)
        return a if _is(b, 0) else self._emit("sub", a.low - b.high, a.high - b.low, (a, b))

    def low_bits(self, x: Value, count: int) -> Value:
        """Returns x modulo 2^count."""
        mask = (1 << count) - 1
        if x.low >= 0 and x.high <= mask:
            return x
        return self._emit("and", 0, mask, (x, self.constant(mask)))

    def and_(self, x: Operand, y: Operand) -> Value:
        a, b = self._within(x, WORD), self._within(y, WORD)
        return self._emit("and", 0, min(a.high, b.high), (a, b))

    def xor(self, x: Operand, y: Operand) -> Value:
        a, b = self._within(x, WORD), self._within(y, WORD)
        return self._emit("xor", 0, (1 << max(a.high, b.high).bit_length()) - 1, (a, b))

    def shift_left(self, x: Value, count: int) -> Value:
        if not count or _is(x, 0):
            return x
        return self._emit("shl", x.low << count, x.high << count, (x,), count)

    def shift_right(self, x: Value, count: int) -> Value:
        if not self._within(x, WORD).high >> count:
            return self.constant(0)
        return self._emit("shr", x.low >> count, x.high >> count, (x,), count) if count else x

    def if_below(self, x: Operand, y: Operand, then: Operand, otherwise: Operand) -> Value:
        """Returns `then` in the lanes where x < y, and `otherwise` in the others."""
        a, b = self._value(then), self._value(otherwise)
        compared = self._within(x, WORD), self._within(y, WORD)
        return self._emit("if_below", min(a.low, b.low), max(a.high, b.high), (*compared, a, b))

    def mul(self, x: Operand, y: Operand) -> Value:
        """Returns xy, for factors below 2^32."""
        a, b = self._within(x, HALF), self._within(y, HALF)
        if _is(a, 1) or _is(b, 1):
            return b if _is(a, 1) else a
        return self._emit("mul", a.low * b.low, a.high * b.high, (a, b))

    def mul_low_halves(self, x: Operand, y: Operand) -> Value:
        """Returns (x mod 2^32) (y mod 2^32)."""
        a, b = self._value(x), self._value(y)
        return self._emit("mul", 0, _most(a, HALF) * _most(b, HALF), (a, b))

    # The next three need AVX-512 IFMA.

    def mul_52(self, x: Operand, y: Operand) -> Value:
        """Returns xy modulo 2^52, for any factors."""
        return self._emit("add_low", 0, _IFMA, (self.constant(0), self._value(x), self._value(y)))

    def add_low(self, total: Operand, x: Operand, y: Operand) -> Value:
        """Returns total + (xy mod 2^52), for factors below 2^52."""
        t, a, b = self._value(total), self._within(x, _IFMA), self._within(y, _IFMA)
        return self._emit("add_low", t.low, t.high + min(a.high * b.high, _IFMA), (t, a, b))

    def add_high(self, total: Operand, x: Operand, y: Operand) -> Value:
        """Returns total + floor(xy / 2^52), for factors below 2^52."""
        t, a, b = self._value(total), self._within(x, _IFMA), self._within(y, _IFMA)
        most = a.high * b.high >> IFMA_BITS
        return self._emit("add_high", t.low, t.high + most, (t, a, b)) if most else t

    # The next three take a lane as two halves of 32 bits, whose bounds are not tracked.

    def on_halves(self, op: str, x: Operand, y: Operand) -> Value:
        """Returns the `add`, `sub`, `mul` or `min` of the unsigned halves, each modulo 2^32."""
        return self._emit(f"{op}_halves", 0, WORD, (self._value(x), self._value(y)))

    def high_twice(self, x: Value) -> Value:
        """Returns the high half of x in both halves."""
        return self._emit("high_twice", 0, WORD, (x,))

    def halves(self, low: Value, high: Value) -> Value:
        """Returns the low half of the first value below the high half of the second."""
        return self._emit("halves", 0, WORD, (low, high))

    # The rest treat lanes differently, and are for four lanes. The first three need AVX-512 VL.

    def add_where(self, lanes: Sequence[int], x: Operand, y: Operand, otherwise: Value) -> Value:
        """Returns x + y in each lane i where lanes[i] is 1, and `otherwise` in the others."""
        a, b = self._value(x), self._value(y)
        low, high = min(a.low + b.low, otherwise.low), max(a.high + b.high, otherwise.high)
        return self._emit("add_where", low, high, (a, b, otherwise), *lanes)

    def sub_where(self, lanes: Sequence[int], x: Operand, y: Operand, otherwise: Value) -> Value:
        """Returns x - y in each lane i where lanes[i] is 1, and `otherwise` in the others."""
        a, b = self._value(x), self._value(y)
        low, high = min(a.low - b.high, otherwise.low), max(a.high - b.low, otherwise.high)
        return self._emit("sub_where", low, high, (a, b, otherwise), *lanes)

    def permute_by(self, x: Value, sources: Value) -> Value:
        """Returns the vector whose lane i is the lane of x that lane i of `sources` names."""
        return self._emit("permute_by", x.low, x.high, (x, self._within(sources, 3)))

    def permute(self, x: Value, sources: Sequence[int]) -> Value:
        """Returns the vector whose lane i is lane sources[i] of x."""
        return self._emit("permute", x.low, x.high, (x,), *sources)

    def blend(self, x: Operand, y: Operand, take_y: Sequence[int]) -> Value:
        """Returns the vector whose lane i is y's if take_y[i] is 1, and x's if it is 0."""
        a, b = self._value(x), self._value(y)
        return self._emit("blend", min(a.low, b.low), max(a.high, b.high), (a, b), *take_y)

    def shuffle(self, x: Value, y: Value, sources: Sequence[int]) -> Value:
        """Returns the vector whose lane i is lane sources[i] of x and y in a row.

        It is one instruction: it takes the even lanes, or the odd ones, or two halves of 128 bits.
        """
        used = [(x, y)[source // 4] for source in sources]
        if [source % 4 for source in sources] == [0, 1, 2, 3]:
            return used[0] if len({*used}) == 1 else self.blend(x, y, [s // 4 for s in sources])
        low, high = min(value.low for value in used), max(value.high for value in used)
        return self._emit("shuffle", low, high, (x, y), *sources)

    def carryless(self, x: Value, y: Value, i: int, j: int) -> Value:
        """Returns in each 128 bits the carry-less product of lane i of x's and lane j of y's.

        It needs VPCLMULQDQ, and has no portable form.
        """
        return self._emit("clmul", 0, WORD, (self._within(x, WORD), self._within(y, WORD)), i, j)

    def _value(self, x: Operand) -> Value:
        return self.constant(x) if isinstance(x, int) else x

    def _within(self, x: Operand, limit: int) -> Value:
        value = self._value(x)
        if value.low < 0 or value.high > limit:
            raise LaneOverflowError(f"{value.low:#x} to {value.high:#x} is not within {limit:#x}")
        return value

    def _emit(
        self,
        op: str,
        low: int,
        high: int,
        inputs: tuple[Value, ...],
        *immediates: int,
        array: str = "",
    ) -> Value:
        key = (op, low, high, inputs, immediates, array)
        if key not in self._known:
            self._known[key] = result = Value(len(self._instructions), low, high)
            self._instructions.append(Instruction(op, result, inputs, immediates, array))
        return self._known[key]


def _is(x: Value, number: int) -> bool:
    return x.low == x.high == number


def _most(x: Value, mask: int) -> int:
    """Returns a bound on the bits of x under a mask of low bits."""
    return mask if x.low < 0 else min(x.high, mask)
