"""Generates elliptic curves over a field; docs/curves.md describes the variants and the API."""

from dataclasses import replace

from fieldgen import spec, variants
from fieldgen.fields.field import Field
from fieldgen.groups.builder import fuser_for
from fieldgen.groups.elliptic import defaults
from fieldgen.groups.elliptic.assemble import assemble
from fieldgen.groups.elliptic.group import EllipticGroup
from fieldgen.groups.elliptic.model import model_of, ring_of
from fieldgen.groups.elliptic.presets import presets
from fieldgen.groups.scalar.frobenius import twisted_frobenius
from fieldgen.groups.scalar.lattice import cube_root_map
from fieldgen.groups.small_products import with_small_products
from fieldgen.groups.variant import GroupVariant, parse
from fieldgen.ir.module import Module

__all__ = ["GRAMMAR", "build", "choose", "group_of", "presets"]

GRAMMAR = variants.ELLIPTIC


def group_of(request: spec.Request, variant: GroupVariant) -> EllipticGroup:
    curve, ring = request.curve, ring_of(request.field)
    assert isinstance(curve, spec.Curve)
    model, cube_root = model_of(ring, curve), cube_root_map(ring.characteristic, curve, ring.degree)
    # Only these fields are sure to offer `conjugate`.
    is_wanted = isinstance(request.field, spec.QuadraticField) and "subgroup" in variant.options
    frobenius = twisted_frobenius(ring, curve) if is_wanted else None
    if frobenius and variant.base and "glv" not in variant.options:
        splits = variant.method in ("", "wnaf", "fixed-window")
        variant = replace(variant, options=variant.options | {"gls"}) if splits else variant
    variant = defaults.complete(variant, curve, model, request.machine, cube_root)
    return EllipticGroup(curve, variant, model, cube_root, frobenius)


def choose(request: spec.Request, variant: str) -> GroupVariant:
    return group_of(request, parse(variant, GRAMMAR)).variant


def build(request: spec.Request, variant: GroupVariant, field: Field) -> Module:
    needs = "the tuned field of a prime of 2 to 9 words"
    fuser = fuser_for(variant, field, request.machine, 2, needs)
    group = group_of(request, variant)
    field = with_small_products(field, request.field, [group.curve.b] * group.x_only)
    return assemble(group, field, request.machine, fuser)
