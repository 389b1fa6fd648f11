"""Lists the presets for Jacobians: each system with and without lazy reduction."""

from fieldgen import spec
from fieldgen.groups.hyperelliptic.defaults import SYSTEMS
from fieldgen.protocol import Preset


def presets(request: spec.Request) -> list[Preset]:
    assert isinstance(request.curve, spec.Jacobian)
    systems = list(SYSTEMS[request.curve.genus])
    listed = [Preset("tuned-var", "Our best code of any kind", default=True)]
    for name in systems:
        description = f"{name.capitalize()} coordinates"
        listed += [
            Preset(f"{name}+wnaf", f"{description}, width-w NAF"),
            Preset(f"{name}+wnaf+lazy", f"{description}, one reduction for a sum of products"),
        ]
    return [
        *listed,
        Preset("cantor+wnaf", "Cantor's algorithm on polynomials, width-w NAF"),
        Preset(f"{systems[-1]}+double-add", "Double-and-add", differs=("pmul",)),
        Preset(f"{systems[-1]}+naf", "Non-adjacent form", differs=("pmul",)),
    ]
