"""Describes elliptic curves, and refuses parameters that make none."""

import dataclasses
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, assert_never

from fieldbench.catalog.fields import Field
from fieldbench.errors import InputError
from fieldbench.oracle.binary_field import BinaryField
from fieldbench.oracle.curves import BinaryCurve, Group, PrimeCurve
from fieldbench.oracle.edwards import NEUTRAL, EdwardsCurve
from fieldbench.oracle.prime_field import PrimeField
from fieldbench.oracle.primes import is_prime
from fieldbench.oracle.quadratic_curve import QuadraticCurve
from fieldbench.oracle.quadratic_field import QuadraticField
from fieldbench.oracle.subgroup import Subgroup

Form = Literal["weierstrass", "binary", "montgomery", "edwards"]
FORMS = ("weierstrass", "binary", "montgomery", "edwards", "hyperelliptic", "kummer")
MAX_CURVE_BITS = 1024
_FAMILY_OF = {"weierstrass": "prime", "montgomery": "prime", "edwards": "prime", "binary": "binary"}
_OVER_FP2 = ("weierstrass", "edwards")


@dataclass(frozen=True)
class Curve:
    name: str
    form: Form
    field: Field
    a: int
    b: int  # on an Edwards curve, d
    gx: int
    gy: int
    order: int  # of the base point
    cofactor: int
    file: str = dataclasses.field(default="", compare=False, repr=False)  # as given to --curve

    @property
    def scalar_bits(self) -> int:
        """Returns a scalar's length: the field's where keys are clamped, else the order's."""
        return max(self.order.bit_length(), self.field.bits if self._clamps else 0)

    @property
    def _clamps(self) -> bool:
        return self.form in ("montgomery", "edwards") and self.field.family == "prime"

    @cached_property
    def oracle(self) -> Subgroup:
        base, clamps = (self.gx, self.gy), self._clamps
        return Subgroup(self._group(), base, self.order, self.cofactor, self.scalar_bits, clamps)

    def _group(self) -> Group:
        match self.form:
            case "weierstrass":
                if isinstance(self.field.oracle, QuadraticField):
                    return QuadraticCurve(self.field.oracle, self.a, self.b)
                return PrimeCurve(PrimeField(self.field.modulus), 1, 0, self.a, self.b)
            case "montgomery":
                return PrimeCurve(PrimeField(self.field.modulus), self.b, self.a, 1, 0)
            case "binary":
                return BinaryCurve(BinaryField(self.field.modulus), self.a, self.b)
            case "edwards":
                return EdwardsCurve(self.field.oracle, self.a, self.b)
        assert_never(self.form)


@dataclass(frozen=True)
class CurveOnX(Curve):
    """Its points travel as x alone, so those of the twist are valid too."""

    @property
    def scalar_bits(self) -> int:
        """Returns the field's length, since the twist's orders are not the base point's."""
        return max(self.order.bit_length(), self.field.bits)


def config_key(form: str, member: str) -> str:
    """Returns the key that a config has for a member of `Curve`."""
    return "d" if (form, member) == ("edwards", "b") else member


def validate(curve: Curve) -> None:
    """Raises an InputError that starts with the key at fault."""
    field = curve.field
    wanted = _FAMILY_OF[curve.form]
    takes_fp2 = curve.form in _OVER_FP2
    fits = field.family == wanted or (takes_fp2 and field.is_fp2)
    if not fits or field.bits > MAX_CURVE_BITS or field.oracle.characteristic == 3:
        named = "an Edwards" if curve.form == "edwards" else f"a {curve.form}"
        raise InputError(
            f"field: {named} curve needs a {wanted} field of at most {MAX_CURVE_BITS} bits, "
            f"{'or its extension of degree 2, ' * takes_fp2}and not GF(3)."
        )
    if isinstance(curve, CurveOnX) and curve.form != "binary":
        raise InputError(
            "x_only: it is for binary curves. A Montgomery curve's ladder is on x without it."
        )
    for key in ("a", "b", "gx", "gy"):
        if not field.oracle.contains(getattr(curve, key)):
            raise InputError(
                f"{config_key(curve.form, key)}: it is no element of {field.name}. Reduce it."
            )
    group, base = curve.oracle.group, curve.oracle.base
    if curve.form == "edwards":
        _validate_edwards(curve)
    if group.is_singular():
        raise InputError("a and b: the curve is singular, and so no elliptic curve.")
    if not group.contains(base):
        raise InputError("gx and gy: the base point is not on the curve.")
    q = field.oracle.order
    if not 1 < curve.order <= 3 * q or not is_prime(curve.order):
        raise InputError("order: it must be the base point's order, and prime.")
    if group.multiple(curve.order, base):
        raise InputError("order: that multiple of the base point is not infinity.")
    if (curve.order * curve.cofactor - q - 1) ** 2 > 4 * q:
        raise InputError("cofactor: order times cofactor is outside Hasse's bound.")


def _validate_edwards(curve: Curve) -> None:
    if curve.oracle.group.is_singular():
        raise InputError("a and d: they must differ and not be 0, or the curve is singular.")
    if curve.oracle.base == NEUTRAL:
        raise InputError("gx and gy: (0, 1) is the neutral point, and so no base point.")
    if curve.order == 2:
        raise InputError("order: on an Edwards curve it must be odd.")
    if curve.cofactor % 4:
        raise InputError("cofactor: on an Edwards curve it is a multiple of 4, and must be given.")
