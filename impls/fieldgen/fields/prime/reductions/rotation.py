"""Montgomery reduction for p = 2^k - 1, where dividing by a power of two is a rotation."""

from dataclasses import dataclass

from fieldgen.fields.prime.modulus import Modulus
from fieldgen.fields.prime.reductions import fold
from fieldgen.fields.prime.reductions.base import Reduction
from fieldgen.ir.word import number
from fieldgen.ir.word.number import Number
from fieldgen.ir.word.program import WordProgram


def applies(modulus: Modulus) -> bool:
    return modulus.words > 1 and fold.offset(modulus) == 1


@dataclass(frozen=True)
class Rotation(Reduction):
    """It does the work of one fold, but shifts the lower half, which is ready first."""

    name = "rotation"
    description = "Montgomery, by a rotation"

    @property
    def factor(self) -> int:
        return self.modulus.radix

    def reduce(self, code: WordProgram, x: Number) -> Number:
        """With 2^(k + s) the factor, x is s bits, then k, then fewer than k - s."""
        k = self.modulus.bits
        s = self.modulus.words * code.word_bits - k
        code.note(f"the lowest {s} bits go above the upper half")
        upper = number.shift_right(code, x, k + s)
        lowest = number.shift_left(code, number.low_bits(code, x, s), k - s)
        joined = [code.or_(upper.word(i), lowest.word(i)) for i in range(self.modulus.words)]
        code.note(f"add the {k} bits between")
        middle = number.shift_right(code, number.low_bits(code, x, k + s), s)
        code.folds.append(middle.words)
        # The two are not both p, since x is below p 2^k.
        return fold.settle(code, self.modulus, number.bounded(code, joined), middle, carry=1)
