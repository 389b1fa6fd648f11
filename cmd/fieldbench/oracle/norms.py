"""Elements of an extension field that have a chosen norm.

An inversion in an extension comes down to one in the prime field: that of the operand's norm.
"""

from collections.abc import Iterable
from itertools import count, islice
from random import Random

from fieldbench.oracle.budget import affordable
from fieldbench.oracle.extension_field import ExtensionField
from fieldbench.oracle.landmarks import SMALL, Landmarks
from fieldbench.oracle.prime_field import PrimeField
from fieldbench.oracle.primes import prime_factors, small_factor

_NUMBERS_PER_PRIME = 7  # among the small integers; only the primes are solved for


class _Norms:
    """Solves N(a) = n, where the field has degree m and N(c) = c^m for a constant c.

    Let p - 1 = smooth rough, where `rough` is its largest divisor that is prime to m, and let the
    norm g of a fixed unit u be no r-th power for any prime r in m. Then n = g^(qm + e) t for a t
    whose order divides `rough`. Such a t has an m-th root, and a = u^e g^q t^(1/m).
    """

    def __init__(self, field: ExtensionField) -> None:
        self._field, p, primes = field, field.p, prime_factors(field.degree)
        self._rough, self._smooth_factors = p - 1, list[int]()
        for r in primes:
            while self._rough % r == 0:
                self._rough //= r
                self._smooth_factors.append(r)
        rng = Random(0)  # At least a quarter of all units will do.
        units = ((u := field.random_unit(rng), field.norm(u)) for _ in count())
        self._unit, self._g = next(
            (u, g) for u, g in units if all(pow(g, (p - 1) // r, p) != 1 for r in primes)
        )
        self._unity = {r: [pow(self._g, (p - 1) // r * d, p) for d in range(r)] for r in primes}
        self._known: dict[int, int] = {}
        self.cost = (3 + len(self._smooth_factors)) * PrimeField(p).root_cost + 8 * field.cost

    def _logarithm(self, n: int) -> int:
        """Returns the logarithm of n to the base g, modulo `smooth` (Pohlig and Hellman)."""
        p, found, modulus = self._field.p, 0, 1
        for r in self._smooth_factors:
            probe = pow(n * pow(self._g, -found, p), (p - 1) // (modulus * r), p)
            found, modulus = found + modulus * self._unity[r].index(probe), modulus * r
        return found

    def _solved(self, n: int) -> int:
        field, p, logarithm = self._field, self._field.p, self._logarithm(n)
        root = pow(n * pow(self._g, -logarithm, p), pow(field.degree, -1, self._rough), p)
        q, e = divmod(logarithm, field.degree)
        return field.mul(field.power(self._unit, e), root * pow(self._g, q, p) % p)

    def element(self, n: int) -> int:
        """Returns an element whose norm is n, which p must not divide."""
        if n not in self._known:
            factor = -1 if n < -1 else small_factor(n) if 1 < n <= SMALL else None
            self._known[n] = (
                self._field.mul(self.element(factor), self.element(n // factor))
                if factor
                else self._solved(n)
            )
        return self._known[n]


def with_small_norms(
    field: ExtensionField, places: Iterable[Landmarks], effort: float
) -> list[int]:
    """Returns elements whose norms are stored as the places' small integers."""
    norms, found = _Norms(field), list[int]()
    for place in places:
        most = affordable(len(place.small), norms.cost / _NUMBERS_PER_PRIME, max(1, effort), 2)
        numbers = (n for n in islice(place.small, most) if n % field.p)
        scale = norms.element(place.representation.factor)
        found += (field.mul(norms.element(n), scale) for n in numbers)
    return found
