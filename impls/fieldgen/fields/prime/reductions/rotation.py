"""Reduces by Montgomery's method for p = 2^k - 1, where halving is a rotation."""

from dataclasses import dataclass

from fieldgen.fields.modulus import Modulus
from fieldgen.fields.prime.reductions import fold
from fieldgen.fields.prime.reductions.base import Reduction
from fieldgen.ir.word import Number, WordProgram, number


def applies(modulus: Modulus) -> bool:
    return modulus.words > 1 and fold.offset(modulus) == 1


@dataclass(frozen=True)
class Rotation(Reduction):
    """A rotation does the work of one fold, but shifts the lower half, which is ready first."""

    name = "rotation"
    description = "Montgomery, by a rotation"

    @property
    def factor(self) -> int:
        return self.modulus.radix

    def reduce(self, code: WordProgram, x: Number) -> Number:
        """Returns x / 2^(k+s) mod p, where k + s is the length of an element's words.

        With x = l + 2^s m + 2^(k+s) u and 2^k = 1, that is (2^(k-s) l + u) + m. Both terms have k
        bits, and u < 2^(k-s) - 1 or m < p, since x < p 2^k. So their sum is below 2p.
        """
        k = self.modulus.bits
        s = self.modulus.words * code.word_bits - k
        code.note(f"the lowest {s} bits go above the upper half")
        upper = number.shift_right(code, x, k + s)
        lowest = number.shift_left(code, number.low_bits(code, x, s), k - s)
        joined = [code.or_(upper.word(i), lowest.word(i)) for i in range(self.modulus.words)]
        code.note(f"add the {k} bits between")
        middle = number.shift_right(code, number.low_bits(code, x, k + s), s)
        code.folds.append(middle.words)
        return fold.settle(code, self.modulus, number.bounded(code, joined), middle, carry=1)
