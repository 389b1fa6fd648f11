"""Reduces by Montgomery's method on a staggered sum, which suits a GPU's wide multiply-add."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest

from fieldgen.fields.prime.products import Product, staggered
from fieldgen.fields.prime.reductions.base import Reduction
from fieldgen.ir.word import number
from fieldgen.ir.word.number import Number
from fieldgen.ir.word.program import Value, WordProgram
from fieldgen.ir.word.staggered import StaggeredSum

Row = tuple[Number, Value, int]  # The arguments of StaggeredSum.add_row.


@dataclass(frozen=True)
class StaggeredMontgomery(Reduction):
    """All steps but the last `quotients` use x / 2^w = (x >> w) + x[0] (2^-w mod p).

    Such a step needs no quotient word, and so one product less. It leaves the sum a word longer,
    which the ordinary steps at the end take back: one leaves it below 3p, and two below 2p.
    """

    quotients: int = 2

    @property
    def name(self) -> str:
        return f"montgomery{'-interleaved' * self.interleaved}-staggered{self.quotients}"

    @property
    def description(self) -> str:
        return f"Montgomery, {'interleaved' if self.interleaved else 'separate'}, staggered"

    @property
    def factor(self) -> int:
        return 1 << (self.modulus.words * self.modulus.word_bits)

    def _divided(self, code: WordProgram, total: StaggeredSum, rows: Iterable[Row]) -> Number:
        """Returns the sum over the factor modulo p, adding one of the rows before each step."""
        p, words, base = self.modulus.p, self.modulus.words, 1 << code.word_bits
        for step, row in zip_longest(range(words), rows):
            total.low_word()  # Its carry rides on the next chain.
            if row:
                total.add_row(*row)
            if step < words - self.quotients or p % base == base - 1:
                total.add_row(number.constant(code, pow(base, -1, p)), total.shift_out())
            else:
                quotient = code.mul_low(total.low_word(), -pow(p, -1, base) % base)
                total.add_row(self.modulus.value(code), quotient)
                total.shift_out()
        return total.merged()

    def reduce(self, code: WordProgram, x: Number) -> Number:
        bits = self.factor.bit_length() - 1
        lower = self._divided(code, StaggeredSum(code, number.low_bits(code, x, bits)), ())
        upper = number.shift_right(code, x, bits)
        return self.modulus.canonical(code, number.add(code, lower, upper))

    def multiply(self, code: WordProgram, a: Number, b: Number, product: Product) -> Number:
        if not self.interleaved:
            return super().multiply(code, a, b, product)
        rows = ((a, word, 0) for word in b.words)
        return self.modulus.canonical(code, self._divided(code, StaggeredSum(code), rows))

    def square(self, code: WordProgram, a: Number, product: Product) -> Number:
        if not self.interleaved:
            return super().square(code, a, product)
        rows = zip(staggered.doubled_rows(code, a), a.words, range(len(a)), strict=True)
        return self.modulus.canonical(code, self._divided(code, StaggeredSum(code), rows))
