"""Computes modulo p = 2^k - c on four elements at once, with products of 32-bit halves.

An element is a list of vectors, its limbs. They split k as evenly as they can, so a carry out of
the last limb comes back to the first times c. The lane program tracks every bound, and refuses a
limb that a product could not read.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Literal

from fieldgen.ir.lane.program import HALF, LaneProgram, Value

Limbs = Sequence[Value]
Carrying = Literal["at once", "in turn"]

WIDEST_LIMB = 26


class Radix:
    """Limb i holds the bits from `position(i)` on."""

    def __init__(self, p: int) -> None:
        self.p, self.bits = p, p.bit_length()
        self.offset = (1 << self.bits) - p
        self.count = -(-self.bits // WIDEST_LIMB)
        self.sizes = [self.position(i + 1) - self.position(i) for i in range(self.count)]

    def position(self, limb: int) -> int:
        return -(-self.bits * limb // self.count)

    def excess(self, i: int, j: int) -> int:
        """Returns by how many bits, 0 or 1, the product of two limbs lies above limb i + j."""
        return self.position(i) + self.position(j) - self.position(i + j)

    def split(self, number: int) -> list[int]:
        return [number >> self.position(i) & (1 << size) - 1 for i, size in enumerate(self.sizes)]


class Arithmetic:
    """Products are returned as columns, which are limbs that have yet to be carried."""

    def __init__(self, code: LaneProgram, radix: Radix) -> None:
        self.code, self.radix = code, radix

    def doubled(self, a: Limbs) -> Limbs:
        return [self.code.add(limb, limb) for limb in a]

    def product(self, a: Limbs, twice_a: Limbs, b: Limbs) -> Limbs:
        count, excess = self.radix.count, self.radix.excess
        return self._columns([
            (i + j, (a, twice_a)[excess(i, j)][i], b[j]) for i in range(count) for j in range(count)
        ])  # fmt: skip

    def square(self, a: Limbs) -> Limbs:
        count, excess, by = self.radix.count, self.radix.excess, (a, self.doubled(a))
        return self._columns([
            (i + j, by[i != j][i], by[excess(i, j)][j])
            for i in range(count) for j in range(i, count)
        ])  # fmt: skip

    def _columns(self, terms: list[tuple[int, Value, Value]]) -> Limbs:
        """Sums the products of each column. Those from 2^k up are carried and multiplied by c."""
        code, count, offset = self.code, self.radix.count, self.radix.offset

        def total(start: Value, *columns: int) -> Value:
            products = (code.mul(x, y) for column, x, y in terms if column in columns)
            return reduce(code.add, products, start)

        zero = code.constant(0)
        if offset == 1:
            return [total(zero, column, column + count) for column in range(count)]
        upper, carry = [], zero
        for column, size in enumerate(self.radix.sizes[:-1], count):
            whole = total(carry, column)
            upper.append(code.low_bits(whole, size))
            carry = code.shift_right(whole, size)
        return [total(code.mul(limb, offset), i) for i, limb in enumerate([*upper, carry])]

    def carried(self, columns: Limbs, how: Carrying) -> Limbs:
        """Carries once from every column at the same time, or along them and on into limb 1."""
        code, sizes = self.code, self.radix.sizes
        if how == "at once":
            carries = list(map(code.shift_right, columns, sizes))
            limbs = list(map(code.low_bits, columns, sizes))
            return self._wrapped([limbs[0], *map(code.add, limbs[1:], carries)], carries[-1])
        limbs, carry = [], code.constant(0)
        for column, size in zip(columns, sizes, strict=True):
            whole = code.add(column, carry)
            carry = code.shift_right(whole, size)
            limbs.append(code.low_bits(whole, size))
        first, second, *rest = self._wrapped(limbs, carry)
        return [
            code.low_bits(first, sizes[0]),
            code.add(second, code.shift_right(first, sizes[0])),
            *rest,
        ]

    def _wrapped(self, limbs: Limbs, carry: Value) -> Limbs:
        """Adds c times the carry out of the last limb, in two parts if it is too long a factor."""
        code, offset, size = self.code, self.radix.offset, self.radix.sizes[0]
        if offset == 1:
            parts = [carry]
        elif carry.high <= HALF:
            parts = [code.mul(carry, offset)]
        else:
            halves = code.low_bits(carry, size), code.shift_right(carry, size)
            parts = [code.mul(half, offset) for half in halves]
        return [*map(code.add, limbs, parts), *limbs[len(parts) :]]

    def multiple_of_p(self, least: Sequence[int]) -> list[int]:
        """Returns the limbs of a multiple of p, none of them below its entry of `least`."""
        limbs = self.radix.split(self.radix.p)
        factor = max(-(-need // limb) for need, limb in zip(least, limbs, strict=True))
        return [factor * limb for limb in limbs]
