"""Computes modulo p on numbers that are not fully reduced. Each carries its bound."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from math import isqrt

from fieldgen.algebra.digits import split
from fieldgen.fields.modulus import Modulus
from fieldgen.fields.prime import reductions
from fieldgen.fields.prime.products import STRAIGHT_LINE
from fieldgen.fields.prime.reductions.base import Reduction
from fieldgen.fields.prime.reductions.fold import Fold, offset
from fieldgen.fields.prime.reductions.montgomery import Montgomery
from fieldgen.fields.prime.reductions.multiples import add_multiple
from fieldgen.ir.word import Number, Value, WordProgram, Words, number
from fieldgen.targets import cost

PRODUCT = STRAIGHT_LINE["schoolbook"]

# The reductions that take a number of any size, and end by calling `Modulus.canonical`.
_GENERAL = (Fold, Montgomery)

Lowering = Callable[[WordProgram, Reduction, Number, Number], Number]

_LOWERINGS: dict[str, Lowering] = {
    "mul": lambda code, form, a, b: form.multiply(code, a, b, PRODUCT),
    "sqr": lambda code, form, a, _: form.square(code, a, PRODUCT),
}


@dataclass(frozen=True)
class _Lenient(Modulus):
    """Makes a reduction stop before its last conditional subtraction."""

    def canonical(self, code: WordProgram, x: Number) -> Number:
        return x


@cache
def _forms(modulus: Modulus, factor: int, exact: bool) -> list[Reduction]:
    forms = [
        form
        for form in reductions.candidates(None, modulus, by_rows=True)
        if type(form) in _GENERAL and form.factor == factor
    ]
    lenient = _Lenient(modulus.p, modulus.word_bits)
    return forms if exact else [replace(form, modulus=lenient) for form in forms]


@cache
def _best_form(modulus: Modulus, factor: int, step: str, exact: bool) -> Reduction:
    def estimate(form: Reduction) -> float:
        code = WordProgram(modulus.word_bits, carry_flags=True)
        operands = modulus.element(code, "a"), modulus.element(code, "b")
        code.store("r", _LOWERINGS[step](code, form, *operands).words)
        return cost.estimate(code)

    forms = _forms(modulus, factor, exact)
    return min((form for form in forms if step == "mul" or not form.interleaved), key=estimate)


@dataclass(frozen=True)
class Loose:
    """An element x is held as some number that is congruent to x * factor.

    Operations take the `limit` that their result must not exceed, which is at least p - 1. Each is
    right for any operands below R, so the two limits below decide only how much work there is. R is
    2 to the length of an element's words, w the length of a word, and p = 2^k - c.
    """

    modulus: Modulus
    factor: int
    long_sums: bool = False  # whether to use `sum_limit`'s room

    @property
    def is_possible(self) -> bool:
        return bool(_forms(self.modulus, self.factor, True))

    @cached_property
    def full(self) -> int:
        """Returns R - 1, the largest number that has the words of an element."""
        return self.modulus.radix - 1

    @cached_property
    def factor_limit(self) -> int:
        """Returns the largest operand of a product for which the reduction needs no more work.

        Montgomery's (ab + qp) / R, with q < R, is below 2p if ab <= pR, so a and b may reach the
        root of pR. That helps only if it is at least 2p, so that results can be operands again. A
        fold takes any operand below R. But if the top words are half words, their product is one
        word; that is asked for where it still leaves room for 16p.
        """
        p = self.modulus.p
        if self.factor != 1:
            limit = isqrt(p * self.full)
            return limit if limit >= 2 * p else p - 1
        half_top_word = self.full >> self.modulus.word_bits // 2
        return half_top_word if half_top_word > 16 * p else self.full

    @cached_property
    def term_limit(self) -> int:
        """Returns the largest operand of a sum for which the sum is cheap to bring back.

        With room for 16p, four terms add up to an operand of a product as they are. Without room
        for 2p, terms are canonical. In between they are what a reduction leaves before its last
        subtraction: below 2p, or with a small c a last fold's 2^k + 2^(w-2). Two of the latter pass
        2^(k+1) by less than a word, so if that is R, `shrink` touches only the lowest word.
        """
        p = self.modulus.p
        if self.factor_limit > 16 * p:
            return self.factor_limit // 4
        if 2 * p > self.factor_limit:
            return p - 1
        just_folded = (1 << self.modulus.bits) + (1 << self.modulus.word_bits - 2)
        return just_folded if self.factor == 1 and just_folded < p + (1 << 63) else 2 * p - 1

    @cached_property
    def sum_limit(self) -> int:
        """Returns the largest operand of a sum that is itself a sum.

        With `long_sums` and a fold's one spare bit, it may fill its words. That spares it a
        conditional subtraction, and the next sum's carry takes a longer way back in.
        """
        has_room = self.factor_limit == self.full and self.modulus.p < self.term_limit
        return self.full if self.long_sums and has_room else self.term_limit

    def product(self, code: WordProgram, step: str, a: Number, b: Number, limit: int) -> Number:
        form = _best_form(self.modulus, self.factor, step, limit < self.modulus.p)
        if self._first_fold_suffices(a.bound * b.bound, limit):
            wide = PRODUCT.square(code, a) if step == "sqr" else PRODUCT.multiply(code, a, b)
            return self._fold(code, wide)
        return self.shrink(code, _LOWERINGS[step](code, form, a, b), limit)

    def reduce(self, code: WordProgram, wide: Number, limit: int) -> Number:
        if self._first_fold_suffices(wide.bound, limit):
            return self._fold(code, wide)
        form = _best_form(self.modulus, self.factor, "sqr", limit < self.modulus.p)
        return self.shrink(code, form.reduce(code, wide), limit)

    def subtract(self, code: WordProgram, x: Number, y: Number) -> Number:
        """Returns a number that is congruent to x - y, by adding a multiple m >= y of p.

        Where there is room, m is always added. Otherwise it is added only after a borrow, when -m
        <= x - y < 0 gives a result below m; without one the result is at most x.
        """
        p = self.modulus.p
        enough = -(-y.bound // p) * p
        if x.bound + enough <= self.factor_limit // 2:
            return number.sub(code, number.add(code, x, number.constant(code, enough)), y)
        multiple = number.constant(code, p << (enough // p - 1).bit_length())
        count = max(len(x), len(multiple))
        words, borrow = number.sub_words(code, x.padded(count), y.padded(count))
        words = self._add_masked(code, words, multiple.bound, borrow)
        return number.bounded(code, words, max(x.bound, multiple.bound - 1))

    def shrink(self, code: WordProgram, x: Number, limit: int) -> Number:
        """Returns a number up to `limit` that is congruent to x.

        If x `_wraps`, its top word is 0 or 1. Where it is 1, x - R + (R mod p) is congruent to x
        and at most x.bound - R + (R mod p) < R. That fits `reach` words, so no carry leaves them.
        """
        p, words = self.modulus.p, self.modulus.words
        folds = bool(_forms(self.modulus, 1, True))  # which suits any representation
        if x.bound > limit and x.bound >= 4 * p and folds and not self._wraps(x, limit):
            x = _best_form(self.modulus, 1, "sqr", limit < p).reduce(code, x)
        if x.bound > limit and self._wraps(x, limit):
            code.note("fold a carry back in; the words that it cannot reach are then zero")
            gap = (self.full + 1) % p
            reach = number.word_count(x.bound - self.full - 1 + gap, code.word_bits)
            low = self._add_masked(code, x.padded(reach), gap, x.word(words))
            return number.bounded(code, [*low, *x.words[reach:words]])
        while x.bound > limit:
            x = self.modulus.subtract_if_possible(code, x, (x.bound // p).bit_length() - 1)
        return x

    def _wraps(self, x: Number, limit: int) -> bool:
        """Returns whether the limit is R - 1, and x meets it once R - (R mod p) is taken off."""
        return (
            limit == self.full and x.bound - self.full // self.modulus.p * self.modulus.p <= limit
        )

    def _first_fold_suffices(self, bound: int, limit: int) -> bool:
        """Returns whether one fold, which leaves less than 2^k + c (x >> k), meets the limit."""
        folded = (1 << self.modulus.bits) + (bound >> self.modulus.bits) * offset(self.modulus)
        return self.factor == 1 and folded <= limit

    def _fold(self, code: WordProgram, x: Number) -> Number:
        bits = self.modulus.bits
        code.note(f"fold at 2^{bits}")
        low, high = number.low_bits(code, x, bits), number.shift_right(code, x, bits)
        code.folds.append(high.words)
        return add_multiple(code, low, high, offset(self.modulus), shifts=False)

    @staticmethod
    def _add_masked(code: WordProgram, words: Words, amount: int, bit: Value) -> list[Value]:
        """Returns the words plus `amount` if the bit is set, wrapping around."""
        size, count = code.word_bits, len(words)
        plus, minus = split(amount, count, size), split(-amount, count, size)
        if len({*minus} - {0}) < len({*plus} - {0}):
            return number.sub_words(code, words, number.masked(code, minus, bit))[0]
        return number.add_words(code, words, number.masked(code, plus, bit))
