"""Finds the constants of the τ-adic NAF (Solinas, 2000). (c, d) is c + dτ, and τ^2 = μτ - 2."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

from fieldgen import spec
from fieldgen.groups.scalar.lattice import Lattice, LatticePoint, reduced

TAU = (0, 1)


def is_koblitz(curve: spec.Curve) -> bool:
    return curve.form == "binary" and curve.a in (0, 1) and curve.b == 1


@dataclass(frozen=True)
class TauAdic:
    mu: int
    degree: int
    width: int

    def times(self, u: LatticePoint, v: LatticePoint) -> LatticePoint:
        return u[0] * v[0] - 2 * u[1] * v[1], u[0] * v[1] + u[1] * v[0] + self.mu * u[1] * v[1]

    def power(self, u: LatticePoint, exponent: int) -> LatticePoint:
        result = (1, 0)
        for _ in range(exponent):
            result = self.times(result, u)
        return result

    def norm(self, u: LatticePoint) -> int:
        return u[0] ** 2 + self.mu * u[0] * u[1] + 2 * u[1] ** 2

    @cached_property
    def lattice(self) -> Lattice:
        """Returns the multiples of τ^m - 1, which is zero on every point of the curve."""
        c, d = self.power(TAU, self.degree)
        return reduced((c - 1, d), self.times((c - 1, d), TAU))

    @cached_property
    def tau_as_integer(self) -> int:
        """Returns the integer that is congruent to τ modulo τ^w."""
        size = 1 << self.width
        return next(t for t in range(0, size, 2) if (t * t - self.mu * t + 2) % size == 0)

    @cached_property
    def digits(self) -> list[LatticePoint]:
        """Returns the element of least norm congruent to each of 1, 3, ... 2^(w-1) - 1."""
        size, reach = 1 << self.width, 2 << self.width // 2
        least: dict[int, LatticePoint] = {}
        for c, d in sorted(product(range(-reach, reach + 1), repeat=2), key=self._size):
            least.setdefault((c + d * self.tau_as_integer) % size, (c, d))
        return [least[u] for u in range(1, size // 2, 2)]

    def plain_naf(self, u: LatticePoint) -> list[int]:
        """Returns the digits 0 and ±1 of u, highest first."""
        (c, d), digits = u, []
        while c or d:
            digits.append(2 - (c - 2 * d) % 4 if c % 2 else 0)
            half = (c - digits[-1]) // 2
            c, d = d + self.mu * half, -half
        return digits[::-1]

    def carried(self, bits: int, steps: int) -> list[LatticePoint]:
        """Returns 2^bits and 2^bits τ, divided by τ^steps. The conjugate of τ is 2 / τ."""
        factor = self.times(self.power((self.mu, -1), steps), (1 << bits - steps, 0))
        return [factor, self.times(factor, TAU)]

    def _size(self, u: tuple[int, ...]) -> tuple[int, int]:
        return self.norm((u[0], u[1])), abs(u[1])
