"""Puts a field, a Kummer surface and its ladder together into one module."""

from dataclasses import replace

from fieldgen import spec
from fieldgen.algebra.ring import BinaryRing, PrimeRing, Ring
from fieldgen.fields.field import Field
from fieldgen.groups.builder import GroupBuilder, heading
from fieldgen.groups.kummer import carryless
from fieldgen.groups.kummer.formulas import AFFINE, CharacteristicTwo, Law, SquaredThetas
from fieldgen.groups.kummer.lanes import BITS, FourLanes, four_lanes
from fieldgen.groups.operations import OPERATIONS, conversions
from fieldgen.groups.scalar import multiplication
from fieldgen.groups.scalar.methods import ScalarMethod
from fieldgen.groups.small_products import with_small_products
from fieldgen.groups.variant import GroupVariant
from fieldgen.ir.function import Function, Part
from fieldgen.ir.module import Labels, Module, functions_of
from fieldgen.ir.types import BYTES, FLAG, WORDS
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
_STEP = Function(
    "lanes_step",
    "r = (2 s0, s0 + s1), or (2 s1, s0 + s1) if swap is 1 in each lane. All are arrays of vectors.",
    {"r": WORDS},
    dict.fromkeys(("s", "factors", "swap"), WORDS),
    target="x86-64",
)
_LEAST_BITS_FOR_LANES = 105  # In a smaller field they have not been seen to win.


def _law(curve: spec.KummerSurface, field: spec.AnyField, lazy: bool) -> tuple[Ring, Law]:
    if isinstance(field, spec.PrimeField):
        return PrimeRing(field.p), SquaredThetas(PrimeRing(field.p), curve.constants)
    if isinstance(field, spec.BinaryField):
        ring = BinaryRing(field.polynomial)
        return ring, CharacteristicTwo(ring, curve.constants, lazy)
    raise spec.UnsupportedError("Kummer surfaces over extension fields are not generated")


def _scaled(ring: Ring, point: tuple[int, ...]) -> list[int]:
    return [ring.mul(value, ring.inv(next(filter(None, point)))) for value in point]


def _lanes(
    request: spec.Request, law: Law, variant: GroupVariant, field: Field
) -> FourLanes | None:
    """Returns the ladder in four lanes if it is asked for, or is the tuned code's best."""
    given, machine, named = request.field, request.machine, "four-lanes" in variant.options
    is_tuned = variant.base and not variant.field_tokens and "fused" not in variant.options
    in_vectors = not machine.portable and "c" not in variant.field_tokens
    has_avx2 = machine.arch == "x86_64" and "avx2" in machine.features
    found = None
    if (named or is_tuned) and in_vectors and has_avx2 and field.representation.radix_bits == 64:
        if isinstance(law, SquaredThetas) and isinstance(given, spec.PrimeField):
            wins = given.p.bit_length() >= _LEAST_BITS_FOR_LANES
            found = four_lanes(law, given.p) if named or wins else None
        elif isinstance(given, spec.BinaryField) and "vpclmulqdq" in machine.features:
            found = carryless.four_lanes(given.polynomial, law.constants)
    if named and not found:
        raise spec.UnsupportedError(
            "four-lanes needs AVX2 and 64-bit words, and either a prime just below 2^k, for k from "
            f"{BITS[0]} to {BITS[-1]}, or VPCLMULQDQ and a binary field of two words whose "
            "polynomial has few terms, all low"
        )
    return found


def _ladder(builder: GroupBuilder, lanes: FourLanes | None) -> list[Part]:
    if not lanes:
        steps = ["ladder_ratios", "ladder_step", "ladder_result"]
        return builder.template("kummer/ladder", formulas=steps)
    held = builder.field.representation
    values = {"lanes": lanes, "words": held.limbs, "odd": held.characteristic > 2}
    builder = replace(builder, formulas=lanes.formulas(), values=values)
    return [
        *builder.template("kummer/lanes", formulas=builder.formulas),
        replace(_STEP, body=lanes.step),
    ]


def assemble(
    request: spec.Request, variant: GroupVariant, field: Field, fuser: Fuser | None
) -> Module:
    curve = request.curve
    assert isinstance(curve, spec.KummerSurface)
    ring, law = _law(curve, request.field, "lazy" in variant.options)
    field = with_small_products(field, request.field, curve.constants)
    word_bits = min(field.representation.radix_bits, request.machine.word_bits)
    method = ScalarMethod(variant, curve.scalar_bits, word_bits, curve.order, everywhere=False)
    values = {"base": _scaled(ring, curve.base), "neutral": _scaled(ring, tuple(law.neutral))}
    builder = GroupBuilder(field, ring, method, law.formulas(), fuser, values)
    lanes = _lanes(request, law, variant, field)
    parts = builder.over_field([
        heading("Points"),
        *builder.template("kummer/points", *_POINTS, formulas=["point_equation", "point_double"]),
        *multiplication.scalars(builder),
        *_ladder(builder, lanes),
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
        f"Scalar multiplication is {'NOT ' * ('pmul' in leaking)}constant-time, by a ladder"
        f"{' in four lanes' * bool(lanes)}.",
        "It is right only for points without a zero coordinate.",
        "",
        *field.module.summary,
    )
    build = replace(field.module.build, inline=False)
    if lanes:
        flags = ("-mavx2",) if ring.characteristic > 2 else ("-mavx2", "-mvpclmulqdq")
        includes, cflags = (*build.includes, "immintrin.h"), (*build.cflags, *flags)
        build = replace(build, includes=includes, cflags=cflags)
    return Module("kummer", summary, field.representation, parts, labels, build, variant.field)
