"""Holds the formulas of extended coordinates (Hisil, Wong, Carter and Dawson, 2008).

A point (x, y, z, t) stands for (x/z, y/z), and has t = xy/z. The addition is the unified one. It
and the doubling are right for all points if a is a square and d is none, and on any curve for
points of odd order.
"""

from dataclasses import dataclass, replace
from functools import partial

from fieldgen.groups.elliptic.formulas.system import AFFINE, Point
from fieldgen.ir.formula.program import Formula
from fieldgen.ir.formula.value import Expr, constant, named
from fieldgen.ir.types import ELEMENT, FLAG, Type

POINT = Type("point", ("x", "y", "z", "t"))
SUM = replace(POINT, name="partial")  # a partial sum, perhaps not fully reduced
_SUM_WITHOUT_T = replace(SUM, members=SUM.members[:3])
ADDEND = Type("addend", ("u", "v", "w", "z"))
BASE_ADDEND = Type("base_addend", ADDEND.members[:3])  # its z is 1


def _times(value: Expr, factor: Expr, name: str) -> Expr:
    """Returns the product by a constant, or the negative of that by its negative if shorter."""
    opposite = -factor
    if opposite.number.bit_length() < factor.number.bit_length() // 2:
        return -(value * named(opposite, f"minus_{name}"))
    return value * named(factor, name)


def _completed(e: Expr, f: Expr, g: Expr, h: Expr) -> Point:
    """Returns the point (e/g, h/f)."""
    return e * f, g * h, f * g, e * h


@dataclass(frozen=True)
class Extended:
    """The curve is a x^2 + y^2 = 1 + d x^2 y^2.

    An addend is a point with the work done that an addition would spend on it alone.
    """

    a: Expr
    d: Expr

    @property
    def one(self) -> Expr:
        return constant(self.a.ring, 1)

    @property
    def has_a_minus_1(self) -> bool:
        return self.a.is_constant(-1)

    def equation(self, p: Point) -> Point:
        xx, yy = p[0] ** 2, p[1] ** 2
        return (_times(xx, self.a, "a") + yy - _times(xx * yy, self.d, "d") - 1,)

    def lift(self, p: Point) -> Point:
        return *p, self.one, p[0] * p[1]

    def double(self, p: Point) -> Point:
        x, y, z = p[:3]
        xx, yy, twice = x**2, y**2, 2 * z**2
        if self.has_a_minus_1:  # All four change sign, which spares a negation.
            return _completed(xx + yy - (x + y) ** 2, twice + (xx - yy), xx - yy, xx + yy)
        axx = _times(xx, self.a, "a")
        return _completed((x + y) ** 2 - (xx + yy), axx + yy - twice, axx + yy, axx - yy)

    def addend(self, p: Point) -> Point:
        x, y, z, t = p
        if self.has_a_minus_1:
            return y + x, y - x, _times(t, 2 * self.d, "twice_d"), 2 * z
        return x, y, _times(t, self.d, "d"), z

    def base_addend(self, p: Point) -> Point:
        """Returns the addend of an affine point, scaled so that its z is 1."""
        *others, z = self.addend(self.lift(p))
        return tuple(value / z for value in others)

    def add(self, p: Point, q: Point, negative: Expr | None = None) -> Point:
        """Returns p plus the addend q, or minus it if the flag is set."""

        def swapped(first: Expr, second: Expr) -> tuple[Expr, Expr]:
            if negative is None:
                return first, second
            return negative.choose(first, second), negative.choose(second, first)

        (x, y, z, t), (u, v, w, other_z) = p, (*q, self.one)[:4]
        zz = z * other_z
        f, g = swapped(zz - t * w, zz + t * w)
        if self.has_a_minus_1:
            u, v = swapped(u, v)
            plus, minus = (y + x) * u, (y - x) * v
            return _completed(plus - minus, f, g, plus + minus)
        u = u if negative is None else negative.choose(u, -u)
        xx, yy = x * u, y * v
        return _completed((x + y) * (u + v) - (xx + yy), f, g, yy - _times(xx, self.a, "a"))

    def formulas(self) -> dict[str, Formula]:
        return self._of_points() | self._of_sums()

    def _of_points(self) -> dict[str, Formula]:
        r, p, to_affine, of_affine = {"r": POINT}, {"p": POINT}, {"r": AFFINE}, {"p": AFFINE}
        return {
            "affine_equation": Formula(
                "r = 0 if p is on the curve", self.equation, {"r": ELEMENT}, of_affine
            ),
            "affine_neg": Formula("r = -p", lambda p: (-p[0], p[1]), to_affine, of_affine),
            "affine_neg_if": Formula(
                "r = -p if the flag is 1, and p if it is 0",
                lambda p, flag: (flag.choose(p[0], -p[0]), p[1]),
                to_affine,
                of_affine | {"flag": FLAG},
            ),
            "point_from_affine": Formula("r = p", self.lift, r, of_affine),
            "point_normalise": Formula(
                "r = p, given the inverse of its z",
                lambda p, inverse: (p[0] * inverse, p[1] * inverse),
                to_affine,
                p | {"inverse": ELEMENT},
            ),
            "point_neg": Formula("r = -p", lambda p: (-p[0], p[1], p[2], -p[3]), r, p),
            "point_double": Formula("r = 2p", self.double, r, p, hot=True),
            "point_add": Formula(
                "r = p + q", lambda p, q: self.add(p, self.addend(q)), r, p | {"q": POINT}, hot=True
            ),
        }

    def _of_sums(self) -> dict[str, Formula]:
        inner = partial(Formula, hot=True, loose=("r", "p", "q"))
        r, short_r, p = {"r": SUM}, {"r": _SUM_WITHOUT_T}, {"p": SUM}
        adding = "r = p + q, or p - q if the flag is 1"
        operands = p | {"q": ADDEND, "negative": FLAG}
        return {
            "sum_double": inner("r = 2p, where p needs no t", self.double, r, p),
            "sum_double_short": inner(
                "r = 2p without t, where p needs none", lambda p: self.double(p)[:3], short_r, p
            ),
            "sum_add": inner(adding, self.add, r, operands),
            "sum_add_short": inner(
                f"{adding}, without t", lambda *given: self.add(*given)[:3], short_r, operands
            ),
            "sum_add_base": inner(adding, self.add, r, operands | {"q": BASE_ADDEND}),
            "sum_reduce": inner(
                "r = p without t, fully reduced", lambda p: p[:3], short_r, p, loose=("p",)
            ),
            "addend_from_sum": inner("r = p", self.addend, {"r": ADDEND}, p),
            "base_addend_from_affine": Formula(
                "r = p", self.base_addend, {"r": BASE_ADDEND}, {"p": AFFINE}
            ),
        }
