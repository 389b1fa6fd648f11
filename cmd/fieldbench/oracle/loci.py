"""Finds the points at which a coordinate, a slope or a product of them has a given value."""

from abc import ABC, abstractmethod
from functools import reduce
from itertools import islice
from random import Random

from fieldbench.oracle.binary_field import LinearMap
from fieldbench.oracle.curves import BinaryCurve, Group, Point, PrimeCurve
from fieldbench.oracle.equations import PrimeEquations
from fieldbench.oracle.jacobian import HyperellipticJacobian
from fieldbench.oracle.polynomials import Polynomial, Polynomials
from fieldbench.oracle.quadratic_curve import QuadraticCurve
from fieldbench.oracle.quadratic_equations import QuadraticEquations

Pair = tuple[Point, Point]


class Loci(ABC):
    """About half of all values are taken somewhere, so each answer may be empty."""

    costs: list[float]  # rough microseconds to solve for each coordinate
    tangent_cost: float = 0  # and for a tangent, or 0 if the group has none

    @abstractmethod
    def with_coordinate(self, index: int, value: int) -> list[Point]:
        """Returns at most one point."""

    def on_line(self, p: Point, slope: int) -> list[Point]:
        """Returns the two other points on the line through p."""
        return []

    def with_tangent(self, slope: int) -> list[Point]:
        return []

    def doubling_to(self, x: int) -> list[Point]:
        """Returns points whose double has this abscissa."""
        return []

    def with_derivative(self, value: int) -> list[Point]:
        """Returns points at which the numerator of the tangent's slope has this value."""
        return []

    def level_pairs(self, value: int) -> list[Pair]:
        """Returns points of equal y for which x1 (x2 - x1)^2 has this value.

        Projective addition subtracts twice that product from (y2 - y1)^2, which hides nothing then.
        """
        return []


class _PrimeLoci(Loci):
    def __init__(self, curve: PrimeCurve) -> None:
        self._curve, self._field = curve, curve.field
        self._equations, self._ring = PrimeEquations(curve.field), Polynomials(curve.field.p)
        self._cubic = [curve.a6, curve.a4, curve.a2, 1]
        self._derivative = self._ring.derivative(self._cubic)
        root = 20 + curve.field.root_cost
        self.costs, self.tangent_cost = [2 * root, 4 * root], 50 * root

    def _lifted(self, abscissas: list[int]) -> list[Point]:
        return list(filter(None, map(self._curve.lift, abscissas)))

    def with_coordinate(self, index: int, value: int) -> list[Point]:
        c = self._curve
        if index == 0:
            return self._lifted([value])
        x = self._equations.cubic_root(c.a2, c.a4, c.a6 - c.scale * value * value)
        return [] if x is None else [(x, value)]

    def on_line(self, p: Point, slope: int) -> list[Point]:
        # The line y = slope x + height cuts out a cubic in x, which is divided by x - x(p).
        c, (x, y) = self._curve, p
        height = y - slope * x
        linear = c.a2 - c.scale * slope * slope + x
        constant = c.a4 - 2 * c.scale * slope * height + linear * x
        roots = self._equations.quadratic_roots(linear, constant)
        return [(root, (slope * root + height) % self._field.p) for root in roots]

    def _tangents(self, square: Polynomial) -> list[Point]:
        """Returns points at which scale slope^2, that is f'^2 / 4f, equals this polynomial."""
        ring, derivative = self._ring, self._derivative
        right = ring.mul(ring.scaled(self._cubic, 4), square)
        points = self._lifted(
            self._equations.some_roots(ring.sub(ring.mul(derivative, derivative), right))
        )
        return points + list(map(self._curve.neg, points))

    def with_tangent(self, slope: int) -> list[Point]:
        return self._tangents([self._curve.scale * slope * slope])

    def doubling_to(self, x: int) -> list[Point]:
        return self._tangents([x + self._curve.a2, 2])

    def with_derivative(self, value: int) -> list[Point]:
        c, div = self._curve, self._field.div
        return self._lifted(self._equations.quadratic_roots(div(2 * c.a2, 3), div(c.a4 - value, 3)))

    def level_pairs(self, value: int) -> list[Pair]:
        # The difference h satisfies h^2 + (3x + a2) h + f'(x) = 0, and h^2 is value / x.
        ring, field, pairs = self._ring, self._field, list[Pair]()
        linear, rest = [self._curve.a2, 3], [value, *self._derivative]
        equation = ring.sub(ring.mul(ring.mul(linear, linear), [0, value]), ring.mul(rest, rest))
        for x, y in self._lifted(self._equations.some_roots(equation)):
            if denominator := x * ring.value(linear, x) % field.p:
                other = field.sub(x, field.div(ring.value(rest, x), denominator))
                pairs.append(((x, y), (other, y)))
        return pairs


