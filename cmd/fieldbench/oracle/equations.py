"""Roots of the small polynomials that arise when a point is solved for.

Each search takes a fixed number of steps and may miss a root, which only costs a case.
"""

from functools import cached_property
from itertools import count

from fieldbench.oracle.polynomials import Polynomial, Polynomials
from fieldbench.oracle.prime_field import PrimeField
from fieldbench.oracle.primes import jacobi, lucas

_MOST_CUBE_FIXES = 729


class PrimeEquations:
    """Solves equations modulo a prime above 3."""

    def __init__(self, field: PrimeField) -> None:
        self._field, self._p, self._ring = field, field.p, Polynomials(field.p)

    def quadratic_roots(self, b: int, c: int) -> list[int]:
        """Returns the roots of x^2 + bx + c."""
        p = self._p
        root = self._field.sqrt((b * b - 4 * c) % p)
        return [] if root is None else [(r - b) * (p + 1 >> 1) % p for r in (root, -root)]

    def cubic_root(self, a: int, b: int, c: int) -> int | None:
        """Returns a root of x^3 + ax^2 + bx + c; one is found whenever there is just one.

        With x = t - a/3 it is t^3 - 3qt + r. Cardano's t is u + v, where uv = q and u^3 + v^3 = -r.
        So (u/v)^3 has norm 1 and trace r^2/q^3 - 2, and a Lucas sequence takes its cube root.
        """
        p, third = self._p, self._third
        shift = a * third % p
        q, r = (shift * shift - b * third) % p, (c + shift * (2 * shift * shift - b)) % p
        if q == 0:
            t = self._cube_root(-r % p)
        else:
            exponent = pow(3, -1, p + 1 if p % 3 == 1 else p - 1)
            # This is a ninth of the discriminant. If it is a square, there are 3 roots or none.
            if jacobi(3 * (4 * q**3 - r * r), p) == 1:
                return None
            trace = lucas((r * r * pow(q, -3, p) - 2) % p, exponent, p)[0]
            t = self._field.div(-r, q * (trace - 1)) if trace != 1 else 0
        return (t - shift) % p if (t * t * t - 3 * q * t + r) % p == 0 else None

    @cached_property
    def _third(self) -> int:
        return pow(3, -1, self._p)

    @cached_property
    def _cubing(self) -> tuple[int, dict[int, int]]:
        """The part of p - 1 that is prime to 3, and the cube roots of elements of order 3^i."""
        p, rest = self._p, self._p - 1
        while rest % 3 == 0:
            rest //= 3
        if rest == p - 1:
            return rest, {}
        unity = pow(next(g for g in count(2) if pow(g, (p - 1) // 3, p) != 1), rest, p)
        powers = (pow(unity, i, p) for i in range(min((p - 1) // rest, _MOST_CUBE_FIXES)))
        return rest, {pow(power, 3, p): power for power in powers}

    def _cube_root(self, c: int) -> int:
        """Returns a cube root if it finds one, and otherwise any number."""
        p, (rest, roots) = self._p, self._cubing
        guess = pow(c, pow(3, -1, rest) or 1, p)
        return guess and guess * roots.get(self._field.div(c, guess**3), 1) % p

    def some_roots(self, f: Polynomial) -> list[int]:
        """Returns most roots of a polynomial. It costs as much as some dozens of square roots.

        The roots that are squares divide x^((p-1)/2) - 1, and the others x^((p-1)/2) + 1.
        """
        ring, roots = self._ring, []
        if len(f := ring.reduced(f)) < 2:
            return []
        f = ring.monic(f)
        power = ring.power_of_x(self._p // 2, f)
        for sign in (1, -1):
            factor = ring.gcd(f, ring.sub(power, [sign]))[0]
            if len(factor) == 2:
                roots.append(-factor[0] % self._p)
            elif len(factor) == 3:
                roots += self.quadratic_roots(factor[1], factor[0])
        return roots
