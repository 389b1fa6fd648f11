"""Multiplies by operand scanning into a staggered sum, which suits a GPU's wide multiply-add."""

from collections.abc import Iterator

from fieldgen.fields.prime.products import schoolbook
from fieldgen.ir.word import number
from fieldgen.ir.word.number import Number
from fieldgen.ir.word.program import WordProgram
from fieldgen.ir.word.staggered import StaggeredSum


def _total(code: WordProgram, rows: Iterator[tuple[Number, int]], factors: Number) -> Number:
    total = StaggeredSum(code)
    for (row, offset), factor in zip(rows, factors.words, strict=False):
        total.add_row(row, factor, offset)
    return total.merged()


def multiply(code: WordProgram, a: Number, b: Number) -> Number:
    """Returns ab."""
    product = _total(code, ((a, i) for i in range(len(b))), b)
    return number.bounded(code, product.words, a.bound * b.bound)


def square(code: WordProgram, a: Number) -> Number:
    """Returns a^2 as twice the products of different words, plus the squares of the words."""
    width = code.word_bits
    rows = ((number.shift_right(code, a, (i + 1) * width), 2 * i + 1) for i in range(len(a) - 1))
    return schoolbook.double_and_add_squares(code, _total(code, rows, a), a)


def doubled_rows(code: WordProgram, a: Number) -> Iterator[Number]:
    """Yields, for each word i of a, that word and twice those above it.

    The square is the sum of each such row times word i, shifted up by 2i words.
    """
    twice = number.shift_left(code, a, 1)
    for i, word in enumerate(a.words):
        yield number.bounded(code, [word, code.shl(a.word(i + 1), 1), *twice.words[i + 2 :]])


def doubled_square(code: WordProgram, a: Number) -> Number:
    """Returns a^2, doubling the operand and not the sum. This pays if a has a spare bit."""
    rows = ((row, 2 * i) for i, row in enumerate(doubled_rows(code, a)))
    return number.bounded(code, _total(code, rows, a).words, a.bound**2)