class _QuadraticLoci(Loci):
    """It solves the equations of `_PrimeLoci`, for y^2 = x^3 + ax + b over GF(p^2)."""

    def __init__(self, curve: QuadraticCurve) -> None:
        self._curve, self._field = curve, curve.field
        self._equations = QuadraticEquations(curve.field)
        self._cubic, self._derivative = [curve.b, curve.a, 0, 1], [curve.a, 0, 3]
        root, power = 20 + curve.field.root_cost, curve.field.bits * curve.field.cost
        self.costs, self.tangent_cost = [root, root + 1.5 * power], 20 * power

    def _lifted(self, abscissas: list[int]) -> list[Point]:
        return list(filter(None, map(self._curve.lift, abscissas)))

    def with_coordinate(self, index: int, value: int) -> list[Point]:
        c, f = self._curve, self._field
        if index == 0:
            return self._lifted([value])
        x = self._equations.cubic_root(c.a, f.sub(c.b, f.sqr(value)))
        return [] if x is None else [(x, value)]

    def on_line(self, p: Point, slope: int) -> list[Point]:
        f, (x, y) = self._field, p
        height, linear = f.sub(y, f.mul(slope, x)), f.sub(x, f.sqr(slope))
        constant = f.add(f.sub(self._curve.a, f.mul(f.add(slope, slope), height)), f.mul(linear, x))
        roots = self._equations.quadratic_roots(linear, constant)
        return [(root, f.add(f.mul(slope, root), height)) for root in roots]

    def _tangents(self, square: Polynomial) -> list[Point]:
        ring, derivative = self._equations, self._derivative
        right = ring.mul(ring.mul(self._cubic, [4]), square)
        points = self._lifted(ring.some_roots(ring.sub(ring.mul(derivative, derivative), right)))
        return points + list(map(self._curve.neg, points))

    def with_tangent(self, slope: int) -> list[Point]:
        return self._tangents([self._field.sqr(slope)])

    def doubling_to(self, x: int) -> list[Point]:
        return self._tangents([x, 2])

    def with_derivative(self, value: int) -> list[Point]:
        constant = self._field.div(self._field.sub(self._curve.a, value), 3)
        return self._lifted(self._equations.quadratic_roots(0, constant))

    def level_pairs(self, value: int) -> list[Pair]:
        ring, f, pairs = self._equations, self._field, list[Pair]()
        rest = [value, *self._derivative]
        equation = ring.sub([0, 0, 0, f.mul(9 % f.p, value)], ring.mul(rest, rest))
        for x, y in self._lifted(ring.some_roots(equation)):
            if x:
                numerator = f.add(value, f.mul(x, self._curve.derivative(x)))
                pairs.append(((x, y), (f.sub(x, f.div(numerator, f.mul(3, f.sqr(x)))), y)))
        return pairs


