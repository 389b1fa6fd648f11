"""Product scanning (Guide to ECC, Algorithms 2.10 and 2.13)."""

from collections.abc import Iterator

from fieldgen.ir.word import number
from fieldgen.ir.word.number import Number
from fieldgen.ir.word.program import Value, WordProgram


def diagonal(k: int, a: Number, b: Number) -> Iterator[tuple[int, int]]:
    """The pairs of word indexes whose product falls in column k."""
    return ((i, k - i) for i in range(max(0, k - len(b) + 1), min(k + 1, len(a))))


class Column:
    """An accumulator of three words."""

    def __init__(self, code: WordProgram) -> None:
        self.code = code
        self.total = number.ZERO

    def add_product(self, a: Value, b: Value) -> None:
        self.total = number.add_row(self.code, self.total, number.bounded(self.code, [a]), b)

    def add_twice(self, other: "Column") -> None:
        twice = number.add(self.code, other.total, other.total)
        self.total = number.add(self.code, self.total, twice)

    def shift_out(self) -> Value:
        low = self.total.word(0)
        self.total = number.shift_right(self.code, self.total, self.code.word_bits)
        return low


def multiply(code: WordProgram, a: Number, b: Number) -> Number:
    column = Column(code)
    product = []
    for k in range(len(a) + len(b) - 1):
        code.note(f"column {k}")
        for i, j in diagonal(k, a, b):
            column.add_product(a.words[i], b.words[j])
        product.append(column.shift_out())
    return number.bounded(code, [*product, *column.total.words], a.bound * b.bound)


def square(code: WordProgram, a: Number) -> Number:
    """A column's products of different words are summed first, so that it doubles only once."""
    column = Column(code)
    product = []
    for k in range(2 * len(a) - 1):
        code.note(f"column {k}")
        cross = Column(code)
        for i, j in diagonal(k, a, a):
            if i < j:
                cross.add_product(a.words[i], a.words[j])
            elif i == j:
                column.add_product(a.words[i], a.words[i])
        column.add_twice(cross)
        product.append(column.shift_out())
    return number.bounded(code, [*product, *column.total.words], a.bound**2)
