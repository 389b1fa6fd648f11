"""Makes the choices that a variant's name leaves open, from the properties of the curve."""

from dataclasses import replace

from fieldgen import spec
from fieldgen.fields.binary.variant import has_wide_multiplier
from fieldgen.groups.elliptic.model import Model
from fieldgen.groups.scalar import tau_window
from fieldgen.groups.scalar.koblitz import is_koblitz
from fieldgen.groups.scalar.lattice import CubeRoot
from fieldgen.groups.variant import GroupVariant
from fieldgen.targets import cores
from fieldgen.variants import BINARY, ELLIPTIC, WIDTHS, reading_field_tokens

# Below this, splitting the scalar costs more than it saves.
_LEAST_SPLIT_BITS = 48


def complete(
    variant: GroupVariant,
    curve: spec.Curve,
    model: Model,
    machine: spec.Machine,
    glv: CubeRoot | None,
) -> GroupVariant:
    if not variant.base and not variant.names_an_algorithm:
        variant = replace(variant, base="tuned")
    if "four-lanes" in variant.options:
        variant = replace(variant, method=variant.method or "ladder")
    variant = replace(variant, lanes=variant.lanes or _lanes(variant, curve, machine))
    if variant.base:
        variant = _tuned(variant, curve, model, glv)
    coordinates = "lopez-dahab" if curve.form == "binary" else "jacobian"
    variant = replace(
        variant, coordinates=variant.coordinates or coordinates, method=variant.method or "wnaf"
    )
    if variant.method == "tau-window":
        width = tau_window.best_width(curve.scalar_bits, variant.lanes)
    else:
        width = _width(variant, curve.scalar_bits)
    return replace(
        variant,
        width=variant.width or (min(width, cores.GPU_WINDOW) if machine.is_gpu else width),
        table_width=variant.table_width or _table_width(variant, machine),
        field_tokens=variant.field_tokens + _inversion(variant, curve, machine),
    )


def _inversion(variant: GroupVariant, curve: spec.Curve, machine: spec.Machine) -> tuple[str, ...]:
    """Returns the field's token for an inversion that suits better than its base's, if any.

    A ladder inverts once, and by then the indexed tables have left the cache. The masked ones are
    a quarter of the size and are read in order, so with wide vectors they are faster there.
    """
    is_ladder = curve.form == "binary" and variant.method == "ladder"
    is_named = any(token in BINARY.slots["inv"] for token in variant.field_tokens)
    if variant.base != "tuned-var" or not is_ladder or is_named or "affine" in variant.coordinates:
        return ()
    return ("itoh-tsujii-masked",) if _field_is_wide(variant, machine) else ()


def _field_is_wide(variant: GroupVariant, machine: spec.Machine) -> bool:
    """Returns whether a binary curve's field has a wide multiplier."""
    with reading_field_tokens(variant.field_tokens, ELLIPTIC):
        return has_wide_multiplier(variant.field, machine)


def _tuned(
    variant: GroupVariant, curve: spec.Curve, model: Model, glv: CubeRoot | None
) -> GroupVariant:
    method = variant.method or _fastest_method(curve, variant)
    # Over GF(p^2) each product is lazy inside, and faster than its halves are.
    options = {*variant.options, "lazy"} if model.a.ring.degree == 1 else {*variant.options}
    coordinates = ""
    if curve.form != "binary" and "generic-a" not in options:
        options.add("rescale-a")
        a = model.with_a_minus_3().a
        if not (a.is_constant(0) or a.is_constant(-3) or method == "ladder"):
            coordinates = "modified"
        if (
            glv
            and "gls" not in options
            and _splitting_pays(curve, glv, method, "subgroup" in options)
        ):
            options.add("glv")
    return replace(
        variant,
        coordinates=variant.coordinates or coordinates,
        method=method,
        table=variant.table or ("base-window" if curve.order % 2 else ""),
        options=frozenset(options),
    )


def _splitting_pays(curve: spec.Curve, glv: CubeRoot, method: str, subgroup: bool) -> bool:
    """Returns whether the parts are short enough; a window needs shorter than a NAF."""
    bits = (glv.subgroup if subgroup else glv.whole).bound.bit_length()
    longest = {"wnaf": 0.8, "fixed-window": 0.65}.get(method, 0) * curve.scalar_bits
    return curve.scalar_bits >= _LEAST_SPLIT_BITS and bits <= longest


def _lanes(variant: GroupVariant, curve: spec.Curve, machine: spec.Machine) -> int:
    """Returns the number of lanes among which a τ-adic window would share its digits."""
    if "generic-a" in variant.options:
        return 1  # The step would multiply by a, and in these lanes it can have no constant.
    return 2 if is_koblitz(curve) and _field_is_wide(variant, machine) else 1


def _fastest_method(curve: spec.Curve, variant: GroupVariant) -> str:
    secret = variant.base == "tuned"
    if curve.form == "weierstrass":
        return "fixed-window" if secret else "wnaf"
    long = curve.scalar_bits >= _LEAST_SPLIT_BITS
    projective = variant.coordinates in ("", "lopez-dahab") and not curve.x_only
    # A NAF takes fewer additions, but at places that differ, so lanes cannot share them.
    regular = secret or variant.lanes > 1
    if regular and long and projective and tau_window.suits(curve):
        return "tau-window"
    return "wtnaf" if is_koblitz(curve) and long and not secret else "ladder"


def _width(variant: GroupVariant, bits: int) -> int:
    """Returns the window that costs the fewest field products, its table included."""

    def cost(width: int) -> float:
        if variant.method == "fixed-window":
            entries = 1 << width - 1
            per_window = cores.POINT_ADDITION + entries * cores.SCANNED_ENTRY
            return cores.TABLE_ENTRY * entries + per_window * bits / width
        per_entry = cores.TAU_TABLE_ENTRY if variant.method == "wtnaf" else cores.TABLE_ENTRY
        return per_entry * (1 << width - 2) + cores.POINT_ADDITION * bits / (width + 1)

    return min(WIDTHS, key=cost)


def _table_width(variant: GroupVariant, machine: spec.Machine) -> int:
    """Returns the base table's width. Wider ones gain little, and are slow to build."""
    if machine.word_bits < 64:
        return 4
    return 6 if variant.constant_time else 7
