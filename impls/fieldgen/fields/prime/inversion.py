"""Builds each inversion from a template, and the constants and word programs that it needs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from fieldgen.algebra.chain import ChainLink, chain
from fieldgen.fields.field import OPERATIONS
from fieldgen.fields.modulus import Modulus
from fieldgen.fields.prime.kernels import Kernels
from fieldgen.ir.function import Function, Part
from fieldgen.ir.word import Number, WordProgram, number
from fieldgen.spec import UnsupportedError
from fieldgen.targets import cores

_KALISKI_MOST_BITS = 1024
_LEAST_GROWING_LIMBS = 3


@dataclass(frozen=True)
class Inversion:
    """The `parts` define inv and div.

    `chain` is any addition chain that they give to `power`, and `corrections` the length of any
    table that `set_modulus` must fill.
    """

    description: str
    parts: list[Part]
    chain: Sequence[ChainLink] = ()
    corrections: int = 0


def _parts(kernels: Kernels, name: str, constant_time: bool, **values: object) -> list[Part]:
    timing = "Constant time." if constant_time else "Variable time."
    summary = f"r = 1/a, and 0 for a = 0. {timing}"
    inv = replace(OPERATIONS["inv"], summary=summary, constant_time=constant_time)
    div = replace(OPERATIONS["div"], summary=f"r = a/b, and 0 for b = 0. {timing}")
    inverse = kernels.template(f"prime/inverse_{name}", inv, **values)
    return inverse + kernels.template("field/divide", div)


def _run_length(modulus: Modulus) -> int:
    """Returns the steps in a run, whose matrix row fits a word. Three runs make a batch."""
    return (modulus.word_bits - 4) // 3


def _signed_limbs(kernels: Kernels, factor: int) -> dict[str, object]:
    """Returns the values of signed_limbs.h.j2, which works on M limbs of L bits.

    The modulus gets `digits` of either sign, so that most of a special prime's are zero.
    The cofactors stay below p for the first `growing` batches, which therefore neither reduce nor
    divide them. A product by `rescale` makes up for that.
    """
    modulus = kernels.modulus
    bits = 3 * _run_length(modulus)
    count = 1 + -(-max(0, modulus.bits - (modulus.word_bits - 2)) // bits)
    digits, rest, half = [], modulus.p, 1 << (bits - 1)
    for _ in range(count - 1):
        digits.append((rest + half) % (2 * half) - half)
        rest = (rest - digits[-1]) >> bits
    growing = count - 1 if count >= _LEAST_GROWING_LIMBS and not modulus.array else 0
    return {
        "L": bits,
        "M": count,
        "digits": [*digits, rest],
        "growing": growing,
        "rescale": factor**3 * pow(2, -bits * growing, modulus.p) % modulus.p,
        "assembly": kernels.target.name == "x86-64",
    }


def _safegcd(kernels: Kernels, factor: int) -> Inversion:
    modulus, run = kernels.modulus, _run_length(kernels.modulus)
    # This many half-delta steps always reach g = 0: the bound proved for s2n-bignum.
    steps = -(-(9437 * modulus.bits + 1) // 4096)
    runs = -(-steps // run)
    whole, rest = divmod(runs - 1, 3)  # batches of three runs, and then a last one of 1 to 3
    batches = {"S": run, "whole": whole, "last": rest + 1, "last_scale": 1 << run * (2 - rest)}
    last_steps = min(run, (steps - (runs - 1) * run + 1) // 2 * 2)  # assembly takes them in pairs
    batches["last_steps"] = last_steps
    parts = _parts(kernels, "safegcd", True, **batches, **_signed_limbs(kernels, factor))
    return Inversion(f"Bernstein-Yang, {(runs - 1) * run + last_steps} division steps", parts)


def has_quick_stein(kernels: Kernels) -> bool:
    """Returns whether Stein's steps are in assembly, where they beat every other inversion."""
    modulus = kernels.modulus
    is_word = modulus.words == 1 and modulus.word_bits == 64 and not modulus.array
    return is_word and kernels.target.name == "x86-64"


