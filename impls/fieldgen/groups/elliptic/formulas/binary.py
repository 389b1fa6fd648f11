"""Adds and doubles on y^2 + xy = x^3 + ax^2 + b in characteristic 2."""

from fieldgen.groups.elliptic.formulas.system import AFFINE, Point, PointSystem
from fieldgen.ir.formula.program import Formula
from fieldgen.ir.formula.value import Expr


class BinaryCurve(PointSystem):
    def equation(self, p: Point) -> Expr:
        x, y = p
        return (x + self.a) * x**2 + self.b + y * (x + y)

    def negate(self, p: Point) -> Point:
        x, y, *rest = p
        return x, y + (x * rest[0] if rest else x), *rest


class Affine(BinaryCurve):
    members = ("x", "y")
    meaning = "affine coordinates"

    def quotient(self, numerator: Expr, denominator: Expr) -> Expr:
        return numerator * denominator.inverse()

    def double(self, p: Point) -> Point:
        x, y = p
        slope = x + self.quotient(y, x)
        return self._third(p, slope**2 + slope + self.a, slope)

    def add(self, p: Point, q: Point) -> Point:
        (x1, y1), (x2, y2) = p, q
        slope = self.quotient(y1 + y2, x1 + x2)
        return self._third(p, slope**2 + slope + (x1 + x2) + self.a, slope)

    @staticmethod
    def _third(p: Point, x3: Expr, slope: Expr) -> Point:
        x1, y1 = p
        return x3, slope * (x1 + x3) + x3 + y1


class AffineByDivision(Affine):
    def quotient(self, numerator: Expr, denominator: Expr) -> Expr:
        return numerator / denominator


class LopezDahab(BinaryCurve):
    members = ("x", "y", "z")
    meaning = "Lopez-Dahab coordinates: (x / z, y / z^2)"

    def normalise(self, p: Point, z_inverse: Expr) -> Point:
        return p[0] * z_inverse, p[1] * z_inverse**2

    def double(self, p: Point) -> Point:
        """Returns 2p, after López and Dahab where b = 1, and else after Lange, without b."""
        x, y, z = p
        if self.b.is_constant(1):
            x3, z3 = x**4 + z**4, x**2 * z**2
            return x3, z**4 * z3 + x3 * (self.a * z3 + y**2 + z**4), z3
        c = x**2 + y
        d, z3 = x * z * c, (x * z) ** 2
        x3 = c**2 + d + self.a * z3
        return x3, (z3 + d) * x3 + x**4 * z3, z3

    def add(self, p: Point, q: Point) -> Point:
        """Returns p + q, after Higuchi and Takagi."""
        (x1, y1, z1), (x2, y2, z2) = p, q
        if z2.is_constant(1):
            return self._add_affine(p, x2, y2)
        a, b = x1 * z2, x2 * z1
        g, h = y1 * z2**2, y2 * z1**2
        f, j = a**2 + b**2, (g + h) * (a + b)
        x3, z3 = a * (h + b**2) + b * (a**2 + g), f * (z1 * z2)
        return x3, (a * j + f * g) * f + (j + z3) * x3, z3

    def _add_affine(self, p: Point, x2: Expr, y2: Expr) -> Point:
        """Returns p + q for an affine q, after Al-Daoud, Mahmod, Rushdan and Kilicman."""
        x1, y1, z1 = p
        a, b = y1 + y2 * z1**2, x1 + x2 * z1
        c = b * z1
        x3, z3 = a**2 + c * (a + b**2 + self.a * c), c**2
        return x3, (x2 * z3 + x3) * (a * c + z3) + (x2 + y2) * z3**2, z3


def tau_window(system: PointSystem, width: int) -> dict[str, Formula]:
    """Returns the formulas that take a sum on a Koblitz curve from one τ-adic digit to the next.

    A sum in lanes takes the whole `step`; any other takes the maps, and then an addition.
    """
    r, p = {"r": system.shape}, {"p": system.shape}

    def maps(p: Point) -> Point:
        return tuple(value ** (1 << width) for value in p)

    return {
        "point_frobenius_window": Formula(f"r = tau^{width} p", maps, r, p, hot=True),
        "step": Formula(
            f"r = tau^{width} p + q, for distinct finite points",
            lambda p, q: system.add(maps(p), system.lift(q)),
            r,
            p | {"q": AFFINE},
        ),
    }
