"""Makes the module of an elliptic curve in any form, with its labels and its opening comment."""

from dataclasses import replace

from fieldgen import spec
from fieldgen.groups.builder import GroupBuilder
from fieldgen.ir.function import Part
from fieldgen.ir.module import Labels, Module, functions_of

# These functions do the operations that the harness times.
_TIMED = {
    "padd": "point_add",
    "pdbl": "point_double",
    "pmul": "affine_mul",
    "pmul-base": "base_mul",
}


def curve_module(
    builder: GroupBuilder,
    own_parts: list[Part],
    equation: list[str],
    machine: spec.Machine,
    subgroup_only: bool,
) -> Module:
    """Returns the field's parts and the curve's own. The lines of `equation` open the header."""
    field, variant = builder.field, builder.method.variant
    parts = builder.over_field(own_parts)
    labels = _labels(builder, parts, subgroup_only)
    build = field.module.build
    portable = machine.portable or "c" in variant.field_tokens
    if variant.constant_time and "avx2" in machine.features and not portable:
        build = replace(build, cflags=(*build.cflags, "-mavx2"))  # for scanning tables
    summary = (*equation, *_promises(builder.method.description, labels), "")
    return Module(
        "elliptic",
        (*summary, *field.module.summary),
        field.representation,
        parts,
        labels,
        replace(build, inline=False),
        variant.field,
    )


def _labels(builder: GroupBuilder, parts: tuple[Part, ...], subgroup_only: bool) -> Labels:
    functions = functions_of(parts)
    timed = {op: functions[name] for op, name in _TIMED.items() if name in functions}
    leaking = frozenset(op for op, function in timed.items() if not function.constant_time)
    constant_time = builder.method.variant.constant_time and "pdbl" not in leaking
    return Labels(
        constant_time=constant_time,
        variable_time=leaking if constant_time else frozenset(),
        word_bits=builder.field.representation.radix_bits,
        counts=True,
        x_only="padd" not in timed,
        subgroup_only=subgroup_only,
    )


def _promises(method: str, labels: Labels) -> list[str]:
    leaks = not labels.constant_time or "pmul" in labels.variable_time
    lines = [f"Scalar multiplication is {'NOT ' * leaks}constant-time, by {method}."]
    if labels.subgroup_only:
        lines.append("It is right only for multiples of the base point.")
    return lines
