"""Adds and doubles in genus 2 in affine coordinates, after Lange (2005)."""

from fieldgen.groups.hyperelliptic.formulas.system import DivisorSystem, Exprs
from fieldgen.ir.formula.value import Expr, constant


class Affine(DivisorSystem):
    genus = 2
    meaning = "affine coordinates"

    def add(self, p: Exprs, q: Exprs) -> Exprs:
        (b0, b1, vb0, vb1), (a0, a1, va0, va1) = p, q
        d0, d1 = b0 - a0, b1 - a1
        r, s0, s1 = _quotient((va0 - vb0, va1 - vb1), (d0, d1), (a0, a1))
        return self._third(p, a1, d1, d0 - a1 * d1, (r, s0, s1))

    def double(self, p: Exprs) -> Exprs:
        """Returns 2p, whose slope is s = k / 2v mod u for k = (f - v^2) / u."""
        (u0, u1, v0, v1), (f2, f3, f4) = p, self.f[2:5]
        k1 = 3 * u1**2 - 2 * u0 + f3 - 2 * (f4 * u1)
        k0 = u1 * (4 * u0 - u1**2 - f3) + f2 - v1**2 + f4 * (u1**2 - 2 * u0)
        r, s0, s1 = _quotient((k0, k1), (v0, v1), (u0, u1))
        zero = constant(u0.ring, 0)
        return self._third(p, u1, zero, zero, (2 * r, s0, s1))

    def _third(self, p: Exprs, a1: Expr, d1: Expr, i0: Expr, slope: Exprs) -> Exprs:
        """Returns the sum, for s = (s1 x + s0) / r, b - a = d1 x + d0 and i0 = d0 - a1 d1."""
        (b0, b1, v0, v1), (r, s0, s1) = p, slope
        check = r * s1
        inverse = check.inverse()
        over_s1 = r * inverse
        lead, over_lead = s1**2 * inverse, r * over_s1
        s = s0 * over_s1  # the slope is lead (x + s)
        u1 = 2 * s + d1 - over_lead**2
        u0 = s * (s + 2 * d1) + i0 + 2 * (v1 * over_lead) + (a1 + b1 - self.f[4]) * over_lead**2
        t = b1 + s - u1
        w1 = u1 * t - b1 * s + u0 - b0
        w0 = u0 * t - b0 * s
        return u0, u1, lead * w0 - v0, lead * w1 - v1, check


def _quotient(w: Exprs, d: Exprs, u: Exprs) -> Exprs:
    """Returns (r, s0, s1) with w / d = (s1 x + s0) / r mod u, where r is the resultant."""
    (w0, w1), (d0, d1), (u0, u1) = w, d, u
    i0 = d0 - u1 * d1
    return d0 * i0 + u0 * d1**2, w0 * i0 + u0 * (w1 * d1), w1 * d0 - w0 * d1
