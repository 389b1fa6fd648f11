"""What each inversion's template needs: constants, step counts and kernels."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from fieldgen.algebra.chain import chain
from fieldgen.fields.prime.kernels import Kernels
from fieldgen.fields.prime.modulus import Modulus
from fieldgen.ir.word import number
from fieldgen.ir.word.number import Number
from fieldgen.ir.word.program import WordProgram
from fieldgen.spec import UnsupportedError

_KALISKI_MOST_BITS = 1024
_LEAST_GROWING_LIMBS = 3


@dataclass(frozen=True)
class Inversion:
    """Its template is templates/inverse_NAME.h.j2."""

    name: str
    description: str
    constant_time: bool
    data: dict[str, object] = field(default_factory=dict)


def _run_length(modulus: Modulus) -> int:
    """A batch is three runs of steps, each short enough for a row of its matrix to fit one word."""
    return (modulus.word_bits - 4) // 3


def _signed_limbs(modulus: Modulus, factor: int) -> dict[str, object]:
    """The modulus gets digits of either sign, so that most of a special prime's are zero.

    The cofactors stay below p for the first `growing` batches, which therefore neither reduce nor
    divide them. A product by `rescale` makes up for that.
    """
    bits = 3 * _run_length(modulus)
    count = 1 + -(-max(0, modulus.bits - (modulus.word_bits - 2)) // bits)
    digits, rest, half = [], modulus.p, 1 << (bits - 1)
    for _ in range(count - 1):
        digits.append((rest + half) % (2 * half) - half)
        rest = (rest - digits[-1]) >> bits
    growing = count - 1 if count >= _LEAST_GROWING_LIMBS and not modulus.array else 0
    return {
        "bits": bits,
        "count": count,
        "modulus": [*digits, rest],
        "growing": growing,
        "rescale": factor**3 * pow(2, -bits * growing, modulus.p),
    }


def _safegcd(kernels: Kernels, factor: int) -> Inversion:
    modulus, run = kernels.modulus, _run_length(kernels.modulus)
    # This many half-delta steps always reach g = 0: the bound proved for s2n-bignum.
    steps = -(-(9437 * modulus.bits + 1) // 4096)
    runs = -(-steps // run)
    values = _signed_limbs(modulus, factor) | {"run": run, "runs": runs}
    return Inversion("safegcd", f"Bernstein-Yang, {runs * run} division steps", True, values)


def _bingcd(kernels: Kernels, factor: int) -> Inversion:
    values = _signed_limbs(kernels.modulus, factor)
    return Inversion("bingcd", "Pornin's binary GCD", False, values)


def _define_integers(kernels: Kernels) -> None:
    """Arithmetic on plain integers that stay within [0, p]."""
    modulus = kernels.modulus

    def integer(code: WordProgram, name: str) -> Number:
        return number.load(code, f"{name}->w", modulus.limit)

    def combine(
        operation: Callable[[WordProgram, Number, Number], Number], code: WordProgram
    ) -> Number:
        return operation(code, integer(code, "a"), integer(code, "b"))

    kernels.define("integer_add", kernels.program(partial(combine, number.add)))
    kernels.define("integer_sub", kernels.program(partial(combine, number.sub)))


def _binary(kernels: Kernels, factor: int) -> Inversion:
    modulus = kernels.modulus

    def halve(code: WordProgram) -> Number:
        return number.shift_right(code, number.load(code, "a->w", modulus.limit), 1)

    _define_integers(kernels)
    kernels.define("integer_halve", kernels.program(halve))
    return Inversion("binary", "binary (Guide to ECC, Algorithm 2.22)", False)


def _kaliski(kernels: Kernels, factor: int) -> Inversion:
    modulus, p = kernels.modulus, kernels.modulus.p
    if modulus.bits > _KALISKI_MOST_BITS:
        raise UnsupportedError(f"kaliski's table is too large above {_KALISKI_MOST_BITS} bits")
    _define_integers(kernels)
    least = 0 if modulus.array else modulus.bits - 2
    table = [pow(factor, 3, p) * pow(2, -least, p) % p]
    for _ in range(least, 2 * modulus.bits):
        table.append(table[-1] * (p + 1) // 2 % p)
    return Inversion("kaliski", "Kaliski's almost-inverse", False, {"least": least, "table": table})


def _euclid(kernels: Kernels, factor: int) -> Inversion:
    if kernels.modulus.words > 1:
        raise UnsupportedError("euclid needs a prime of one word")
    return Inversion("euclid", "extended Euclid", False)


def _fermat(kernels: Kernels, factor: int) -> Inversion:
    if kernels.modulus.array:
        raise UnsupportedError("fermat's addition chain needs a modulus known at compile time")
    return Inversion("fermat", "Fermat", True, {"chain": chain(kernels.modulus.p - 2)})


INVERSIONS = {
    "safegcd": _safegcd,
    "bingcd": _bingcd,
    "binary": _binary,
    "kaliski": _kaliski,
    "euclid": _euclid,
    "fermat": _fermat,
}
