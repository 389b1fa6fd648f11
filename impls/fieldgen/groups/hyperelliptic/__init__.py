"""Jacobians of hyperelliptic curves: docs/jacobians.md describes the variants and the API."""

from fieldgen import families, spec
from fieldgen.code import Code, FieldCode
from fieldgen.groups.hyperelliptic.assemble import assemble
from fieldgen.groups.hyperelliptic.presets import presets
from fieldgen.groups.hyperelliptic.variant import GRAMMAR, OWN_TOKENS, complete, parse
from fieldgen.groups.variant import GroupVariant
from fieldgen.lower.fused.fuser import Fuser, fuser

__all__ = ["curve_code", "knows", "presets"]


def knows(variant: str) -> bool:
    """Names without a token of its own are left to the elliptic curves."""
    try:
        recipe = parse(variant)
    except spec.UnknownVariantError:
        return False
    field_is_known = not recipe.field or families.is_for_fields(recipe.field)
    return recipe.coordinates in OWN_TOKENS and field_is_known


def curve_code(
    request: spec.Request, variant: str, prefix: str, field: FieldCode | None = None
) -> Code:
    """`field` takes the place of a generated one."""
    curve = request.curve
    assert isinstance(curve, spec.Jacobian) and isinstance(request.field, spec.PrimeField)
    recipe = complete(parse(variant), curve)
    field = field or families.field_under(request, recipe.field, prefix, GRAMMAR)
    fuse = _fuser(request, recipe, field)
    return assemble(curve, request.field.p, recipe, field, request.machine, fuse)


def _fuser(request: spec.Request, recipe: GroupVariant, field: FieldCode) -> Fuser | None:
    wanted = "fused" in recipe.options
    possible = recipe.field == "tuned-var" and recipe.coordinates not in ("affine", "cantor")
    found = fuser(request.field, field, request.machine, least_words=1) if possible else None
    if wanted and not found:
        raise spec.UnsupportedError(
            "fused needs the tuned-var field, x86-64 with ADX, and coordinates with a z"
        )
    return found if wanted or recipe.start else None
