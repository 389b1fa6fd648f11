"""Puts a field, a coordinate system and a method together into one module."""

from dataclasses import replace

from fieldgen import spec
from fieldgen.algebra.ring import PrimeRing
from fieldgen.fields.field import Field
from fieldgen.groups.builder import GroupBuilder, heading
from fieldgen.groups.hyperelliptic.defaults import SYSTEMS
from fieldgen.groups.hyperelliptic.formulas.system import DivisorSystem
from fieldgen.groups.operations import conversions
from fieldgen.groups.scalar import multiplication
from fieldgen.groups.scalar.methods import ScalarMethod
from fieldgen.groups.variant import GroupVariant
from fieldgen.ir.formula.value import constant
from fieldgen.ir.function import Part
from fieldgen.ir.module import Labels, Module
from fieldgen.lower.fused.fuser import Fuser

_AFFINE = ("affine_set_infinity", "affine_is_infinity", "affine_neg")
_CONVERSIONS = ("point_from_affine", "point_to_affine", "points_to_affine")
_LAW = (
    "point_is_infinity", "point_set_infinity", "point_neg",
    "point_double", "point_add", "point_add_affine",
)  # fmt: skip


def system_of(curve: spec.Jacobian, ring: PrimeRing, coordinates: str) -> DivisorSystem:
    f = tuple(constant(ring, number, f"f{i}") for i, number in enumerate(curve.f))
    return SYSTEMS[curve.genus][coordinates](f)


def assemble(
    curve: spec.Jacobian,
    variant: GroupVariant,
    field: Field,
    machine: spec.Machine,
    fuser: Fuser | None,
) -> Module:
    held, coordinates = field.representation, variant.coordinates
    ring = PrimeRing(held.characteristic)
    system = None if coordinates == "cantor" else system_of(curve, ring, coordinates)
    word_bits = min(held.radix_bits, machine.word_bits)
    method = ScalarMethod(variant, curve.scalar_bits, word_bits, order=0, everywhere=False)
    values = {"g": curve.genus, "f": curve.f, "system": system, "lazy": "lazy" in variant.options}
    builder = GroupBuilder(field, ring, method, system.formulas() if system else {}, fuser, values)
    return Module(
        "hyperelliptic",
        (*_summary(curve, method), "", *field.module.summary),
        held,
        builder.over_field(_parts(builder, has_denominators=bool(system and system.extra))),
        Labels(constant_time=False, word_bits=held.radix_bits, counts=True),
        replace(field.module.build, inline=False),
        variant.field,
    )


def _parts(builder: GroupBuilder, has_denominators: bool) -> list[Part]:
    usual = [name for name in builder.formulas if name.endswith("_usual")]
    others = [name for name in builder.formulas if name not in usual]
    coordinates = "hyperelliptic/projective" if has_denominators else "hyperelliptic/plain"
    return [
        heading("Polynomials"),
        *builder.template("hyperelliptic/polynomials"),
        heading("Divisors"),
        *builder.template("hyperelliptic/affine", *_AFFINE, *conversions("bytes")),
        *builder.template("hyperelliptic/cantor", "cantor_add"),
        *builder.template(coordinates, *_CONVERSIONS, formulas=others),
        *builder.template("hyperelliptic/law", *_LAW, formulas=usual),
        *multiplication.scalars(builder),
        *multiplication.any_point(builder),
    ]


def _summary(curve: spec.Jacobian, method: ScalarMethod) -> list[str]:
    return [
        f"The Jacobian of {curve.name}: y^2 = f(x) of genus {curve.genus}, with f monic and",
        *(f"  f{i} = {number:#x}" for i, number in enumerate(curve.f[:-1])),
        f"Scalar multiplication is by {method.description}. The group law is NOT constant-time.",
    ]
