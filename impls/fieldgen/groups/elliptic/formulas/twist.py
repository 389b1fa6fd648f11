"""Applies the twisted Frobenius map of a curve over GF(p^2), and its square and cube."""

from functools import partial

from fieldgen.algebra.ring import QuadraticRing, Ring
from fieldgen.groups.elliptic.formulas.system import AFFINE, Point
from fieldgen.groups.scalar.frobenius import TwistedFrobenius
from fieldgen.ir.formula.program import Formula
from fieldgen.ir.formula.value import constant


def _power(ring: Ring, frobenius: TwistedFrobenius, exponent: int, p: Point) -> Point:
    """Returns e^exponent p, at one product by a constant for each coordinate."""
    assert isinstance(ring, QuadraticRing)
    image = []
    for value, scale in zip(p, (frobenius.x_scale, frobenius.y_scale), strict=True):
        factor = 1
        for _ in range(exponent):
            factor = ring.mul(scale, ring.conjugate(factor))
        image.append((value.apply("conjugate") if exponent % 2 else value) * constant(ring, factor))
    return tuple(image)


def formulas(ring: Ring, frobenius: TwistedFrobenius) -> dict[str, Formula]:
    return {
        f"affine_endomorphism{suffix}": Formula(
            f"r = e^{exponent} p, for the twisted Frobenius map e",
            partial(_power, ring, frobenius, exponent),
            {"r": AFFINE},
            {"p": AFFINE},
        )
        for exponent, suffix in enumerate(("", "2", "3"), 1)
    }
