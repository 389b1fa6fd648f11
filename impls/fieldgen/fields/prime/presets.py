"""Lists the presets for prime fields, which show each algorithm once."""

from fieldgen import targets
from fieldgen.protocol import Preset
from fieldgen.spec import Machine, PrimeField

_PRODUCT = ("imul", "mul", "sqr", "dot")
_REDUCTION = ("reduce", "mul", "sqr", "dot")
_INVERSION = ("inv", "inv-batch", "div")

_PRESETS = (
    Preset("tuned", "Our fastest constant-time code", default=True),
    Preset("tuned-var", "tuned, with Pornin's binary GCD in variable time", True, _INVERSION),
    Preset("fixed-size", "Only the word count is fixed; the modulus is set at run time"),
    Preset("schoolbook", "Operand scanning", differs=_PRODUCT),
    Preset("comba", "Product scanning", differs=_PRODUCT),
    Preset("delayed-carry", "Product scanning with delayed carry", differs=_PRODUCT),
    Preset("karatsuba", "Karatsuba-Ofman, depth 1", differs=_PRODUCT),
    Preset("karatsuba2", "Karatsuba-Ofman, depth 2", differs=_PRODUCT),
    Preset("simd", "Short limbs in SSE2 or AVX2 registers", differs=_PRODUCT),
    Preset("float", "Short limbs in doubles", differs=_PRODUCT),
    Preset("nist", "Fast reduction for generalised Mersenne primes", differs=_REDUCTION),
    Preset("pseudo-mersenne", "Folding, for p = 2^k - c", differs=_REDUCTION),
    Preset("barrett", "Barrett reduction", differs=_REDUCTION),
    Preset("montgomery", "Montgomery reduction after the product", differs=_REDUCTION),
    Preset("montgomery-interleaved", "Montgomery reduction, row by row", differs=("mul",)),
    Preset("binary", "Binary inversion", differs=_INVERSION),
    Preset("kaliski", "Almost-inverse, then a power of two from a table", differs=_INVERSION),
    Preset("fermat", "a^(p-2) by an addition chain", differs=_INVERSION),
)
_ONE_WORD = (
    Preset("tuned-inline", "tuned, compiled into the timing loop"),
    Preset("euclid", "Extended Euclid on one word", differs=_INVERSION),
    Preset("half-double", "Arithmetic in a double, for p below 2^26", differs=_REDUCTION),
)
_PORTABLE = (
    Preset("tuned+c", "tuned, in portable C"),
    Preset("comba+c", "Product scanning in portable C", differs=_PRODUCT),
    Preset("binary+c", "Binary inversion in portable C", differs=_INVERSION),
)
_NARROW = Preset("tuned+w32", "tuned, on 32-bit words")
_NARROW_PORTABLE = Preset("tuned+c+w32", "tuned, in portable C on 32-bit words")


def presets(field: PrimeField, machine: Machine) -> list[Preset]:
    has_assembly = targets.assembly(machine) is not None
    listed = list(_PRESETS)
    if field.p.bit_length() <= machine.word_bits:
        listed += _ONE_WORD
    if machine.arch.startswith("mips"):
        listed.append(Preset("rolled", "Loops throughout, and only the reduction unrolled"))
    if has_assembly:
        listed += _PORTABLE
    if machine.word_bits > 32:
        listed += [_NARROW, _NARROW_PORTABLE] if has_assembly else [_NARROW]
    return listed
