"""Generates binary fields GF(2^m) in a polynomial basis."""

from fieldgen.fields.binary import assemble, variant
from fieldgen.fields.field import Field
from fieldgen.protocol import Preset
from fieldgen.spec import BinaryField, Machine, UnsupportedError

_PRODUCTS = ("mul", "imul", "dot")
_INVERSES = ("inv", "inv-batch", "div")
_ONE_PRODUCT = (*variant.CARRYLESS, "mulgf2")  # as fast in constant time as in any
_SHOWN = (
    Preset("guide", "The Guide to ECC's C code: comb, table, fast reduction, extended Euclid"),
    Preset("guide+w32", "The same in 32-bit words"),
    Preset("c", "What tuned is on a CPU without a carry-less multiplier"),
    Preset("shift-add", "Shift and add, a bit of each word at a time", differs=_PRODUCTS),
    Preset("karatsuba-table", "mpFq's table for one word, under Karatsuba", differs=_PRODUCTS),
    Preset("comb-simd", "The width-4 comb in SSE2 registers", differs=_PRODUCTS),
    Preset("pclmul", "PCLMULQDQ on 128-bit registers only", differs=_PRODUCTS),
    Preset("sqr-deposit+fast", "Squaring by bit deposit (PDEP)", differs=("sqr",)),
    Preset("sqr-clmul+fold-clmul", "Carry-less squaring and folding", differs=("sqr", "reduce")),
    Preset("c+barrett", "Barrett reduction", differs=("reduce",)),
    Preset("eea", "Extended Euclid without a bit-scan instruction", differs=_INVERSES),
    Preset("bea", "Binary Euclid, which also divides", differs=_INVERSES),
    Preset("aia", "The almost-inverse algorithm", differs=_INVERSES),
    Preset("itoh-tsujii", "Itoh-Tsujii without tables", differs=_INVERSES),
)


def presets(field: BinaryField, machine: Machine) -> list[Preset]:
    """Returns the presets that the machine can run, without any that repeats an earlier one."""
    same_products = assemble.choose(field.polynomial, machine, "tuned").mul in _ONE_PRODUCT
    differs = _INVERSES if same_products else (*_PRODUCTS, "sqr", "sqrt", *_INVERSES)
    defaults = (
        Preset("tuned", "Our fastest constant-time code", default=True),
        Preset("tuned-var", "Our fastest code of any kind", default=True, differs=differs),
    )
    found: dict[variant.BinaryVariant, Preset] = {}
    rolled = Preset("rolled", "Loops throughout, and only the reduction unrolled")
    for preset in defaults + _SHOWN + (rolled,) * machine.arch.startswith("mips"):
        try:
            found.setdefault(assemble.choose(field.polynomial, machine, preset.name), preset)
        except UnsupportedError:
            continue
    return list(found.values())


def build(field: BinaryField, machine: Machine, name: str) -> Field:
    chosen = assemble.choose(field.polynomial, machine, name)
    return assemble.assemble(field.polynomial, machine, chosen)
