"""Computes modulo p = 2^k - c in limbs of up to 31 bits, by folding the upper half of a product.

No product waits for a quotient, as it does in Montgomery's method.
"""

from dataclasses import dataclass

from fieldgen.fields.lanes.limbs import Columns, Limbs, Number
from fieldgen.ir.lane.program import LaneProgram

# What overflows the top limb is below 2^64. Times c, it must stay well below p.
_ROOM_BITS = 68


def applies(p: int) -> bool:
    """Returns whether c fits a word, and two folds suffice."""
    length = ((1 << p.bit_length()) - p).bit_length()
    return length <= min(64, p.bit_length() - _ROOM_BITS)


@dataclass(frozen=True)
class Folded(Limbs):
    """Elements are held as they are."""

    form = "folded"

    @property
    def factor(self) -> int:
        return 1

    def _fold(self, code: LaneProgram, to: Columns, x: Number, place: int) -> None:
        """Adds to the columns a number that is congruent to x 2^place."""
        for i, limb in enumerate(x):
            for k, digit in enumerate(self._digits(pow(2, place + self.bits * i, self.p))):
                if digit and limb.high:
                    self._add_product(code, to, k, limb, digit)

    def _bound(self, x: Number) -> int:
        return sum(limb.high << self.bits * i for i, limb in enumerate(x))

    def _reduced(self, code: LaneProgram, columns: Columns) -> Number:
        """Returns the product's residue: the upper columns fold, and then the bits above p."""
        count = self.count
        upper = [self._summed(code, columns, k) for k in range(count, 2 * count)]
        upper = self._carried(code, upper, (self.ceiling - 1) ** 2 // self.radix)
        self._fold(code, columns, upper, self.bits * count)
        x = [self._summed(code, columns[:count], k) for k in range(count)]

        # Only those columns carry now whose excess is a large part of p.
        first = max(i for i in range(count) if self._bound(x[:i]) < self.p // 4)
        for i in range(first, count - 1):
            x[i + 1] = code.add(x[i + 1], code.shift_right(x[i], self.bits))
            x[i] = code.low_bits(x[i], self.bits)
        kept = max(0, self.p.bit_length() - self._top_shift)
        above, x[-1] = code.shift_right(x[-1], kept), code.low_bits(x[-1], kept)
        limbs = [above]
        while limbs[-1].high >> 32:
            limbs[-1:] = code.low_bits(limbs[-1], self.bits), code.shift_right(limbs[-1], self.bits)
        again: Columns = [[] for _ in x]
        self._fold(code, again, limbs, self._top_shift + kept)
        x = [self._summed(code, again, k, start) for k, start in enumerate(x)]
        return self.below(code, x, self._bound(x), self.ceiling)
