"""Describes Kummer surfaces of genus 2, and refuses parameters that make none."""

from dataclasses import dataclass
from functools import cached_property
from math import isqrt
from typing import Literal

from fieldbench.catalog.fields import Field
from fieldbench.catalog.jacobians import MAX_FIELD_BITS
from fieldbench.errors import InputError
from fieldbench.oracle.binary_field import BinaryField
from fieldbench.oracle.kummer import BinarySurface, PrimeSurface, Surface
from fieldbench.oracle.kummer_cases import SurfaceMultiples
from fieldbench.oracle.prime_field import PrimeField
from fieldbench.oracle.primes import is_prime, odd_part

SURFACE_OPS = ("pdbl", "pmul")
_LEAST_ELEMENTS = 8


@dataclass(frozen=True)
class KummerSurface:
    """`constants` are the neutral point or, in characteristic 2, the factors of a doubling."""

    name: str
    field: Field
    constants: tuple[int, ...]
    base: tuple[int, ...]
    order: int  # of the base point
    cofactor: int
    form: Literal["kummer"] = "kummer"

    @property
    def scalar_bits(self) -> int:
        return self.order.bit_length()

    @property
    def surface(self) -> Surface:
        if self.field.family == "binary":
            return BinarySurface(BinaryField(self.field.modulus), self.constants)
        return PrimeSurface(PrimeField(self.field.modulus), self.constants)

    @cached_property
    def oracle(self) -> SurfaceMultiples:
        surface = self.surface
        base = surface.scaled(self.base)
        return SurfaceMultiples(surface, base, self.order, self.cofactor, self.scalar_bits, False)


def validate(curve: KummerSurface) -> None:
    """Raises an InputError that starts with the key at fault."""
    field = curve.field
    is_in_range = field.bits <= MAX_FIELD_BITS and field.oracle.order >= _LEAST_ELEMENTS
    if field.family not in ("prime", "binary") or not is_in_range:
        raise InputError(
            "field: a Kummer surface needs a prime or binary field of at least "
            f"{_LEAST_ELEMENTS} elements and at most {MAX_FIELD_BITS} bits."
        )
    for key, numbers in (("constants", curve.constants), ("base", curve.base)):
        if len(numbers) != 4:
            raise InputError(f"{key}: it must list four elements, not {len(numbers)}.")
        if not all(map(field.oracle.contains, numbers)):
            raise InputError(f"{key}: one of them is no element of {field.name}. Reduce it.")
    if not all(curve.constants):
        raise InputError("constants: one of them is zero, so the surface is degenerate.")
    if curve.surface.is_singular():
        raise InputError(
            "constants: the surface is degenerate, since one of a+b+c+d, a+b-c-d, a-b+c-d, "
            "a-b-c+d, ab-cd, ac-bd and ad-bc is zero."
        )
    if not all(curve.base):
        raise InputError("base: a coordinate is zero, and the ladder divides by each.")
    if not curve.surface.contains(curve.base):
        hint = " Its coordinates and the constants are squared thetas." * (field.family == "prime")
        raise InputError(f"base: the point is not on the surface.{hint}")
    _validate_order(curve)


def _validate_order(curve: KummerSurface) -> None:
    q, n = curve.field.oracle.order, curve.order
    reach = isqrt(4 * q) + 1
    least, most = max(1, q + 1 - reach) ** 2, (q + 1 + reach) ** 2
    if not 2 < n <= most or not is_prime(prime := odd_part(n)[0]):
        raise InputError(
            "order: it must be the base point's order: an odd prime, perhaps times a power of two."
        )
    multiple, neutral = curve.oracle.of_base.multiple, curve.oracle.group.neutral
    if multiple(n) != neutral:
        raise InputError(
            "order: that multiple of the base point is not the neutral point. "
            "The base point may be on the twist, or have twice the order."
        )
    for factor in (2, prime):
        if n % factor == 0 and multiple(n // factor) == neutral:
            raise InputError(f"order: the base point's order divides {n // factor}, which is less.")
    if not least <= n * curve.cofactor <= most:
        raise InputError("cofactor: order times cofactor is outside the Hasse-Weil bound.")
