"""GF(p) for an odd prime p."""

from functools import cached_property, lru_cache
from itertools import count
from random import Random

from fieldbench.oracle.field import FiniteField
from fieldbench.oracle.primes import jacobi, lucas, odd_part


@lru_cache(maxsize=1 << 14)  # The cases of several operations take roots of the same landmarks.
def _power(a: int, exponent: int, p: int) -> int:
    return pow(a, exponent, p)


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

    def sqr(self, a: int) -> int:
        return a * a % self.p

    def inv(self, a: int) -> int:
        return pow(a, -1, self.p)

    def sqrt(self, a: int) -> int | None:
        p = self.p
        if jacobi(a, p) != 1:
            return None if a else 0
        if p % 4 == 3:
            return _power(a, (p + 1) // 4, p)
        if odd_part(p - 1)[1] ** 2 < 4 * self.bits:
            return self._tonelli_shanks(a)
        # Müller's method, whose cost does not grow with the power of two in p - 1.
        t = next(t for t in count(1) if jacobi(a * t * t - 4, p) == -1)
        return self.div(lucas((a * t * t - 2) % p, (p - 1) // 4, p)[0], t)

    @cached_property
    def _root_of_unity(self) -> int:
        """An element whose order is the whole power of two in p - 1."""
        non_square = next(g for g in count(2) if jacobi(g, self.p) == -1)
        return pow(non_square, odd_part(self.p - 1)[0], self.p)

    def _tonelli_shanks(self, square: int) -> int:
        """Returns a root of a non-zero square, keeping root^2 = square error all along."""
        p, unity = self.p, self._root_of_unity
        odd, twos = odd_part(p - 1)
        half = _power(square, odd // 2, p)
        root = half * square % p
        error = half * root % p
        for level in reversed(range(twos - 1)):
            if pow(error, 1 << level, p) != 1:
                root, error = root * unity % p, error * unity * unity % p
            unity = unity * unity % p
        return root

    def contains(self, a: int) -> bool:
        return 0 <= a < self.p

    def random(self, rng: Random) -> int:
        return rng.randrange(self.p)
