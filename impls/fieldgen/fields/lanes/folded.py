"""Computes modulo p = 2^k - c in limbs, by folding the upper half of a product.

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
        while x[-1].high >> self.factor_bits:
            x = [*x[:-1], code.low_bits(x[-1], self.bits), code.shift_right(x[-1], self.bits)]
        for i, limb in enumerate(x):
            for k, digit in enumerate(self.digits(pow(2, place + self.bits * i, self.p))):
                self.add_product(code, to, k, limb, digit)

    def residue(self, code: LaneProgram, columns: Columns, bound: int) -> tuple[Number, int]:
        """Returns an uncarried residue: the upper columns fold, and then the bits above p."""
        count = self.count
        upper = [self.summed(code, columns, k) for k in range(count, 2 * count)]
        upper = self.carried(code, upper, bound // self.radix)
        # One more column takes what a full one passes on, and the high half of a product by IFMA.
        lower = [*columns[:count], []]
        self._fold(code, lower, upper, self.bits * count)
        *x, over = (self.summed(code, lower, k) for k in range(count + 1))

        # Only those columns carry now whose excess is a large part of p.
        first = max(i for i in range(count) if self.largest(x[:i]) < self.p // 4)
        for i in range(first, count - 1):
            x[i + 1] = code.add(x[i + 1], code.shift_right(x[i], self.bits))
            x[i] = code.low_bits(x[i], self.bits)
        kept = max(0, self.p.bit_length() - self.top_shift)
        above, x[-1] = code.shift_right(x[-1], kept), code.low_bits(x[-1], kept)
        above = code.add(above, code.shift_left(over, self.bits - kept))
        again: Columns = [[] for _ in x]
        self._fold(code, again, [above], self.top_shift + kept)
        x = [self.summed(code, again, k, start) for k, start in enumerate(x)]
        return x, self.largest(x)