class _BinaryLoci(Loci):
    def __init__(self, curve: BinaryCurve) -> None:
        self._curve, self._field = curve, curve.field
        self.costs, self.tangent_cost = [curve.cost, curve.field.degree**2 / 7], 2 * curve.cost

    def with_coordinate(self, index: int, value: int) -> list[Point]:
        c, f = self._curve, self._field
        if index == 0:
            return list(filter(None, [c.lift(value)]))
        # With x = t + a the cubic is t^3 + At + B, and t times that is linear in t.
        square, linear = f.sqr(c.a) ^ value, f.mul(value, c.a ^ value) ^ c.b
        fourth, images = 1, []
        for _ in range(f.degree):
            images.append(fourth ^ square ^ linear)
            fourth, square, linear = map(f.reduce, (fourth << 4, square << 2, linear << 1))
        return [(t ^ c.a, value) for t in LinearMap(images).kernel[:1]]

    def _roots(self, b: int, c: int) -> list[int]:
        """Returns the roots of x^2 + bx + c."""
        f = self._field
        if b == 0:
            return [f.sqrt(c)] * 2
        ratio = f.solve_quadratic(f.div(c, f.sqr(b)))
        return [] if ratio is None else [f.mul(ratio, b), f.mul(ratio ^ 1, b)]

    def on_line(self, p: Point, slope: int) -> list[Point]:
        f, (x, y) = self._field, p
        height = y ^ f.mul(slope, x)
        linear = self._curve.a ^ f.sqr(slope) ^ slope ^ x
        roots = self._roots(linear, height ^ f.mul(linear, x))
        return [(root, f.mul(slope, root) ^ height) for root in roots]

    def with_tangent(self, slope: int) -> list[Point]:
        return self.doubling_to(self._field.sqr(slope) ^ slope ^ self._curve.a)

    def doubling_to(self, x: int) -> list[Point]:
        # The double of a point at t has the abscissa t^2 + b / t^2.
        halves = map(self._field.sqrt, self._roots(x, self._curve.b))
        points = list(filter(None, map(self._curve.lift, halves)))
        return points + list(map(self._curve.neg, points))


class _JacobianLoci(Loci):
    """The coordinates are the coefficients of u and of v, in a divisor of full weight.

    All its points but one are taken from a small stock, and the last one is solved for.
    """

    def __init__(self, group: HyperellipticJacobian, rng: Random) -> None:
        self._group, self._equations, self._rng = group, PrimeEquations(group.field), rng
        points, others = list(islice(group.points(rng), 8)), group.genus - 1
        sums = (reduce(group.add, points[i : i + others]) for i in range(len(points) - others))
        self._stock = [divisor for divisor in sums if len(divisor) == 2 * others]
        root = 20 + group.field.root_cost
        self.costs = [group.cost + 2 * root] * group.genus + [60 * root] * group.genus

    def with_coordinate(self, index: int, value: int) -> list[Point]:
        if not self._stock:
            return []
        group, field, ring = self._group, self._group.field, self._group.ring
        known = self._rng.choice(self._stock)
        u, v = [*known[: group.genus - 1], 1], [*known[group.genus - 1 :], 0]
        j = index % group.genus
        if u[j] == 0:
            return []
        if index < group.genus:  # Coefficient j of (X - x) u is u[j - 1] - x u[j].
            points = [group.lift(field.div([0, *u][j] - value, u[j]))]
        else:  # The new v is the old one and a multiple of u, and meets the curve somewhere else.
            line = ring.add(v, ring.scaled(u, field.div(value - v[j], u[j])))
            rest = ring.divmod(ring.sub(group.f, ring.mul(line, line)), u)[0]
            roots = self._equations.some_roots(rest)[:1]
            points = [(field.neg(x), ring.value(line, x)) for x in roots]
        sums = (group.add(known, point) for point in points if point)
        return [divisor for divisor in sums if len(divisor) == 2 * group.genus]


def loci_of(group: Group, rng: Random) -> Loci:
    if isinstance(group, PrimeCurve):
        return _PrimeLoci(group)
    if isinstance(group, QuadraticCurve):
        return _QuadraticLoci(group)
    if isinstance(group, BinaryCurve):
        return _BinaryLoci(group)
    if isinstance(group, HyperellipticJacobian):
        return _JacobianLoci(group, rng)
    raise TypeError(f"no points can be solved for on a {type(group).__name__}")
