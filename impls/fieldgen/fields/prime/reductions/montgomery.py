"""Reduces by Montgomery's method: it adds the multiple of p that clears the low words."""

from collections.abc import Sequence
from dataclasses import dataclass

from fieldgen.fields.modulus import Modulus
from fieldgen.fields.prime.products import Product
from fieldgen.fields.prime.reductions.base import Reduction
from fieldgen.fields.prime.reductions.multiples import add_multiple, subtract_complement
from fieldgen.ir.word import Number, Value, WordProgram, number


@dataclass(frozen=True)
class Montgomery(Reduction):
    """With the defaults this is the textbook REDC, a word at a time after the product.

    `interleaved` puts each step after a row of the product. `stride` clears that many words a
    step. `shifts` multiplies by a sparse p without products. `jumps` replaces all steps but the
    last two by x / 2^w = (x >> w) + x[0] (2^-w mod p), which needs no quotient word; the last two
    bring the sum, now a word longer, back under 2p. `subtracts` is for p = -1 mod 2^w just
    below R, and takes a multiple of R - p - 1 off in each step; it pays only with carry flags.
    """

    stride: int = 1
    shifts: bool = False
    jumps: bool = False
    subtracts: bool = False

    @property
    def name(self) -> str:
        options = f"-stride{self.stride}" + "-shifts" * self.shifts + "-jumps" * self.jumps
        options += "-subtracts" * self.subtracts
        return "montgomery" + "-interleaved" * self.interleaved + options

    @property
    def description(self) -> str:
        return f"Montgomery, {'interleaved' if self.interleaved else 'separate'}"

    @property
    def factor(self) -> int:
        return self.modulus.radix

    def _schedule(self) -> list[int]:
        """Returns how many words each step clears; 0 stands for a jump."""
        jumps = max(0, self.modulus.words - 2) if self.jumps else 0
        whole, rest = divmod(self.modulus.words - jumps, self.stride)
        return [0] * jumps + [rest] * bool(rest) + [self.stride] * whole

    def quotient(self, code: WordProgram, x: Number, count: int) -> Number:
        """Returns -x / p mod 2^(count w), for a count of 1 or 2."""
        modulus, bits = self.modulus, count * code.word_bits
        if modulus.array:
            inverse = code.load_word(modulus.array, modulus.words)
            return number.bounded(code, [code.mul_low(x.word(0), inverse)])
        digits = number.constant(code, -pow(modulus.p, -1, 1 << bits) % (1 << bits))
        if count == 1:
            return number.bounded(code, [code.mul_low(x.word(0), digits.word(0))])
        top = [code.mul_low(x.word(i), digits.word(1 - i)) for i in range(2)]
        low, high = code.mul(x.word(0), digits.word(0))
        return number.bounded(code, [low, code.add(high, code.add(*top)[0])[0]])

    def step(self, code: WordProgram, x: Number, count: int) -> Number:
        modulus, bits = self.modulus, (count or 1) * code.word_bits
        if not count or (not modulus.array and (modulus.p + 1) % (1 << bits) == 0):
            code.note(f"divide by 2^{bits}: the low part times 2^-{bits} mod p, plus the rest")
            low, rest = number.low_bits(code, x, bits), number.shift_right(code, x, bits)
            add = subtract_complement if self.subtracts and code.carry_flags else add_multiple
            return add(code, rest, low, pow(2, -bits, modulus.p), self.shifts)
        code.note(f"add a multiple of p, and divide by 2^{bits}")
        quotient = self.quotient(code, x, count)
        if modulus.array:
            x = number.add_row(code, x, modulus.value(code), quotient.word(0))
        else:
            x = add_multiple(code, x, quotient, modulus.p, self.shifts)
        return number.shift_right(code, x, bits)

    def reduce(self, code: WordProgram, x: Number) -> Number:
        """Returns x / R mod p. The upper half waits, so that no step carries through it.

        Plain steps turn the low half l < R into (l + qp) / R <= p, as q < R. The upper half is
        below p, since x < pR, so one subtraction finishes.
        """
        bits = self.factor.bit_length() - 1
        total, upper = number.low_bits(code, x, bits), number.shift_right(code, x, bits)
        for count in self._schedule():
            total = self.step(code, total, count)
        code.note("add the upper half")
        return self.modulus.canonical(code, number.add(code, total, upper))

    def multiply(self, code: WordProgram, a: Number, b: Number, product: Product) -> Number:
        if not self.interleaved:
            return super().multiply(code, a, b, product)
        return self.sum_of_products(code, [(a, b)], number.ZERO)

    def sum_of_products(
        self, code: WordProgram, pairs: Sequence[tuple[Number, Number]], start: Number
    ) -> Number:
        """Returns (start + the sum of ab) / R mod p, with a step after a row of every product.

        Each b has at most the words of an element. The upper half of `start` waits until the end.
        """
        bits = self.factor.bit_length() - 1
        total, upper = number.ZERO, number.ZERO
        if start.bound:
            total, upper = number.low_bits(code, start, bits), number.shift_right(code, start, bits)
        done = 0
        for count in self._schedule():
            for offset in range(count or 1):
                code.note(f"row {done}")
                for a, b in pairs:
                    total = number.add_row(code, total, a, b.word(done), offset)
                done += 1
            total = self.step(code, total, count)
        return self.modulus.canonical(code, number.add(code, total, upper) if upper else total)


