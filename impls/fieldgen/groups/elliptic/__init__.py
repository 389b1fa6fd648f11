"""Elliptic curves over any generated field: docs/curves.md describes the variants and the API."""

from fieldgen import families, spec
from fieldgen.code import Code, FieldCode
from fieldgen.groups.elliptic import defaults
from fieldgen.groups.elliptic.assemble import assemble
from fieldgen.groups.elliptic.group import Group
from fieldgen.groups.elliptic.model import model_of, ring_of
from fieldgen.groups.elliptic.presets import presets
from fieldgen.groups.scalar.lattice import cube_root_map
from fieldgen.groups.variant import GRAMMAR, STARTS, GroupVariant, parse
from fieldgen.lower.fused.fuser import Fuser, fuser

__all__ = ["curve_code", "knows", "presets", "recipe_of"]


def knows(variant: str) -> bool:
    try:
        recipe = parse(variant)
    except spec.UnknownVariantError:
        return False
    return recipe.is_for_curves and (not recipe.field or families.is_for_fields(recipe.field))


def _group(request: spec.Request, variant: str) -> Group:
    curve, ring = request.curve, ring_of(request.field)
    assert isinstance(curve, spec.Curve)
    model, cube_root = model_of(ring, curve), cube_root_map(ring.characteristic, curve)
    recipe = defaults.complete(parse(variant), curve, model, request.machine, cube_root)
    return Group(curve, recipe, model, cube_root)


def recipe_of(request: spec.Request, variant: str) -> GroupVariant:
    """With every choice made."""
    return _group(request, variant).recipe


def curve_code(
    request: spec.Request, variant: str, prefix: str, field: FieldCode | None = None
) -> Code:
    group = _group(request, variant)
    field = field or families.field_under(request, group.recipe.field, prefix, GRAMMAR)
    return assemble(group, field, request.machine, _fuser(request, group.recipe, field))


def _fuser(request: spec.Request, recipe: GroupVariant, field: FieldCode) -> Fuser | None:
    """Fused code has its own products, so it cannot sit on a field variant that names others."""
    wanted = "fused" in recipe.options
    possible = recipe.field in STARTS and not recipe.coordinates.startswith("affine")
    found = fuser(request.field, field, request.machine) if possible else None
    if wanted and not found:
        raise spec.UnsupportedError(
            "fused needs the tuned field of a prime of 2 to 9 words, x86-64 with ADX, "
            "and coordinates with a z"
        )
    return found if wanted or recipe.start else None
