"""Finds the points of an Edwards curve at which a value inside its formulas is a given one.

Extended coordinates have no slope. Their formulas multiply x, y, y + x, y - x and xy by those of
the other point, and a doubling divides by a x^2 + y^2 and by 2 minus that.
"""

from collections.abc import Callable
from functools import partial
from itertools import product
from random import Random

from fieldbench.oracle.curves import Point
from fieldbench.oracle.edwards import EdwardsCurve
from fieldbench.oracle.equations import PrimeEquations
from fieldbench.oracle.loci import Loci, Pair
from fieldbench.oracle.prime_field import PrimeField
from fieldbench.oracle.quadratic_equations import QuadraticEquations
from fieldbench.oracle.quadratic_field import QuadraticField


class EdwardsLoci(Loci):
    def __init__(self, curve: EdwardsCurve, rng: Random) -> None:
        self._curve, self._field, self._rng = curve, curve.field, rng
        self._equations: PrimeEquations | QuadraticEquations
        if isinstance(curve.field, QuadraticField):
            self._equations = QuadraticEquations(curve.field)
        else:
            self._equations = PrimeEquations(PrimeField(curve.field.order))
        root = 20 + curve.field.root_cost
        self.costs, self.tangent_cost = [2 * root, 2 * root], 16 * root

    def with_coordinate(self, index: int, value: int) -> list[Point]:
        solve = self._curve.with_ordinate if index else self._curve.lift
        return list(filter(None, [solve(value)]))

    def _roots(self, a: int, b: int, c: int) -> list[int]:
        """Returns the roots of a t^2 - 2bt + c, or none if a is 0."""
        f = self._field
        root = f.sqrt(f.sub(f.sqr(b), f.mul(a, c))) if a else None
        return [] if root is None else [f.div(f.add(b, r), a) for r in (root, f.neg(root))]

    def _half(self, value: int) -> int:
        return self._field.div(value, 2)

    def _with_product(self, t: int) -> list[Point]:
        """Returns points with xy = t. Then a x^4 - (1 + d t^2) x^2 + t^2 = 0."""
        c, f, tt = self._curve, self._field, self._field.sqr(t)
        squares = self._roots(c.a, self._half(f.add(1, f.mul(c.d, tt))), tt)
        return [(x, f.div(t, x)) for x in map(f.sqrt, squares) if x]

    def _with_sum(self, s: int) -> list[Point]:
        """Returns points with y + x = s. Then d x^2 (s - x)^2 - (s - x)^2 - a x^2 + 1 = 0."""
        c, f = self._curve, self._field
        twice, ss = f.add(s, s), f.sqr(s)
        middle = f.sub(f.mul(c.d, ss), f.add(c.a, 1))
        quartic = [f.sub(1, ss), twice, middle, f.neg(f.mul(c.d, twice)), c.d]
        points = (c.point(x, f.sub(s, x)) for x in self._equations.some_roots(quartic))
        return list(filter(None, points))

    def _with_difference(self, value: int) -> list[Point]:
        """Returns points with y - x of this value."""
        return list(map(self._curve.neg, self._with_sum(value)))

    def on_line(self, p: Point, slope: int) -> list[Point]:
        """Returns q and p + q, where one of the first products of that addition has this value."""
        f, (x, y) = self._field, p
        dt = f.mul(self._curve.d, f.mul(x, y))
        ways: list[tuple[int, Callable[[int], list[Point]]]] = [
            (x, partial(self.with_coordinate, 0)),
            (y, partial(self.with_coordinate, 1)),
            (dt, self._with_product),
            (f.add(dt, dt), self._with_product),
            (f.add(y, x), self._with_sum),
            (f.sub(y, x), self._with_difference),
        ]
        ((factor, solve),) = self._rng.choices(ways, (12, 12, 8, 8, 1, 1))  # The last are slow.
        found = solve(f.div(slope, factor)) if factor else []
        return [found[0], self._curve.add(p, found[0])] if found else []

    def with_tangent(self, slope: int) -> list[Point]:
        """Returns points at which y + x has this value."""
        return self._with_sum(slope)

    def doubling_to(self, x: int) -> list[Point]:
        # The double has the abscissa 2t / (1 + d t^2), where t = xy.
        products = self._roots(self._field.mul(self._curve.d, x), 1, x)
        return [p for t in products for p in self._with_product(t)]

    def with_derivative(self, value: int) -> list[Point]:
        """Returns points with this xy, 2xy, y^2 - a x^2, y^2 + a x^2, or 2 minus the last."""
        c, f = self._curve, self._field
        excess = f.sub(value, 1)
        products = [f.sqrt(f.div(e, c.d)) for e in (excess, f.neg(excess))]
        products += [value, self._half(value)]
        points = [p for t in products if t for p in self._with_product(t)]
        middle = f.sub(c.a, self._half(f.mul(c.d, value)))
        for x in map(f.sqrt, self._roots(f.mul(c.a, c.d), middle, f.neg(excess))):
            points += self.with_coordinate(0, x) if x else []
        return points

    def level_pairs(self, value: int) -> list[Pair]:
        """Returns pairs in which either point has y + x or y - x of this value."""
        curve, points = self._curve, self._with_sum(value)[:1]
        others = [q for q in map(curve.double, points) if q and curve.contains(q)]
        pairs = list(product([*points, *map(curve.neg, points)], others))
        return pairs + [(q, p) for p, q in pairs]