@dataclass(frozen=True)
class OneWord(Reduction):
    """With q = x / p mod 2^w, x - qp has a zero low word, so only the high words are subtracted.

    Both x and qp are below 2^w p, so the difference of those lies in (-p, p).
    """

    name = "oneword"
    description = "Montgomery, one word"

    @property
    def factor(self) -> int:
        return 1 << self.modulus.word_bits

    def _high_word(self, code: WordProgram, x: Number) -> Value:
        p = self.modulus.p
        return code.mul(p, code.mul_low(x.word(0), pow(p, -1, 1 << code.word_bits)))[1]

    def reduce(self, code: WordProgram, x: Number) -> Number:
        multiple = self._high_word(code, x)
        raised = code.sub(code.add(x.word(1), self.modulus.p)[0], multiple)[0]
        difference, borrow = code.sub(x.word(1), multiple)
        return number.bounded(code, code.select(borrow, [difference], [raised]), self.modulus.p - 1)


@dataclass(frozen=True)
class OneWordByShifts(OneWord):
    """For p = 2^w - 2^k + 1 with 2k >= w, 1/p is 1 + 2^k, and neither product is needed.

    With l = x mod 2^w, q 2^k = l 2^k mod 2^w. So in qp = q 2^w - q 2^k + q, the low word borrows
    just if q = l + l 2^k has a carry e, and the high word is q - s - e, for q's top k bits s.
    Those are a sum of two parts of l, so s + e < 2^k, which fits on top of x's high word.
    """

    name = "oneword-shifts"

    @staticmethod
    def applies(modulus: Modulus) -> bool:
        power = modulus.radix + 1 - modulus.p
        return power.bit_count() == 1 and power * power >= modulus.radix

    def reduce(self, code: WordProgram, x: Number) -> Number:
        p, width, low = self.modulus.p, code.word_bits, x.word(0)
        k = (self.modulus.radix - p).bit_length()
        shifted, parts = code.shl(low, k), (code.shr(low, width - k), code.shl(low, 2 * k - width))
        top = code.and_(code.add(*parts)[0], (1 << k) - 1)
        q, carry = code.add(low, shifted)
        high, carry = code.add(x.word(1), top, carry)
        code.narrow(carry, 0)
        raised = code.sub(high, code.add(q, self.modulus.radix - p)[0])[0]
        difference, borrow = code.sub(high, q)
        return number.bounded(code, code.select(borrow, [difference], [raised]), p - 1)


@dataclass(frozen=True)
class HalfWord(OneWord):
    """Here x has no high word, so that of qp is -x / 2^w mod p as it stands, and below p."""

    name = "halfword"
    description = "Montgomery, half a word"

    @property
    def factor(self) -> int:
        return -(1 << self.modulus.word_bits)

    def reduce(self, code: WordProgram, x: Number) -> Number:
        return number.bounded(code, [self._high_word(code, x)])
