"""Makes the choices that the name of a Jacobian's variant leaves open."""

from dataclasses import replace

from fieldgen import spec
from fieldgen.groups.hyperelliptic.formulas import genus2_affine, genus2_projective, genus3
from fieldgen.groups.hyperelliptic.formulas.system import DivisorSystem
from fieldgen.groups.variant import GroupVariant
from fieldgen.targets import cores
from fieldgen.variants import WIDTHS

# By genus, the fastest last.
SYSTEMS: dict[int, dict[str, type[DivisorSystem]]] = {
    2: {
        "affine": genus2_affine.Affine,
        "projective": genus2_projective.Projective,
        "weighted": genus2_projective.Weighted,
    },
    3: {"affine": genus3.Affine, "jacobian": genus3.ScaledAffine},
}


def complete(variant: GroupVariant, curve: spec.Jacobian) -> GroupVariant:
    """Returns the variant with every choice made, or refuses one that is for other curves."""
    if refusal := _refusal(variant, curve.genus):
        raise spec.UnsupportedError(refusal)
    coordinates = variant.coordinates or list(SYSTEMS[curve.genus])[-1]
    return replace(
        variant,
        coordinates=coordinates,
        method=variant.method or "wnaf",
        width=variant.width or _width(coordinates, curve.scalar_bits),
        options=variant.options | ({"lazy"} if variant.base else set()),
    )


def _refusal(variant: GroupVariant, genus: int) -> str | None:
    if variant.base == "tuned" or variant.method in ("fixed-window", "ladder"):
        return "there is no constant-time code for Jacobians; take tuned-var"
    if variant.coordinates not in ("", "cantor", *SYSTEMS[genus]):
        return f"{variant.coordinates} coordinates are not for genus {genus}"
    method = "" if variant.method in ("double-add", "wnaf") else variant.method
    foreign = [method, variant.table, *sorted(variant.options - {"lazy", "fused"})]
    return next((f"{token} is for elliptic curves" for token in foreign if token), None)


def _width(coordinates: str, bits: int) -> int:
    """Returns the cheapest width. Without inversions an entry also has to be made affine."""
    per_entry = 1 if coordinates in ("affine", "cantor") else cores.PROJECTIVE_TABLE_ENTRY
    return min(WIDTHS, key=lambda width: per_entry * (1 << width - 2) + bits / (width + 1))
