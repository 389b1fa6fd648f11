"""Points at which the field operations inside a curve's formulas meet hard values."""

from collections.abc import Iterator
from functools import cached_property
from itertools import cycle, islice, permutations
from random import Random

from fieldbench.oracle.budget import affordable, affordable_or_none
from fieldbench.oracle.curves import Point
from fieldbench.oracle.landmarks import landmarks_of
from fieldbench.oracle.loci import Pair, loci_of
from fieldbench.oracle.patterns import POPULAR, USUAL, patterns_for
from fieldbench.oracle.subgroup import Subgroup

_SEARCHED_UP_TO = 16  # With a larger cofactor, too few of the points found are in the subgroup.


class HardPoints:
    """Solves for hard points: anywhere on the curve or, if `inside`, in the subgroup alone."""

    def __init__(self, curve: Subgroup, rng: Random, effort: float, inside: bool) -> None:
        self._curve, self._group, self._field = curve, curve.group, curve.group.field
        self._rng, self._effort, self._inside = rng, effort, inside and curve.cofactor > 1
        self._patterns, self._loci = patterns_for(self._field, rng), loci_of(curve.group, rng)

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
        for p, q in (*self._with_hard_differences(), *self._with_hard_slopes()):
            pairs += [(p, q), (q, p)]
        return pairs

    def _with_hard_differences(self) -> Iterator[Pair]:
        """Yields pairs in which the difference or the sum of one coordinate is hard.

        For the first coordinate's difference h, so are h^2 and x h^2 in others.
        """
        field, costs = self._field, self._loci.costs
        for index, cost in enumerate(costs):
            values = self._values(self._count((1536 if index == 0 else 768) // len(costs), cost))
            for value, p in zip(values, self._starts(), strict=False):
                if len(p) < len(costs):
                    continue
                targets = [field.add(p[index], value)]
                if (dice := self._rng.randrange(8)) == 0:
                    targets.append(field.sub(value, p[index]))
                elif dice < 4 and index == 0:
                    root = field.sqrt(field.div(value, p[0] or 1) if dice > 1 else value)
                    targets += [field.add(p[0], root)] if root else []
                found = (q for target in targets for q in self._loci.with_coordinate(index, target))
                yield from ((p, q) for q in found if self._is_wanted(q))

    def _with_hard_slopes(self) -> Iterator[Pair]:
        loci = self._loci
        if not loci.tangent_cost:
            return
        slopes = self._values(self._count(768, 2 * loci.costs[0]))
        slopes += [0] * (len(slopes) // 8)
        for slope, p in zip(slopes, self._starts(), strict=False):
            if (others := loci.on_line(p, slope)) and self._is_wanted(others[0]):
                yield from islice(permutations([p, *others], 2), 0, 4, 3)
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
        return [*self._operands, *(p for p in found if p and self._is_wanted(p))]
