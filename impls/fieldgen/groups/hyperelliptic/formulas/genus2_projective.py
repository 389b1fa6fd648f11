"""Clears the denominators of the affine genus 2 formulas, in each of Lange's two systems."""

from typing import NamedTuple

from fieldgen.groups.hyperelliptic.formulas.system import DivisorSystem, Exprs
from fieldgen.ir.formula.value import Expr


class _Slope(NamedTuple):
    """The slope is (s1 x + s0) / r."""

    r: Expr
    s0: Expr
    s1: Expr


class Projective(DivisorSystem):
    genus = 2
    meaning = "projective coordinates: u / z and v / z"
    extra = ("z",)
    denominators = ("z",)

    def denominator(self, p: Exprs) -> Expr:
        return p[4]

    def normalise(self, p: Exprs, inverse: Expr) -> Exprs:
        return tuple(value * inverse for value in p[:4])

    def add(self, p: Exprs, q: Exprs) -> Exprs:
        zp, zq = p[4], q[4]
        both = _Operands.of(p, q, (zp, zq), (zp, zq))
        (r, s0, s1), z = both.slope(), zp * zq
        unit, middle = z * s1**2, z * (s0 * s1)
        u = both.u(self.f[4], r**2, z * r**2, z * s0**2, middle)
        return _over_one_z(u, both.v(u, middle, unit), unit, z * (r * s1))

    def double(self, p: Exprs) -> Exprs:
        (u0, u1, v0, v1, z), f4 = p, self.f[4]
        k0, k1 = _cofactor(self.f, p, z)
        r, s0, s1 = _tangent(p, z, k0 + z * (self.f[2] * z**2 - v1**2), k1)
        r_over_z = 2 * (r * z)
        r = r_over_z * z
        lead = s1 * z  # the slope is (lead x + s0) / r
        low, high = v0 * (r * s1), v1 * (r * s1)
        u = s0**2 + 2 * (high + u1 * (r * r_over_z)) - f4 * r**2, 2 * (s0 * lead) - r**2
        line = _line((u0, u1), s0 * s1, s1 * lead, s0 * lead)
        return _over_one_z(u, _remainder(line, (low, high), u, lead**2), lead**2, r * lead)


def _over_one_z(u: Exprs, v: Exprs, unit: Expr, rest: Expr) -> Exprs:
    """Returns the divisor with u / unit and v / (unit rest), over one denominator."""
    return u[0] * rest, u[1] * rest, *v, unit * rest


class Weighted(DivisorSystem):
    """Lange calls these the new coordinates."""

    genus = 2
    meaning = "weighted coordinates: u / z^2 and v / (z^3 w), with zz = z^2 and ww = w^2"
    extra = ("z", "w", "zz", "ww")
    denominators = ("z", "w")

    def denominator(self, p: Exprs) -> Expr:
        return p[4] * p[5]

    def normalise(self, p: Exprs, inverse: Expr) -> Exprs:
        for_u = (inverse * p[5]) ** 2
        for_v = for_u * inverse
        return p[0] * for_u, p[1] * for_u, p[2] * for_v, p[3] * for_v

    def add(self, p: Exprs, q: Exprs) -> Exprs:
        (zp, wp, zzp, _), (zq, wq, zzq, _) = p[4:], q[4:]
        both = _Operands.of(p, q, (zzp, zzq), (zzp * (zp * wp), zzq * (zq * wq)))
        r, s0, s1 = both.slope()
        r, root = r * ((zp * wp) * (zq * wq)), zp * zq
        z, w = s1 * root, r * root  # the slope is (z x + s0 root) / w
        middle = z * (s0 * root)
        u = both.u(self.f[4], r**2, w**2, (s0 * root) ** 2, middle)
        return *u, *both.v(u, middle, z**2), z, w, z**2, w**2

    def double(self, p: Exprs) -> Exprs:
        (u0, u1, v0, v1, zp, wp, zz, ww), f4 = p, self.f[4]
        k0, k1 = _cofactor(self.f, p, zz)
        r, s0, s1 = _tangent(p, zz, ww * (k0 + self.f[2] * zz**3) - v1**2, ww * k1)
        w_over_zp = 2 * r * wp * zz
        z, w = s1 * zz, w_over_zp * zp  # the slope is (z x + s0) / w
        low, high = v0 * (2 * r * z), v1 * (2 * r * z)
        u = s0**2 + 2 * (high + u1 * w_over_zp**2) - f4 * w**2, 2 * (s0 * z) - w**2
        line = _line((u0, u1), s0 * s1, s1 * z, s0 * z)
        return *u, *_remainder(line, (low, high), u, z**2), z, w, z**2, w**2


