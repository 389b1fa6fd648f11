"""Points at which the field operations inside a curve's formulas meet hard values."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import chain, cycle, islice
from random import Random

from fieldbench.oracle.budget import affordable, affordable_or_none
from fieldbench.oracle.curves import Point
from fieldbench.oracle.edwards import EdwardsCurve
from fieldbench.oracle.edwards_loci import EdwardsLoci
from fieldbench.oracle.landmarks import landmarks_of
from fieldbench.oracle.loci import Pair, loci_of
from fieldbench.oracle.patterns import POPULAR, USUAL, patterns_for
from fieldbench.oracle.quotients import hard_roots
from fieldbench.oracle.subgroup import Subgroup

_SEARCHED_UP_TO = 16  # With a larger cofactor, too few of the points found are in the subgroup.
_PARTNERS = 12


class HardPoints:
    """Solves for hard points: anywhere on the curve or, if `inside`, in the subgroup alone."""

    def __init__(self, curve: Subgroup, rng: Random, effort: float, inside: bool) -> None:
        self._curve, self._group, self._field = curve, curve.group, curve.group.field
        self._rng, self._effort, self._inside = rng, effort, inside and curve.cofactor > 1
        self._patterns, group = patterns_for(self._field, rng), curve.group
        self._loci = (
            EdwardsLoci(group, rng) if isinstance(group, EdwardsCurve) else loci_of(group, rng)
        )

    def _count(self, full: int, microseconds: float, seconds: float = 0.5) -> int:
        """Returns how many values to solve for; more, where most of the points are then dropped."""
        if self._inside:
            if self._curve.cofactor > _SEARCHED_UP_TO:
                return 0
            times = min(self._curve.cofactor, 4)
            full, seconds = full * times, seconds * times
            microseconds += self._curve.membership_cost / 2
        return affordable_or_none(full, microseconds + self._group.cost, self._effort, seconds)

    def _is_wanted(self, p: Point) -> bool:
        return not self._inside or self._curve.surely_contains(p)

    def _fractions(self, count: int) -> list[int]:
        """Returns stored values next to 0, p and p/2, the nearest first, in the usual forms."""
        patterns, field = self._patterns, self._field
        usual = {r.radix_bits: r for r in patterns.representations if r.likelihood == USUAL}
        signed = [sign * i for i in range(1, count // 2 + 2) for sign in (1, -1)]
        half = 1 if field.characteristic == 2 else field.inv(2)
        rows = zip(*(patterns.stored_as(signed, r) for r in usual.values()), strict=True)
        return [field.mul(value, half) for row in rows for value in row][:count]

    def _values(self, count: int) -> list[int]:
        """Returns about this many hard field elements. All but the patterns ignore the seed."""
        patterns, bits = self._patterns, self._field.bits
        places = [
            *landmarks_of(patterns, USUAL, count * 3 // 8),
            *landmarks_of(patterns, POPULAR, count // 16),
        ]
        values = [x for place in places for x in place.elements(patterns)]
        values += self._fractions(count // 8)
        if count >= 2 * bits:
            values += patterns.stored_as((1 << i for i in range(bits)), patterns.representations[0])
        return list(dict.fromkeys(values + patterns.mixed(count * 7 // 16 + bool(count))))

    def with_hard_coordinates(self, full: int, seconds: float) -> list[Point]:
        """Returns points of which one coordinate is hard, trying `full` values for the first."""
        points, costs = list[Point](), self._loci.costs
        for index, cost in enumerate(costs):
            share = (1 if index < len(costs) // 2 else 0.4) * 2 / len(costs)
            for value in self._values(self._count(round(full * share), cost, seconds * share)):
                points += filter(self._is_wanted, self._loci.with_coordinate(index, value))
        return points

    def with_hard_squares(self, full: int) -> list[Point]:
        """Returns points whose x or y has a chosen quotient or row when a doubling squares it."""
        loci, points = self._loci, list[Point]()
        for index, cost in enumerate(loci.costs if loci.tangent_cost else ()):
            count = self._count(full, cost, 0.3)
            roots = hard_roots(self._patterns, count)
            for root in self._rng.sample(roots, min(count, len(roots))):
                points += filter(self._is_wanted, loci.with_coordinate(index, root))
        return points

    @cached_property
    def _operands(self) -> list[Point]:
        return self.with_hard_coordinates(1024, 0.8)

    @cached_property
    def _ordinary(self) -> list[Point]:
        return list(islice(self._curve.random_points(self._rng), affordable(32, 1, self._effort)))

    def _starts(self) -> Iterator[Point]:
        """Yields ordinary points and hard ones by turns, without end."""
        for p in cycle(self._ordinary):
            yield p
            yield self._rng.choice(self._operands or self._ordinary)

    def addends(self) -> list[Pair]:
        """Returns pairs whose coordinates, sum, differences or slope are hard."""
        group, hard = self._group, self._operands
        pairs = list(zip(hard[::2], hard[1::2], strict=False))
        for number, (p, q) in enumerate(zip(hard, self._starts(), strict=False)):
            rest = group.add(p, group.neg(q))
            pairs += [(p, q), (rest, q)] if number % 4 < 2 else [(q, p), (q, rest)]
        for p, q in chain(self._with_hard_differences(), self._with_hard_slopes()):
            pairs += [(p, q), (q, p)]
        return pairs

    def _partnered(
        self, values: list[int], solve: Callable[[Point, int], list[Point]]
    ) -> Iterator[list[Point]]:
        """Yields for each value a point and those that `solve` finds for the two.

        Half of all points have none, so several are tried, and hardly a value is left out.
        """
        starts = self._starts()
        for value in values:
            for p in islice(starts, 2 if self._inside else _PARTNERS):
                if (found := solve(p, value)) and self._is_wanted(found[0]):
                    yield [p, *found]
                    break

    def _at_distance(self, index: int, p: Point, value: int) -> list[Point]:
        is_full = len(p) == len(self._loci.costs)
        return (
            self._loci.with_coordinate(index, self._field.add(p[index], value)) if is_full else []
        )

    def _with_hard_differences(self) -> Iterator[list[Point]]:
        """Yields pairs in which the difference of one coordinate is hard.

        In others it is the sum, or h^2 or x h^2, where h is the first coordinate's difference.
        """
        field, costs = self._field, self._loci.costs

        def with_sum(p: Point, value: int) -> list[Point]:
            return self._loci.with_coordinate(0, field.sub(value, p[0]))

        def with_square(p: Point, value: int) -> list[Point]:
            root = field.sqrt(field.div(value, p[0] or 1) if self._rng.getrandbits(1) else value)
            return self._at_distance(0, p, root) if root else []

        for index, cost in enumerate(costs):
            count = self._count((1024 if index == 0 else 512) // len(costs), 2 * cost)
            yield from self._partnered(self._values(count), partial(self._at_distance, index))
        for solve, full in ((with_sum, 64), (with_square, 128)):
            yield from self._partnered(self._values(self._count(full, 4 * costs[0], 0.2)), solve)

    def _with_hard_slopes(self) -> Iterator[Pair]:
        loci = self._loci
        if not loci.tangent_cost:
            return
        slopes = self._values(self._count(512, 2 * loci.costs[0]))
        for p, q, r in self._partnered(slopes + [0] * (len(slopes) // 8), loci.on_line):
            yield from ((p, q), (q, r))
        for value in self._fractions(self._count(48, 2 * loci.tangent_cost, 0.75)):
            yield from (pair for pair in loci.level_pairs(value) if all(map(self._is_wanted, pair)))

    def to_double(self) -> list[Point]:
        """Returns points whose coordinates, their squares, tangent or double are hard."""
        loci, field, found = self._loci, self._field, []
        for index, cost in enumerate(loci.costs):
            for root in map(field.sqrt, self._values(self._count(512 // len(loci.costs), cost))):
                found += loci.with_coordinate(index, root) if root else []
        if loci.tangent_cost:
            for value in self._values(self._count(256, 2 * loci.costs[0])):
                found += loci.with_derivative(value)
            for solve in (loci.with_tangent, loci.doubling_to):
                values = self._values(self._count(256, loci.tangent_cost, 0.4))
                found += [p for value in values for p in solve(value)]
        if (order := self._curve.exponent(self._inside)) % 2:
            count = affordable_or_none(16, self._curve.multiplication_cost, self._effort, 0.25)
            chosen = self._rng.sample(self._operands, min(count, len(self._operands)))
            found += [self._group.multiple(order // 2 + 1, p) for p in chosen]
        return [
            *self._operands,
            *self.with_hard_squares(384),
            *(p for p in found if p and self._is_wanted(p)),
        ]
