"""Multiples of a base point, found by few additions: one full multiplication is slow in Python."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from fieldbench.oracle.curves import Group, Point


@dataclass(frozen=True)
class Subgroup:
    group: Group
    base: Point
    order: int
    cofactor: int
    scalar_bits: int
    clamps: bool  # whether clamped scalars are customary here, as on a Montgomery curve

    @property
    def scalar_size(self) -> int:
        return -(-self.scalar_bits // 8)

    def contains(self, p: Point) -> bool:
        """Of a point on the curve."""
        return not self.group.multiple(self.order, p)

    def is_clamped(self, k: int) -> bool:
        return k.bit_length() == self.scalar_bits and k % self.cofactor == 0

    def clamped(self, k: int) -> int | None:
        """A clamped scalar that is congruent to k, if there is one."""
        least = 1 << (self.scalar_bits - 1)
        first = least + (k - least) % self.order
        candidates = range(first, 2 * least, self.order)[: self.cofactor]
        return next(filter(self.is_clamped, candidates), None)

    def random_point(self, rng: Random) -> Point:
        """A finite multiple of the base point, and not the base point unless the order is 2."""
        return self.group.multiple(rng.randrange(min(self.order, 1 << 32) - 1) + 1, self.base)

    def random_points(self, rng: Random) -> Iterator[Point]:
        """Finite ones, at one addition each."""
        p, step = self.random_point(rng), self.random_point(rng)
        while True:
            if p:
                yield p
            p = self.group.add(p, step)

    def random_products(self, rng: Random, fixed: bool) -> Iterator[tuple[int, Point, Point]]:
        """(k, P, kP) with 0 < k < order and P finite: the base point if `fixed`, else ever new.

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
        """Random products whose scalars everyone takes: clamped, where that is usual."""
        misses = 0
        for k, p, product in self.random_products(rng, fixed):
            clamped = self.clamped(k) if self.clamps else k
            misses = 0 if clamped else misses + 1
            if clamped or misses > 64:  # a tiny curve may have no clamped scalars
                yield clamped or k, p, product
