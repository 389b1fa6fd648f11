"""Puts a field, a twisted Edwards curve and a method together into one module."""

from dataclasses import dataclass

from fieldgen import spec
from fieldgen.fields.field import Field
from fieldgen.groups.builder import GroupBuilder, heading
from fieldgen.groups.edwards.formulas import Extended
from fieldgen.groups.elliptic.model import ring_of
from fieldgen.groups.elliptic.module import curve_module
from fieldgen.groups.operations import conversions
from fieldgen.groups.scalar import multiplication
from fieldgen.groups.scalar.methods import ScalarMethod
from fieldgen.groups.variant import GroupVariant
from fieldgen.ir.formula.value import constant
from fieldgen.ir.function import Function, Part
from fieldgen.ir.module import Module
from fieldgen.lower.fused.fuser import Fuser

_POINT_OPERATIONS = (
    "affine_set_infinity", "affine_is_infinity", "affine_set_base", "point_set_infinity",
    "point_is_infinity", "point_to_affine", "points_to_affine", "point_add_affine",
)  # fmt: skip
_POINT_FORMULAS = (
    "affine_neg", "affine_neg_if", "affine_equation", "point_from_affine", "point_normalise",
    "point_neg", "point_double", "point_add",
)  # fmt: skip
_WINDOW_FORMULAS = ("sum_double", "sum_double_short", "sum_add", "sum_add_short", "addend_from_sum")


@dataclass(frozen=True)
class EdwardsGroup:
    """This is what templates know of the curve."""

    curve: spec.Curve
    system: Extended
    x_only: bool = False
    adds_distinct: bool = False

    @property
    def subgroup_only(self) -> bool:
        """Returns whether the law is incomplete, and so serves points of odd order alone."""
        ring = self.system.a.ring
        return ring.sqrt(self.curve.a) is None or ring.sqrt(self.curve.b) is not None


def assemble(
    request: spec.Request, variant: GroupVariant, field: Field, fuser: Fuser | None
) -> Module:
    curve, machine, ring = request.curve, request.machine, ring_of(request.field)
    assert isinstance(curve, spec.Curve)
    group = EdwardsGroup(curve, Extended(constant(ring, curve.a), constant(ring, curve.b)))
    word_bits = min(field.representation.radix_bits, machine.word_bits)
    method = ScalarMethod(variant, curve.scalar_bits, word_bits, curve.order, everywhere=False)
    values = {"group": group, "vectors": not machine.portable}
    builder = GroupBuilder(field, ring, method, group.system.formulas(), fuser, values)
    own: list[str | Function] = [*_POINT_OPERATIONS, *conversions("x", "y")]
    parts = [
        heading("Points"),
        *builder.template("edwards/points", *own, formulas=_POINT_FORMULAS),
        *multiplication.scalars(builder),
        *_multiplications(builder),
    ]
    equation = [
        f"The curve {curve.name}: ax^2 + y^2 = 1 + dx^2y^2, with",
        f"  a = {curve.a:#x}",
        f"  d = {curve.b:#x}",
        'Functions say "infinity" for the neutral point (0, 1).',
    ]
    return curve_module(builder, parts, equation, machine, group.subgroup_only)


def _multiplications(builder: GroupBuilder) -> list[Part]:
    """Returns affine_mul and base_mul. The windows keep addends in their tables."""
    variant = builder.method.variant
    windowed, tabled = variant.method != "double-add", variant.table == "base-window"
    parts = builder.template("edwards/sum", formulas=["sum_reduce"]) if windowed or tabled else []
    if windowed:
        parts += builder.template("edwards/table", formulas=_WINDOW_FORMULAS)
        parts += builder.template(f"edwards/{variant.method.replace('-', '_')}", "affine_mul")
    else:
        parts += multiplication.any_point(builder)
    if not tabled:
        return parts + multiplication.base_point(builder)
    formulas = ("base_addend_from_affine", "sum_add_base")
    own = ("base_table_init", "base_mul")
    return parts + builder.template("edwards/base_window", *own, formulas=formulas)
