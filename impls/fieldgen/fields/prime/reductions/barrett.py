"""Reduces by Barrett's method (Guide to ECC, Algorithm 2.14), with Note 2.15's partial products."""

from dataclasses import dataclass
from fractions import Fraction

from fieldgen.fields.prime.reductions.base import Reduction
from fieldgen.ir.word import Number, WordProgram, number


@dataclass(frozen=True)
class Barrett(Reduction):
    name = "barrett"
    description = "Barrett"

    def _quotient(self, code: WordProgram, x: Number) -> tuple[Number, Fraction]:
        """Returns an estimate q of x / p from below, and an e with x / p - q < e.

        With b the word's radix and mu = b^2k / p rounded down, q is (x / b^(k-1)) mu / b^(k+1).
        Each thing left out of it adds one term to e. The remainder x - qp is then below ep.
        """
        p, k, width = self.modulus.p, self.modulus.words, code.word_bits
        mu, excess = divmod(1 << (2 * k * width), p)
        total = number.ZERO
        for i, word in enumerate(x.words[k - 1 :]):
            skipped = max(0, k - 1 - i)
            upper = number.constant(code, mu >> (skipped * width))
            total = number.add_row(code, total, upper, word, i + skipped - (k - 1))
        error = (
            1  # the last rounding down
            + Fraction(x.bound * excess, p << (2 * k * width))  # the rounding of mu
            + Fraction((1 << ((k - 1) * width)) - 1, p)  # the low words of x
            + Fraction(k - 1, 1 << width)  # columns below k - 1: a row loses less than 1 / b
        )
        quotient = number.shift_right(code, total, 2 * width)
        return number.bounded(code, quotient.words, x.bound // p), error

    def reduce(self, code: WordProgram, x: Number) -> Number:
        p, width = self.modulus.p, code.word_bits
        code.note("estimate the quotient")
        quotient, error = self._quotient(code, x)
        limit = min(x.bound, int(error * p))
        count = number.word_count(limit, width)
        code.note("subtract that multiple of p, in the low words only")
        multiple = number.ZERO
        for i, word in enumerate(quotient.words[:count]):
            lower = number.constant(code, p % (1 << ((count - i) * width)))
            multiple = number.add_row(code, multiple, lower, word, i)
            multiple = number.low_bits(code, multiple, count * width)
        words, _ = number.sub_words(code, x.padded(count), multiple.padded(count))
        return self.modulus.canonical(code, number.bounded(code, words, limit))
