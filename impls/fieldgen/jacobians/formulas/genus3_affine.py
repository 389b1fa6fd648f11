"""Genus 3 in affine coordinates. The first reduction leaves weight 4, so a second one follows."""

from typing import NamedTuple

from fieldgen.curves.programs.value import Value
from fieldgen.jacobians.formulas.system import System, Values


class _Slope(NamedTuple):
    """s = lead (x^2 + s1 x + s0), and `check` is zero if there is no such s."""

    s0: Value
    s1: Value
    lead: Value
    over_lead: Value
    check: Value


class Affine(System):
    genus = 3
    meaning = "affine coordinates"

    def add(self, p: Values, q: Values) -> Values:
        """The quartic is (s (sb + 2vb) - (f - vb^2) / b) / a, which the top coefficients decide."""
        (b, vb), (a, va) = (p[:3], p[3:]), (q[:3], q[3:])
        slope = _monic(*_quotient(_difference(va, vb), _difference(b, a), a))
        (s0, s1, _, w, _), z = slope, _line(slope, b)
        t3 = z[4] + s1 - a[2]
        t2 = s1 * z[4] - a[2] * t3 + z[3] + s0 - a[1]
        t1 = s1 * z[3] + s0 * z[4] - a[2] * t2 - a[1] * t3 + z[2] + 2 * (w * vb[2]) - w**2 - a[0]
        t0 = s1 * (z[2] + 2 * (w * vb[2])) + s0 * z[3] - a[2] * t1 - a[1] * t2 - a[0] * t3
        t0 += 2 * w * vb[1] + w**2 * (b[2] - self.f[6]) + z[1]
        return self._reduced((t0, t1, t2, t3), slope, z, vb)

    def double(self, p: Values) -> Values:
        """s = k / 2v mod u, where k = (f - v^2) / u; the quartic is s^2 + (2sv - k) / u."""
        u, v = p[:3], p[3:]
        r, s = _quotient(self._cofactor(u, v), v, u)
        slope = _monic(2 * r, s)
        s0, s1, _, w, _ = slope
        t1 = 2 * s0 * s1 + 2 * w * v[2] - w**2
        t0 = s0**2 + 2 * w * (v[1] + v[2] * (s1 - u[2])) + w**2 * (2 * u[2] - self.f[6])
        return self._reduced((t0, t1, s1**2 + 2 * s0, 2 * s1), slope, _line(slope, u), v)

    def _cofactor(self, u: Values, v: Values) -> Values:
        """(f - v^2) / u mod u. The quotient begins with x^4 - n x^3."""
        f, n = self.f, u[2] - self.f[6]
        k2 = f[5] - u[1] + n * u[2]
        k1 = f[4] - u[0] - v[2] ** 2 - u[2] * k2 + n * u[1]
        k0 = f[3] - 2 * v[2] * v[1] - u[2] * k1 - u[1] * k2 + n * u[0]
        k = (k0, k1 - u[0], k2 - u[1])
        return tuple(k[i] + n * u[i] + u[2] * u[i] for i in range(3))

    def _reduced(self, t: Values, slope: _Slope, z: Values, v: Values) -> Values:
        """From the divisor (t, -y) of weight 4, where y = (lead z + v) mod t."""
        f, quotient = self.f, z[4] - t[3]
        rest = [z[0], *(z[i] - t[i - 1] for i in (1, 2, 3))]
        y = [slope.lead * (rest[i] - quotient * t[i]) for i in range(4)]
        y[:3] = [y[i] + v[i] for i in range(3)]
        u2 = f[6] - y[3] ** 2 - t[3]
        u1 = f[5] - t[2] - (2 * y[3] * y[2] + u2 * t[3])
        u0 = f[4] - t[1] - (y[2] ** 2 + 2 * y[3] * y[1] + u2 * t[2] + u1 * t[3])
        u = (u0, u1, u2)
        return *u, *(y[i] - y[3] * u[i] for i in range(3)), slope.check


def _difference(a: Values, b: Values) -> Values:
    return tuple(x - y for x, y in zip(a, b, strict=True))


def _quotient(w: Values, d: Values, u: Values) -> tuple[Value, Values]:
    """(r, s) with w / d = s / r mod u. Cramer's rule inverts the matrix of d, xd and x^2 d."""
    e = _times_x(d, u)
    g = _times_x(e, u)
    inverse = (e[1] * g[2] - e[2] * g[1], d[2] * g[1] - d[1] * g[2], d[1] * e[2] - d[2] * e[1])
    return d[0] * inverse[0] + e[0] * inverse[1] + g[0] * inverse[2], _product(w, inverse, u)


def _times_x(a: Values, u: Values) -> Values:
    return -(a[2] * u[0]), a[0] - a[2] * u[1], a[1] - a[2] * u[2]


def _product(a: Values, b: Values, u: Values) -> Values:
    """ab mod u in 11 products, with Karatsuba's method for both the product and the remainder."""

    def cross(i: int, j: int) -> Value:
        return (a[i] + a[j]) * (b[i] + b[j]) - a[i] * b[i] - a[j] * b[j]

    q1 = a[2] * b[2]
    q0 = cross(1, 2) - q1 * u[2]
    low, high = q0 * u[0], q1 * u[1]
    return (
        a[0] * b[0] - low,
        cross(0, 1) - (q0 + q1) * (u[0] + u[1]) + low + high,
        cross(0, 2) + a[1] * b[1] - q0 * u[2] - high,
    )


def _monic(r: Value, s: Values) -> _Slope:
    """s / r, with one inversion."""
    check = r * s[2]
    inverse = check.inverse()
    over_s2 = r * inverse
    return _Slope(s[0] * over_s2, s[1] * over_s2, s[2] ** 2 * inverse, r * over_s2, check)


def _line(slope: _Slope, b: Values) -> Values:
    """The lower coefficients of (x^2 + s1 x + s0) b."""
    s0, s1 = slope[:2]
    return (
        s0 * b[0],
        s0 * b[1] + s1 * b[0],
        s0 * b[2] + s1 * b[1] + b[0],
        s1 * b[2] + s0 + b[1],
        s1 + b[2],
    )
