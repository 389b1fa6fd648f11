"""The cases that each curve operation is checked on."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import cycle, islice, pairwise, permutations, product
from math import gcd
from random import Random
from typing import TypeVar

from fieldbench.oracle import scalars
from fieldbench.oracle.budget import affordable, affordable_or_none
from fieldbench.oracle.case_set import Assignment, CaseSet, Chain, single, trace
from fieldbench.oracle.curves import INFINITY, Point
from fieldbench.oracle.hard_points import HardPoints
from fieldbench.oracle.patterns import patterns_for
from fieldbench.oracle.point_cases import CLAMPED, SUBGROUP, PointCase, point_case_sets
from fieldbench.oracle.scalars import EDGE, Multiples, Scalar
from fieldbench.oracle.subgroup import Subgroup

T = TypeVar("T")
Operands = tuple[Point, Point, frozenset[str]]  # P, Q and the limits that they lie outside

_SMALL_FACTORS = range(2, 256)


class CurveCases:
    """Makes the cases of one curve, to fit those of CLAMPED and SUBGROUP that are in `limits`."""

    def __init__(
        self, curve: Subgroup, rng: Random, effort: float, limits: frozenset[str] = frozenset()
    ) -> None:
        self.curve, self.group, self.rng, self.effort = curve, curve.group, rng, effort
        # Beyond the sizes in use, a case costs the cube of the size, so fewer are drawn at random.
        self.share = min(1, effort * min(1, (600 / self.group.field.bits) ** 3))
        self._limit = 1 << curve.scalar_bits
        self._clamped = CLAMPED in limits
        self._inside = SUBGROUP in limits or not self.group.is_complete
        self._outside = frozenset({SUBGROUP} if curve.cofactor > 1 else ())
        self._hard_beyond = frozenset() if self._inside else self._outside

    def case_sets(self, op: str) -> list[CaseSet]:
        if op in ("padd", "pdbl"):
            return [s for pair in self._sums(op) for s in point_case_sets(self.curve, *pair)]
        cases = dict.fromkeys(self._products(fixed=op == "pmul-base"))
        return list(point_case_sets(self.curve, single(op, 1), cases))

    def _count(self, full: int) -> int:
        return max(2, round(full * self.share))

    def _thinned(self, cases: Sequence[T]) -> list[T]:
        """Returns all at full effort; otherwise the first few and a random share of the rest."""
        return [c for i, c in enumerate(cases) if i < 3 or self.rng.random() < self.effort]

    def _hard(self, inside: bool) -> HardPoints:
        return HardPoints(self.curve, self.rng, self.effort, inside)

    @cached_property
    def _strangers(self) -> list[Point]:
        """Points with hard abscissas, anywhere on the curve, and points of small order."""
        if not self.group.is_complete:
            return []
        abscissas = [0, 1, *patterns_for(self.group.field, self.rng).mixed(self._count(12))]
        points = list(filter(None, map(self.group.lift, abscissas)))
        if self.curve.cofactor > 1 and points:
            torsion = self.group.multiple(self.curve.order, points[-1])
            points += filter(None, (torsion, self.group.double(torsion)))
        return [*self.group.small_points(), *points]

    def _sums(self, op: str) -> Iterator[tuple[Chain, list[PointCase]]]:
        """Yields the operation alone, and then each chain that ends in it."""
        group, nothing = self.group, frozenset[str]()
        points = list(islice(self.curve.random_points(self.rng), self._count(256)))
        ordinary = [(p, q, nothing) for p, q in pairwise(points)]
        special: list[Operands] = []
        for p, beyond in [(points[0], nothing), *((p, self._outside) for p in self._strangers)]:
            near = [INFINITY, p, group.neg(p), group.double(p), points[1]]
            special += [(a, b, beyond) for a, b in product(near, repeat=2)]
        for t in group.small_points() if group.is_complete else ():
            shifted = [group.add(p, t) for p in (points[0], group.neg(points[0]))]
            special += [
                (p, q, self._outside) for s in shifted for p, q in permutations((points[0], s))
            ]
        solver = self._hard(self._inside)
        pairs = solver.addends() if op == "padd" else zip(solver.to_double(), cycle(points))
        hard = [(p, q, self._hard_beyond) for p, q in pairs]

        def cases(chain: Chain, operands: list[Operands]) -> tuple[Chain, list[PointCase]]:
            values = 1 if chain == single("pdbl", 1) else 2
            return chain, [
                PointCase(pair, None, result, beyond, earlier=tuple(earlier))
                for pair, beyond in dict.fromkeys((row[:2][:values], row[2]) for row in operands)
                for *earlier, result in [trace(chain, pair, group.step)]
            ]

        yield cases(single(op, 2 if op == "padd" else 1), ordinary + special + hard)
        few, more = self._count(25), affordable(128, 120 * group.cost, self.share)
        for chain in _PROJECTIVE[op]:
            sample = self.rng.sample(hard, min(len(hard), more))
            yield cases(chain, ordinary[:few] + special[: max(25, 2 * few)] + sample)
        for length in self._thinned((3, 4, 5, 6, 8, 12)):
            sample = self.rng.sample(hard, min(len(hard), more // 4))
            yield cases(self._random_chain(length, op), ordinary[: more // 4 + 1] + sample)

    def _random_chain(self, length: int, op: str) -> Chain:
        steps = []
        for last in range(1, length + 1):
            pair = self.rng.sample((last, self.rng.randrange(last)), 2)
            name = op if last == length else self.rng.choice(("padd", "padd", "pdbl"))
            steps.append((name, pair[0], pair[1]) if name == "padd" else (name, last, last))
        return _chain(*steps)

    def _products(self, fixed: bool) -> Iterator[PointCase]:
        curve = self.curve
        p = curve.base if fixed else curve.random_point(self.rng)
        hard = self._hard_scalars(Multiples(self.group, p), fixed)
        triples = [(k, p, result) for k, result in hard]
        streams = [curve.usual_products] if self._clamped else [curve.random_products]
        for stream in streams + [curve.usual_products] * (curve.clamps and not self._clamped):
            drawn = islice(stream(self.rng, fixed), self._count(128))
            triples += [(self._fitted(k) or k, point, result) for k, point, result in drawn]
        for k, point, result in triples:
            yield PointCase(() if fixed else (point,), k, result)
        if not fixed:
            yield from self._with_hard_results()
            yield from self._with_hard_bases()
            yield from self._on_strangers()

    def _fitted(self, k: int) -> int | None:
        """Returns a scalar that acts as k does on the subgroup, and is clamped if it must be."""
        return self.curve.clamped(k) if self._clamped and self.curve.order else k

    def _hard_scalars(self, multiples: Multiples, fixed: bool) -> Iterator[tuple[int, Point]]:
        """Yields scalars with their multiples of one point."""
        curve, n, bits = self.curve, self.curve.order, self.curve.scalar_bits
        for scalar in self._thinned(scalars.around(0, range(EDGE + 1))):
            yield from self._variants(scalar, multiples, [1, -1], [0, n])
        lengths = scalars.of_each_length(bits, self.rng)
        for scalar in lengths:  # Each is cheap once the one before it is known.
            multiples.of(scalar)
        largest = range(-1, -17 * (min(curve.cofactor, 16) if self._clamped else 1) - 1, -1)
        for family in (lengths[::-1], scalars.around(self._limit, largest)):
            for scalar in self._thinned(family):
                yield from self._variants(scalar, multiples, [1], [0])

        bound = min(n, self._limit) if n and not self._clamped else self._limit
        words = affordable(192, self.group.cost * (8 + bits / 6), self.share)
        regular = [
            *self._thinned(scalars.around(n // 2, range(9 if n else 0))),
            *self._thinned(scalars.powers_of_two(bits)),
            *self._thinned(list(scalars.repeated_digits(bits, bound))),
        ]
        patterned = scalars.of_hard_words(bits, bound, self.rng, words)
        for scalar in regular + patterned:
            yield from self._variants(scalar, multiples, [1, -1], [0])
        for scalar in self._thinned(list(scalars.table_entries(bits, bound))) if fixed else ():
            yield from self._variants(scalar, multiples, [], [0])
        yield from self._padded([*scalars.around(0, range(4)), *patterned[::2]], multiples)

    def _padded(self, hard: list[Scalar], multiples: Multiples) -> Iterator[tuple[int, Point]]:
        """Yields scalars that are hard once a ladder has added n or 2n to fix their length."""
        n, top = self.curve.order, 1 << self.curve.order.bit_length()
        for scalar in hard if n else ():
            k = self._fitted((top + scalar.value) % n)
            if k is not None and k < self._limit:
                yield k, self.group.add(multiples.of(Scalar(top)), multiples.of(scalar))

    def _variants(
        self, scalar: Scalar, multiples: Multiples, signs: list[int], offsets: list[int]
    ) -> Iterator[tuple[int, Point]]:
        """Yields the scalar k as it is, and as k or n - k modulo the order n, plus each offset.

        Where scalars must be clamped, it yields k with its top and lowest bits forced, and the
        clamped scalars that are congruent to k and -k.
        """
        curve, k, n = self.curve, scalar.value, self.curve.order
        result = multiples.of(scalar)
        if (given := curve.forcibly_clamped(k) if self._clamped else k) is not None:
            near = Scalar(given, 1, k)
            yield from [(given, multiples.of(near))] if 0 <= given < self._limit else []
        for sign, offset in product(signs if n else (), offsets):
            twin = self._fitted(sign * k % n + (offset if sign > 0 else 0))
            if twin is not None and twin < self._limit:
                yield twin, result if sign > 0 else self.group.neg(result)

    def _usable(self, k: int, exponent: int) -> int | None:
        """Returns a scalar within all limits that is congruent to k modulo the exponent."""
        k %= exponent
        fitted = self._fitted(k)
        is_usable = fitted is not None and fitted < self._limit and (fitted - k) % exponent == 0
        return fitted if is_usable else None

    def _with_hard_results(self) -> Iterator[PointCase]:
        """Yields P = Q/k for hard points Q.

        Mostly k is the inverse of a small s. It is as long as any scalar, and yet P = sQ is cheap.
        """
        curve, group = self.curve, self.group
        inside = self._inside or self._clamped  # A clamped scalar's product is in the subgroup.
        exponent, beyond = curve.exponent(inside), frozenset() if inside else self._outside
        results = self._hard(inside).with_hard_coordinates(1280, 1.2)
        units = (s for s in _SMALL_FACTORS if exponent and gcd(s, exponent) == 1)
        usable = ((s, k) for s in units if (k := self._usable(pow(s, -1, exponent), exponent)))
        factors = list(islice(usable, 6)) or [(1, 1)] * (not self._clamped)
        for q, (s, k) in zip(results, cycle(factors)):
            yield PointCase((group.multiple(s, q),), k, q, beyond)

        count = affordable_or_none(24, curve.multiplication_cost, self.share, 0.25)
        for q in self.rng.sample(results, min(count, len(results))) if exponent else ():
            if (k := self._random_scalar()) and gcd(k, exponent) == 1:
                yield PointCase((group.multiple(pow(k, -1, exponent), q),), k, q, beyond)

    def _as_if_small(self, exponent: int) -> list[tuple[int, int]]:
        """Returns small factors, each with a usable scalar that is congruent to it."""
        signed = (sign * s for s in _SMALL_FACTORS[1:] for sign in (1, -1))
        usable = (
            (s, k)
            for s in signed
            if (k := self._usable(s, exponent or self._limit)) and (exponent or k == s)
        )
        return list(islice(usable, 8))

    def _with_hard_bases(self) -> Iterator[PointCase]:
        """Yields hard points times small scalars, and times long ones that act as small ones do.

        On Curve25519 no clamped scalar acts so on all points. Some do on the doubles of points,
        which half the exponent sends to infinity.
        """
        exponent, group = self.curve.exponent(self._inside), self.group
        solver, factors = self._hard(self._inside), self._as_if_small(exponent)
        on_doubles = not factors and exponent % 2 == 0 and group.halves
        times = 2 if on_doubles else 1
        bases = solver.with_hard_coordinates(384 * times, 0.4 * times)
        bases += solver.with_hard_squares(512)
        if on_doubles:
            factors = self._as_if_small(exponent // 2)
            bases = [p for p in bases if group.is_halvable(p, 1)]
        for p, (s, k) in zip(bases, cycle(factors)):
            result = group.multiple(abs(s), p if s > 0 else group.neg(p))
            yield PointCase((p,), k, result, self._hard_beyond)

    def _random_scalar(self) -> int:
        k = self.rng.randrange(self._limit // 2, self._limit)
        return (self.curve.forcibly_clamped(k) if self.curve.clamps or self._clamped else k) or k

    def _on_strangers(self) -> Iterator[PointCase]:
        curve, limit = self.curve, self._limit
        ends = [limit // 2] if self._clamped else [0, 1, limit // 2, (curve.order - 1) % limit]
        yield from (PointCase((INFINITY,), k, INFINITY) for k in ends)
        small = [k for k in (0, 1, 2, 3, 4, 5, 8, 31, 33) if k < limit and not self._clamped]
        for number, p in enumerate(reversed(self._strangers)):
            # A full multiplication is slow here.
            for k in small + [self._random_scalar()] * (number < self._count(5)):
                yield PointCase((p,), k, self.group.multiple(k, p), self._outside)


def _chain(*steps: tuple[str, int, int]) -> Chain:
    """Returns a chain on P and Q, in registers 0 and 1; the results fill the next ones."""
    return tuple(Assignment(op, 2 + i, a, b) for i, (op, a, b) in enumerate(steps))


# Results feed further steps, so that operands are not affine, and equal ones have different Z.
_PROJECTIVE = {
    "padd": [
        _chain(("padd", 0, 1), ("padd", 2, 1)),
        _chain(("padd", 0, 1), ("padd", 0, 2)),
        _chain(("padd", 0, 1), ("padd", 2, 1), ("padd", 2, 3)),
        _chain(("padd", 0, 1), ("padd", 1, 0), ("padd", 2, 3)),
        _chain(("pdbl", 0, 0), ("padd", 2, 1)),
        _chain(("pdbl", 0, 0), ("padd", 1, 2)),
        _chain(("pdbl", 0, 0), ("pdbl", 1, 1), ("padd", 2, 3)),
        # 2P + 2Q and 2(P + Q), by different routes
        _chain(
            ("pdbl", 0, 0), ("pdbl", 1, 1), ("padd", 2, 3), ("padd", 0, 1), ("pdbl", 5, 5),
            ("padd", 4, 6),
        ),
    ],
    "pdbl": [
        _chain(("pdbl", 0, 0), ("pdbl", 2, 2), ("pdbl", 3, 3)),
        _chain(("padd", 0, 1), ("pdbl", 2, 2)),
    ],
}  # fmt: skip
