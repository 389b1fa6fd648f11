"""The cases that a Kummer surface's operations are checked on.

Expected multiples come by four routes: a ladder, Fibonacci chains, the base point's order, and
Cantor's algorithm on a Jacobian. Each must also satisfy the surface's equation.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, cycle, islice
from random import Random
from typing import TypeVar

from fieldbench.oracle import rosenhain, scalars
from fieldbench.oracle.budget import affordable
from fieldbench.oracle.case_set import Assignment, CaseSet, single
from fieldbench.oracle.curves import Point
from fieldbench.oracle.kummer import Ladder, PrimeSurface, Surface, translated
from fieldbench.oracle.landmarks import landmarks_of
from fieldbench.oracle.patterns import USUAL, patterns_for
from fieldbench.oracle.point_cases import CLAMPED, SUBGROUP, PointCase, point_case_sets
from fieldbench.oracle.primes import odd_part
from fieldbench.oracle.subgroup import Subgroup

T = TypeVar("T")

NONZERO = "nonzero_coordinates"  # the limit of a ladder, which divides by its point's coordinates
_OUTSIDE = frozenset({SUBGROUP})
_SMALL_SCALARS = (1, 2, 3, 1, 5, 6, 7, 1, 11, 12)


@dataclass(frozen=True)
class SurfaceMultiples(Subgroup):
    """The multiples of a base point up to sign. Its order is a prime times a power of two."""

    group: Surface

    @property
    def multiplication_cost(self) -> float:
        return self.scalar_bits * self.group.cost

    def contains(self, p: Point) -> bool:
        """Returns True only if the order sends the point to the neutral one."""
        return all(p) and self.group.multiple(self.order, p) == self.group.neutral

    @cached_property
    def of_base(self) -> Ladder:
        return Ladder(self.group, self.base)

    def random_points(self, rng: Random) -> Iterator[Point]:
        """Yields multiples of the base point that have no zero coordinate, nearly a step each."""
        k = rng.randrange(self.order)
        while True:
            k = (k + 1) % self.order
            if all(p := self.of_base.multiple(k)) and k:
                yield p

    def random_point(self, rng: Random) -> Point:
        return next(self.random_points(rng))

    def random_products(self, rng: Random, fixed: bool) -> Iterator[tuple[int, Point, Point]]:
        """Yields (k, P, kP), where P = sG has no zero coordinate, and k and s are ever new.

        Both follow Fibonacci's rule, in which the difference of two terms is the term before. So
        each multiple of G costs one differential addition, unless that difference has a zero.
        """
        surface, n, known = self.group, self.order, dict[int, Point]()

        def at(m: int) -> Point:
            return known.get(m % n) or known.setdefault(m % n, self.of_base.multiple(m % n))

        def advanced(terms: list[int], factors: list[int]) -> list[int]:
            for factor in factors:
                difference, p, q = (at(factor * term) for term in terms)
                if all(difference):
                    total = surface.sum_with_inverse(p, q, surface.field.inverses(difference))
                    known[factor * sum(terms[1:]) % n] = surface.scaled(total)
            return [*terms[1:], sum(terms[1:]) % n]

        ks, ss = ([1, first, first + 1] for first in (rng.randrange(n - 1), rng.randrange(n - 1)))
        while True:
            if ks[-1] and ss[-1] and all(p := at(ss[-1])):
                yield ks[-1], p, at(ks[-1] * ss[-1])
            ks = advanced(ks, ss)
            ss = advanced(ss, [1, *ks])


class SurfaceCases:
    """Makes the cases of one surface. Only `CLAMPED` among the `limits` changes them."""

    def __init__(
        self, curve: SurfaceMultiples, rng: Random, effort: float, limits: frozenset[str]
    ) -> None:
        self.curve, self.surface, self.rng, self.effort = curve, curve.group, rng, effort
        self._clamped, self._limit = CLAMPED in limits, 1 << curve.scalar_bits

    def case_sets(self, op: str) -> list[CaseSet]:
        if op == "pmul":
            products = chain(
                self._in_subgroup(),
                self._with_hard_bases(),
                self._with_hard_results(),
                self._from_jacobians(),
            )
            return self._sets(single(op, 1), list(dict.fromkeys(products)))
        case_sets = []
        for length in (1, 2, 5):
            steps = tuple(Assignment(op, 2 + i, i and i + 1, i and i + 1) for i in range(length))
            case_sets += self._sets(steps, list(self._doublings(length)))
        return case_sets

    def _sets(self, steps: tuple[Assignment, ...], cases: list[PointCase]) -> list[CaseSet]:
        if not all(map(self.surface.contains, {case.result for case in cases})):
            raise AssertionError("a result of the oracle is not on the surface")
        return list(point_case_sets(self.curve, steps, list(map(self._with_limits, cases))))

    def _with_limits(self, case: PointCase) -> PointCase:
        outside = {
            NONZERO: case.scalar is not None and not all(case.points[0]),
            "finite_points": self.surface.neutral in (*case.points, *case.earlier, case.result),
        }
        return replace(case, beyond=case.beyond | {limit for limit in outside if outside[limit]})

    def _some(self, cases: Sequence[T], microseconds: float, seconds: float = 0.5) -> list[T]:
        count = affordable(len(cases), microseconds, min(1, self.effort), seconds)
        return self.rng.sample(cases, min(count, len(cases)))

    def _ladders(self, full: int) -> int:
        """Returns how many multiplications of full length one kind of case may take."""
        return affordable(full, self.curve.multiplication_cost, self.effort, 0.3)

    @cached_property
    def _hard(self) -> list[Point]:
        """Points of the curve or its twist, with hard values in them or in their inverses."""
        field, rng = self.surface.field, self.rng
        patterns = patterns_for(field, rng)
        count = affordable(512, 60 * field.root_cost + self.surface.cost, self.effort)
        places = landmarks_of(patterns, USUAL, count)
        values = [x for place in places for x in place.elements(patterns)] + patterns.mixed(count)
        values += field.inverses(list(filter(None, values[::4])))
        pairs = [(rng.choice(values), rng.choice(values)) for _ in range(count)]
        pairs += [(value, rng.choice(values)) for value in (1, field.neg(1)) * 4]
        return [p for pair in pairs for p in self.surface.through(*pair, rng)] + self._with_zero

    def _zeros(self, tries: int) -> Iterator[Point]:
        """Yields points with a zero coordinate."""
        for _ in range(tries):
            yield from self.surface.through(0, self.surface.field.random(self.rng), self.rng)

    @cached_property
    def _with_zero(self) -> list[Point]:
        """Points with a zero coordinate, in each place."""
        found = islice(self._zeros(24), 8)
        return [self.surface.scaled(translated(p, i % 4)) for i, p in enumerate(found)]

    @cached_property
    def _torsion(self) -> list[Point]:
        return [self.surface.scaled(translated(self.surface.neutral, by)) for by in range(4)]

    def _doublings(self, length: int) -> Iterator[PointCase]:
        ordinary = islice(self.curve.random_points(self.rng), affordable(128, 1, self.effort))
        others = [*self._torsion, *self._with_zero, *self._hard[:: length**2]]
        for p, beyond in [
            *((p, frozenset[str]()) for p in ordinary),
            *((p, _OUTSIDE) for p in others),
        ]:
            path = [p]
            for _ in range(length):
                path.append(self.surface.double(path[-1]))
            yield PointCase((p,), None, path[-1], beyond, earlier=tuple(path[1:-1]))

    def _in_subgroup(self) -> Iterator[PointCase]:
        """Yields hard scalars and random ones. Those near the order take no ladder's word."""
        curve, rng, n, bits = self.curve, self.rng, self.curve.order, self.curve.scalar_bits
        p = curve.base
        edge = [0, 1, 2, *self._some(range(scalars.EDGE + 1), 1)]
        triples = [(k, p, curve.of_base.multiple(j)) for j in edge for k in (j, n - j, n + j)]
        cheap = [
            *scalars.around(self._limit, range(-1, -17, -1)),
            *scalars.around(n // 2, range(9)),
            *self._some(scalars.of_each_length(bits, rng), 1),
            *self._some(scalars.powers_of_two(bits), curve.multiplication_cost / 4),
        ]
        patterned = [
            *scalars.repeated_digits(bits, self._limit),
            *scalars.of_hard_words(bits, self._limit, rng, 192),
        ]
        hard = cheap + self._some(patterned, curve.multiplication_cost, 1)
        triples += [(s.value, p, curve.of_base.multiple(s.value)) for s in hard if s.value >= 0]
        triples += islice(curve.random_products(rng, False), affordable(192, 1, self.effort))
        for k, point, result in triples:
            if 0 <= k < self._limit:
                yield PointCase((point,), (self._clamped and curve.clamped(k)) or k, result)

    def _with_hard_bases(self) -> Iterator[PointCase]:
        """Yields hard points and points of order 2. With a zero, only doubling is needed here."""
        surface, long = self.surface, self._ladders(24)
        points = [*self._torsion, *self._hard]
        factors = chain((self._random_scalar() for _ in range(long)), cycle(_SMALL_SCALARS))
        for p, k in zip(points, factors, strict=False):
            if all(p):
                yield PointCase(
                    (p,), k % self._limit, surface.multiple(k % self._limit, p), _OUTSIDE
                )
        for p in [*self._torsion, *self._with_zero]:
            for k, result in enumerate((surface.neutral, p, surface.double(p))):
                yield PointCase((p,), k, result, _OUTSIDE)

    def _halved(self, points: Iterable[Point]) -> Iterator[tuple[Point, int, Point]]:
        """Yields (P, k, kP) for P = 2Q, where 2k is next to the odd part of the order.

        If Q is on the base point's Jacobian, kP is Q plus a point of small order, and so has Q's
        coordinates in some order about one time in four.
        """
        k = odd_part(self.curve.order)[0] // 2 | 1
        for p in filter(all, map(self.surface.double, points)):
            yield p, k, self.surface.multiple(k, p)

    def _with_hard_results(self) -> Iterator[PointCase]:
        """Yields hard results. One with a zero comes in every order, and then serves as a base."""
        surface = self.surface
        for p, k, result in self._halved(self._hard[: self._ladders(24)]):
            yield PointCase((p,), k, result, _OUTSIDE)
        with_zero = (triple for triple in self._halved(self._zeros(96)) if not all(triple[2]))
        for p, k, result in islice(with_zero, 1):
            thrice = surface.multiple(3 * k, p)
            for by in range(4):  # An odd multiple moves with its point.
                p1, p2, p3 = (surface.scaled(translated(r, by)) for r in (p, result, thrice))
                yield from (PointCase((p1,), k, p2, _OUTSIDE), PointCase((p2,), 3, p3, _OUTSIDE))

    def _from_jacobians(self) -> Iterator[PointCase]:
        """Yields the images of multiples of random divisors, on the curve and on its twist."""
        surface = self.surface
        for cover in rosenhain.covers(surface) if isinstance(surface, PrimeSurface) else ():
            divisor = cover.jacobian.random(self.rng)
            p, multiples = cover.image(divisor), scalars.Multiples(cover.jacobian, divisor)
            lengths = scalars.of_each_length(self.curve.scalar_bits, self.rng)
            long = [scalars.Scalar(self._random_scalar()) for _ in range(self._ladders(4))]
            for scalar in (
                [*lengths[: affordable(len(lengths), 1, self.effort)], *long] if p else ()
            ):
                if p and (result := cover.image(multiples.of(scalar))):
                    yield PointCase((p,), scalar.value, result, _OUTSIDE)

    def _random_scalar(self) -> int:
        k = self.rng.randrange(self._limit // 2, self._limit)
        return (self._clamped and self.curve.forcibly_clamped(k)) or k
