"""Large primes: one row is unrolled, and templates/loops.h.j2 repeats it."""

from fieldgen.fields.prime.kernels import Kernels
from fieldgen.fields.prime.modulus import Modulus
from fieldgen.fields.prime.products import schoolbook
from fieldgen.fields.prime.reductions import fold
from fieldgen.fields.prime.reductions.montgomery import Montgomery
from fieldgen.fields.prime.variant import Variant
from fieldgen.ir.word import number
from fieldgen.ir.word.number import Number
from fieldgen.ir.word.program import WordProgram

_ROW_LENGTHS = 4


def can_serve(variant: Variant) -> bool:
    by_rows = variant.product in (None, "schoolbook")
    return by_rows and variant.reduction in (None, "montgomery", "pseudo-mersenne")


def prefers_folding(modulus: Modulus, variant: Variant) -> bool:
    if variant.reduction or modulus.array:
        return False
    return fold.offset(modulus).bit_length() <= 2 * modulus.word_bits


def _words(code: WordProgram, array: str, count: int) -> Number:
    return number.bounded(code, code.load(array, count))


def _row(kernels: Kernels, length: int) -> WordProgram:
    code = kernels.target.program()
    total, x = _words(code, "t", length), _words(code, "x", length)
    total = number.add_row(code, total, x, code.argument("y"))
    code.store("t", total.padded(length + 1), separate=True)
    return code


def define_products(kernels: Kernels) -> list[int]:
    """Gives the lengths of the rows. Squaring rounds its shrinking rows up to one of them."""
    modulus = kernels.modulus
    lengths = [-(-modulus.words * i // _ROW_LENGTHS) for i in range(1, _ROW_LENGTHS + 1)]
    for length in lengths:
        kernels.define(f"row{length}", _row(kernels, length))

    def finish(code: WordProgram) -> Number:
        a = modulus.element(code, "a")
        return schoolbook.double_and_add_squares(code, number.load(code, "t", a.bound**2 // 2), a)

    kernels.define("finish_square", kernels.program(finish, wide=True, separate=True))
    return lengths


def define_montgomery(kernels: Kernels) -> int:
    """Gives the factor. Each row leaves its carry word in the word that it has cleared."""
    modulus, n = kernels.modulus, kernels.modulus.words
    reduction = Montgomery(modulus)
    code = kernels.target.program()
    total = _words(code, "t", n)
    quotient = reduction.quotient(code, total, 1).word(0)
    words = number.add_row(code, total, modulus.value(code), quotient).padded(n + 1)
    code.store("t", [words[n], *words[1:n]], separate=True)
    kernels.define("clear_word", code)

    def finish(code: WordProgram) -> Number:
        words = code.load("t", 2 * n)
        halves = number.bounded(code, words[:n]), number.bounded(code, words[n:])
        total = number.bounded(code, number.add(code, *halves).words, 2 * modulus.limit - 1)
        return modulus.canonical(code, total)

    kernels.define("finish_reduction", kernels.program(finish, separate=True))
    return reduction.factor
