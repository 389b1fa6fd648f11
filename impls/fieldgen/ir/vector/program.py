"""Defines straight-line programs over vector registers.

A register is one, two or four lanes of 128 bits, and a lane is two 64-bit words. Only `pack` and
`lane` cross lanes, so an algorithm written for one lane also runs in several at once. No
instruction branches or takes an address from data: every program is constant-time.
"""

from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from fieldgen.algebra import gf2x
from fieldgen.ir.dead_code import live

WORD = (1 << 64) - 1
LANE = (1 << 128) - 1


class Vector(NamedTuple):
    """A vector is a register. `bits` has a one wherever some lane may have one."""

    number: int
    lanes: int
    bits: int


ZERO = Vector(-1, 1, 0)


class LaneWord(NamedTuple):
    """Names the low (0) or high (1) word of each lane of a register."""

    vector: Vector
    half: int

    @property
    def bits(self) -> int:
        return half_of(self.vector.bits, self.half)


NO_WORD = LaneWord(ZERO, 0)


class Instruction(NamedTuple):
    op: str
    result: Vector
    inputs: tuple[Vector, ...]
    immediates: tuple[int, ...]
    array: str = ""


def half_of(lane: int, half: int) -> int:
    return lane >> 64 * half & WORD


@cache
def _product_bits(x: int, y: int) -> int:
    bits = 0
    for i in gf2x.exponents(y):
        bits |= x << i
    return bits


@dataclass
class VectorProgram:
    """Builds a program. Work on zeros is left out, and repeated work is done once."""

    _instructions: list[Instruction] = field(default_factory=list)
    _known: dict[object, Vector] = field(default_factory=dict)

    def _emit(
        self, op: str, bits: int, inputs: tuple[Vector, ...], *immediates: int, lanes: int = 0
    ) -> Vector:
        if not bits:
            return ZERO
        key = (op, inputs, immediates, lanes)
        if key not in self._known:
            lanes = lanes or max(vector.lanes for vector in inputs)
            self._known[key] = result = Vector(len(self._instructions), lanes, bits)
            self._instructions.append(Instruction(op, result, inputs, immediates))
        return self._known[key]

    def load(self, array: str, bits: int) -> list[LaneWord]:
        """Returns the words of an array that holds a polynomial of at most that many bits."""
        words = []
        for limb in range(-(-bits // 128)):
            vector = Vector(len(self._instructions), 1, (1 << bits) - 1 >> 128 * limb & LANE)
            self._instructions.append(Instruction("load", vector, (), (limb,), array))
            words += [LaneWord(vector, 0), LaneWord(vector, 1)]
        return words[: -(-bits // 64)]

    def store(self, array: str, limbs: list[Vector]) -> None:
        for limb, vector in enumerate(limbs):
            self._instructions.append(Instruction("store", ZERO, (vector,), (limb,), array))

    def constant(self, value: int, lanes: int = 1) -> Vector:
        """Returns a register with the value in each lane."""
        return self._emit("constant", value, (), value, lanes=lanes)

    def constant_words(self, value: int, lanes: int = 1) -> list[LaneWord]:
        return [
            LaneWord(self.constant(value >> 128 * (i // 2) & LANE, lanes), i % 2)
            for i in range(-(-value.bit_length() // 64))
        ]

    def xor(self, *terms: Vector) -> Vector:
        """Returns the sum, in the order in which the terms were made, so the latest waits least."""
        total = ZERO
        for term in sorted(terms):
            if total.bits and term.bits:
                total = self._emit("xor", total.bits | term.bits, (total, term))
            elif term.bits:
                total = term
        return total

    def mask(self, x: Vector, keep: int) -> Vector:
        if not x.bits & ~keep:
            return x
        return self._emit("and", x.bits & keep, (x, self.constant(keep & LANE, x.lanes)))

    def assume(self, x: Vector, bits: int) -> Vector:
        """Returns x, which the algorithm claims has no ones outside `bits`. It costs nothing."""
        return self._emit("assume", x.bits & bits, (x,), bits) if x.bits & ~bits else x

    def shift(self, x: Vector, count: int) -> Vector:
        """Returns each word shifted up by `count`, or down if that is negative."""
        if count == 0:
            return x
        return self._emit("shift", shift_lane(x.bits, count), (x,), count)

    def join(self, low: LaneWord, high: LaneWord) -> Vector:
        if not high.bits and low.half == 0 and low.vector.bits <= WORD:
            return low.vector
        if not low.bits and high.half == 1 and not high.vector.bits & WORD:
            return high.vector
        if (low.vector, low.half, high.half) == (high.vector, 0, 1):
            return low.vector
        low, high = (word if word.bits else NO_WORD for word in (low, high))
        bits = low.bits | high.bits << 64
        return self._emit("join", bits, (low.vector, high.vector), low.half, high.half)

    def move(self, word: LaneWord, half: int) -> Vector:
        """Returns a register that has the word in that half, and anything in the other."""
        if word.half == half or not word.bits:
            return word.vector if word.bits else ZERO
        return self.join(LaneWord(word.vector, 1), LaneWord(word.vector, 0))

    def clmul(self, x: LaneWord, y: LaneWord) -> Vector:
        bits = _product_bits(x.bits, y.bits)
        return self._emit("clmul", bits, (x.vector, y.vector), x.half, y.half)

    def spread(self, x: LaneWord, y: LaneWord = NO_WORD) -> Vector:
        """Returns x^2 + z y^2, by byte shuffles that leave the multiplier free."""
        half = x.half if x.bits else y.half
        words = [(odd, self.move(word, half)) for odd, word in enumerate((x, y)) if word.bits]
        low, high = (
            self.xor(*(self._emit("nibbles", LANE, (word,), which, odd) for odd, word in words))
            for which in (0, 1)
        )
        bits = gf2x.square(x.bits) | gf2x.square(y.bits) << 1
        return self._emit("interleave", bits, (low, high), half)

    def pack(self, parts: list[Vector]) -> Vector:
        """Returns two to four one-lane registers as the lanes of one."""
        if len(parts) > 2:
            parts = [self.pack(parts[:2]), self.pack([*parts[2:], ZERO][:2])]
            return self._emit("pack", parts[0].bits | parts[1].bits, tuple(parts), lanes=4)
        return self._emit("pack", parts[0].bits | parts[1].bits, tuple(parts), lanes=2)

    def lane(self, x: Vector, index: int) -> Vector:
        return self._emit("lane", x.bits, (x,), index, lanes=1)

    def instructions(self) -> list[Instruction]:
        """Returns the instructions that a store depends on."""
        return live(self._instructions)


def shift_word(word: int, count: int) -> int:
    return word << count & WORD if count > 0 else word >> -count


def shift_lane(lane: int, count: int) -> int:
    low, high = (shift_word(half_of(lane, half), count) for half in (0, 1))
    return low | high << 64
