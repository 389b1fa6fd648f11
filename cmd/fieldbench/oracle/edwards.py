"""Twisted Edwards curves over GF(p) or GF(p^2), by Edwards's addition law."""

from functools import cached_property

from fieldbench.oracle.curves import INFINITY, Group, Point, PrimeCurve
from fieldbench.oracle.field import FiniteField
from fieldbench.oracle.prime_field import PrimeField

NEUTRAL: Point = (0, 1)
_NOT_AFFINE: Point = (0, 0)  # It is on no Edwards curve.


class EdwardsCurve(Group):
    """a x^2 + y^2 = 1 + d x^2 y^2. Its neutral point (0, 1) is held as INFINITY, like any group's.

    The law is complete if a is a square and d is none. Otherwise the curve has points of order 2 or
    4 that have no coordinates, and the law is sure to hold only among points of odd order.
    """

    def __init__(self, field: FiniteField, a: int, d: int) -> None:
        self.field, self.a, self.d = field, a, d
        self.cost, self.halves = 70 * field.cost, isinstance(field, PrimeField)
        self.is_complete = field.sqrt(a) is not None and field.sqrt(d) is None

    def point(self, x: int, y: int) -> Point:
        return INFINITY if (x, y) == NEUTRAL else (x, y)

    def add(self, p: Point, q: Point) -> Point:
        if not p or not q:
            return p or q
        f, (x1, y1), (x2, y2) = self.field, p, q
        xx, yy = f.mul(x1, x2), f.mul(y1, y2)
        e = f.mul(self.d, f.mul(xx, yy))
        return self._quotients(
            f.add(f.mul(x1, y2), f.mul(y1, x2)), f.add(1, e),
            f.sub(yy, f.mul(self.a, xx)), f.sub(1, e),
        )  # fmt: skip

    def _quotients(self, x: int, x_below: int, y: int, y_below: int) -> Point:
        f = self.field
        if not (both := f.mul(x_below, y_below)):
            return _NOT_AFFINE
        inverse = f.inv(both)
        return self.point(f.mul(f.mul(x, y_below), inverse), f.mul(f.mul(y, x_below), inverse))

    def multiple(self, k: int, p: Point) -> Point:
        """Returns what doubling and adding gives, at one inversion in all.

        On the way a point is (x/z, y/z). Where the law fails, z becomes 0 and stays so.
        """
        if not p or k < 3:
            return super().multiple(k, p)
        add, sub, mul = self.field.add, self.field.sub, self.field.mul

        def total(x1: int, y1: int, z1: int, x2: int, y2: int, z2: int) -> tuple[int, int, int]:
            xx, yy, zz = mul(x1, x2), mul(y1, y2), mul(z1, z2)
            one, e = mul(zz, zz), mul(self.d, mul(xx, yy))
            x, y = add(mul(x1, y2), mul(y1, x2)), sub(yy, mul(self.a, xx))
            plus, minus = add(one, e), sub(one, e)
            return mul(mul(zz, x), minus), mul(mul(zz, y), plus), mul(plus, minus)

        r = (p[0], p[1], 1)
        for bit in bin(k)[3:]:
            r = total(*r, *r)
            r = total(*r, p[0], p[1], 1) if bit == "1" else r
        return self._quotients(r[0], r[2], r[1], r[2])

    def neg(self, p: Point) -> Point:
        return p and (self.field.neg(p[0]), p[1])

    def contains(self, p: Point) -> bool:
        f, (xx, yy) = self.field, map(self.field.sqr, p or NEUTRAL)
        return f.add(f.mul(self.a, xx), yy) == f.add(1, f.mul(self.d, f.mul(xx, yy)))

    def _root(self, above: int, below: int) -> int | None:
        return self.field.sqrt(self.field.div(above, below)) if below else None

    def lift(self, x: int) -> Point | None:
        f, xx = self.field, self.field.sqr(x)
        y = self._root(f.sub(1, f.mul(self.a, xx)), f.sub(1, f.mul(self.d, xx))) if x else f.neg(1)
        return None if y is None else (x, y)

    def with_ordinate(self, y: int) -> Point | None:
        """Returns a point with this y, if there is one. For y = 1 it is the neutral point."""
        f, yy = self.field, self.field.sqr(y)
        x = self._root(f.sub(1, yy), f.sub(self.a, f.mul(self.d, yy)))
        return None if x is None else self.point(x, y)

    def is_singular(self) -> bool:
        return self.a == self.d or 0 in (self.a, self.d)

    def small_points(self) -> list[Point]:
        """Returns the points of order 2, 4 and 8. The last have y^2 = a x^2."""
        f, ordinates = self.field, [self.field.neg(1), 0]
        ratio = f.div(self.d, self.a)
        if (root := f.sqrt(f.sub(1, ratio))) is not None:  # ratio y^4 - 2 y^2 + 1 = 0
            found = (self._root(top, ratio) for top in (f.add(1, root), f.sub(1, root)))
            ordinates += [signed for y in found if y for signed in (y, f.neg(y))]
        points = filter(None, map(self.with_ordinate, ordinates))
        return list(dict.fromkeys(q for p in points for q in (p, self.neg(p))))

    def is_exceptional(self, p: Point, q: Point) -> bool:
        """The addition that needs no d also fails if p - q has order 2 or 4."""
        if super().is_exceptional(p, q):
            return True
        f, (x1, y1), (x2, y2) = self.field, p, q
        below = f.add(f.mul(y1, y2), f.mul(self.a, f.mul(x1, x2)))
        return below == 0 or f.mul(x1, y2) == f.mul(y1, x2)

    @cached_property
    def _montgomery(self) -> PrimeCurve:
        """The same group in Montgomery's form, where a point has the abscissa (1 + y) / (1 - y)."""
        f, gap = PrimeField(self.field.order), self.a - self.d
        return PrimeCurve(f, f.div(4, gap), f.div(2 * (self.a + self.d), gap), 1, 0)

    def is_halvable(self, p: Point, times: int) -> bool:
        if not self.halves:
            return super().is_halvable(p, times)
        f = self.field
        return self._montgomery.is_halvable((f.div(f.add(1, p[1]), f.sub(1, p[1])),), times)

    def encode(self, p: Point) -> bytes:
        return super().encode(p or NEUTRAL)

    def decode(self, encoded: bytes) -> Point:
        return self.point(*(super().decode(encoded) or NEUTRAL))

    def standard_encoding(self, encoded: bytes) -> bytes:
        """The neutral point may also have the first byte 0, and then y = 0 too."""
        is_neutral = not any(encoded[:-1]) and encoded[-1] in (0, 1)
        return self.encode(INFINITY) if is_neutral else encoded
