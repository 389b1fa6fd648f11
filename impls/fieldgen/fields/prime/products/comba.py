"""Scans products (Guide to ECC, Algorithms 2.10 and 2.13), in words or on an accumulator."""

from fieldgen.algebra.digits import diagonal
from fieldgen.ir.word import Number, Value, WordProgram, number
from fieldgen.ir.word.accumulator import Accumulator


class ColumnSum:
    """Sums a column in three words. Products that count twice are summed, then doubled once."""

    def __init__(self, code: WordProgram) -> None:
        self.code = code
        self.total = self.cross = number.ZERO

    @property
    def bound(self) -> int:
        return self.total.bound

    def add_product(self, a: Value, b: Value) -> None:
        self.total = number.add_row(self.code, self.total, number.bounded(self.code, [a]), b)

    def add_product_twice(self, a: Value, b: Value) -> None:
        self.cross = number.add_row(self.code, self.cross, number.bounded(self.code, [a]), b)

    def shift_out(self) -> Value:
        code, total = self.code, self.total
        if self.cross.bound:
            total = number.add(code, total, number.add(code, self.cross, self.cross))
        self.total, self.cross = number.shift_right(code, total, code.word_bits), number.ZERO
        return total.word(0)


ColumnType = type[ColumnSum] | type[Accumulator]


def _finished(column: ColumnSum | Accumulator, product: list[Value], limit: int) -> Number:
    while column.bound:
        product.append(column.shift_out())
    return number.bounded(column.code, product, limit)


def multiply(code: WordProgram, a: Number, b: Number, sum_in: ColumnType = ColumnSum) -> Number:
    column = sum_in(code)
    product = []
    for k in range(len(a) + len(b) - 1):
        code.note(f"column {k}")
        for i, j in diagonal(k, len(a), len(b)):
            column.add_product(a.words[i], b.words[j])
        product.append(column.shift_out())
    return _finished(column, product, a.bound * b.bound)


def square(code: WordProgram, a: Number, sum_in: ColumnType = ColumnSum) -> Number:
    column = sum_in(code)
    product = []
    for k in range(2 * len(a) - 1):
        code.note(f"column {k}")
        for i, j in diagonal(k, len(a), len(a)):
            if i < j:
                column.add_product_twice(a.words[i], a.words[j])
            elif i == j:
                column.add_product(a.words[i], a.words[i])
        product.append(column.shift_out())
    return _finished(column, product, a.bound**2)
