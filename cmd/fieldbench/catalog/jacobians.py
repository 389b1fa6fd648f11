"""Describes Jacobians of hyperelliptic curves, and refuses parameters that make none."""

from dataclasses import dataclass
from functools import cached_property
from math import isqrt
from random import Random
from typing import Literal

from fieldbench.catalog.curves import MAX_CURVE_BITS
from fieldbench.catalog.fields import Field
from fieldbench.errors import InputError
from fieldbench.oracle.jacobian import HyperellipticJacobian
from fieldbench.oracle.jacobian_cases import Divisors
from fieldbench.oracle.prime_field import PrimeField

GENERA = (2, 3)
MAX_FIELD_BITS = MAX_CURVE_BITS // 2
MAX_SCALAR_BITS = 4 * MAX_FIELD_BITS
_ORDER_TRIALS = 3


@dataclass(frozen=True)
class Jacobian:
    """This is the Jacobian of y^2 = f(x). It has no base point."""

    name: str
    field: Field
    f: tuple[int, ...]  # lowest coefficient first
    order: int  # of the whole group; 0 if unknown
    scalar_bits: int
    form: Literal["hyperelliptic"] = "hyperelliptic"

    @property
    def genus(self) -> int:
        return (len(self.f) - 2) // 2

    @cached_property
    def oracle(self) -> Divisors:
        group = HyperellipticJacobian(PrimeField(self.field.modulus), self.f)
        return Divisors.of(group, self.order, self.scalar_bits)


def require_field(field: Field) -> None:
    if field.family != "prime" or field.bits > MAX_FIELD_BITS:
        raise InputError(
            f"a hyperelliptic curve needs a prime field of at most {MAX_FIELD_BITS} bits."
        )


def validate(curve: Jacobian) -> None:
    """Raises an InputError that starts with the key at fault."""
    if len(curve.f) not in [2 * genus + 2 for genus in GENERA] or curve.f[-1] != 1:
        raise InputError(
            "f: it must be monic, of degree 5 or 7. List 6 or 8 coefficients, lowest first, "
            "so that the last is 1."
        )
    if not all(map(curve.field.oracle.contains, curve.f)):
        raise InputError(f"f: a coefficient is no element of {curve.field.name}. Reduce it.")
    if curve.oracle.group.is_singular():
        raise InputError("f: it is not squarefree, so the curve is singular. Choose another f.")
    if curve.order:
        _validate_order(curve)
    if not 2 <= curve.scalar_bits <= MAX_SCALAR_BITS:
        raise InputError(f"scalar_bits: it must be from 2 to {MAX_SCALAR_BITS}, or left out.")


def _validate_order(curve: Jacobian) -> None:
    p, group, rng = curve.field.modulus, curve.oracle.group, Random(0)
    reach = isqrt(4 * p) + 1
    if not max(1, p + 1 - reach) ** curve.genus <= curve.order <= (p + 1 + reach) ** curve.genus:
        raise InputError(
            "order: it is outside the Hasse-Weil bound. Give the whole Jacobian's, or leave it out."
        )
    if any(group.multiple(curve.order, group.random(rng)) for _ in range(_ORDER_TRIALS)):
        raise InputError(
            "order: that multiple of a random divisor is not zero. Correct it, or leave it out."
        )
