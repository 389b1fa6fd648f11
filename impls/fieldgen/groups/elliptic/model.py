"""Finds the curve that the formulas run on, which may be an isomorphic copy of the given one."""

from dataclasses import dataclass, replace

from fieldgen import spec
from fieldgen.algebra.ring import BinaryRing, PrimeRing, QuadraticRing, Ring
from fieldgen.groups.elliptic.formulas.system import AFFINE, Point
from fieldgen.ir.formula.program import Formula
from fieldgen.ir.formula.value import Expr, constant, named


@dataclass(frozen=True)
class Model:
    """The map (x, y) -> (x_scale x + x_shift, y_scale y) leads to the curve with this a and b."""

    a: Expr
    b: Expr
    x_scale: Expr
    x_shift: Expr
    y_scale: Expr

    @property
    def is_copy(self) -> bool:
        return (self.x_scale.number, self.x_shift.number, self.y_scale.number) != (1, 0, 1)

    def enter(self, p: Point) -> Point:
        return p[0] * self.x_scale + self.x_shift, p[1] * self.y_scale

    def leave(self, p: Point) -> Point:
        return (p[0] - self.x_shift) / self.x_scale, p[1] / self.y_scale

    def formulas(self) -> dict[str, Formula]:
        r, p = {"r": AFFINE}, {"p": AFFINE}
        return {
            "affine_enter": Formula("From the given curve to its copy", self.enter, r, p),
            "affine_leave": Formula("From the copy to the given curve", self.leave, r, p),
        }

    def with_a_minus_3(self) -> "Model":
        """Returns the model scaled by a u with au^4 = -3, if there is one and a needs it."""
        ring = self.a.ring
        if self.a.is_constant(0) or self.a.is_constant(-3):
            return self
        root = ring.sqrt((-3 * self.a.inverse()).number)
        fourth_root = root and (ring.sqrt(root) or ring.sqrt(ring.neg(root)))
        if not fourth_root:
            return self
        u = constant(ring, fourth_root)
        return Model(
            named(self.a * u**4, "a"),
            named(self.b * u**6, "b"),
            self.x_scale * u**2,
            self.x_shift * u**2,
            self.y_scale * u**3,
        )

    def with_opaque_a(self) -> "Model":
        """Returns the model with a hidden from the formulas, so that they take no shortcut."""
        return replace(self, a=replace(self.a, op="opaque"))


def ring_of(field: spec.AnyField) -> Ring:
    if isinstance(field, spec.ExtensionField):
        if field.degree > 2:
            raise spec.UnsupportedError("curves over extensions are generated for degree 2 only")
        return QuadraticRing(field.p, field.constant)
    return (
        PrimeRing(field.p) if isinstance(field, spec.PrimeField) else BinaryRing(field.polynomial)
    )


def model_of(ring: Ring, curve: spec.Curve) -> Model:
    """Returns the curve itself, or for a Montgomery curve its short Weierstrass form."""
    a, b, zero, one = (constant(ring, n) for n in (curve.a, curve.b, 0, 1))
    if curve.form != "montgomery":
        return Model(named(a, "a"), named(b, "b"), one, zero, one)
    if ring.characteristic == 3:
        raise spec.UnsupportedError("a Montgomery curve needs a field larger than GF(3)")
    return Model(
        named((3 * one - a**2) / (3 * b**2), "a"),
        named((2 * a**3 - 9 * a) / (27 * b**3), "b"),
        b.inverse(),
        a / (3 * b),
        b.inverse(),
    )
