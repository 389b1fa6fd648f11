"""A Jacobian's variant: the tokens of a curve's, with other coordinates and fewer methods."""

from dataclasses import replace

from fieldgen import spec
from fieldgen.groups import variant as curve_recipe
from fieldgen.groups.hyperelliptic.formulas import genus2_affine, genus2_projective, genus3
from fieldgen.groups.hyperelliptic.formulas.system import System
from fieldgen.groups.variant import WIDTHS, GroupVariant

# By genus, the fastest last.
SYSTEMS: dict[int, dict[str, type[System]]] = {
    2: {
        "affine": genus2_affine.Affine,
        "projective": genus2_projective.Projective,
        "weighted": genus2_projective.Weighted,
    },
    3: {"affine": genus3.Affine, "jacobian": genus3.Jacobian},
}
OWN_TOKENS = ("weighted", "cantor")
GRAMMAR = (
    "A Jacobian's variant joins with + any of: tuned-var; affine, projective, weighted, "
    "jacobian or cantor; double-add, naf or wnafN; lazy; fused; and the tokens of a field variant"
)


def parse(variant: str) -> GroupVariant:
    tokens = variant.split("+")
    own = [token for token in tokens if token in OWN_TOKENS]
    rest = [token for token in tokens if token not in OWN_TOKENS]
    recipe = curve_recipe.parse("+".join(rest)) if rest else GroupVariant()
    first, *more = [*own, recipe.coordinates]
    if any(more):
        raise spec.UnknownVariantError(
            f"{first} and {more[0]} make the same choice; name one of them"
        )
    return replace(recipe, coordinates=first)


def complete(recipe: GroupVariant, curve: spec.Jacobian) -> GroupVariant:
    """Makes the choices that the name leaves open."""
    if refusal := _refusal(recipe, curve.genus):
        raise spec.UnsupportedError(refusal)
    coordinates = recipe.coordinates or list(SYSTEMS[curve.genus])[-1]
    return replace(
        recipe,
        coordinates=coordinates,
        method=recipe.method or "wnaf",
        width=recipe.width or _width(coordinates, curve.scalar_bits),
        options=recipe.options | ({"lazy"} if recipe.start else set()),
        field=recipe.field or "tuned-var",
    )


def _refusal(recipe: GroupVariant, genus: int) -> str | None:
    if recipe.start == "tuned" or recipe.method in ("fixed-window", "ladder"):
        return "there is no constant-time code for Jacobians; take tuned-var"
    if recipe.coordinates not in ("", "cantor", *SYSTEMS[genus]):
        return f"{recipe.coordinates} coordinates are not for genus {genus}"
    method = "" if recipe.method in ("double-add", "wnaf") else recipe.method
    foreign = [method, recipe.base, *sorted(recipe.options - {"lazy", "fused"})]
    return next((f"{token} is for elliptic curves" for token in foreign if token), None)


def _width(coordinates: str, bits: int) -> int:
    """The least cost in additions. Without inversions an entry also has to be made affine."""
    per_entry = 1 if coordinates in ("affine", "cantor") else 1.5
    return min(WIDTHS, key=lambda width: per_entry * (1 << width - 2) + bits / (width + 1))
