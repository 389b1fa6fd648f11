"""Elliptic curves in affine coordinates, by the chord and tangent rule."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from fieldbench.oracle.binary_field import BinaryField
from fieldbench.oracle.field import FiniteField
from fieldbench.oracle.prime_field import PrimeField

Point = tuple[int, ...]
INFINITY: Point = ()


class Group(ABC):
    """A point is its coordinates: (x, y) on an elliptic curve, and none for infinity."""

    field: FiniteField
    cost: float  # rough microseconds per addition here, by which the check bounds its effort
    halves: bool = False  # whether `is_halvable` is much quicker than a multiplication
    is_complete: bool = True  # whether `add` serves all points, and not just those of odd order

    @abstractmethod
    def add(self, p: Point, q: Point) -> Point: ...

    @abstractmethod
    def neg(self, p: Point) -> Point: ...

    @abstractmethod
    def contains(self, p: Point) -> bool: ...

    @abstractmethod
    def lift(self, x: int) -> Point | None:
        """Returns a point with this abscissa, if there is one."""

    @abstractmethod
    def is_singular(self) -> bool: ...

    @property
    def size(self) -> int:
        return 1 + 2 * self.field.size

    def point(self, x: int, y: int) -> Point:
        """Returns the point with these coordinates, which may spell the neutral one."""
        return x, y

    def double(self, p: Point) -> Point:
        return self.add(p, p)

    def multiple(self, k: int, p: Point) -> Point:
        result = INFINITY
        for bit in bin(k)[2:]:
            result = self.add(self.double(result), p) if bit == "1" else self.double(result)
        return result

    def is_halvable(self, p: Point, times: int) -> bool:
        """Returns True only if a finite point is 2^times times another; see `halves`."""
        return times == 0

    def small_points(self) -> list[Point]:
        """Returns the points of small order that the usual formulas can stumble on."""
        return []

    def is_exceptional(self, p: Point, q: Point) -> bool:
        """Returns whether an incomplete addition may fail on these operands."""
        return not p or not q or q in (p, self.neg(p))

    def step(self, op: str) -> Callable[[Point, Point], Point]:
        """Returns the named operation as a function of two operands; it may ignore the second."""
        return {"padd": self.add, "pdbl": lambda p, _: self.double(p)}[op]

    def encode(self, p: Point) -> bytes:
        return b"\1" + b"".join(map(self.field.encode, p)) if p else bytes(self.size)

    def decode(self, encoded: bytes) -> Point:
        middle = 1 + self.field.size
        x, y = map(self.field.decode, (encoded[1:middle], encoded[middle:]))
        return (x, y) if encoded[0] else INFINITY

    def standard_encoding(self, encoded: bytes) -> bytes:
        """Returns what `encode` gives for a point that has several encodings, else these bytes."""
        return encoded


class PrimeCurve(Group):
    """scale y^2 = x^3 + a2 x^2 + a4 x + a6, which covers the Weierstrass and Montgomery forms."""

    field: PrimeField

    def __init__(self, field: PrimeField, scale: int, a2: int, a4: int, a6: int) -> None:
        self.field, self.scale, self.a2, self.a4, self.a6 = field, scale, a2, a4, a6
        self.cost, self.halves = 60 * field.cost, (a4, a6) == (1, 0)

    def _cubic(self, x: int) -> int:
        return (((x + self.a2) * x + self.a4) * x + self.a6) % self.field.p

    def add(self, p: Point, q: Point) -> Point:
        if not p or not q:
            return p or q
        if p == self.neg(q):
            return INFINITY
        (x1, y1), (x2, y2) = p, q
        if p == q:
            slope = self.field.div((3 * x1 + 2 * self.a2) * x1 + self.a4, 2 * self.scale * y1)
        else:
            slope = self.field.div(y2 - y1, x2 - x1)
        x3 = (self.scale * slope * slope - self.a2 - x1 - x2) % self.field.p
        return x3, (slope * (x1 - x3) - y1) % self.field.p

    def multiple(self, k: int, p: Point) -> Point:
        """Returns what doubling and adding gives, at one inversion in all.

        On the way, a point is (x/z^2, y/z^3), and z is 0 at infinity.
        """
        if not p or k < 3:
            return super().multiple(k, p)
        q, scale, a2, (px, py) = self.field.p, self.scale, self.a2, p

        def along(x: int, y: int, rise: int, abscissas: int, z: int) -> tuple[int, int, int]:
            """Returns the sum on a line of slope rise/z. The other arguments have this z too."""
            x3 = (scale * rise * rise - a2 * z * z - abscissas) % q
            return x3, (rise * (x - x3) - y) % q, z

        def double(x: int, y: int, z: int) -> tuple[int, int, int]:
            zz, run = z * z % q, 2 * scale * y
            rise, square = ((3 * x + 2 * a2 * zz) * x + self.a4 * zz * zz) % q, run * run % q
            x = x * square % q
            return along(x, y * run * square, rise, 2 * x, z * run % q)

        x, y, z = px, py, 1
        for bit in bin(k)[3:]:
            x, y, z = double(x, y, z)
            if bit == "0":
                continue
            zz = z * z % q
            run, rise = (px * zz - x) % q, (py * zz * z - y) % q
            if z == 0:
                x, y, z = px, py, 1
            elif run == rise == 0:
                x, y, z = double(x, y, z)
            else:
                square = run * run % q
                x, cube = x * square % q, square * run % q
                x, y, z = along(x, y * cube, rise, 2 * x + cube, z * run % q)
        if z == 0:
            return INFINITY
        inverse = self.field.inv(z)
        return x * inverse**2 % q, y * inverse**3 % q

    def neg(self, p: Point) -> Point:
        return p and (p[0], self.field.neg(p[1]))

    def contains(self, p: Point) -> bool:
        return not p or self.scale * p[1] ** 2 % self.field.p == self._cubic(p[0])

    def lift(self, x: int) -> Point | None:
        y = self.field.sqrt(self.field.div(self._cubic(x), self.scale))
        return None if y is None else (x, y)

    def is_halvable(self, p: Point, times: int) -> bool:
        """In Montgomery's form, the half at t has (t + 1/t)/2 = x ± sqrt(x^2 + a2 x + 1)."""
        field, x = self.field, p[0]
        for _ in range(times):
            root = field.sqrt((x * (x + self.a2) + 1) % field.p) if self.halves and x else None
            means = (x + root, x - root) if root else ()
            halves = (v + r for v in means if (r := field.sqrt((v * v - 1) % field.p)))
            if not (x := next(halves, 0) % field.p):
                return False
        return True

    def is_singular(self) -> bool:
        a, b, c = self.a2, self.a4, self.a6
        discriminant = a * a * b * b - 4 * b**3 - 4 * a**3 * c + 18 * a * b * c - 27 * c * c
        return self.scale * discriminant % self.field.p == 0


