"""Generates Jacobians of hyperelliptic curves; docs/jacobians.md has the variants and the API."""

from fieldgen import spec, variants
from fieldgen.fields.field import Field
from fieldgen.groups.builder import fuser_for
from fieldgen.groups.hyperelliptic.assemble import assemble
from fieldgen.groups.hyperelliptic.defaults import complete
from fieldgen.groups.hyperelliptic.presets import presets
from fieldgen.groups.variant import GroupVariant, parse
from fieldgen.ir.module import Module

__all__ = ["GRAMMAR", "build", "choose", "presets"]

GRAMMAR = variants.HYPERELLIPTIC


def choose(request: spec.Request, variant: str) -> GroupVariant:
    assert isinstance(request.curve, spec.Jacobian)
    if not isinstance(request.field, spec.PrimeField):
        raise spec.UnsupportedError("Jacobians are generated over prime fields only")
    return complete(parse(variant, variants.ANY_GROUP), request.curve)


def build(request: spec.Request, variant: GroupVariant, field: Field) -> Module:
    assert isinstance(request.curve, spec.Jacobian)
    fuser = fuser_for(variant, field, request.machine, 1, "the tuned-var field")
    return assemble(request.curve, variant, field, request.machine, fuser)
