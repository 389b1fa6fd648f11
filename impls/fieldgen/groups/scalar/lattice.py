"""Writes a scalar k as k0 + k1 e, both half as long, for an endomorphism e of the group."""

from dataclasses import dataclass
from math import isqrt

from fieldgen import spec

LatticePoint = tuple[int, int]


@dataclass(frozen=True)
class Lattice:
    """The short `basis` spans the (k0, k1...) for which k0 + k1 e + ... sends every point to zero.

    (k, 0...) is k / determinant times the sum of the basis vectors with the `weights`.
    """

    basis: tuple[tuple[int, ...], ...]
    weights: tuple[int, ...]
    determinant: int

    @property
    def bound(self) -> int:
        """Returns a bound on the size of each part, for rounding errors below 1/2 + 1/256."""
        widest = max(sum(map(abs, column)) for column in zip(*self.basis, strict=True))
        return widest * 129 // 256 + 1

    def reciprocals(self, shift: int) -> list[int]:
        """Returns the weights over the determinant, as fractions of `shift` bits."""
        return [min((w << shift) // self.determinant, (1 << shift) - 1) for w in self.weights]


def reduced(u: LatticePoint, v: LatticePoint) -> Lattice:
    """Returns Lagrange's reduced basis, with signs that make the weights non-negative."""

    def dot(s: LatticePoint, t: LatticePoint) -> int:
        return s[0] * t[0] + s[1] * t[1]

    while True:
        q = (2 * dot(u, v) + dot(u, u)) // (2 * dot(u, u))
        v = v[0] - q * u[0], v[1] - q * u[1]
        if dot(v, v) >= dot(u, u):
            break
        u, v = v, u
    determinant = u[0] * v[1] - u[1] * v[0]
    first = u if v[1] * determinant >= 0 else (-u[0], -u[1])
    second = v if u[1] * determinant <= 0 else (-v[0], -v[1])
    return Lattice((first, second), (abs(v[1]), abs(u[1])), abs(determinant))


@dataclass(frozen=True)
class CubeRoot:
    """The map (x, y) -> (beta x, y) has order 3.

    Its lattice for the whole curve is longer than that for the base point's subgroup by the root
    of the cofactor.
    """

    beta: int
    whole: Lattice
    subgroup: Lattice


def cube_root_map(p: int, curve: spec.Curve, degree: int = 1) -> CubeRoot | None:
    """Returns Gallant, Lambert and Vanstone's endomorphism e, if the curve is y^2 = x^3 + b.

    Over a field of q = p^degree elements, Frobenius is c + de with 4q = trace^2 + 3d^2. It acts as
    0 on the differential dx / y, which e multiplies by beta, and as 1 on the points.
    """
    n, q = curve.order, p**degree
    if curve.form != "weierstrass" or curve.a or p % 3 != 1 or curve.cofactor % n == 0:
        return None
    trace = q + 1 - n * curve.cofactor
    d = isqrt(max(0, 4 * q - trace**2) // 3)
    if trace**2 + 3 * d**2 != 4 * q or d % n == 0 or d % p == 0:
        return None
    c = (trace + d) // 2
    eigenvalue = (1 - c) * pow(d, -1, n) % n
    whole = reduced((c - 1, d), (-d, c - 1 - d))  # the multiples of Frobenius - 1
    return CubeRoot(-c * pow(d, -1, p) % p, whole, reduced((n, 0), (-eigenvalue, 1)))
