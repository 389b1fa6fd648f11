"""Multiplies a point in each lane by a scalar of its own, with the scalar code's formulas."""

from collections.abc import Mapping
from dataclasses import replace

from fieldgen import spec
from fieldgen.fields.field import Field
from fieldgen.fields.lanes import LANES, SCOPE
from fieldgen.fields.lanes.layout import Layout
from fieldgen.groups import elliptic
from fieldgen.groups.builder import GroupBuilder
from fieldgen.groups.elliptic import tau_lanes
from fieldgen.groups.elliptic.group import EllipticGroup
from fieldgen.ir.function import Function, Part, Template, written_in
from fieldgen.ir.module import Module
from fieldgen.ir.types import BYTES, COUNT, ELEMENT, Type
from fieldgen.lower.lanes import compiled

_AFFINE, _SCALARS = Type("affine"), {"k": BYTES, "n": COUNT}
_ARRAYS = (
    Function(
        "affine_mul_batch",
        "r[i] = k[i] p[i] for i below n.",
        {"r": _AFFINE},
        {"p": _AFFINE} | _SCALARS,
    ),
    Function(
        "base_mul_batch",
        "r[i] = k[i] G for i below n.",
        {"r": _AFFINE},
        {"table": Type("base_table")} | _SCALARS,
    ),
)
_LAW = (
    "point_set_infinity", "point_is_infinity", "point_from_affine", "point_to_affine",
    "points_to_affine", "point_add", "point_add_affine",
)  # fmt: skip
_OF_LAW = (
    "point_lift", "point_normalise", "point_neg", "point_double",
    "point_add_distinct", "point_add_affine_distinct",
)  # fmt: skip
_LADDER_LOOP = (f"{SCOPE}_ladder_step", f"{SCOPE}_ladder_swap")
_WINDOW_LOOP = (f"{SCOPE}_point_double", f"{SCOPE}_point_add_affine_distinct")
_SUMS_IN_LOOPS = (f"{SCOPE}_step", f"{SCOPE}_ladder_step", f"{SCOPE}_point_add_affine_distinct")


def parts(
    request: spec.Request, variant: str, scalar: Module, layout: Layout | None, target: str
) -> list[Part]:
    """Returns the functions on arrays of points, after any vector code that they call."""
    own: list[Part] = []
    arrays = list(_ARRAYS)
    values = {"any_point": layout is not None, "base_point": False}
    if layout:
        chosen = tau_lanes.own_variant(elliptic.choose(request, variant), variant)
        group = elliptic.group_of(request, chosen)
        method = group.method(scalar.representation.radix_bits)
        # A field of lanes offers neither unreduced products nor any of the optional operations.
        method = replace(
            method, variant=replace(method.variant, options=method.variant.options - {"lazy"})
        )
        formulas = group.x_only_formulas() if group.x_only else group.formulas()
        field, ring = Field(replace(scalar, parts=())), group.model.a.ring
        shared = {"group": group, "layout": layout, "emulated": target == "c"}
        builder = GroupBuilder(field, ring, method, formulas, None, shared, SCOPE)
        values["base_point"] = bool(method.comb) and not group.x_only
        own = list(map(_on_lanes, _multiplications(group, builder, layout)))
        if layout.arithmetic:
            loop = _LADDER_LOOP if method.variant.method == "ladder" else _WINDOW_LOOP
            own = compiled(own, loop, ring, layout.arithmetic, target)
        elif "base_mul" in scalar.functions and scalar.functions["base_mul"].flatten:
            own = list(map(_flattened_in_loop, own))
        arrays = [_wiping(function, builder) for function in arrays]
    return [*own, *written_in(Template("lanes/point_arrays", values), arrays)]


def _flattened_in_loop(part: Part) -> Part:
    """Keeps a loop's products inline, though a flattened comb uses up what gcc would inline."""
    if isinstance(part, Function) and part.name in _SUMS_IN_LOOPS:
        return replace(part, gcc_flattens=True)
    return part


def _wiping(batch: Function, builder: GroupBuilder) -> Function:
    elements = builder.stack_use.elements(batch.name.removesuffix("_batch"))
    return replace(batch, wiped_elements=elements)


def _multiplications(group: EllipticGroup, builder: GroupBuilder, layout: Layout) -> list[Part]:
    template, method = builder.template, builder.method
    found = template("lanes/affine")
    if not group.x_only:
        found += map(builder.formula, ("affine_neg", "affine_neg_if"))
        found += template("elliptic/projective", *_LAW, formulas=_OF_LAW)
        found += template("lanes/comb") if method.comb else ()
    if method.variant.method == "ladder":
        steps = [name for name in builder.formulas if name.startswith("ladder_")]
        return found + template("lanes/ladder", formulas=steps)
    if method.variant.method == "tau-window":
        return found + tau_lanes.parts(builder, layout)
    if method.variant.method != "fixed-window":
        raise spec.UnsupportedError("lanes take the ladder, fixed-window or tau-window")
    if method.lattice:
        found.append(builder.formula("affine_endomorphism"))
    if group.has_common_z_table(method):
        found += map(builder.formula, ("coz_double", "coz_add", "coz_scale"))
        found += template("elliptic/coz_table")
    else:
        found += template("scalar/table")
    return found + template("lanes/fixed_window")


def _on_lanes(part: Part) -> Part:
    def widened(parameters: Mapping[str, Type]) -> dict[str, Type]:
        return {name: LANES if type_ == ELEMENT else type_ for name, type_ in parameters.items()}

    if isinstance(part, Template):
        return part
    return replace(part, outputs=widened(part.outputs), inputs=widened(part.inputs))
