"""GF(p)[z] / (z^m - w). An element packs its coefficients, the highest in the highest bytes."""

from collections.abc import Iterable
from functools import cached_property
from random import Random

from fieldbench.oracle.field import FiniteField
from fieldbench.oracle.primes import prime_factors


def binomial_factor_degree(p: int, degree: int, constant: int) -> int | None:
    """Returns the degree of some proper factor of z^degree - constant, or None if there is none.

    It is reducible just when the constant is an r-th power for a prime r that divides the degree,
    or when 4 divides the degree and the constant is -4 times a fourth power (Capelli).
    """
    if constant == 0:
        return 1
    for r in prime_factors(degree):
        if (p - 1) % r or pow(constant, (p - 1) // r, p) == 1:
            return degree // r
    # Modulo p = 3 mod 4, a non-square over -4 is a square, and every square is a fourth power.
    return degree // 2 if degree % 4 == 0 and p % 4 == 3 else None


class ExtensionField(FiniteField):
    def __init__(self, p: int, degree: int, constant: int) -> None:
        self.p = self.characteristic = p
        self.degree, self.constant = degree, constant
        self.order = p**degree
        self._width = 8 * -(-p.bit_length() // 8)
        self.size = degree * self._width // 8
        self.cost = 3 + 1.5 * degree + degree**2 / 25

    def coefficients(self, a: int) -> list[int]:
        """Returns the coefficients, lowest first."""
        mask = (1 << self._width) - 1
        return [a >> shift & mask for shift in range(0, 8 * self.size, self._width)]

    def element(self, coefficients: Iterable[int]) -> int:
        return sum(c % self.p << i * self._width for i, c in enumerate(coefficients))

    def add(self, a: int, b: int) -> int:
        return self.element(map(int.__add__, self.coefficients(a), self.coefficients(b)))

    def sub(self, a: int, b: int) -> int:
        return self.element(map(int.__sub__, self.coefficients(a), self.coefficients(b)))

    def mul(self, a: int, b: int) -> int:
        m, x, y = self.degree, self.coefficients(a), self.coefficients(b)[::-1]
        wrapped = y + [self.constant * c for c in y]  # entry m - 1 - k + i multiplies x[i] in z^k
        return self.element(
            sum(map(int.__mul__, x, wrapped[m - 1 - k : 2 * m - 1 - k])) for k in range(m)
        )

    def _frobenius(self, a: int) -> int:
        """Returns a^p. As z^m is a constant and m is prime to p, that permutes and scales terms."""
        image = [0] * self.degree
        for i, c in enumerate(self.coefficients(a)):
            wraps, position = divmod(i * self.p, self.degree)
            image[position] = c * pow(self.constant, wraps, self.p)
        return self.element(image)

    def _other_conjugates(self, a: int) -> int:
        """Returns the product of a's conjugates, without a itself."""
        others, conjugate = 1, a
        for _ in range(self.degree - 1):
            conjugate = self._frobenius(conjugate)
            others = self.mul(others, conjugate)
        return others

    def norm(self, a: int) -> int:
        return self.mul(self._other_conjugates(a), a)

    def inv(self, a: int) -> int:
        others = self._other_conjugates(a)
        return self.mul(others, pow(self.mul(others, a), -1, self.p))

    @cached_property
    def _non_square(self) -> int:
        rng = Random(0)
        while self.power(a := self.random_unit(rng), self.order // 2) == 1:
            pass
        return a

    def sqrt(self, a: int) -> int | None:
        """Returns a root by Tonelli and Shanks's method, which keeps root^2 = a error."""
        twos = ((self.order - 1) & (1 - self.order)).bit_length() - 1
        odd = (self.order - 1) >> twos
        half = self.power(a, odd // 2)
        root = self.mul(half, a)
        error, unity = self.mul(half, root), 0
        while error > 1:
            level, probe = 0, error
            while probe != 1:
                level, probe = level + 1, self.sqr(probe)
            if level == twos:
                return None
            fix = self.power(unity or self.power(self._non_square, odd), 1 << (twos - level - 1))
            root, unity, twos = self.mul(root, fix), self.sqr(fix), level
            error = self.mul(error, unity)
        return root

    def contains(self, a: int) -> bool:
        return 0 <= a < 1 << 8 * self.size and max(self.coefficients(a)) < self.p

    def random(self, rng: Random) -> int:
        return self.element(rng.randrange(self.p) for _ in range(self.degree))
