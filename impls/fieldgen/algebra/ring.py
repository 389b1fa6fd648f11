"""Computes in a field on Python integers, to fold constants and interpret programs."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from fieldgen.algebra import gf2x, gfp


class Ring(ABC):
    """Computes in a finite field, where an element is the integer that its bytes spell."""

    @property
    @abstractmethod
    def characteristic(self) -> int: ...

    @property
    @abstractmethod
    def size(self) -> int: ...

    @property
    def degree(self) -> int:
        """Returns how many numbers an element's bytes spell, one after the other."""
        return 1

    @property
    def largest(self) -> int:
        """Returns the largest of those numbers."""
        return self.size - 1

    @abstractmethod
    def add(self, a: int, b: int) -> int: ...

    @abstractmethod
    def neg(self, a: int) -> int: ...

    @abstractmethod
    def mul(self, a: int, b: int) -> int: ...

    @abstractmethod
    def inv(self, a: int) -> int:
        """Returns 1/a, and 0 for 0."""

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
        return gfp.sqrt(a, self.p)


@dataclass(frozen=True)
class QuadraticRing(Ring):
    """This is GF(p)[z] / (z^2 - c). The coefficient of z is in an element's upper bytes."""

    p: int
    c: int

    @property
    def characteristic(self) -> int:
        return self.p

    @property
    def size(self) -> int:
        return self.p**2

    @property
    def degree(self) -> int:
        return 2

    @property
    def largest(self) -> int:
        return self.p - 1

    @property
    def _z(self) -> int:
        return 1 << (self.p.bit_length() + 7) // 8 * 8

    def element(self, a0: int, a1: int) -> int:
        return a0 % self.p + a1 % self.p * self._z

    def coefficients(self, a: int) -> tuple[int, int]:
        return a % self._z, a // self._z

    def add(self, a: int, b: int) -> int:
        (a0, a1), (b0, b1) = self.coefficients(a), self.coefficients(b)
        return self.element(a0 + b0, a1 + b1)

    def neg(self, a: int) -> int:
        return self.mul(a, self.p - 1)

    def mul(self, a: int, b: int) -> int:
        (a0, a1), (b0, b1) = self.coefficients(a), self.coefficients(b)
        return self.element(a0 * b0 + self.c * a1 * b1, a0 * b1 + a1 * b0)

    def conjugate(self, a: int) -> int:
        a0, a1 = self.coefficients(a)
        return self.element(a0, -a1)

    def inv(self, a: int) -> int:
        conjugate = self.conjugate(a)
        return self.mul(conjugate, pow(self.mul(a, conjugate), -1, self.p)) if a else 0

    def sqrt(self, a: int) -> int | None:
        """Returns (a + s) / sqrt(2 a0 + 2s) for a root s of the norm, or else a multiple of z."""
        p, a0 = self.p, self.coefficients(a)[0]
        s = gfp.sqrt(self.mul(a, self.conjugate(a)), p)
        if s is None:
            return None
        for norm in (s, -s % p):
            if trace := gfp.sqrt(2 * (a0 + norm) % p, p):
                return self.mul(self.add(a, norm), pow(trace, -1, p))
        return self.element(0, gfp.sqrt(a0 * pow(self.c, -1, p) % p, p) or 0)


@dataclass(frozen=True)
class BinaryRing(Ring):
    polynomial: int

    @property
    def characteristic(self) -> int:
        return 2

    @property
    def size(self) -> int:
        return 1 << gf2x.degree(self.polynomial)

    def add(self, a: int, b: int) -> int:
        return a ^ b

    def neg(self, a: int) -> int:
        return a

    def mul(self, a: int, b: int) -> int:
        return gf2x.divide(gf2x.multiply(a, b), self.polynomial)[1]

    def inv(self, a: int) -> int:
        return gf2x.inverse(a, self.polynomial)

    def sqrt(self, a: int) -> int:
        """Returns e + sqrt(z) o, for a = e^2 + z o^2."""
        even, odd = gf2x.unzip(a)
        return even ^ self.mul(gf2x.frobenius_of_z(self.polynomial)[-1], odd)
