"""The cases that a Jacobian's operations are checked on."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from itertools import combinations_with_replacement, islice, product
from random import Random

from fieldbench.oracle.case_set import Chain, single
from fieldbench.oracle.curve_cases import CurveCases
from fieldbench.oracle.curves import INFINITY, Point
from fieldbench.oracle.jacobian import HyperellipticJacobian
from fieldbench.oracle.point_cases import PointCase
from fieldbench.oracle.subgroup import Subgroup

_LISTED_UP_TO = 350  # p^genus, for listing every divisor
_MOST_PAIRS = 1 << 16  # at full effort; a larger group gets a sample of its pairs
_SAMPLED_PAIRS = 2048


@dataclass(frozen=True)
class Divisors(Subgroup):
    """The whole Jacobian, with no base point. Its order need not be prime, and is 0 if unknown."""

    group: HyperellipticJacobian

    @classmethod
    def of(cls, group: HyperellipticJacobian, order: int, scalar_bits: int) -> "Divisors":
        return cls(group, INFINITY, order, 1, scalar_bits, clamps=False)

    def exponent(self, inside: bool) -> int:
        return self.order

    def random_point(self, rng: Random) -> Point:
        return self.group.random(rng)

    def random_products(self, rng: Random, fixed: bool) -> Iterator[tuple[int, Point, Point]]:
        """Yields (k, P, kP) by Fibonacci's rule. Scalars wrap at a limit L, so LP goes along."""
        add, multiple = self.group.add, self.group.multiple
        limit = min(self.order or 1 << self.scalar_bits, 1 << self.scalar_bits)
        j, k, p = rng.randrange(1, limit), rng.randrange(1, limit), self.random_point(rng)
        older = [multiple(factor, p) for factor in (1, j, k, limit)]
        ratio = rng.randrange(2, 1 << 8)
        newer = [multiple(ratio, divisor) for divisor in older]

        def next_scalar(row: list[Point]) -> list[Point]:
            p, jp, kp, wrap = row
            total = add(jp, kp)
            return [p, kp, add(total, self.group.neg(wrap)) if j + k >= limit else total, wrap]

        while True:
            if k and older[0]:
                yield k, older[0], older[2]
            older, newer = next_scalar(older), next_scalar(newer)
            older, newer = newer, list(map(add, older, newer))
            j, k = k, (j + k) % limit


class JacobianCases(CurveCases):
    """Adds what the explicit formulas leave out, which random divisors meet once in p times."""

    group: HyperellipticJacobian

    @cached_property
    def _everything(self) -> list[Point]:
        return (
            self.group.elements() if self.group.field.p**self.group.genus <= _LISTED_UP_TO else []
        )

    def _sum(self, divisors: tuple[Point, ...]) -> Point:
        return reduce(self.group.add, divisors, INFINITY)

    @cached_property
    def _strangers(self) -> list[Point]:
        """Divisors of each weight, from points with hard abscissas."""
        points = super()._strangers[: self._count(6) + 1]
        sums = [self._sum(tuple(points[:weight])) for weight in range(2, self.group.genus + 1)]
        return [*points[: self._count(3)], *filter(None, sums)]

    def _sums(self, op: str) -> Iterator[tuple[Chain, list[PointCase]]]:
        yield from super()._sums(op)
        group, related = self.group, self._related()
        if op == "pdbl":
            chosen = [PointCase((p,), None, group.double(p)) for p in self._everything + related]
            yield single(op, 1), chosen
            return
        add = cache(group.add)
        pairs = [*self._tiny_pairs(), *self._some(list(product(related, related)), 600)]
        pairs += self._with_light_sums(related)
        yield single(op, 2), [PointCase(pair, None, add(*sorted(pair))) for pair in pairs]

    def _some(self, pairs: list[tuple[Point, Point]], full: int) -> list[tuple[Point, Point]]:
        return self.rng.sample(pairs, min(len(pairs), max(50, self._count(full))))

    def _tiny_pairs(self) -> list[tuple[Point, Point]]:
        everything = self._everything
        if len(everything) ** 2 <= _MOST_PAIRS * self.effort:
            return list(product(everything, everything))
        draw = self.rng.choice
        return [(draw(everything), draw(everything)) for _ in range(self._count(_SAMPLED_PAIRS))]

    def _related(self) -> list[Point]:
        """Returns sums of a few points, so that two of them share, repeat or cancel some."""
        genus, points = self.group.genus, list(islice(self.group.points(self.rng), 3))
        points += map(self.group.neg, points[:2])
        choices = (combinations_with_replacement(points, weight) for weight in range(genus + 1))
        return list(dict.fromkeys(self._sum(chosen) for same in choices for chosen in same))

    def _with_light_sums(self, related: list[Point]) -> list[tuple[Point, Point]]:
        """Returns ordinary operands whose sum has a low weight."""
        group, p = self.group, self.curve.random_point(self.rng)
        light = [divisor for divisor in related if len(divisor) < 2 * group.genus]
        return [(p, group.add(total, group.neg(p))) for total in light]

    def _on_strangers(self) -> Iterator[PointCase]:
        """Yields every divisor of a tiny group too, to reach the rare cases of mixed addition."""
        yield from super()._on_strangers()
        for p in self._thinned(self._everything[:256]):
            k = self.rng.getrandbits(self.curve.scalar_bits)
            yield PointCase((p,), k, self.group.multiple(k, p))