class _Operands(NamedTuple):
    """This holds q = (a, va) and p = (b, vb) on common scales, d = b - a and w = va - vb.

    The slope is found modulo q's own u, which is shorter work when q is affine.
    """

    a1: Expr
    b: Exprs
    vb: Exprs
    d: Exprs
    w: Exprs
    own: Exprs
    own_scale: Expr

    @classmethod
    def of(cls, p: Exprs, q: Exprs, u_scales: Exprs, v_scales: Exprs) -> "_Operands":
        """Returns the operands. Each pair of scales is p's denominator and then q's."""
        a, b = [x * u_scales[0] for x in q[:2]], [x * u_scales[1] for x in p[:2]]
        va, vb = [x * v_scales[0] for x in q[2:4]], [x * v_scales[1] for x in p[2:4]]
        d, w = (b[0] - a[0], b[1] - a[1]), (va[0] - vb[0], va[1] - vb[1])
        return cls(a[1], tuple(b), tuple(vb), d, w, q[:2], u_scales[1])

    @property
    def _i0(self) -> Expr:
        return self.d[0] * self.own_scale - self.own[1] * self.d[1]

    @property
    def _minor(self) -> Expr:
        return self.w[1] * self.d[0] - self.w[0] * self.d[1]

    def slope(self) -> _Slope:
        """Returns the slope, but for the quotient of the denominators of u and v."""
        (d0, d1), (w0, w1), t = self.d, self.w, self.own[0] * self.d[1]
        return _Slope(d0 * self._i0 + d1 * t, w0 * self._i0 + w1 * t, self._minor * self.own_scale)

    def u(self, f4: Expr, rr: Expr, z_rr: Expr, z_s0s0: Expr, z_s0s1: Expr) -> Exprs:
        """Returns the sum's u over z s1^2, where z is the common denominator of a and b."""
        (r, s0, s1), d1 = self.slope(), self.d[1]
        u0 = z_s0s0 + 2 * d1 * (s0 * s1) + self._i0 * (self._minor * s1)
        u0 += 2 * (self.vb[1] * (r * s1)) + (self.a1 + self.b[1]) * rr - f4 * z_rr
        return u0, 2 * z_s0s1 + d1 * s1**2 - z_rr

    def v(self, u: Exprs, z_s0s1: Expr, z_s1s1: Expr) -> Exprs:
        r, s0, s1 = self.slope()
        line = _line(self.b, s0 * s1, s1**2, z_s0s1)
        return _remainder(line, tuple(x * (r * s1) for x in self.vb), u, z_s1s1)


def _cofactor(f: Exprs, p: Exprs, z: Expr) -> Exprs:
    """Returns (f - v^2) / u mod u without f2 and v, over z^3 and z^2 where u is over z."""
    (u0, u1), f3, f4 = p[:2], f[3] * z**2, f[4] * z
    k0 = u1 * (4 * (u0 * z) - u1**2 - f3) + f4 * (u1**2 - 2 * (u0 * z))
    return k0, 3 * u1**2 - 2 * (u0 * z) + f3 - 2 * (f4 * u1)


def _tangent(p: Exprs, z: Expr, k0: Expr, k1: Expr) -> _Slope:
    """Returns k / v mod u, each part but for a power of the denominators."""
    u0, u1, v0, v1 = p[:4]
    i0 = v0 * z - u1 * v1
    return _Slope(v0 * i0 + u0 * v1**2, k0 * i0 + (u0 * z) * (k1 * v1), k1 * (v0 * z) - k0 * v1)


def _line(b: Exprs, low: Expr, high: Expr, scaled_low: Expr) -> Exprs:
    """Returns the lower coefficients of (high x + low) b, by Karatsuba's method."""
    l0, top = b[0] * low, b[1] * high
    return l0, (b[0] + b[1]) * (low + high) - l0 - top, top + scaled_low


def _remainder(line: Exprs, v: Exprs, u: Exprs, unit: Expr) -> Exprs:
    """Returns -(x^3 + line + v) mod (x^2 + u) over unit^2, where all are over `unit`."""
    t = line[2] - u[1]
    return u[0] * t - unit * (line[0] + v[0]), u[1] * t + unit * (u[0] - line[1] - v[1])
