"""Builds `tuned-lanes`: the module of `tuned`, followed by code for several values at once."""

from dataclasses import replace
from typing import NamedTuple

from fieldgen import families, spec, variants
from fieldgen.fields import lanes
from fieldgen.fields.lanes.layout import Layout
from fieldgen.ir.module import Module

_WEAK = "weak"
_NEVER_RUN = (
    "The lanes for AVX-512 have never run on a real CPU, only on an emulator. Before you use "
    "them, run `bench check --impl fieldgen/{}` for this field or curve on your CPU."
)


class LaneModule(NamedTuple):
    """There is no layout if the lanes are a loop over scalar code."""

    module: Module
    layout: Layout | None


def build(request: spec.Request, variant: str) -> LaneModule:
    """Returns the module. Tokens that are not about lanes choose its scalar code."""
    filled, others = variants.LANES.split(variant)
    if not families.has_lanes(request):
        raise spec.UnsupportedError(
            "lanes serve fields, and Weierstrass, Montgomery and binary curves"
        )
    scalar_variant = "+".join(["tuned", *others])
    scalar = families.build(request, scalar_variant)
    if scalar.labels.variable_time or not scalar.labels.constant_time:
        raise spec.UnsupportedError("lanes run in step, so their code must be constant-time")
    unit, emulated = filled.get("unit", ""), "c" in others
    if unit and scalar.representation.radix_bits != 64:
        raise spec.UnsupportedError(f"{unit} needs scalar code in 64-bit words")
    layout = None
    if scalar.representation.radix_bits == 64:
        layout = lanes.choose(request, scalar, unit, _WEAK in filled, emulated)
    if _WEAK in filled and (not layout or layout.canonical):
        raise spec.UnsupportedError("only a prime that is held in vectors of limbs has a weak form")

    parts = lanes.parts(layout, scalar.representation, emulated)
    if request.curve:
        from fieldgen.groups.elliptic import lanes as curve_lanes

        target = "c" if emulated else "x86-64"
        parts += curve_lanes.parts(request, scalar_variant, scalar, layout, target)
    build, caveat = scalar.build, scalar.caveat
    if layout and not emulated:
        caveat = _NEVER_RUN.format(variant) if "avx512f" in layout.unit.features else caveat
        names = sorted(layout.unit.features)
        flags = ("-mpclmul" if name == "pclmulqdq" else f"-m{name}" for name in names)
        includes = (*build.includes, "immintrin.h")
        build = replace(build, includes=includes, cflags=(*build.cflags, *flags))
    note = _note(layout, emulated)
    field_variant = scalar.field_variant
    if request.curve and layout:
        tokens = filled if layout.canonical else filled | {_WEAK: _WEAK}
        field_variant = field_variant.replace("tuned", "+".join(tokens.values()), 1)
    module = replace(
        scalar,
        summary=(*scalar.summary, "", f"{{P}}_lanes_* and the batches: {note}."),
        parts=(*scalar.parts, *parts),
        labels=replace(
            scalar.labels,
            canonical=not layout or layout.canonical or bool(request.curve),
            counts=False,
            note=note,
        ),
        build=build,
        field_variant=field_variant,
        caveat=caveat,
    )
    return LaneModule(module, layout)


def _note(layout: Layout | None, emulated: bool) -> str:
    if not layout:
        return "a loop over the scalar code"
    unit = layout.unit.name
    return f"{f'portable C in place of {unit}' if emulated else unit}, {layout.description}"
