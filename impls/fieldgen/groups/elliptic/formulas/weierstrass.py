"""Adds and doubles on y^2 = x^3 + ax + b, in the systems of Cohen, Miyaji and Ono (1998)."""

from typing import ClassVar

from fieldgen.groups.elliptic.formulas.system import Point, PointSystem
from fieldgen.ir.formula.value import Expr


class Weierstrass(PointSystem):
    def equation(self, p: Point) -> Expr:
        x, y = p
        return (x**2 + self.a) * x + self.b - y**2

    def negate(self, p: Point) -> Point:
        x, y, *rest = p
        return x, -y, *rest


class Affine(Weierstrass):
    members = ("x", "y")
    meaning = "affine coordinates"

    def quotient(self, numerator: Expr, denominator: Expr) -> Expr:
        return numerator * denominator.inverse()

    def double(self, p: Point) -> Point:
        x, y = p
        return self._third(p, x, self.quotient(3 * x**2 + self.a, 2 * y))

    def add(self, p: Point, q: Point) -> Point:
        (x1, y1), (x2, y2) = p, q
        return self._third(p, x2, self.quotient(y2 - y1, x2 - x1))

    @staticmethod
    def _third(p: Point, x2: Expr, slope: Expr) -> Point:
        x1, y1 = p
        x3 = slope**2 - x1 - x2
        return x3, slope * (x1 - x3) - y1


class AffineByDivision(Affine):
    def quotient(self, numerator: Expr, denominator: Expr) -> Expr:
        return numerator / denominator


class Projective(Weierstrass):
    members = ("x", "y", "z")
    meaning = "projective coordinates: (x / z, y / z)"

    def double(self, p: Point) -> Point:
        x, y, z = p
        w = 3 * ((x - z) * (x + z)) if self.a.is_constant(-3) else self.a * z**2 + 3 * x**2
        s = 2 * (y * z)
        r = y * s
        b = 2 * (x * r)
        h = w**2 - 2 * b
        return h * s, w * (b - h) - 2 * r**2, s**3

    def add(self, p: Point, q: Point) -> Point:
        (x1, y1, z1), (x2, y2, z2) = p, q
        u = y2 * z1 - y1 * z2
        v = x2 * z1 - x1 * z2
        r = v**2 * (x1 * z2)
        a = u**2 * (z1 * z2) - v**3 - 2 * r
        return v * a, u * (r - a) - v**3 * (y1 * z2), v**3 * (z1 * z2)


class JacobianCoordinates(Weierstrass):
    members: ClassVar[tuple[str, ...]] = ("x", "y", "z")
    meaning = "Jacobian coordinates: (x / z^2, y / z^3)"

    def powers(self, p: Point) -> tuple[Expr, Expr]:
        """Returns z^2 and z^3."""
        return p[2] ** 2, p[2] ** 3

    def extend(self, x: Expr, y: Expr, z: Expr) -> Point:
        """Returns the point, with the further coordinates that a subclass keeps."""
        return x, y, z

    def lift(self, p: Point) -> Point:
        return self.extend(p[0], p[1], self.one)

    def normalise(self, p: Point, z_inverse: Expr) -> Point:
        return p[0] * z_inverse**2, p[1] * z_inverse**3

    def tangent(self, p: Point) -> Expr:
        """Returns (3x^2 + az^4) / 2."""
        x, (zz, _) = p[0], self.powers(p)
        if self.a.is_constant(0) or self.a.is_constant(-3):
            third = x**2 if self.a.is_constant(0) else (x - zz) * (x + zz)
            return third + third / 2
        return (3 * x**2 + self.a * zz**2) / 2

    def double(self, p: Point) -> Point:
        """Returns 2p with z scaled by 1/2, which trades the small multiples for a halving."""
        x, y, z = p[:3]
        slope = self.tangent(p)
        t = x * y**2
        x3 = slope**2 - 2 * t
        return self.extend(x3, slope * (t - x3) - y**4, y * z)

    def add(self, p: Point, q: Point) -> Point:
        (x1, y1, z1), (zz1, zzz1) = p[:3], self.powers(p)
        (x2, y2, z2), (zz2, zzz2) = q[:3], self.powers(q)
        u, s = x1 * zz2, y1 * zzz2
        h, r = x2 * zz1 - u, y2 * zzz1 - s
        v = u * h**2
        x3 = r**2 - h**3 - 2 * v
        return self.extend(x3, r * (v - x3) - s * h**3, z1 * z2 * h)


class Chudnovsky(JacobianCoordinates):
    members = ("x", "y", "z", "zz", "zzz")
    meaning = "Chudnovsky coordinates: (x / z^2, y / z^3), with zz = z^2 and zzz = z^3"

    def powers(self, p: Point) -> tuple[Expr, Expr]:
        return p[3], p[4]

    def extend(self, x: Expr, y: Expr, z: Expr) -> Point:
        return x, y, z, z**2, z**3


class ModifiedJacobian(JacobianCoordinates):
    members = ("x", "y", "z", "w")
    meaning = "modified Jacobian coordinates: (x / z^2, y / z^3), with w = az^4"

    def extend(self, x: Expr, y: Expr, z: Expr) -> Point:
        return x, y, z, self.a * z**4

    def tangent(self, p: Point) -> Expr:
        x, _, _, w = p
        return super().tangent(p) if self.a.is_constant(0) else x**2 + (x**2 + w) / 2

    def double(self, p: Point) -> Point:
        _, y, _, w = p
        doubled = super().double(p)
        return doubled if self.a.is_constant(0) else (*doubled[:3], w * y**4)
