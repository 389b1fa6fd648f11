"""Field arithmetic on Python integers, for folding constants and interpreting programs."""

from abc import ABC, abstractmethod
from dataclasses import dataclass


class Ring(ABC):
    """A finite field whose elements are the integers from 0 to size - 1."""

    @property
    @abstractmethod
    def characteristic(self) -> int: ...

    @property
    @abstractmethod
    def size(self) -> int: ...

    @abstractmethod
    def add(self, a: int, b: int) -> int: ...

    @abstractmethod
    def neg(self, a: int) -> int: ...

    @abstractmethod
    def mul(self, a: int, b: int) -> int: ...

    @abstractmethod
    def inv(self, a: int) -> int:
        """Maps 0 to 0."""

    @abstractmethod
    def sqrt(self, a: int) -> int | None: ...


@dataclass(frozen=True)
class PrimeRing(Ring):
    p: int

    @property
    def characteristic(self) -> int:
        return self.p

    @property
    def size(self) -> int:
        return self.p

    def add(self, a: int, b: int) -> int:
        return (a + b) % self.p

    def neg(self, a: int) -> int:
        return -a % self.p

    def mul(self, a: int, b: int) -> int:
        return a * b % self.p

    def inv(self, a: int) -> int:
        return pow(a, -1, self.p) if a else 0

    def sqrt(self, a: int) -> int | None:
        """Cipolla's method: (t + w)^((p + 1) / 2), where w^2 = t^2 - a is no square."""
        p = self.p
        if pow(a, (p - 1) // 2, p) != 1:
            return None if a else 0
        t = next(t for t in range(p) if pow(t * t - a, (p - 1) // 2, p) == p - 1)
        ww = (t * t - a) % p
        u, v = 1, 0
        for bit in f"{(p + 1) // 2:b}":
            u, v = (u * u + v * v * ww) % p, 2 * u * v % p
            if bit == "1":
                u, v = (u * t + v * ww) % p, (u + v * t) % p
        return u


@dataclass(frozen=True)
class BinaryRing(Ring):
    polynomial: int

    @property
    def degree(self) -> int:
        return self.polynomial.bit_length() - 1

    @property
    def characteristic(self) -> int:
        return 2

    @property
    def size(self) -> int:
        return 1 << self.degree

    def add(self, a: int, b: int) -> int:
        return a ^ b

    def neg(self, a: int) -> int:
        return a

    def mul(self, a: int, b: int) -> int:
        product, overflow = 0, self.size
        for bit in f"{b:b}":
            product <<= 1
            if product & overflow:
                product ^= self.polynomial
            if bit == "1":
                product ^= a
        return product

    def inv(self, a: int) -> int:
        u, v, g, h = a, self.polynomial, 1, 0
        while u > 1:
            if u.bit_length() < v.bit_length():
                u, v, g, h = v, u, h, g
            shift = u.bit_length() - v.bit_length()
            u, g = u ^ v << shift, g ^ h << shift
        return g if a else 0

    def sqrt(self, a: int) -> int:
        """With f = e^2 + z o^2 split by the parity of its exponents, sqrt(z) = e / o."""
        even, odd = _halves(self.polynomial)
        root_of_z = self.mul(even, self.inv(odd))
        even, odd = _halves(a)
        return even ^ self.mul(root_of_z, odd)


def _halves(polynomial: int) -> tuple[int, int]:
    bits = f"{polynomial:02b}"[::-1]
    return int(bits[0::2][::-1], 2), int(bits[1::2][::-1], 2)
