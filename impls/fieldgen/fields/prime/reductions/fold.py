"""Reduces modulo a pseudo-Mersenne p = 2^k - c: the part of x above 2^k comes back times c."""

from dataclasses import dataclass

from fieldgen.fields.modulus import Modulus
from fieldgen.fields.prime.reductions.base import Reduction
from fieldgen.fields.prime.reductions.multiples import add_multiple
from fieldgen.ir.word import Number, WordProgram, number


def offset(modulus: Modulus) -> int:
    """Returns the c with p = 2^k - c."""
    return (1 << modulus.bits) - modulus.p


def applies(modulus: Modulus) -> bool:
    """Returns whether c has at most about half of p's bits, so that a few folds suffice.

    A fold takes x to less than 2^k + cx / 2^k. With c <= 2^k / 4, that shrinks any x >= 2p.
    """
    return offset(modulus).bit_length() <= min(modulus.bits // 2 + 1, max(1, modulus.bits - 2))


def settle(
    code: WordProgram, modulus: Modulus, low: Number, biased: Number, carry: int = 0
) -> Number:
    """Returns x mod p for x < 2p, given x + c as low + biased + carry.

    x + c < 2^(k+1) - c has bit k set just if x >= p, and the bits below are then x - p. If not they
    are x + c, and c is taken back. Either way the result is below p.
    """
    c = number.constant(code, offset(modulus))
    total = number.add(code, low, biased, carry)
    code.note("take c back unless the sum reached 2^k")
    reached = code.narrow(number.shift_right(code, total, modulus.bits).word(0), 1)
    back = [code.xor(reached, 1)] if c.bound == 1 else code.select(reached, c.words, [0] * len(c))
    kept = number.low_bits(code, total, modulus.bits)
    return number.sub(code, kept, number.bounded(code, back), modulus.p - 1)


@dataclass(frozen=True)
class Fold(Reduction):
    """Folds until less than 2p is left.

    `aligned` folds first at a word boundary, which needs no shifting of the upper half. `shifts`
    multiplies by a sparse c without products. `biased` ends with `settle`, which takes fewer
    instructions than a subtraction and a choice, but longer.
    """

    aligned: bool = False
    shifts: bool = False
    biased: bool = False

    description = "pseudo-Mersenne"

    @property
    def name(self) -> str:
        options = "-aligned" * self.aligned + "-shifts" * self.shifts + "-biased" * self.biased
        return f"fold{options}"

    def _fold(self, code: WordProgram, x: Number, bits: int) -> Number:
        code.note(f"fold at 2^{bits}")
        high, low = number.shift_right(code, x, bits), number.low_bits(code, x, bits)
        code.folds.append(high.words)
        factor = offset(self.modulus) << (bits - self.modulus.bits)
        return add_multiple(code, low, high, factor, self.shifts)

    def _last_fold(self, code: WordProgram, x: Number) -> Number:
        modulus, c = self.modulus, offset(self.modulus)
        code.note(f"fold at 2^{modulus.bits}, and add c")
        high = number.shift_right(code, x, modulus.bits)
        low = number.low_bits(code, x, modulus.bits)
        code.folds.append(high.words)
        if c == 1:
            return settle(code, modulus, low, high, carry=1)
        high = number.add(code, high, number.constant(code, 1))
        return settle(code, modulus, low, add_multiple(code, number.ZERO, high, c, self.shifts))

    def reduce(self, code: WordProgram, x: Number) -> Number:
        modulus, k = self.modulus, self.modulus.bits
        boundary = modulus.words * code.word_bits
        if self.aligned and x.bound >> boundary:
            x = self._fold(code, x, boundary)
        while x.bound >= 2 * modulus.p:
            if self.biased and (1 << k) + (x.bound >> k) * offset(modulus) <= 2 * modulus.p:
                return self._last_fold(code, x)
            x = self._fold(code, x, k)
        return modulus.canonical(code, x)


@dataclass(frozen=True)
class SideBySide(Reduction):
    """For p = 2^k - 1 in one word, makes the folded sum and that sum less p in the same cycle.

    With x = l + 2^k h < p 2^k, the sum l + h is below 2p. Setting the bits of x from k up gives
    l - 2^k in two's complement, so adding h + 1 gives l + h - p, with a carry unless that is
    negative. It takes two more instructions than `Fold`, so only squares, which come in chains,
    use it.
    """

    name = "fold-side-by-side"
    description = "pseudo-Mersenne"

    @staticmethod
    def applies(modulus: Modulus) -> bool:
        return modulus.bits < modulus.word_bits and offset(modulus) == 1

    def reduce(self, code: WordProgram, x: Number) -> Number:
        p = self.modulus.p
        high = number.shift_right(code, x, self.modulus.bits).word(0)
        code.folds.append([high])
        low, lowered = code.and_(x.word(0), p), code.or_(x.word(0), code.ones - p)
        less_p, reached = code.add(lowered, high, 1)
        total = code.add(low, high)[0]
        return number.bounded(code, code.select(reached, [total], [less_p]), p - 1)
