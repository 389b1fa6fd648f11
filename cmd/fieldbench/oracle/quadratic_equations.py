"""Roots of the small polynomials over GF(p^2) that arise when a point is solved for.

A polynomial is its coefficients, lowest first. As in `equations`, a search may miss a root.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import zip_longest
from random import Random

from fieldbench.oracle.quadratic_field import QuadraticField

Polynomial = Sequence[int]

_MOST_CUBE_FIXES = 729


class QuadraticEquations:
    """Solves equations in a field whose characteristic is above 3."""

    def __init__(self, field: QuadraticField) -> None:
        self._field = field

    def sub(self, a: Polynomial, b: Polynomial) -> Polynomial:
        difference = [self._field.sub(x, y) for x, y in zip_longest(a, b, fillvalue=0)]
        while difference and not difference[-1]:
            difference.pop()
        return difference

    def mul(self, a: Polynomial, b: Polynomial) -> Polynomial:
        f, product = self._field, [0] * (len(a) + len(b) - 1)
        for i, x in enumerate(a):
            for j, y in enumerate(b, i):
                product[j] = f.add(product[j], f.mul(x, y))
        return product

    def _monic(self, a: Polynomial) -> Polynomial:
        return self.mul(a, [self._field.inv(a[-1])])

    def _remainder(self, a: Polynomial, monic: Polynomial) -> Polynomial:
        f, rest, lower = self._field, list(a), monic[:-1]
        while len(rest) > len(lower):
            digit = rest.pop()
            for i, c in enumerate(lower, len(rest) - len(lower)):
                rest[i] = f.sub(rest[i], f.mul(digit, c))
        return self.sub(rest, [])

    def _gcd(self, monic: Polynomial, other: Polynomial) -> Polynomial:
        while other:
            other = self._monic(other)
            monic, other = other, self._remainder(monic, other)
        return monic

    def _character(self, monic: Polynomial) -> Polynomial:
        """Returns the quadratic character of x + 1 modulo the polynomial.

        It is h h^p for h = (x + 1)^((p - 1) / 2). h^p is the conjugate of h at x^p, which is
        (x + 1) h^2 - 1. The character of x itself could not tell x from x times a root of unity.
        """
        f = self._field
        h: Polynomial = [1]
        for bit in bin(f.p // 2)[2:]:
            h = self.mul(h, h)
            h = self._remainder(self.mul(h, [1, 1]) if bit == "1" else h, monic)
        frobenius = self.sub(self._remainder(self.mul(self.mul(h, h), [1, 1]), monic), [1])
        image: Polynomial = []
        for c0, c1 in map(f.coefficients, reversed(h)):
            image = self._remainder(self.sub(self.mul(image, frobenius), [f.pair(-c0, c1)]), monic)
        return self._remainder(self.mul(h, image), monic)

    def some_roots(self, polynomial: Polynomial) -> list[int]:
        """Returns most roots. Each has the character 1 or -1, which sorts them into two factors."""
        if len(polynomial := self.sub(polynomial, [])) < 2:
            return []
        f, monic, roots = self._field, self._monic(polynomial), []
        character = self._character(monic)
        for sign in (1, f.p - 1):
            factor = self._gcd(monic, self.sub(character, [sign]))
            if len(factor) == 2:
                roots.append(f.neg(factor[0]))
            elif len(factor) == 3:
                roots += self.quadratic_roots(factor[1], factor[0])
        return roots

    def quadratic_roots(self, b: int, c: int) -> list[int]:
        """Returns the roots of x^2 + bx + c."""
        f = self._field
        middle = f.mul(f.neg(b), f.p + 1 >> 1)
        root = f.sqrt(f.sub(f.sqr(middle), c))
        return [] if root is None else [f.add(middle, root), f.sub(middle, root)]

    def cubic_root(self, a: int, b: int) -> int | None:
        """Returns Cardano's root u - a/3u of x^3 + ax + b, if u is in the field."""
        f, third = self._field, self._field.div(a, 3)
        cube = next(filter(None, self.quadratic_roots(b, f.neg(f.power(third, 3)))), 0)
        u = self._cube_root(cube)
        return f.sub(u, f.div(third, u)) if u and f.power(u, 3) == cube else None

    @cached_property
    def _cubing(self) -> tuple[int, dict[int, int]]:
        """The part of p^2 - 1 that is prime to 3, and the cube roots of elements of order 3^i."""
        f, rest, rng = self._field, self._field.order - 1, Random(0)
        while rest % 3 == 0:
            rest //= 3
        while f.power(non_cube := f.random_unit(rng), f.order // 3) == 1:
            pass
        unity = f.power(non_cube, rest)
        powers = (f.power(unity, i) for i in range(min(f.order // rest, _MOST_CUBE_FIXES)))
        return rest, {f.power(power, 3): power for power in powers}

    def _cube_root(self, c: int) -> int:
        """Returns a cube root if it finds one, and otherwise any element."""
        f, (rest, roots) = self._field, self._cubing
        guess = f.power(c, pow(3, -1, rest))
        return guess and f.mul(guess, roots.get(f.div(c, f.power(guess, 3)), 1))
