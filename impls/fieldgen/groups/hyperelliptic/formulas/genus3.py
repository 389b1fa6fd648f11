"""Genus 3. The first reduction leaves a quartic, a divisor of weight 4, so a second one follows."""

from collections.abc import Sequence
from typing import NamedTuple

from fieldgen.groups.hyperelliptic.formulas.system import DivisorSystem, Values
from fieldgen.ir.formula.value import Value


class _Line(NamedTuple):
    """l = (x^2 + s1 x + s0) b + v, which meets the curve where l^2 = kf. f has f6 for x^6."""

    s0: Value
    s1: Value
    b: Values
    v: Values
    k: Value
    f6: Value

    @property
    def product(self) -> Values:
        """The lower coefficients of l - v."""
        s0, s1, b = self.s0, self.s1, self.b
        middle = s0 * b[2] + s1 * b[1] + b[0]
        return s0 * b[0], s0 * b[1] + s1 * b[0], middle, s1 * b[2] + s0 + b[1], s1 + b[2]

    def quartic(self, a: Values | None) -> Values:
        """(l^2 - kf) / ab, which the top coefficients decide. Without an a, it is b again."""
        (s0, s1, b, v, k, f6), z = self, self.product
        if a is None:
            t0 = s0**2 + 2 * (v[1] + v[2] * (s1 - b[2])) + k * (2 * b[2] - f6)
            return t0, 2 * (s0 * s1 + v[2]) - k, s1**2 + 2 * s0, 2 * s1
        t3 = z[4] + s1 - a[2]
        t2 = s1 * z[4] - a[2] * t3 + z[3] + s0 - a[1]
        t1 = s1 * z[3] + s0 * z[4] - a[2] * t2 - a[1] * t3 + (z[2] + 2 * v[2]) - k - a[0]
        t0 = s1 * (z[2] + 2 * v[2]) + s0 * z[3] - a[2] * t1 - a[1] * t2 - a[0] * t3
        return t0 + k * (b[2] - f6) + 2 * v[1] + z[1], t1, t2, t3

    def remainder(self, t: Values) -> Values:
        """l - v modulo that quartic."""
        z = self.product
        rest = [z[0], *(z[i] - t[i - 1] for i in (1, 2, 3))]
        return tuple(rest[i] - (z[4] - t[3]) * t[i] for i in range(4))


class Affine(DivisorSystem):
    genus = 3
    meaning = "affine coordinates"

    def add(self, p: Values, q: Values) -> Values:
        return self._third(p, q[:3], *_chord(p, q))

    def double(self, p: Values) -> Values:
        return self._third(p, None, *_tangent(p, self.f[3:7]))

    def _third(self, p: Values, a: Values | None, r: Value, s: Values) -> Values:
        """For the slope s / r. One inversion gives both its leading coefficient and the inverse."""
        b, v, check = p[:3], p[3:], r * s[2]
        inverse = check.inverse()
        over_s2 = r * inverse
        lead, over_lead = s[2] ** 2 * inverse, r * over_s2
        v_over_lead = tuple(x * over_lead for x in v)
        line = _Line(s[0] * over_s2, s[1] * over_s2, b, v_over_lead, over_lead**2, self.f[6])
        t = line.quartic(a)
        y = _sum([lead * x for x in line.remainder(t)], v)
        return *_second_reduction(t[1:], y, self.f[4:7]), check


class Jacobian(DivisorSystem):
    """The affine formulas on isomorphic curves: each division gives way to a scaling of x."""

    genus = 3
    meaning = "Jacobian coordinates: (x / z^2, y / z^7), with f3, f4 and f5 scaled to match"
    extra = ("z", "f3", "f4", "f5")
    denominators = ("z",)

    def lift(self, p: Values) -> Values:
        return *p, self.f[7], *self.f[3:6]

    def denominator(self, p: Values) -> Value:
        return p[6]

    def normalise(self, p: Values, inverse: Value) -> Values:
        return _scaled(p, inverse)

    def add(self, p: Values, q: Values) -> Values:
        z, p, q = p[6] * q[6], _scaled(p, q[6]), _scaled(q, p[6])
        return self._third(p, q[:3], z, *_chord(p, q))

    def double(self, p: Values) -> Values:
        return self._third(p, None, p[6], *_tangent(p, (*p[7:], self.f[6] * p[6] ** 2)))

    def _third(self, p: Values, a: Values | None, z: Value, r: Value, s: Values) -> Values:
        """Scaling x by s2 makes the slope monic, and scaling it by k then makes the curve so."""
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


def _stretched(three: Values, factor: Value) -> Values:
    """The three coefficients below a polynomial's leading one, when x is scaled."""
    return three[0] * factor**3, three[1] * factor**2, three[2] * factor


def _scaled(p: Values, z: Value) -> Values:
    """u and v under (x, y) -> (z^2 x, z^7 y)."""
    return *_stretched(p[:3], z**2), p[3] * (z**3 * z**4), p[4] * (z**3 * z**2), p[5] * z**3


def _chord(p: Values, q: Values) -> tuple[Value, Values]:
    """(r, s) with s / r = (va - vb) / b mod a, for p = (b, vb) and q = (a, va)."""
    return _quotient(_difference(q[3:6], p[3:6]), _difference(p[:3], q[:3]), q[:3])


def _tangent(p: Values, f: Values) -> tuple[Value, Values]:
    """(r, s) with s / r = k / 2v mod u, for k = (f - v^2) / u = x^4 - n x^3 + ..."""
    u, v, (f3, f4, f5, f6) = p[:3], p[3:6], f
    n = u[2] - f6
    k2 = f5 - u[1] + n * u[2]
    k1 = f4 - u[0] - v[2] ** 2 - u[2] * k2 + n * u[1]
    k0 = f3 - 2 * v[2] * v[1] - u[2] * k1 - u[1] * k2 + n * u[0]
    k = (k0, k1 - u[0], k2 - u[1])
    r, s = _quotient(tuple(k[i] + n * u[i] + u[2] * u[i] for i in range(3)), v, u)
    return 2 * r, s


def _second_reduction(t: Values, y: Values, f: Values) -> Values:
    """The reduced form of (t, -y), given the three coefficients below the top of t and of f."""
    (t1, t2, t3), (f4, f5, f6) = t, f
    u2 = f6 - y[3] ** 2 - t3
    u1 = f5 - t2 - (2 * y[3] * y[2] + u2 * t3)
    u0 = f4 - t1 - (y[2] ** 2 + 2 * y[3] * y[1] + u2 * t2 + u1 * t3)
    u = (u0, u1, u2)
    return *u, *(y[i] - y[3] * u[i] for i in range(3))


def _sum(cubic: Sequence[Value], v: Values) -> Values:
    return *(cubic[i] + v[i] for i in range(3)), cubic[3]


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
