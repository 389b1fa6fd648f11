"""Short Weierstrass curves over GF(p^2), in affine coordinates."""

from fieldbench.oracle.curves import INFINITY, Group, Point
from fieldbench.oracle.quadratic_field import QuadraticField


class QuadraticCurve(Group):
    """y^2 = x^3 + ax + b. An integer below p is itself as an element."""

    field: QuadraticField

    def __init__(self, field: QuadraticField, a: int, b: int) -> None:
        self.field, self.a, self.b = field, a, b
        self.cost = 60 * field.base.cost + 12 * field.cost

    def cubic(self, x: int) -> int:
        f = self.field
        return f.add(f.mul(f.add(f.sqr(x), self.a), x), self.b)

    def derivative(self, x: int) -> int:
        f = self.field
        return f.add(f.mul(3, f.sqr(x)), self.a)

    def add(self, p: Point, q: Point) -> Point:
        if not p or not q:
            return p or q
        if p == self.neg(q):
            return INFINITY
        f, (x1, y1), (x2, y2) = self.field, p, q
        if p == q:
            slope = f.div(self.derivative(x1), f.add(y1, y1))
        else:
            slope = f.div(f.sub(y2, y1), f.sub(x2, x1))
        x3 = f.sub(f.sub(f.sqr(slope), x1), x2)
        return x3, f.sub(f.mul(slope, f.sub(x1, x3)), y1)

    def neg(self, p: Point) -> Point:
        return p and (p[0], self.field.neg(p[1]))

    def contains(self, p: Point) -> bool:
        return not p or self.field.sqr(p[1]) == self.cubic(p[0])

    def lift(self, x: int) -> Point | None:
        y = self.field.sqrt(self.cubic(x))
        return None if y is None else (x, y)

    def is_singular(self) -> bool:
        f = self.field
        return f.add(f.mul(4, f.power(self.a, 3)), f.mul(27 % f.p, f.sqr(self.b))) == 0
