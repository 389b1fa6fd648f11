"""Generates Jacobians of hyperelliptic curves; docs/jacobians.md has the variants and the API."""

from fieldgen import spec, variants
from fieldgen.fields.field import Field
from fieldgen.groups.hyperelliptic.assemble import assemble
from fieldgen.groups.hyperelliptic.defaults import complete
from fieldgen.groups.hyperelliptic.presets import presets
from fieldgen.groups.variant import GroupVariant, parse
from fieldgen.ir.module import Module
from fieldgen.lower.fused.fuser import Fuser, fuser

__all__ = ["GRAMMAR", "build", "choose", "presets"]

GRAMMAR = variants.HYPERELLIPTIC


def choose(request: spec.Request, variant: str) -> GroupVariant:
    assert isinstance(request.curve, spec.Jacobian)
    if not isinstance(request.field, spec.PrimeField):
        raise spec.UnsupportedError("Jacobians are generated over prime fields only")
    return complete(parse(variant, variants.ANY_GROUP), request.curve)


def build(request: spec.Request, variant: GroupVariant, field: Field) -> Module:
    curve, machine = request.curve, request.machine
    assert isinstance(curve, spec.Jacobian)
    return assemble(curve, variant, field, machine, _fuser(variant, field, machine))


def _fuser(variant: GroupVariant, field: Field, machine: spec.Machine) -> Fuser | None:
    wanted = "fused" in variant.options
    possible = not variant.field_tokens and variant.coordinates not in ("affine", "cantor")
    found = fuser(field, machine, least_words=1) if possible and (wanted or variant.base) else None
    if wanted and not found:
        raise spec.UnsupportedError(
            "fused needs the tuned-var field, x86-64 with ADX, and coordinates with a z"
        )
    return found
