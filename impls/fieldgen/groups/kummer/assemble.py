"""Puts a field, a Kummer surface and its ladder together into one module."""

from dataclasses import replace

from fieldgen import spec
from fieldgen.algebra.ring import BinaryRing, PrimeRing, Ring
from fieldgen.fields.field import Field
from fieldgen.groups.builder import GroupBuilder, heading
from fieldgen.groups.kummer.formulas import AFFINE, CharacteristicTwo, Law, SquaredThetas
from fieldgen.groups.operations import OPERATIONS, conversions
from fieldgen.groups.scalar import multiplication
from fieldgen.groups.scalar.methods import ScalarMethod
from fieldgen.groups.small_products import with_small_products
from fieldgen.groups.variant import GroupVariant
from fieldgen.ir.function import Function
from fieldgen.ir.module import Labels, Module, functions_of
from fieldgen.ir.types import BYTES, FLAG
from fieldgen.lower.fused.fuser import Fuser

_POINTS: tuple[str | Function, ...] = (
    "affine_set_base",
    "point_from_affine",
    "point_to_affine",
    conversions("bytes")[0],
    Function("affine_to_bytes", "The bytes spell p.", {"bytes": BYTES}, {"p": AFFINE}),
    Function("affine_set_neutral", "r = the neutral point.", {"r": AFFINE}),
    Function("affine_is_neutral", "1 if p is the neutral point, else 0.", {}, {"p": AFFINE}, FLAG),
)
_MULTIPLY = replace(
    OPERATIONS["affine_mul"], summary="1 and r = kp, or 0 if p has a zero coordinate.", result=FLAG
)


def _law(curve: spec.KummerSurface, field: spec.AnyField, lazy: bool) -> tuple[Ring, Law]:
    if isinstance(field, spec.PrimeField):
        return PrimeRing(field.p), SquaredThetas(PrimeRing(field.p), curve.constants)
    if isinstance(field, spec.BinaryField):
        ring = BinaryRing(field.polynomial)
        return ring, CharacteristicTwo(ring, curve.constants, lazy)
    raise spec.UnsupportedError("Kummer surfaces over extension fields are not generated")


def _scaled(ring: Ring, point: tuple[int, ...]) -> list[int]:
    return [ring.mul(value, ring.inv(next(filter(None, point)))) for value in point]


def assemble(
    request: spec.Request, variant: GroupVariant, field: Field, fuser: Fuser | None
) -> Module:
    curve = request.curve
    assert isinstance(curve, spec.KummerSurface)
    ring, law = _law(curve, request.field, "lazy" in variant.options)
    field = with_small_products(field)
    word_bits = min(field.representation.radix_bits, request.machine.word_bits)
    method = ScalarMethod(variant, curve.scalar_bits, word_bits, curve.order, everywhere=False)
    values = {"base": _scaled(ring, curve.base), "neutral": _scaled(ring, tuple(law.neutral))}
    builder = GroupBuilder(field, ring, method, law.formulas(), fuser, values)
    steps = ["ladder_ratios", "ladder_step", "ladder_result"]
    parts = builder.over_field([
        heading("Points"),
        *builder.template("kummer/points", *_POINTS, formulas=["point_equation", "point_double"]),
        *multiplication.scalars(builder),
        *builder.template("kummer/ladder", formulas=steps),
        *builder.template("kummer/multiply", _MULTIPLY),
    ])  # fmt: skip
    functions = functions_of(parts)
    timed = {"pdbl": functions["point_double"], "pmul": functions["affine_mul"]}
    leaking = frozenset(op for op, function in timed.items() if not function.constant_time)
    constant_time = variant.constant_time and "pdbl" not in leaking
    labels = Labels(
        constant_time=constant_time,
        variable_time=leaking if constant_time else frozenset(),
        word_bits=field.representation.radix_bits,
        counts=True,
        nonzero_coordinates=True,
    )
    summary = (
        f"The Kummer surface {curve.name}, with the constants",
        *(f"  {value:#x}" for value in curve.constants),
        f"Scalar multiplication is {'NOT ' * ('pmul' in leaking)}constant-time, by a ladder.",
        "It is right only for points without a zero coordinate.",
        "",
        *field.module.summary,
    )
    build = replace(field.module.build, inline=False)
    return Module("kummer", summary, field.representation, parts, labels, build, variant.field)
