"""The Jacobians above a Kummer surface over a prime field.

Cantor's algorithm on them shares no formula with the ladder, so it can judge that.
"""

from functools import reduce
from itertools import count

from fieldbench.oracle.curves import Point
from fieldbench.oracle.jacobian import HyperellipticJacobian
from fieldbench.oracle.kummer import PrimeSurface, hadamard
from fieldbench.oracle.polynomials import Polynomial, Polynomials


def invariants(surface: PrimeSurface) -> tuple[int, int, int] | None:
    """Returns the l, m and n of y^2 = x(x - 1)(x - l)(x - m)(x - n), if the field holds them."""
    field, (a, b, c, d), dual = surface.field, surface.constants, hadamard(surface.constants)
    root = field.sqrt(field.div(dual[2] * dual[3], dual[0] * dual[1]))
    if root is None:
        return None
    ratio = field.div(1 + root, 1 - root)
    return field.div(a * c, b * d), field.div(c * ratio, d), field.div(a * ratio, b)


class Cover:
    """This is the Jacobian of the Rosenhain curve with x scaled by `twist`, and its projection."""

    def __init__(self, surface: PrimeSurface, roots: tuple[int, int, int], twist: int) -> None:
        self._surface, self._roots, self._twist = surface, roots, twist
        factors: list[Polynomial] = [[-twist * root, 1] for root in (0, 1, *roots)]
        f = reduce(Polynomials(surface.field.p).mul, factors)
        self.jacobian = HyperellipticJacobian(surface.field, f)

    def image(self, divisor: Point) -> Point | None:
        """Returns the point below a divisor, unless its weight is below 2 or x divides its u."""
        if len(divisor) < 4 or not divisor[0]:
            return None
        field, twist, (l, m, n) = self._surface.field, self._twist, self._roots  # noqa: E741
        u0, u1 = field.div(divisor[0], twist**2), field.div(divisor[1], twist)
        v0_squared = field.div(divisor[2] ** 2, twist**5)
        splits = ((m, l + n), (n * l, 1 + m), (n, l + m), (m * l, 1 + n))
        point = [
            constant * (u0 * (product - u0) * (u1 + rest) - v0_squared) % field.p
            for constant, (product, rest) in zip(self._surface.constants, splits, strict=True)
        ]
        return self._surface.scaled(point)


def covers(surface: PrimeSurface) -> list[Cover]:
    """Returns those of the curve and of its twist, or none if the invariants are not at hand."""
    field, roots = surface.field, invariants(surface)
    non_square = next(c for c in count(2) if field.sqrt(c) is None)
    return [Cover(surface, roots, twist) for twist in (1, non_square)] if roots else []
