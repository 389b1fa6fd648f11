"""The curve y^2 = x^3 + ax + b on Python integers, in three ways. All use double-and-add."""

from abc import ABC, abstractmethod

Point = tuple[int, ...]

INFINITY: Point = ()


class Group(ABC):
    """`enter` and `leave` convert a finite affine point to the group's own form and back."""

    def __init__(self, p: int, a: int) -> None:
        self.p, self.a = p, a

    def enter(self, x: int, y: int) -> Point:
        return x, y

    def leave(self, point: Point) -> Point:
        return point

    def normalise(self, point: Point) -> Point:
        return point

    @abstractmethod
    def double(self, point: Point) -> Point: ...

    @abstractmethod
    def add(self, first: Point, second: Point) -> Point: ...

    def multiply(self, point: Point, k: int) -> Point:
        add, double, total = self.add, self.double, INFINITY
        for bit in f"{k:b}":
            total = double(total)
            if bit == "1":
                total = add(total, point)
        return self.normalise(total)


class Affine(Group):
    """One inversion in each operation, and the % operator."""

    def double(self, point: Point) -> Point:
        if not point or not point[1]:
            return INFINITY
        (x, y), p = point, self.p
        slope = (3 * x * x + self.a) * pow(2 * y, -1, p) % p
        x3 = (slope * slope - 2 * x) % p
        return x3, (slope * (x - x3) - y) % p

    def add(self, first: Point, second: Point) -> Point:
        if not first or not second:
            return first or second
        (x1, y1), (x2, y2), p = first, second, self.p
        if x1 == x2:
            return self.double(first) if y1 == y2 else INFINITY
        slope = (y2 - y1) * pow(x2 - x1, -1, p) % p
        x3 = (slope * slope - x1 - x2) % p
        return x3, (slope * (x1 - x3) - y1) % p


class AffineMontgomery(Group):
    """The same with x held as xR mod p, so that products are reduced by masks and shifts."""

    def __init__(self, p: int, a: int) -> None:
        self.bits = p.bit_length()
        self.mask = (1 << self.bits) - 1
        self.factor = -pow(p, -1, 1 << self.bits) & self.mask
        self.r_cubed = pow(2, 3 * self.bits, p)
        super().__init__(p, (a << self.bits) % p)

    def enter(self, x: int, y: int) -> Point:
        return (x << self.bits) % self.p, (y << self.bits) % self.p

    def leave(self, point: Point) -> Point:
        return self._mul(point[0], 1), self._mul(point[1], 1)

    def double(self, point: Point) -> Point:
        if not point or not point[1]:
            return INFINITY
        x, y = point
        return self._third(point, x, (3 * self._mul(x, x) + self.a) % self.p, 2 * y)

    def add(self, first: Point, second: Point) -> Point:
        if not first or not second:
            return first or second
        (x1, y1), (x2, y2) = first, second
        if x1 == x2:
            return self.double(first) if y1 == y2 else INFINITY
        return self._third(first, x2, (y2 - y1) % self.p, x2 - x1)

    def _mul(self, a: int, b: int) -> int:
        product = a * b
        reduced = (
            product + ((product & self.mask) * self.factor & self.mask) * self.p
        ) >> self.bits
        return reduced - self.p if reduced >= self.p else reduced

    def _third(self, first: Point, x2: int, rise: int, run: int) -> Point:
        (x1, y1), p, mul = first, self.p, self._mul
        slope = mul(rise, mul(pow(run, -1, p), self.r_cubed))
        x3 = (mul(slope, slope) - x1 - x2) % p
        return x3, (mul(slope, (x1 - x3) % p) - y1) % p


class Jacobian(Group):
    """(x, y, z) stands for (x / z^2, y / z^3). Only the last step of a multiplication inverts."""

    def __init__(self, p: int, a: int) -> None:
        super().__init__(p, a - p if 2 * a > p else a)

    def enter(self, x: int, y: int) -> Point:
        return x, y, 1

    def leave(self, point: Point) -> Point:
        return self.normalise(point)[:2]

    def normalise(self, point: Point) -> Point:
        if not point:
            return INFINITY
        (x, y, z), p = point, self.p
        inverse = pow(z, -1, p)
        square = inverse * inverse % p
        return x * square % p, y * square * inverse % p, 1

    def double(self, point: Point) -> Point:
        if not point or not point[1]:
            return INFINITY
        (x, y, z), p = point, self.p
        yy, zz = y * y % p, z * z % p if self.a else 0
        s = 4 * x * yy % p
        m = (3 * x * x + self.a * (zz * zz)) % p
        x3 = (m * m - 2 * s) % p
        return x3, (m * (s - x3) - 8 * (yy * yy)) % p, 2 * y * z % p

    def add(self, first: Point, second: Point) -> Point:
        if not first or not second:
            return first or second
        (x1, y1, z1), (x2, y2, z2), p = first, second, self.p
        zz1, zz2 = z1 * z1 % p, z2 * z2 % p
        u, s = x1 * zz2 % p, y1 * z2 * zz2 % p
        h, r = (x2 * zz1 - u) % p, (y2 * z1 * zz1 - s) % p
        if not h:
            return INFINITY if r else self.double(first)
        hh = h * h % p
        hhh, v = h * hh % p, u * hh % p
        x3 = (r * r - hhh - 2 * v) % p
        return x3, (r * (v - x3) - s * hhh) % p, z1 * z2 * h % p


GROUPS: dict[str, type[Group]] = {
    "affine": Affine,
    "affine-montgomery": AffineMontgomery,
    "jacobian": Jacobian,
}
