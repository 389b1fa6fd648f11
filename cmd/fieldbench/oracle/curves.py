"""Elliptic curves in affine coordinates, by the chord and tangent rule."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from random import Random

from fieldbench.oracle.binary_field import BinaryField
from fieldbench.oracle.field import FiniteField
from fieldbench.oracle.prime_field import PrimeField

Point = tuple[int, ...]
INFINITY: Point = ()


class Group(ABC):
    """A point is its coordinates: (x, y) on an elliptic curve, and none for infinity."""

    field: FiniteField

    @abstractmethod
    def add(self, p: Point, q: Point) -> Point: ...

    @abstractmethod
    def neg(self, p: Point) -> Point: ...

    @abstractmethod
    def contains(self, p: Point) -> bool: ...

    @abstractmethod
    def lift(self, x: int, rng: Random) -> Point | None:
        """A point with this abscissa, if there is one."""

    @abstractmethod
    def is_singular(self) -> bool: ...

    @property
    def size(self) -> int:
        return 1 + 2 * self.field.size

    def double(self, p: Point) -> Point:
        return self.add(p, p)

    def multiple(self, k: int, p: Point) -> Point:
        result = INFINITY
        for bit in bin(k)[2:]:
            result = self.add(self.double(result), p) if bit == "1" else self.double(result)
        return result

    def step(self, op: str) -> Callable[[Point, Point], Point]:
        """An operation by its name, as a function of two operands; it may ignore the second."""
        return {"padd": self.add, "pdbl": lambda p, _: self.double(p)}[op]

    def encode(self, p: Point) -> bytes:
        return b"\1" + b"".join(map(self.field.encode, p)) if p else bytes(self.size)

    def decode(self, encoded: bytes) -> Point:
        middle = 1 + self.field.size
        x, y = map(self.field.decode, (encoded[1:middle], encoded[middle:]))
        return (x, y) if encoded[0] else INFINITY


class PrimeCurve(Group):
    """scale y^2 = x^3 + a2 x^2 + a4 x + a6, which covers the Weierstrass and Montgomery forms."""

    field: PrimeField

    def __init__(self, field: PrimeField, scale: int, a2: int, a4: int, a6: int) -> None:
        self.field, self.scale, self.a2, self.a4, self.a6 = field, scale, a2, a4, a6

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

    def neg(self, p: Point) -> Point:
        return p and (p[0], self.field.neg(p[1]))

    def contains(self, p: Point) -> bool:
        return not p or self.scale * p[1] ** 2 % self.field.p == self._cubic(p[0])

    def lift(self, x: int, rng: Random) -> Point | None:
        y = self.field.sqrt(self.field.div(self._cubic(x), self.scale))
        return None if y is None else (x, y)

    def is_singular(self) -> bool:
        a, b, c = self.a2, self.a4, self.a6
        discriminant = a * a * b * b - 4 * b**3 - 4 * a**3 * c + 18 * a * b * c - 27 * c * c
        return self.scale * discriminant % self.field.p == 0


class BinaryCurve(Group):
    """y^2 + xy = x^3 + ax^2 + b."""

    field: BinaryField

    def __init__(self, field: BinaryField, a: int, b: int) -> None:
        self.field, self.a, self.b = field, a, b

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

    def lift(self, x: int, rng: Random) -> Point | None:
        f = self.field
        if x == 0:
            return 0, f.sqrt(self.b)
        ratio = f.solve_quadratic(f.div(self._cubic(x), f.sqr(x)), rng)
        return None if ratio is None else (x, f.mul(ratio, x))

    def is_singular(self) -> bool:
        return self.b == 0
