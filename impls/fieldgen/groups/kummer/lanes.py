"""Writes a ladder step in which a point is one vector element, with a coordinate in each lane.

The idea is Bernstein, Chuengsatiansup, Lange and Schwabe's (Kummer strikes back, 2014). Here the
two points go through each Hadamard transform together, and the signs of the constants cost
nothing, since they only change which lanes a transform pairs.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import permutations, product
from operator import add, mul, sub
from typing import NamedTuple

from fieldgen.groups.kummer.formulas import AFFINE, POINT, Point, SquaredThetas
from fieldgen.groups.kummer.limbs import Arithmetic, Carrying, Limbs, Radix
from fieldgen.ir.formula.program import Formula
from fieldgen.ir.lane.program import LaneOverflowError, LaneProgram

Order = tuple[int, ...]  # the coordinate in each lane

BITS = range(53, 131)  # of p, for three to five limbs
_MOST_OFFSET = 1 << 12
_SHORT = 1 << 20  # A constant below this is a factor of one limb.
_HADAMARD = ((1, 1, 1, 1), (1, 1, -1, -1), (1, -1, 1, -1), (1, -1, -1, 1))

# A shuffle of two vectors takes these lanes, of which the second vector's are 4 to 7.
EVEN, ODD = (0, 4, 2, 6), (1, 5, 3, 7)


class Pairing(NamedTuple):
    """The first stage of a transform leaves two halves of sums, and then two of differences.

    The second adds and subtracts two of those four and the other two. They are numbered 0 to 3.
    """

    halves: Order

    @property
    def cost(self) -> int:
        """Rates the two shuffles. One that moves no half is a blend, or nothing at all."""
        sides = (self.halves[:2], self.halves[2:])
        cheap: dict[Order, int] = {(0, 1): 0, (2, 3): 0, (0, 3): 1, (2, 1): 1}
        return sum(cheap.get(side, 2) for side in sides)

    def lanes(self, side: int) -> Order:
        return tuple(2 * half + i for half in self.halves[2 * side :][:2] for i in (0, 1))

    def outputs(self, order: Order, factors: Sequence[int]) -> Order | None:
        """Returns which value of the transform each lane gets, up to its sign.

        The transform is of a point times the signs of `factors`. None says that it is not computed.
        """
        units = [[(i == held) * (1 if factors[i] > 0 else -1) for i in range(4)] for held in order]
        forms = [list(map(op, units[i], units[i + 1])) for op in (add, sub) for i in (0, 2)]
        pairs = zip(self.halves[:2], self.halves[2:], strict=True)
        results = [list(map(op, forms[i], forms[j])) for i, j in pairs for op in (add, sub)]
        rows = [tuple(map(mul, form, [form[0]] * 4)) for form in results]
        return tuple(map(_HADAMARD.index, rows)) if set(rows) == set(_HADAMARD) else None


@dataclass(frozen=True)
class Layout:
    """The state has its coordinates in `order`, and between the transforms they are in `dual`."""

    order: Order
    dual: Order
    first: Pairing
    second: Pairing


def _layout(law: SquaredThetas) -> Layout:
    """Returns the cheapest in which the second transform restores the order. Any signs have one."""
    orders = list(permutations(range(4)))
    pairs = product(map(Pairing, orders), repeat=2)
    for first, second in sorted(pairs, key=lambda pair: pair[0].cost + pair[1].cost):
        for order in orders:
            dual = first.outputs(order, law.over_neutral)
            if dual and second.outputs(dual, law.over_dual) == order:
                return Layout(order, dual, first, second)
    raise AssertionError("no layout suits these signs")


@dataclass(frozen=True)
class FourLanes:
    """The state holds each coordinate times its entry of `signs`, and so do the factors."""

    positions: Sequence[int]  # the bit at which each limb starts, and at which the last one ends
    order: Order
    signs: Sequence[int]
    step: LaneProgram
    products: int  # of full length in a step, in each lane
    reductions: int  # of those and of the two squares

    def formulas(self) -> dict[str, Formula]:
        """Returns the formulas that put a point's members in the order of the lanes, and back."""

        def enter(p: Point) -> Point:
            return [p[i] * self.signs[i] for i in self.order]

        def factors(p: Point) -> Point:
            """A product is as cheap in four lanes as in three, so nothing is inverted."""
            _, y, z, t = p
            return enter((y * (z * t), z * t, y * t, y * z))

        def leave(p: Point) -> Point:
            return [p[self.order.index(i)] * self.signs[i] for i in range(4)]

        r, given = {"r": POINT}, {"p": AFFINE}
        return {
            "lanes_enter": Formula("r = what the lanes hold for p", enter, r, given),
            "lanes_factors": Formula(
                "r = the same for p's inverses, with x = 1", factors, r, given
            ),
            "lanes_leave": Formula(
                "r = the point in the lanes; r is not p", leave, r, {"p": POINT}
            ),
        }


