"""Polynomials over GF(p), as lists of coefficients: lowest first, and the last one not zero."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

Polynomial = Sequence[int]


class Polynomials:
    def __init__(self, p: int) -> None:
        self.p = p

    def reduced(self, coefficients: Iterable[int]) -> Polynomial:
        result = [c % self.p for c in coefficients]
        while result and not result[-1]:
            result.pop()
        return result

    def add(self, a: Polynomial, b: Polynomial) -> Polynomial:
        return self.reduced([x + y for x, y in zip_longest(a, b, fillvalue=0)])

    def sub(self, a: Polynomial, b: Polynomial) -> Polynomial:
        return self.reduced([x - y for x, y in zip_longest(a, b, fillvalue=0)])

    def scaled(self, a: Polynomial, factor: int) -> Polynomial:
        return self.reduced([c * factor for c in a])

    def mul(self, a: Polynomial, b: Polynomial) -> Polynomial:
        product = [0] * (len(a) + len(b))
        for i, x in enumerate(a):
            for j, y in enumerate(b, i):
                product[j] += x * y
        return self.reduced(product)

    def divmod(self, a: Polynomial, b: Polynomial) -> tuple[Polynomial, Polynomial]:
        rest, lower, inverse = list(a), b[:-1], 1 if b[-1] == 1 else pow(b[-1], -1, self.p)
        quotient = [0] * max(0, len(a) - len(lower))
        for k in reversed(range(len(quotient))):
            quotient[k] = digit = rest.pop() * inverse % self.p
            for i, c in enumerate(lower, k):
                rest[i] -= digit * c
        return quotient, self.reduced(rest)

    def power_of_x(self, exponent: int, f: Polynomial) -> Polynomial:
        """Returns x^exponent modulo a monic f.

        The coefficients stand side by side in one integer, so that a square is one product.
        """
        p, degree = self.p, len(f) - 1
        width = 2 * p.bit_length() + degree.bit_length() + 1
        shifts, mask = range(0, degree * width, width), (1 << width) - 1
        rests = (self.divmod([0] * i + [1], f)[1] for i in range(degree, 2 * degree))
        folds = [sum(map(int.__lshift__, rest, shifts)) for rest in rests]
        power = 1
        for bit in bin(exponent)[2:]:
            square = power * power << int(bit) * width
            high, low = square >> shifts.stop, square & (1 << shifts.stop) - 1
            for shift, fold in zip(shifts, folds, strict=True):
                low += (high >> shift & mask) % p * fold
            power = sum([(low >> shift & mask) % p << shift for shift in shifts])
        return self.reduced(power >> shift & mask for shift in shifts)

    def monic(self, a: Polynomial) -> Polynomial:
        return self.scaled(a, pow(a[-1], -1, self.p))

    def gcd(self, a: Polynomial, b: Polynomial) -> tuple[Polynomial, Polynomial, Polynomial]:
        """Returns (d, s, t), where d = sa + tb is the monic gcd. a must not be zero."""
        d, rest = a, b
        s: Polynomial = [1]
        following: Polynomial = []
        while rest:
            quotient, remainder = self.divmod(d, rest)
            d, rest = rest, remainder
            s, following = following, self.sub(s, self.mul(quotient, following))
        inverse = pow(d[-1], -1, self.p)
        d, s = self.scaled(d, inverse), self.scaled(s, inverse)
        return d, s, self.divmod(self.sub(d, self.mul(s, a)), b)[0] if b else []

    def value(self, a: Polynomial, x: int) -> int:
        total = 0
        for c in reversed(a):
            total = (total * x + c) % self.p
        return total

    def derivative(self, a: Polynomial) -> Polynomial:
        return self.reduced([i * c for i, c in enumerate(a)][1:])
