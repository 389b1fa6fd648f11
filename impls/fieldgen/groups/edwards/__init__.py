"""Generates twisted Edwards curves over a field; docs/edwards.md describes the variants."""

from dataclasses import replace

from fieldgen import spec, variants
from fieldgen.fields.field import Field
from fieldgen.groups.builder import fuser_for
from fieldgen.groups.edwards.assemble import assemble
from fieldgen.groups.variant import GroupVariant, parse
from fieldgen.ir.module import Module
from fieldgen.protocol import Preset

__all__ = ["GRAMMAR", "build", "choose", "presets"]

GRAMMAR = variants.EDWARDS

_PMUL, _BASE = ("pmul",), ("pmul-base",)
_PRESETS = (
    Preset("tuned", "Our best constant-time code", default=True),
    Preset("tuned-var", "Our best code of any kind", default=True, differs=(*_PMUL, *_BASE)),
    Preset("extended+wnaf", "Extended coordinates, width-w NAF"),
    Preset("extended+double-add", "Double-and-add", differs=_PMUL),
    Preset("extended+naf", "Non-adjacent form", differs=_PMUL),
    Preset("extended+fixed-window", "Constant-time signed window", differs=_PMUL),
    Preset("base-comb", "Fixed-base comb with one table", differs=_BASE),
)
# Reading a table's entry in constant time costs about this many additions of points.
_SCANNED_ENTRY = 0.01


def presets(request: spec.Request) -> list[Preset]:
    return list(_PRESETS)


def choose(request: spec.Request, variant: str) -> GroupVariant:
    assert request.curve
    chosen = parse(variant, variants.ANY_GROUP)
    _require_support(chosen)
    if not chosen.base and not chosen.names_an_algorithm:
        chosen = replace(chosen, base="tuned")
    method = chosen.method or ("fixed-window" if chosen.base == "tuned" else "wnaf")
    table = chosen.table or ("base-window" if chosen.base else "")
    chosen = replace(chosen, coordinates="extended", method=method, table=table)
    table_width = 4 if request.machine.word_bits < 64 else 6 if chosen.constant_time else 7
    return replace(
        chosen,
        width=chosen.width or _width(method, request.curve.scalar_bits),
        table_width=chosen.table_width or table_width,
    )


def _require_support(variant: GroupVariant) -> None:
    given = {variant.coordinates, variant.method, *variant.options}
    if refused := given - {"", "extended", "double-add", "wnaf", "fixed-window", "fused"}:
        raise spec.UnsupportedError(f"{min(refused)} is not for Edwards curves. {GRAMMAR.help}")


def _width(method: str, bits: int) -> int:
    """Returns the window that costs the fewest additions of points, its table included."""

    def cost(width: int) -> float:
        if method == "fixed-window":
            entries = 1 << width - 1
            return 1.3 * entries + (1 + entries * _SCANNED_ENTRY) * bits / width
        return 1.3 * (1 << width - 2) + bits / (width + 1)

    return min(variants.WIDTHS, key=cost)


def build(request: spec.Request, variant: GroupVariant, field: Field) -> Module:
    needs = "the tuned field of a prime of 2 to 9 words"
    if fuser := fuser_for(variant, field, request.machine, 2, needs):
        fuser = replace(fuser, loose=replace(fuser.loose, long_sums=True))
    return assemble(request, variant, field, fuser)