class BinaryCurve(Group):
    """y^2 + xy = x^3 + ax^2 + b."""

    field: BinaryField

    def __init__(self, field: BinaryField, a: int, b: int) -> None:
        self.field, self.a, self.b = field, a, b
        self.cost, self.halves = field.cost * (4 + field.degree / 25), True

    def _cubic(self, x: int) -> int:
        return self.field.mul(self.field.sqr(x), x ^ self.a) ^ self.b

    def add(self, p: Point, q: Point) -> Point:
        if not p or not q:
            return p or q
        if p == self.neg(q):
            return INFINITY
        f, (x1, y1), (x2, y2) = self.field, p, q
        slope = x1 ^ f.div(y1, x1) if p == q else f.div(y1 ^ y2, x1 ^ x2)
        x3 = f.sqr(slope) ^ slope ^ x1 ^ x2 ^ self.a
        return x3, f.mul(slope, x1 ^ x3) ^ x3 ^ y1

    def neg(self, p: Point) -> Point:
        return p and (p[0], p[0] ^ p[1])

    def contains(self, p: Point) -> bool:
        return not p or self.field.mul(p[1], p[0] ^ p[1]) == self._cubic(p[0])

    def lift(self, x: int) -> Point | None:
        f = self.field
        if x == 0:
            return 0, f.sqrt(self.b)
        ratio = f.solve_quadratic(f.div(self._cubic(x), f.sqr(x)))
        return None if ratio is None else (x, f.mul(ratio, x))

    def is_halvable(self, p: Point, times: int) -> bool:
        """The tangent at the half has a slope s with s^2 + s = x + a (Knudsen, Schroeppel)."""
        f, (x, y) = self.field, p
        for _ in range(times):
            if (slope := f.solve_quadratic(x ^ self.a)) is None:
                return False
            x = f.sqrt(y ^ f.mul(x, slope ^ 1))
            y = f.mul(x, slope ^ x)
        return True

    def is_singular(self) -> bool:
        return self.b == 0
