"""Splits a scalar in four on the twist of a pairing curve (Galbraith, Lin and Scott)."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from fieldgen import spec
from fieldgen.algebra.ring import QuadraticRing, Ring
from fieldgen.groups.scalar.lattice import Lattice

Vector = list[Fraction]


@dataclass(frozen=True)
class TwistedFrobenius:
    """The map e: (x, y) -> (x_scale x^p, y_scale y^p) multiplies the base point by p."""

    x_scale: int
    y_scale: int
    lattice: Lattice


@cache
def twisted_frobenius(ring: Ring, curve: spec.Curve) -> TwistedFrobenius | None:
    """Returns the map, if the curve is y^2 = x^3 + b over GF(p^2) with the embedding degree 12.

    The scales are read from pG. With x_scale^3 = y_scale^2 = b / b^p the map is an endomorphism of
    the curve, and so multiplies every multiple of G by p. Then e^4 - e^2 + 1 = 0 on them.
    """
    p, n = ring.characteristic, curve.order
    if not isinstance(ring, QuadraticRing) or curve.a or (p**4 - p**2 + 1) % n or n < 5:
        return None
    image = _multiple(ring, p % n, curve.gx, curve.gy)
    x_scale, y_scale, wanted = (
        ring.mul(after, ring.inv(ring.conjugate(before)))
        for before, after in zip((curve.gx, curve.gy, curve.b), (*image, curve.b), strict=True)
    )
    if not ring.mul(x_scale, ring.mul(x_scale, x_scale)) == ring.mul(y_scale, y_scale) == wanted:
        return None
    return TwistedFrobenius(x_scale, y_scale, _lattice(p % n, n))


def _multiple(ring: Ring, k: int, gx: int, gy: int) -> tuple[int, int]:
    """Returns kG on a curve with a = 0. As 0 < k < order, no sum is infinity or a doubling."""

    def sub(a: int, b: int) -> int:
        return ring.add(a, ring.neg(b))

    def third(x1: int, y1: int, x2: int, rise: int, run: int) -> tuple[int, int]:
        slope = ring.mul(rise, ring.inv(run))
        x3 = sub(ring.mul(slope, slope), ring.add(x1, x2))
        return x3, sub(ring.mul(slope, sub(x1, x3)), y1)

    x, y = gx, gy
    for bit in bin(k)[3:]:
        x, y = third(x, y, x, ring.mul(3, ring.mul(x, x)), ring.add(y, y))
        if bit == "1":
            x, y = third(x, y, gx, sub(gy, y), sub(gx, x))
    return x, y


def _dot(u: Vector, v: Vector) -> Fraction:
    return sum((s * t for s, t in zip(u, v, strict=True)), Fraction())


def _minus(u: Vector, factor: Fraction | int, v: Vector) -> Vector:
    return [s - factor * t for s, t in zip(u, v, strict=True)]


def _orthogonal(vectors: list[Vector]) -> list[Vector]:
    """Returns Gram and Schmidt's vectors."""
    found: list[Vector] = []
    for vector in vectors:
        rest = vector
        for other in found:
            rest = _minus(rest, _dot(vector, other) / _dot(other, other), other)
        found.append(rest)
    return found


def _reduced(basis: list[Vector]) -> list[Vector]:
    """Returns the basis as Lenstra, Lenstra and Lovász reduce it."""
    basis, k = list(basis), 1
    while k < len(basis):
        *lower, own = _orthogonal(basis[: k + 1])
        for vector, axis in reversed(list(zip(basis, lower, strict=False))):
            basis[k] = _minus(basis[k], round(_dot(basis[k], axis) / _dot(axis, axis)), vector)
        before = _dot(lower[-1], lower[-1])
        if _dot(own, own) + _dot(basis[k], lower[-1]) ** 2 / before >= before * Fraction(99, 100):
            k += 1
        else:
            basis[k - 1], basis[k], k = basis[k], basis[k - 1], max(1, k - 1)
    return basis


def _lattice(eigenvalue: int, n: int) -> Lattice:
    """Returns the lattice of the k for which the sum of k[i] eigenvalue^i is a multiple of n."""
    rows = [[-pow(eigenvalue, i, n) if i else n, *(i == j for j in (1, 2, 3))] for i in range(4)]
    basis = _reduced([list(map(Fraction, row)) for row in rows])
    vectors, weights = [], []
    for i, vector in enumerate(basis):
        # The part that is orthogonal to the other vectors gives this one's share of (1, 0, 0, 0).
        normal = _orthogonal([*basis[:i], *basis[i + 1 :], vector])[-1]
        weight = n * normal[0] / _dot(normal, normal)
        vectors.append(tuple(int(x if weight >= 0 else -x) for x in vector))
        weights.append(int(abs(weight)))
    return Lattice(tuple(vectors), tuple(weights), n)
