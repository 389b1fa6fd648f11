"""Multiplies modulo large primes: one row is unrolled, and the template prime/loops repeats it."""

from itertools import pairwise

from fieldgen.fields.modulus import Modulus
from fieldgen.fields.prime.kernels import Kernels
from fieldgen.fields.prime.products import schoolbook
from fieldgen.fields.prime.reductions import fold
from fieldgen.fields.prime.reductions.montgomery import Montgomery
from fieldgen.fields.prime.variant import PrimeVariant
from fieldgen.ir.function import Function, Part
from fieldgen.ir.types import ELEMENT, ONE_WORD, WIDE_VALUE, WORDS
from fieldgen.ir.word import Number, WordProgram, number

_ROW_LENGTHS = 4


def can_serve(variant: PrimeVariant) -> bool:
    by_rows = variant.product in (None, "schoolbook")
    return by_rows and variant.reduction in (None, "montgomery", "pseudo-mersenne")


def prefers_folding(modulus: Modulus, variant: PrimeVariant) -> bool:
    if variant.reduction or modulus.array:
        return False
    return fold.offset(modulus).bit_length() <= 2 * modulus.word_bits


def _words(code: WordProgram, array: str, count: int) -> Number:
    return number.bounded(code, code.load(array, count))


def _row(kernels: Kernels, length: int) -> Function:
    code = kernels.target.program()
    total, x = _words(code, "t", length), _words(code, "x", length)
    total = number.add_row(code, total, x, code.argument("y"))
    code.store("t", total.padded(length + 1), separate=True)
    summary = f"t[0..{length}] = t[0..{length - 1}] + x[0..{length - 1}] y"
    inputs = {"x": WORDS, "y": ONE_WORD}
    return kernels.function(Function(f"row{length}", summary, {"t": WORDS}, inputs), code)


def _finish_square(kernels: Kernels) -> Function:
    largest = (kernels.modulus.limit - 1) ** 2

    def emit(code: WordProgram) -> Number:
        a = kernels.modulus.element(code, "a")
        return schoolbook.double_and_add_squares(code, number.load(code, "t", largest // 2), a)

    summary, inputs = "r = 2t + the squares of a's words.", {"a": ELEMENT, "t": WORDS}
    declared = Function(
        "finish_square", summary, {"r": WIDE_VALUE}, inputs, requires={"t": largest // 2}
    )
    return kernels.function(declared, kernels.program(emit, wide=True, separate=True))


def _clear_word(kernels: Kernels) -> Function:
    """Returns one row of Montgomery's reduction. Its carry goes in the word that it has cleared."""
    modulus, n = kernels.modulus, kernels.modulus.words
    code = kernels.target.program()
    total = _words(code, "t", n)
    quotient = Montgomery(modulus).quotient(code, total, 1).word(0)
    words = number.add_row(code, total, modulus.value(code), quotient).padded(n + 1)
    code.store("t", [words[n], *words[1:n]], separate=True)
    summary = (
        f"Adds the multiple of p that clears t[0] to t[0..{n - 1}], and puts the carry in t[0]."
    )
    return kernels.function(Function("clear_word", summary, {"t": WORDS}), code)


def _finish_reduction(kernels: Kernels) -> Function:
    modulus, n = kernels.modulus, kernels.modulus.words

    def emit(code: WordProgram) -> Number:
        words = code.load("t", 2 * n)
        halves = number.bounded(code, words[:n]), number.bounded(code, words[n:])
        total = number.bounded(code, number.add(code, *halves).words, 2 * modulus.limit - 1)
        return modulus.canonical(code, total)

    summary = "r = the sum of t's halves mod p, for a sum below 2p."
    declared = Function("finish_reduction", summary, {"r": ELEMENT}, {"t": WORDS})
    return kernels.function(declared, kernels.program(emit, separate=True))


def square_rows(words: int) -> list[tuple[int, int, int]]:
    """Returns (length, first, end) for each of a few lengths of row, the longest first.

    Word i of a square is multiplied by the words - 1 - i above it, in the shortest row that fits.
    """
    lengths = [-(-words * i // _ROW_LENGTHS) for i in range(_ROW_LENGTHS, -1, -1)]
    return [(n, max(0, words - 1 - n), words - 1 - shorter) for n, shorter in pairwise(lengths)]


def parts(kernels: Kernels, montgomery: bool) -> list[Part]:
    """Returns imul and isqr, and perhaps reduce."""
    rows = square_rows(kernels.modulus.words)
    operations = ("imul", "isqr", "reduce") if montgomery else ("imul", "isqr")
    return [
        *(_row(kernels, length) for length, _, _ in reversed(rows)),
        *kernels.template("prime/loops", *operations, rows=rows, montgomery=montgomery),
        _finish_square(kernels),
        *([_clear_word(kernels), _finish_reduction(kernels)] if montgomery else []),
    ]
