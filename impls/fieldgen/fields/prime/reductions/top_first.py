"""Reduces modulo a pseudo-Mersenne prime from the top, so that one pass over the words suffices."""

from dataclasses import dataclass

from fieldgen.fields.modulus import Modulus
from fieldgen.fields.prime.products import Product
from fieldgen.fields.prime.reductions import fold
from fieldgen.fields.prime.reductions.base import Reduction
from fieldgen.ir.word import Number, Value, WordProgram, Words, number


def _factor(modulus: Modulus) -> int:
    """Returns R mod p, by which a word of the upper half is multiplied as it comes back."""
    return fold.offset(modulus) << (modulus.words * modulus.word_bits - modulus.bits)


def applies(modulus: Modulus) -> bool:
    """Returns whether the factor f = 2^s c, for s spare bits, has less than half a word's bits.

    The top word times f then passes 2^k fewer than 2^s (f + 1) times, which come back as less than
    f (f + 1): one word. The other upper words add less than fR / 2^w < p.
    """
    return modulus.words > 2 and _factor(modulus).bit_length() < modulus.word_bits // 2


@dataclass(frozen=True)
class TopFirst(Reduction):
    """Folding the top word first says how much passes 2^k, to within one p. That comes back at
    the bottom, in the same pass as the other upper words.

    `interleaved` takes the top word from the top words' product, before any carry reaches it.
    After the shorter product of `sqr`, only that measures faster than two folds.
    """

    description = "pseudo-Mersenne"

    @property
    def name(self) -> str:
        return "top-first" + "-early" * self.interleaved

    @property
    def suits_squares(self) -> bool:
        """Returns whether `square` can fold early; it doubles the top word, in a spare bit."""
        return self.interleaved and self.modulus.bits % self.modulus.word_bits > 0

    def _folded(self, code: WordProgram, x: Number, top: Value) -> Number:
        """Returns the residue of x plus `top` in the highest word of the upper half."""
        modulus, last = self.modulus, self.modulus.words - 1
        code.note("fold the top word")
        code.folds.append([top])
        head, tail = number.bounded(code, [x.word(last)]), number.bounded(code, [top])
        return self._one_pass(code, x, number.add_row(code, head, tail, _factor(modulus)))

    def _one_pass(self, code: WordProgram, x: Number, head: Number) -> Number:
        """Returns the residue of x, with `head` in place of the highest word of its lower half."""
        modulus, last = self.modulus, self.modulus.words - 1
        at = modulus.bits - last * code.word_bits
        code.note(f"fold what passes 2^{modulus.bits}, and the other upper words")
        over = number.shift_right(code, head, at)
        upper = number.shift_right(code, x, modulus.words * code.word_bits)
        code.folds += [over.words, upper.words]
        back = code.mul_low(over.word(0), fold.offset(modulus))
        total = number.bounded(code, [*x.padded(last), number.low_bits(code, head, at).word(0)])
        total = number.add_row_between(code, total, upper, _factor(modulus), under=back)
        return modulus.canonical(code, total)

    def reduce(self, code: WordProgram, x: Number) -> Number:
        top = 2 * self.modulus.words - 1
        return self._folded(code, number.low_bits(code, x, top * code.word_bits), x.word(top))

    def multiply(self, code: WordProgram, a: Number, b: Number, product: Product) -> Number:
        if not self.interleaved:
            return super().multiply(code, a, b, product)
        last = self.modulus.words - 1
        x = product.multiply(code, a, number.bounded(code, b.words[:last]))
        code.note(f"row {last}, without the upper word of its top product")
        low, high = code.mul(a.word(last), b.word(last))
        lower = number.bounded(code, a.words[:last])
        x = number.add_row_between(code, x, lower, b.word(last), last, over=low)
        return self._folded(code, x, high)

    def square(self, code: WordProgram, a: Number, product: Product) -> Number:
        if not self.suits_squares:
            return super().square(code, a, product)
        last = self.modulus.words - 1
        lower, top = number.bounded(code, a.words[:last]), a.word(last)
        x = product.square(code, lower)
        code.note("the top word times twice the words below it, and the lower word of its square")
        low, high = code.mul(top, top)
        x = number.add_row_between(code, x, lower, code.shl(top, 1), last, over=low)
        return self._folded(code, x, high)


@dataclass(frozen=True)
class TopAhead(TopFirst):
    """Folds the whole product of the top words while the other products are still being summed.

    With a spare bit in p, those others fit 2n - 1 words. So no word is held aside during the last
    row, and no carry passes it.
    """

    @property
    def name(self) -> str:
        return "top-first-ahead"

    @property
    def suits_products(self) -> bool:
        """Returns whether the folded product takes three words. With two, mul measures slower."""
        width = self.modulus.word_bits
        return 2 * (self.modulus.bits % width) + _factor(self.modulus).bit_length() > 2 * width

    def _add_top(self, code: WordProgram, x: Number, top: Words) -> Number:
        code.note("fold the product of the top words")
        code.folds.append(top)
        offset = self.modulus.words - 2
        return number.add_row(code, x, number.bounded(code, top), _factor(self.modulus), offset)

    def _finish(self, code: WordProgram, x: Number, a: Number, factor: Value) -> Number:
        last = self.modulus.words - 1
        code.note(f"row {last}, without the top word")
        x = number.add_row(code, x, number.bounded(code, a.words[:last]), factor, last)
        return self._one_pass(code, x, number.bounded(code, [x.word(last)]))

    def multiply(self, code: WordProgram, a: Number, b: Number, product: Product) -> Number:
        last, x = self.modulus.words - 1, number.ZERO
        for i in range(last):
            code.note(f"row {i}")
            x = number.add_row(code, x, a, b.word(i), i)
            if i == 0:
                x = self._add_top(code, x, code.mul(a.word(last), b.word(last)))
        return self._finish(code, x, a, b.word(last))

    def square(self, code: WordProgram, a: Number, product: Product) -> Number:
        last = self.modulus.words - 1
        top = code.mul(a.word(last), a.word(last))
        x = self._add_top(code, product.square(code, number.bounded(code, a.words[:last])), top)
        return self._finish(code, x, a, code.shl(a.word(last), 1))
