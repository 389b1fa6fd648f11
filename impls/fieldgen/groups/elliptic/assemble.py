"""Puts a field, an elliptic curve and a method together into one module."""

from dataclasses import replace

from fieldgen import spec
from fieldgen.fields.field import Field
from fieldgen.groups.builder import GroupBuilder, heading
from fieldgen.groups.elliptic import four_lanes
from fieldgen.groups.elliptic.group import EllipticGroup
from fieldgen.groups.elliptic.module import curve_module
from fieldgen.groups.operations import conversions
from fieldgen.groups.scalar import multiplication
from fieldgen.ir.function import Function, Part
from fieldgen.ir.module import Module
from fieldgen.lower.fused.fuser import Fuser

_EQUATIONS = {
    "weierstrass": "y^2 = x^3 + ax + b",
    "binary": "y^2 + xy = x^3 + ax^2 + b",
    "montgomery": "by^2 = x^3 + ax^2 + x",
}
_AFFINE = ("affine_set_infinity", "affine_is_infinity", "affine_set_base")
_CONVERSIONS = ("point_from_affine", "point_to_affine")
_LAW = (
    "point_set_infinity", "point_is_infinity", *_CONVERSIONS, "points_to_affine",
    "point_add", "point_add_affine",
)  # fmt: skip


def assemble(
    group: EllipticGroup, field: Field, machine: spec.Machine, fuser: Fuser | None
) -> Module:
    method = group.method(min(field.representation.radix_bits, machine.word_bits))
    values = {"group": group, "vectors": not machine.portable}
    builder = GroupBuilder(field, group.model.a.ring, method, group.formulas(), fuser, values)
    lanes = four_lanes.choose(group, field, machine)
    parts = _x_only(group, builder, lanes) if group.x_only else _whole(group, builder)
    equation = [
        f"The curve {group.curve.name}: {_EQUATIONS[group.curve.form]}, with",
        f"  a = {group.curve.a:#x}",
        f"  b = {group.curve.b:#x}",
    ]
    module = curve_module(builder, parts, equation, machine, group.subgroup_only)
    return lanes.declared_in(module) if lanes else module


def _points(group: EllipticGroup, builder: GroupBuilder) -> list[Part]:
    """Returns the affine points and the group law."""
    formulas = ["affine_neg", "affine_neg_if", "affine_equation"]
    formulas += ["affine_enter", "affine_leave"] * group.model.is_copy
    parts = builder.template("elliptic/affine", *_AFFINE, *conversions("x", "y"), formulas=formulas)
    if not group.adds_distinct:
        own, formulas = ("point_neg", "point_double"), ["point_double_ordinary"]
        formulas += ["point_add_distinct"]
        return parts + builder.template("elliptic/chords", *_LAW, *own, formulas=formulas)
    formulas = ["point_lift", "point_normalise", "point_neg", "point_double"]
    formulas += ["point_add_distinct", "point_add_affine_distinct"]
    return parts + builder.template("elliptic/projective", *_LAW, formulas=formulas)


def _whole(group: EllipticGroup, builder: GroupBuilder) -> list[Part]:
    table: list[Part] = []
    if group.has_common_z_table(builder.method):
        table += map(builder.formula, ("coz_double", "coz_add", "coz_scale"))
        table += builder.template("elliptic/coz_table")
    return [
        heading("Points"),
        *_points(group, builder),
        *multiplication.scalars(builder),
        *multiplication.any_point(builder, table),
        *multiplication.base_point(builder),
    ]


def _x_only(
    group: EllipticGroup, builder: GroupBuilder, lanes: four_lanes.Ladder | None
) -> list[Part]:
    """Returns points without y. A table for the base point needs whole ones, on the model."""
    model = replace(builder, scope="model")
    public = replace(builder, formulas=group.x_only_formulas())
    own: list[str | Function] = [*_AFFINE, *conversions("x"), *_CONVERSIONS]
    return [
        heading("Points"),
        *(_points(group, model) if builder.method.comb else ()),
        *public.template("elliptic/x_only", *own, formulas=["point_double"]),
        *multiplication.scalars(model),
        *(lanes.parts(public) if lanes else multiplication.any_point(public)),
        *multiplication.base_point(public),
    ]
