"""Adds and doubles in genus 3. The first reduction leaves a quartic, so a second one follows."""

from collections.abc import Sequence
from typing import NamedTuple

from fieldgen.groups.hyperelliptic.formulas.system import DivisorSystem, Exprs
from fieldgen.ir.formula.value import Expr


class _Line(NamedTuple):
    """The line l = (x^2 + s1 x + s0) b + v meets the curve where l^2 = kf. f has f6 for x^6."""

    s0: Expr
    s1: Expr
    b: Exprs
    v: Exprs
    k: Expr
    f6: Expr

    @property
    def product(self) -> Exprs:
        """Returns the lower coefficients of l - v."""
        s0, s1, b = self.s0, self.s1, self.b
        middle = s0 * b[2] + s1 * b[1] + b[0]
        return s0 * b[0], s0 * b[1] + s1 * b[0], middle, s1 * b[2] + s0 + b[1], s1 + b[2]

    def quartic(self, a: Exprs | None) -> Exprs:
        """Returns (l^2 - kf) / ab, which the top coefficients decide. a defaults to b."""
        (s0, s1, b, v, k, f6), z = self, self.product
        if a is None:
            t0 = s0**2 + 2 * (v[1] + v[2] * (s1 - b[2])) + k * (2 * b[2] - f6)
            return t0, 2 * (s0 * s1 + v[2]) - k, s1**2 + 2 * s0, 2 * s1
        t3 = z[4] + s1 - a[2]
        t2 = s1 * z[4] - a[2] * t3 + z[3] + s0 - a[1]
        t1 = s1 * z[3] + s0 * z[4] - a[2] * t2 - a[1] * t3 + (z[2] + 2 * v[2]) - k - a[0]
        t0 = s1 * (z[2] + 2 * v[2]) + s0 * z[3] - a[2] * t1 - a[1] * t2 - a[0] * t3
        return t0 + k * (b[2] - f6) + 2 * v[1] + z[1], t1, t2, t3

    def remainder(self, t: Exprs) -> Exprs:
        """Returns l - v modulo that quartic."""
        z = self.product
        rest = [z[0], *(z[i] - t[i - 1] for i in (1, 2, 3))]
        return tuple(rest[i] - (z[4] - t[3]) * t[i] for i in range(4))


class Affine(DivisorSystem):
    genus = 3
    meaning = "affine coordinates"

    def add(self, p: Exprs, q: Exprs) -> Exprs:
        return self._third(p, q[:3], *_chord(p, q))

    def double(self, p: Exprs) -> Exprs:
        return self._third(p, None, *_tangent(p, self.f[3:7]))

    def _third(self, p: Exprs, a: Exprs | None, r: Expr, s: Exprs) -> Exprs:
        """Returns the sum for the slope s / r. One inversion gives s2 / r and its inverse."""
        b, v, check = p[:3], p[3:], r * s[2]
        inverse = check.inverse()
        over_s2 = r * inverse
        lead, over_lead = s[2] ** 2 * inverse, r * over_s2
        v_over_lead = tuple(x * over_lead for x in v)
        line = _Line(s[0] * over_s2, s[1] * over_s2, b, v_over_lead, over_lead**2, self.f[6])
        t = line.quartic(a)
        y = _sum([lead * x for x in line.remainder(t)], v)
        return *_second_reduction(t[1:], y, self.f[4:7]), check


class ScaledAffine(DivisorSystem):
    """The affine formulas run on isomorphic curves, so each division becomes a scaling of x."""

    genus = 3
    meaning = "Jacobian coordinates: (x / z^2, y / z^7), with f3, f4 and f5 scaled to match"
    extra = ("z", "f3", "f4", "f5")
    denominators = ("z",)

    def lift(self, p: Exprs) -> Exprs:
        return *p, self.f[7], *self.f[3:6]

    def denominator(self, p: Exprs) -> Expr:
        return p[6]

    def normalise(self, p: Exprs, inverse: Expr) -> Exprs:
        return _scaled(p, inverse)

    def add(self, p: Exprs, q: Exprs) -> Exprs:
        z, p, q = p[6] * q[6], _scaled(p, q[6]), _scaled(q, p[6])
        return self._third(p, q[:3], z, *_chord(p, q))

    def double(self, p: Exprs) -> Exprs:
        return self._third(p, None, p[6], *_tangent(p, (*p[7:], self.f[6] * p[6] ** 2)))

    def _third(self, p: Exprs, a: Exprs | None, z: Expr, r: Expr, s: Exprs) -> Exprs:
        """Returns the sum. Scaling x by s2 makes the slope monic, and then by k the curve."""
        s2, h = s[2], r * s[2]
        b, a = _stretched(p[:3], s2), a and _stretched(a, s2)
        v = (p[3] * (h * s2**3), p[4] * (h * s2**2), p[5] * (h * s2))
        line = _Line(s[0] * s2, s[1], b, v, r * h, self.f[6] * z**2 * s2)
        t = line.quartic(a)
        y = _sum(line.remainder(t), v)
        z *= h
        f = (self.f[3] * z**8, self.f[4] * (z**4 * z**2), self.f[5] * z**4, self.f[6] * z**2)
        t, y = _stretched(t[1:], line.k), (*_stretched(y[:3], line.k), y[3])
        return *_second_reduction(t, y, f[1:]), z, *f[:3]