def four_lanes(law: SquaredThetas, p: int) -> FourLanes | None:
    """Returns the step, or None unless p is just below a power of two in the range `BITS`."""
    radix = Radix(p)
    if radix.bits not in BITS or radix.offset > _MOST_OFFSET:
        return None
    layout = _layout(law)
    signs = [1 if factor > 0 else -1 for factor in law.over_neutral]
    long = sum(max(map(abs, factors)) >= _SHORT for factors in (law.over_neutral, law.over_dual))
    carryings: tuple[Carrying, ...] = ("at once", "in turn")
    for short, squares in product(carryings, repeat=2):
        with suppress(LaneOverflowError):
            step = _Step(law, radix, layout, short, squares).program()
            positions = list(map(radix.position, range(radix.count + 1)))
            return FourLanes(positions, layout.order, signs, step, 3 + long, 5 + long)
    return None


class _Step:
    """`short` says how a product by short constants is carried, and `squares` how a square is."""

    def __init__(
        self, law: SquaredThetas, radix: Radix, layout: Layout, short: Carrying, squares: Carrying
    ) -> None:
        self.law, self.radix, self.layout = law, radix, layout
        self.short, self.squares = short, squares
        self.code = LaneProgram(4)
        self.field = Arithmetic(self.code, radix)
        self.limits = [(1 << size) + (1 << size - 3) for size in radix.sizes]  # of the state

    def program(self) -> LaneProgram:
        """The array `factors` has the limbs of the difference's inverses, and then twice each."""
        code, field, layout, count = self.code, self.field, self.layout, self.radix.count
        s0, s1 = (self._loaded("s", start, self.limits) for start in (0, count))
        swap = code.load("swap", 0, 1)
        h0, h1 = self._unmixed(*self._hadamard(s0, s1, layout.first))
        chosen = [code.if_below(0, swap, b, a) for a, b in zip(h0, h1, strict=True)]
        other = [code.if_below(0, swap, a, b) for a, b in zip(h0, h1, strict=True)]

        weighted = self._times(chosen, self.law.over_dual, layout.dual)
        twice = field.doubled(weighted)
        own, mixed = (field.product(weighted, twice, factor) for factor in (chosen, other))
        roots = [field.carried(h, "in turn") for h in self._hadamard(own, mixed, layout.second)]
        squares = [field.carried(field.square(root), self.squares) for root in roots]
        double, total = self._unmixed(*squares)

        largest = [(1 << size) - 1 for size in self.radix.sizes]
        factors = self._loaded("factors", 0, largest)
        twice = self._loaded("factors", count, [2 * limit for limit in largest])
        total = field.carried(field.product(factors, twice, total), "in turn")
        double = self._times(double, self.law.over_neutral, layout.order)
        for index, (limb, limit) in enumerate(zip([*double, *total], 2 * self.limits, strict=True)):
            if limb.high > limit:
                raise LaneOverflowError("the state would grow from step to step")
            code.store("r", index, limb)
        return code

    def _loaded(self, array: str, start: int, limits: Sequence[int]) -> Limbs:
        return [self.code.load(array, index, limit) for index, limit in enumerate(limits, start)]

    def _times(self, a: Limbs, factors: Sequence[int], order: Order) -> Limbs:
        """Returns the product by the constants without their signs."""
        code, field, each = self.code, self.field, [abs(factors[i]) for i in order]
        if max(each) < _SHORT:
            return field.carried([code.mul(limb, code.constant(each)) for limb in a], self.short)
        limbs = list(zip(*map(self.radix.split, each), strict=True))
        once, twice = ([code.constant([k * n for n in limb]) for limb in limbs] for k in (1, 2))
        return field.carried(field.product(once, twice, a), "in turn")

    def _hadamard(self, p: Limbs, q: Limbs, pairing: Pairing) -> tuple[Limbs, Limbs]:
        """Returns both transforms, mixed: p's values are in the even lanes and q's in the odd."""
        code, firsts, seconds = self.code, [], []
        for a, b in zip(p, q, strict=True):
            even, odd = code.shuffle(a, b, EVEN), code.shuffle(a, b, ODD)
            sums, differences = code.add(even, odd), code.sub(even, odd)
            firsts.append(code.shuffle(sums, differences, pairing.lanes(0)))
            seconds.append(code.shuffle(sums, differences, pairing.lanes(1)))
        needs = [max(b.high, -b.low) - a.low for a, b in zip(firsts, seconds, strict=True)]
        raised = list(map(code.add, firsts, self.field.multiple_of_p(needs)))
        return list(map(code.add, raised, seconds)), list(map(code.sub, raised, seconds))

    def _unmixed(self, a: Limbs, b: Limbs) -> tuple[Limbs, Limbs]:
        even, odd = (
            [self.code.shuffle(x, y, lanes) for x, y in zip(a, b, strict=True)]
            for lanes in (EVEN, ODD)
        )
        return even, odd
