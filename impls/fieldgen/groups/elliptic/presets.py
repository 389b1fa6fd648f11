"""Lists the presets for elliptic curves, which show each system and each method once."""

from fieldgen import spec
from fieldgen.groups.scalar.koblitz import is_koblitz
from fieldgen.groups.scalar.lattice import cube_root_map
from fieldgen.protocol import Preset

_PMUL = ("pmul",)
_BASE = ("pmul-base",)

_PRIME = (
    Preset("affine+wnaf", "Affine coordinates, width-w NAF"),
    Preset("projective+wnaf", "Projective coordinates, width-w NAF"),
    Preset("jacobian+wnaf", "Jacobian coordinates, width-w NAF"),
    Preset("chudnovsky+wnaf", "Chudnovsky coordinates, width-w NAF"),
    Preset("modified+wnaf", "Modified Jacobian coordinates, width-w NAF"),
    Preset("projective+wnaf+lazy", "Projective coordinates, one reduction for a sum of products"),
    Preset("jacobian+wnaf+lazy", "Jacobian coordinates, one reduction for a sum of products"),
    Preset("chudnovsky+wnaf+lazy", "Chudnovsky coordinates, likewise"),
    Preset("modified+wnaf+lazy", "Modified Jacobian coordinates, likewise"),
    Preset("jacobian+double-add", "Double-and-add", differs=_PMUL),
    Preset("jacobian+naf", "Non-adjacent form", differs=_PMUL),
    Preset("jacobian+fixed-window", "Constant-time signed window", differs=_PMUL),
)
_SHORTCUT = Preset("jacobian+wnaf+generic-a", "No shortcut for this a", differs=("pdbl", "pmul"))
_GLV = Preset("jacobian+wnaf+glv", "The scalar split by an endomorphism", differs=_PMUL)
_SUBGROUP = (
    Preset("tuned+subgroup", "tuned, for multiples of the base point only", True, _PMUL),
    Preset("tuned-var+subgroup", "tuned-var, for multiples of the base point only", differs=_PMUL),
)
_BINARY = (
    Preset("affine+wnaf", "Affine coordinates with an inversion, width-w NAF"),
    Preset("affine-div+wnaf", "Affine coordinates with a division, width-w NAF"),
    Preset("lopez-dahab+wnaf", "López-Dahab coordinates, width-w NAF"),
    Preset("lopez-dahab+double-add", "Double-and-add", differs=_PMUL),
    Preset("lopez-dahab+naf", "Non-adjacent form", differs=_PMUL),
)
_KOBLITZ = (
    Preset("lopez-dahab+tnaf", "τ-adic NAF", differs=_PMUL),
    Preset("lopez-dahab+wtnaf", "Width-w τ-adic NAF", differs=_PMUL),
)
_LADDER = Preset("ladder", "The x-coordinate ladder of Montgomery, López and Dahab", differs=_PMUL)
_COMB = Preset("base-comb", "Fixed-base comb with one table", differs=_BASE)


def presets(request: spec.Request) -> list[Preset]:
    curve, field = request.curve, request.field
    assert isinstance(curve, spec.Curve)
    differs = (*_PMUL, *_BASE) if curve.form == "montgomery" else ("padd", *_PMUL, *_BASE)
    listed = [
        Preset("tuned", "Our best constant-time code", default=True),
        Preset("tuned-var", "Our best code of any kind", default=True, differs=differs),
        *(_BINARY if curve.form == "binary" else _PRIME),
    ]
    if isinstance(field, spec.PrimeField) and curve.form == "weierstrass":
        listed += [_SHORTCUT] if curve.a in (0, field.p - 3) else []
        listed += [_GLV] if cube_root_map(field.p, curve) else []
        listed += _SUBGROUP if curve.cofactor > 1 else ()
    elif isinstance(field, spec.ExtensionField):
        listed += _SUBGROUP if curve.cofactor > 1 else ()
    else:
        listed += [_LADDER, *(_KOBLITZ if is_koblitz(curve) else ())]
    return listed + ([_COMB] if curve.order % 2 else [])