def _stretched(three: Exprs, factor: Expr) -> Exprs:
    """Returns the three coefficients below a polynomial's leading one, when x is scaled."""
    return three[0] * factor**3, three[1] * factor**2, three[2] * factor


def _scaled(p: Exprs, z: Expr) -> Exprs:
    """Returns u and v under (x, y) -> (z^2 x, z^7 y)."""
    return *_stretched(p[:3], z**2), p[3] * (z**3 * z**4), p[4] * (z**3 * z**2), p[5] * z**3


def _chord(p: Exprs, q: Exprs) -> tuple[Expr, Exprs]:
    """Returns (r, s) with s / r = (va - vb) / b mod a, for p = (b, vb) and q = (a, va)."""
    return _quotient(_difference(q[3:6], p[3:6]), _difference(p[:3], q[:3]), q[:3])


def _tangent(p: Exprs, f: Exprs) -> tuple[Expr, Exprs]:
    """Returns (r, s) with s / r = k / 2v mod u, for k = (f - v^2) / u = x^4 - n x^3 + ..."""
    u, v, (f3, f4, f5, f6) = p[:3], p[3:6], f
    n = u[2] - f6
    k2 = f5 - u[1] + n * u[2]
    k1 = f4 - u[0] - v[2] ** 2 - u[2] * k2 + n * u[1]
    k0 = f3 - 2 * v[2] * v[1] - u[2] * k1 - u[1] * k2 + n * u[0]
    k = (k0, k1 - u[0], k2 - u[1])
    r, s = _quotient(tuple(k[i] + n * u[i] + u[2] * u[i] for i in range(3)), v, u)
    return 2 * r, s


def _second_reduction(t: Exprs, y: Exprs, f: Exprs) -> Exprs:
    """Returns (t, -y) reduced, given the three coefficients below the top of t and f."""
    (t1, t2, t3), (f4, f5, f6) = t, f
    u2 = f6 - y[3] ** 2 - t3
    u1 = f5 - t2 - (2 * y[3] * y[2] + u2 * t3)
    u0 = f4 - t1 - (y[2] ** 2 + 2 * y[3] * y[1] + u2 * t2 + u1 * t3)
    u = (u0, u1, u2)
    return *u, *(y[i] - y[3] * u[i] for i in range(3))


def _sum(cubic: Sequence[Expr], v: Exprs) -> Exprs:
    return *(cubic[i] + v[i] for i in range(3)), cubic[3]


def _difference(a: Exprs, b: Exprs) -> Exprs:
    return tuple(x - y for x, y in zip(a, b, strict=True))


def _quotient(w: Exprs, d: Exprs, u: Exprs) -> tuple[Expr, Exprs]:
    """Returns (r, s) with w / d = s / r mod u, by Cramer's rule on d, xd and x^2 d."""
    e = _times_x(d, u)
    g = _times_x(e, u)
    inverse = (e[1] * g[2] - e[2] * g[1], d[2] * g[1] - d[1] * g[2], d[1] * e[2] - d[2] * e[1])
    return d[0] * inverse[0] + e[0] * inverse[1] + g[0] * inverse[2], _product(w, inverse, u)


def _times_x(a: Exprs, u: Exprs) -> Exprs:
    return -(a[2] * u[0]), a[0] - a[2] * u[1], a[1] - a[2] * u[2]


def _product(a: Exprs, b: Exprs, u: Exprs) -> Exprs:
    """Returns ab mod u in 11 products, by Karatsuba's method for product and remainder."""

    def cross(i: int, j: int) -> Expr:
        return (a[i] + a[j]) * (b[i] + b[j]) - a[i] * b[i] - a[j] * b[j]

    q1 = a[2] * b[2]
    q0 = cross(1, 2) - q1 * u[2]
    low, high = q0 * u[0], q1 * u[1]
    return (
        a[0] * b[0] - low,
        cross(0, 1) - (q0 + q1) * (u[0] + u[1]) + low + high,
        cross(0, 2) + a[1] * b[1] - q0 * u[2] - high,
    )
