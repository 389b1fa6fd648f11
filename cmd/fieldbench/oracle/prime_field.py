"""GF(p) for an odd prime p."""

from itertools import count
from random import Random

from fieldbench.oracle.field import FiniteField
from fieldbench.oracle.primes import jacobi, lucas


class PrimeField(FiniteField):
    def __init__(self, p: int) -> None:
        self.p = self.characteristic = self.order = p
        self.size = -(-p.bit_length() // 8)
        self.cost = 0.2 + (p.bit_length() / 560) ** 2

    def add(self, a: int, b: int) -> int:
        return (a + b) % self.p

    def sub(self, a: int, b: int) -> int:
        return (a - b) % self.p

    def mul(self, a: int, b: int) -> int:
        return a * b % self.p

    def inv(self, a: int) -> int:
        return pow(a, -1, self.p)

    def sqrt(self, a: int) -> int | None:
        p = self.p
        if jacobi(a, p) != 1:
            return None if a else 0
        if p % 4 == 3:
            return pow(a, (p + 1) // 4, p)
        # Müller's method, whose cost does not grow with the power of two in p - 1.
        t = next(t for t in count(1) if jacobi(a * t * t - 4, p) == -1)
        return self.div(lucas((a * t * t - 2) % p, (p - 1) // 4, p)[0], t)

    def contains(self, a: int) -> bool:
        return 0 <= a < self.p

    def random(self, rng: Random) -> int:
        return rng.randrange(self.p)
