"""Computes in a field on Python integers, to fold constants and interpret programs."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from fieldgen.algebra import gf2x, gfp


class Ring(ABC):
    """Computes in a finite field whose elements are the integers from 0 to size - 1."""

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
