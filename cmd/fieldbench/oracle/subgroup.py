"""Multiples of a base point, found by few additions: one full multiplication is slow in Python."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import gcd
from random import Random

from fieldbench.oracle.curves import Group, Point

CLEARANCE = 1 << 32  # A timed scalar is further than this from every multiple of the order.
_TINY_BITS = 48


@dataclass(frozen=True)
class Subgroup:
    """The multiples of a base point of prime order, and the scalars that they are taken by."""

    group: Group
    base: Point
    order: int
    cofactor: int
    scalar_bits: int
    clamps: bool  # whether clamped scalars are customary here, as on a Montgomery curve

    @property
    def scalar_size(self) -> int:
        return -(-self.scalar_bits // 8)

    @property
    def is_tiny(self) -> bool:
        """Whether random operands may meet an exceptional case."""
        return self.scalar_bits <= _TINY_BITS or 0 < self.order.bit_length() <= _TINY_BITS

    @property
    def multiplication_cost(self) -> float:
        """Rough microseconds for a full multiplication here."""
        return 1.5 * self.scalar_bits * self.group.cost

    @property
    def _is_counted(self) -> bool:
        """Whether the cofactor is sure: Hasse's interval holds just one multiple of the order."""
        return self.order**2 > 16 * self.group.field.order

    def exponent(self, inside: bool) -> int:
        """Returns a number that sends all points to infinity, or 0 if none is known.

        With `inside`, it need only do so for the points that `surely_contains` accepts.
        """
        if inside and self.cofactor > 1:
            return self.order
        return self.order * self.cofactor if self._is_counted else 0

    def contains(self, p: Point) -> bool:
        """Returns whether the order sends a point of the curve to infinity."""
        return not self.group.multiple(self.order, p)

    @property
    def _halving_decides(self) -> bool:
        return self._is_counted and self.group.halves and self.cofactor.bit_count() == 1

    @property
    def membership_cost(self) -> float:
        """Rough microseconds for `surely_contains`."""
        return 6 * self.group.field.root_cost if self._halving_decides else self.multiplication_cost

    def surely_contains(self, p: Point) -> bool:
        """Returns True only if a finite point of the curve is a multiple of the base point."""
        if self._halving_decides:
            return self.group.is_halvable(p, self.cofactor.bit_length() - 1)
        # Other points of the same order need the field to have roots of unity of that order.
        is_alone = (self.group.field.order - 1) % self.order != 0
        return (is_alone or (self._is_counted and self.cofactor < self.order)) and self.contains(p)

    def is_clamped(self, k: int) -> bool:
        return k.bit_length() == self.scalar_bits and k % self.cofactor == 0

    def clamped(self, k: int) -> int | None:
        """Returns the least clamped scalar that is congruent to k, if there is one."""
        least, common = 1 << (self.scalar_bits - 1), gcd(self.order, self.cofactor)
        first, period = least + (k - least) % self.order, self.cofactor // common
        steps = -(first // common) * pow(self.order // common, -1, period) % period
        return candidate if self.is_clamped(candidate := first + steps * self.order) else None

    def forcibly_clamped(self, k: int) -> int | None:
        """Returns k with its top bit set and rounded to a multiple of the cofactor, if any fits."""
        least = 1 << (self.scalar_bits - 1)
        down = (least | k % least) // self.cofactor * self.cofactor
        return next(filter(self.is_clamped, (down, down + self.cofactor)), None)

    def random_point(self, rng: Random) -> Point:
        """Returns a finite multiple of the base point."""
        return self.group.multiple(rng.randrange(min(self.order, 1 << 32) - 1) + 1, self.base)

    def random_points(self, rng: Random) -> Iterator[Point]:
        """Yields finite multiples of the base point, at one addition each."""
        p, step = self.random_point(rng), self.random_point(rng)
        while True:
            if p:
                yield p
            p = self.group.add(p, step)

    def random_products(self, rng: Random, fixed: bool) -> Iterator[tuple[int, Point, Point]]:
        """Yields (k, P, kP) with 0 < k < order. P is the base point if `fixed`, else ever new.

        Scalars and points both follow Fibonacci's rule, so each product is a sum of earlier ones.
        """
        add, multiple, n = self.group.add, self.group.multiple, self.order
        j, k = rng.randrange(1, n), rng.randrange(1, n)
        p = self.base if fixed else self.random_point(rng)
        ratio = rng.randrange(1, min(n, 1 << 16))
        jp, kp = multiple(j, p), multiple(k, p)
        q, jq, kq = (multiple(ratio, point) for point in (p, jp, kp))
        while True:
            if k and p:
                yield k, p, kp
            j, k, jp, kp = k, (j + k) % n, kp, add(jp, kp)
            if not fixed:
                jq, kq = kq, add(jq, kq)
                p, jp, kp, q, jq, kq = q, jq, kq, add(p, q), add(jp, jq), add(kp, kq)

    def usual_products(self, rng: Random, fixed: bool) -> Iterator[tuple[int, Point, Point]]:
        """Yields random products whose scalars everyone takes.

        They are clamped where that is usual, and clear of all that `excluded_scalars` can name. A
        tiny group may have no such scalars, so after some misses any will do.
        """
        misses = 0
        for k, p, product in self.random_products(rng, fixed):
            usual = self.clamped(k) if self.clamps else k
            is_clear = k > CLEARANCE and (not self.order or k < self.order - CLEARANCE)
            if usual and (is_clear or self.is_tiny):
                misses = 0
                yield usual, p, product
            elif (misses := misses + 1) > 64:
                yield usual or k, p, product