def _stein(kernels: Kernels, factor: int) -> Inversion:
    modulus = kernels.modulus
    if modulus.words > 1 or modulus.array:
        raise UnsupportedError("stein needs a fixed prime of one word")
    # The inverse of xF lacks F^2, and each of three products divides by F.
    rescale = factor**5 * pow(2, 1 - 2 * modulus.bits, modulus.p) % modulus.p
    parts = _parts(kernels, "stein", True, rescale=rescale, assembly=has_quick_stein(kernels))
    return Inversion("Stein's binary GCD", parts)


def _bingcd(kernels: Kernels, factor: int) -> Inversion:
    parts = _parts(kernels, "bingcd", False, **_signed_limbs(kernels, factor))
    return Inversion("Pornin's binary GCD", parts)


def _on_integers(
    kernels: Kernels, like: str, name: str, summary: str, operation: Callable[..., Number]
) -> Function:
    """Returns a function on plain integers within [0, p], with the parameters of `like`."""
    declared, limit = OPERATIONS[like], kernels.modulus.limit

    def emit(code: WordProgram) -> Number:
        return operation(code, *(number.load(code, name, limit) for name in declared.inputs))

    bounds = dict.fromkeys(declared.inputs, limit)
    declared = replace(declared, name=name, summary=summary, requires=bounds, ensures={"r": limit})
    return kernels.function(declared, kernels.program(emit))


def _integers(kernels: Kernels) -> list[Part]:
    add, sub = (
        "r = a + b as integers, for a sum of at most p.",
        "r = a - b as integers, for b <= a <= p.",
    )
    return [
        _on_integers(kernels, "add", "integer_add", add, number.add),
        _on_integers(kernels, "sub", "integer_sub", sub, number.sub),
        *kernels.template("prime/compare"),
    ]


def _binary(kernels: Kernels, factor: int) -> Inversion:
    summary, shift = (
        "r = a / 2 as integers, for an even a.",
        partial(number.shift_right, distance=1),
    )
    halve = _on_integers(kernels, "half", "integer_halve", summary, shift)
    parts = [*_integers(kernels), halve, *_parts(kernels, "binary", False)]
    return Inversion("binary (Guide to ECC, Algorithm 2.22)", parts)


def _kaliski(kernels: Kernels, factor: int) -> Inversion:
    modulus, p = kernels.modulus, kernels.modulus.p
    if modulus.bits > _KALISKI_MOST_BITS:
        raise UnsupportedError(f"kaliski's table is too large above {_KALISKI_MOST_BITS} bits")
    least = 0 if modulus.array else modulus.bits - 2
    table = [pow(factor, 3, p) * pow(2, -least, p) % p]
    for _ in range(least, 2 * modulus.bits):
        table.append(table[-1] * (p + 1) // 2 % p)
    parts = _integers(kernels) + _parts(kernels, "kaliski", False, least=least, table=table)
    return Inversion("Kaliski's almost-inverse", parts, corrections=len(table))


def _euclid(kernels: Kernels, factor: int) -> Inversion:
    if kernels.modulus.words > 1:
        raise UnsupportedError("euclid needs a prime of one word")
    return Inversion("extended Euclid", _parts(kernels, "euclid", False, factor=factor))


def _fermat(kernels: Kernels, factor: int) -> Inversion:
    if kernels.modulus.array:
        raise UnsupportedError("fermat's addition chain needs a modulus known at compile time")
    links = chain(kernels.modulus.p - 2, cores.SQUARE)
    return Inversion("Fermat", _parts(kernels, "fermat", True, chain=links), links)


INVERSIONS = {
    "safegcd": _safegcd,
    "stein": _stein,
    "bingcd": _bingcd,
    "binary": _binary,
    "kaliski": _kaliski,
    "euclid": _euclid,
    "fermat": _fermat,
}
