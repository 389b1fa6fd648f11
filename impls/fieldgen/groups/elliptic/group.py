"""Gathers the formulas and the facts of an elliptic curve for one variant."""

from dataclasses import dataclass
from functools import cached_property

from fieldgen import spec
from fieldgen.groups.elliptic.formulas import binary, coz, ladders, twist, weierstrass
from fieldgen.groups.elliptic.formulas.system import AFFINE, PointSystem
from fieldgen.groups.elliptic.model import Model
from fieldgen.groups.scalar import tau_window
from fieldgen.groups.scalar.frobenius import TwistedFrobenius
from fieldgen.groups.scalar.koblitz import TauAdic, is_koblitz
from fieldgen.groups.scalar.lattice import CubeRoot
from fieldgen.groups.scalar.methods import ScalarMethod
from fieldgen.groups.variant import GroupVariant
from fieldgen.ir.formula.program import Formula
from fieldgen.ir.formula.value import constant

PRIME_SYSTEMS: dict[str, type[PointSystem]] = {
    "affine": weierstrass.Affine,
    "affine-div": weierstrass.AffineByDivision,
    "projective": weierstrass.Projective,
    "jacobian": weierstrass.JacobianCoordinates,
    "chudnovsky": weierstrass.Chudnovsky,
    "modified": weierstrass.ModifiedJacobian,
}
BINARY_SYSTEMS: dict[str, type[PointSystem]] = {
    "affine": binary.Affine,
    "affine-div": binary.AffineByDivision,
    "lopez-dahab": binary.LopezDahab,
}


@dataclass(frozen=True)
class EllipticGroup:
    curve: spec.Curve
    variant: GroupVariant
    given_model: Model
    cube_root: CubeRoot | None
    frobenius: TwistedFrobenius | None = None

    def __post_init__(self) -> None:
        if refusal := self._refusal():
            raise spec.UnsupportedError(refusal)

    def _refusal(self) -> str | None:
        variant, form = self.variant, self.curve.form
        if variant.coordinates not in self._systems:
            return f"{variant.coordinates} coordinates are not for {form} curves"
        if "four-lanes" in variant.options and (form, variant.method) != ("montgomery", "ladder"):
            return "four-lanes is for the ladder on a Montgomery curve or a Kummer surface"
        if variant.method == "ladder" and form == "weierstrass":
            return "the ladder needs a Montgomery curve or a binary one"
        if variant.method == "wtnaf" and not is_koblitz(self.curve):
            return "the τ-adic NAF needs a Koblitz curve"
        if variant.method == "tau-window" and not tau_window.suits(self.curve):
            return (
                "tau-window needs a Koblitz curve with the least cofactor, and an order above 2^16"
            )
        if variant.method == "tau-window" and (
            variant.width < tau_window.NARROWEST or not self.adds_distinct
        ):
            return f"tau-window needs lopez-dahab and a width of at least {tau_window.NARROWEST}"
        if "glv" in variant.options and not self.cube_root:
            return "glv needs a curve y^2 = x^3 + b with p = 1 mod 3"
        if "gls" in variant.options and (not self.frobenius or "glv" in variant.options):
            return "gls needs subgroup, not glv, and a pairing curve's G2 with p above 2^64"
        for split in variant.options & {"glv", "gls"}:
            if variant.method not in ("wnaf", "fixed-window"):
                return f"{split} works with naf, wnaf and fixed-window"
        if "rescale-a" in variant.options and form == "binary":
            return "rescale-a is for curves over prime fields"
        return None

    @property
    def _systems(self) -> dict[str, type[PointSystem]]:
        return BINARY_SYSTEMS if self.curve.form == "binary" else PRIME_SYSTEMS

    @cached_property
    def model(self) -> Model:
        model, options = self.given_model, self.variant.options
        model = model.with_a_minus_3() if "rescale-a" in options else model
        return model.with_opaque_a() if "generic-a" in options else model

    @property
    def system(self) -> PointSystem:
        return self._systems[self.variant.coordinates](self.model.a, self.model.b)

    @property
    def adds_distinct(self) -> bool:
        """Returns whether there is a mixed addition without tests."""
        return "z" in self.system.members

    @property
    def x_only(self) -> bool:
        is_on_x = self.curve.form == "montgomery" or self.curve.x_only
        return is_on_x and self.variant.method == "ladder"

    @property
    def ladder_by_address(self) -> bool:
        """Returns whether a ladder's bit gives the address of the point to double, not a mask."""
        return self.curve.form == "binary" and not self.x_only and self.variant.base == "tuned-var"

    @property
    def subgroup_only(self) -> bool:
        return "subgroup" in self.variant.options and self.curve.cofactor > 1

    @property
    def base_point(self) -> list[int]:
        """Returns the base point on the model."""
        given = tuple(constant(self.model.a.ring, n) for n in (self.curve.gx, self.curve.gy))
        return [value.number for value in self.model.enter(given)]

    def method(self, word_bits: int) -> ScalarMethod:
        curve, tau, lattice = self.curve, None, None
        if self.cube_root and "glv" in self.variant.options:
            lattice = self.cube_root.subgroup if self.subgroup_only else self.cube_root.whole
        if self.frobenius and "gls" in self.variant.options:
            lattice = self.frobenius.lattice
        if self.variant.method in ("wtnaf", "tau-window"):
            degree = self.model.a.ring.size.bit_length() - 1
            width = self.variant.width + (self.variant.method == "tau-window")
            tau = TauAdic(1 if curve.a else -1, degree, width)
            lattice = tau.lattice
        everywhere = curve.cofactor == 1 or self.subgroup_only
        return ScalarMethod(
            self.variant, curve.scalar_bits, word_bits, curve.order, everywhere, lattice, tau
        )

    def has_common_z_table(self, method: ScalarMethod) -> bool:
        """Returns whether the odd multiples can be made by additions with a common z.

        They start from z = y, and so need infinity to be (0, 0). With b = 0 that is a point.
        """
        projective = self.curve.form != "binary" and self.adds_distinct and self.model.b.number != 0
        windowed = self.variant.method in ("wnaf", "fixed-window")
        return projective and windowed and method.entries > 1 and method.ordinary_table

    def formulas(self) -> dict[str, Formula]:
        formulas = self.system.formulas() | self.model.formulas() | coz.formulas(self.model.a)
        if self.curve.form == "binary":
            point = self.system.shape
            formulas |= ladders.lopez_dahab(self.model.b, self.ladder_by_address)
            formulas["point_frobenius"] = Formula(
                "r = tau p", lambda p: [value**2 for value in p], {"r": point}, {"p": point}
            )
            if self.variant.method == "tau-window":
                formulas |= binary.tau_window(self.system, self.variant.width)
        if self.frobenius and "gls" in self.variant.options:
            formulas |= twist.formulas(self.model.a.ring, self.frobenius)
        elif self.cube_root:
            beta = constant(self.model.a.ring, self.cube_root.beta, "beta")
            formulas["affine_endomorphism"] = Formula(
                "r = ep, for the endomorphism e of order 3",
                lambda p: (beta * p[0], p[1]),
                {"r": AFFINE},
                {"p": AFFINE},
            )
        return formulas

    def x_only_formulas(self) -> dict[str, Formula]:
        if self.curve.form == "binary":
            return ladders.binary_on_x(self.model.b)
        return ladders.montgomery(constant(self.model.a.ring, self.curve.a))
