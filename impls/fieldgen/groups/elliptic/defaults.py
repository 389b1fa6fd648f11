"""Makes the choices that a variant's name leaves open, from the properties of the curve."""

from dataclasses import replace

from fieldgen import spec
from fieldgen.groups.elliptic.model import Model
from fieldgen.groups.scalar.koblitz import is_koblitz
from fieldgen.groups.scalar.lattice import CubeRoot
from fieldgen.groups.variant import WIDTHS, GroupVariant

# Below this, splitting the scalar costs more than it saves.
_LEAST_SPLIT_BITS = 48


def complete(
    recipe: GroupVariant,
    curve: spec.Curve,
    model: Model,
    machine: spec.Machine,
    glv: CubeRoot | None,
) -> GroupVariant:
    if not recipe.start and not recipe.is_for_curves:
        recipe = replace(recipe, start="tuned")
    if recipe.start:
        recipe = _tuned(recipe, curve, model, glv)
    coordinates = "lopez-dahab" if curve.form == "binary" else "jacobian"
    recipe = replace(
        recipe, coordinates=recipe.coordinates or coordinates, method=recipe.method or "wnaf"
    )
    return replace(
        recipe,
        width=recipe.width or _width(recipe, curve.scalar_bits),
        base_width=recipe.base_width or _base_width(recipe, machine),
        field=recipe.field or recipe.start or ("tuned" if recipe.constant_time else "tuned-var"),
    )


def _tuned(
    recipe: GroupVariant, curve: spec.Curve, model: Model, glv: CubeRoot | None
) -> GroupVariant:
    method = recipe.method or _fastest_method(curve, secret=recipe.start == "tuned")
    options = {*recipe.options, "lazy"}
    coordinates = ""
    if curve.form != "binary" and "generic-a" not in options:
        options.add("rescale-a")
        a = model.with_a_minus_3().a
        if not (a.is_constant(0) or a.is_constant(-3) or method == "ladder"):
            coordinates = "modified"
        if glv and _splitting_pays(curve, glv, method, "subgroup" in options):
            options.add("glv")
    return replace(
        recipe,
        coordinates=recipe.coordinates or coordinates,
        method=method,
        base=recipe.base or ("base-window" if curve.order % 2 else ""),
        options=frozenset(options),
    )


def _splitting_pays(curve: spec.Curve, glv: CubeRoot, method: str, subgroup: bool) -> bool:
    """Longer parts save fewer doublings and cost more additions, which a window has more of."""
    bits = (glv.subgroup if subgroup else glv.whole).bound.bit_length()
    longest = {"wnaf": 0.8, "fixed-window": 0.65}.get(method, 0) * curve.scalar_bits
    return curve.scalar_bits >= _LEAST_SPLIT_BITS and bits <= longest


def _fastest_method(curve: spec.Curve, secret: bool) -> str:
    if curve.form == "weierstrass":
        return "fixed-window" if secret else "wnaf"
    long = curve.scalar_bits >= _LEAST_SPLIT_BITS
    return "wtnaf" if is_koblitz(curve) and long and not secret else "ladder"


def _width(recipe: GroupVariant, bits: int) -> int:
    """The least cost in field products: about 12 for an addition and 14 for a table entry."""

    def cost(width: int) -> float:
        if recipe.method == "fixed-window":
            entries = 1 << width - 1
            return 14 * entries + (12 + entries / 16) * bits / width
        per_entry = 26 if recipe.method == "wtnaf" else 14
        return float(per_entry * (1 << width - 2) + 12 * bits / (width + 1))

    return min(WIDTHS, key=cost)


def _base_width(recipe: GroupVariant, machine: spec.Machine) -> int:
    """Wider tables gain little, and take more than a few milliseconds to build."""
    if machine.word_bits < 64:
        return 4
    return 6 if recipe.constant_time else 7
