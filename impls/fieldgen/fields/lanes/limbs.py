"""Computes modulo any odd prime in limbs: of 52 bits on IFMA, and of up to 31 bits without it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial

from fieldgen.algebra.digits import diagonal, split
from fieldgen.fields.lanes.layout import IFMA, Layout, VectorUnit, program
from fieldgen.ir.lane.program import WORD, LaneProgram, Operand, Value

Number = list[Value]
# A column is kept as the steps that add its terms, so that each sum is made where it is needed.
Columns = list[list[Callable[[Value], Value]]]
# With more limbs than this, loads bound a product, and it sums a band of columns at a time.
_FEW_LIMBS, _BAND = 9, 4
_FULL = WORD - (1 << 40)  # A column's terms leave room for a carry and a digit.


@dataclass(frozen=True)
class Limbs:
    """Elements are below `ceiling`, which is p or 2p, in Montgomery form with R = 2^(bits count).

    Every limb but the top one is below 2^bits.
    """

    p: int
    unit: VectorUnit
    bits: int
    ceiling: int

    form = "in Montgomery form"

    @property
    def count(self) -> int:
        """Returns the number of limbs. If R > 4p, a product is below 2p if its factors are."""
        spare = 2 * (self.ceiling > self.p)
        return -(-(self.p.bit_length() + spare) // self.bits)

    @property
    def radix(self) -> int:
        return 1 << self.bits * self.count

    @property
    def factor(self) -> int:
        return self.radix

    @property
    def _mask(self) -> int:
        return (1 << self.bits) - 1

    @property
    def _top_shift(self) -> int:
        return self.bits * (self.count - 1)

    def _digits(self, number: int) -> list[int]:
        """Returns the limbs of a constant. The top one takes all the rest, with the sign."""
        lower = split(number % (1 << self._top_shift), self.count - 1, self.bits)
        return [*lower, number >> self._top_shift]

    @cached_property
    def _signed_digits(self) -> list[int]:
        """Returns p in as few digits as can be found, which is all that a special form means here.

        The top one is positive, and the lowest is -1 if it can be.
        """
        balanced, rest = [], self.p
        for _ in range(self.count - 1):
            digit = rest & self._mask
            balanced.append(digit - (digit >> self.bits - 1 << self.bits))
            rest = rest - balanced[-1] >> self.bits
        plain = self._digits(self.p)
        if plain[0] == self._mask and self.count > 1:
            plain = [-1, *self._digits(self.p + 1)[1:]]
        if plain[-1] > self._mask:
            plain = self._digits(self.p)
        fits = rest <= self._mask
        # Negative digits cost a complement in each row, and a constant in each column.
        return [*balanced, rest] if fits and balanced.count(0) > plain.count(0) + 1 else plain

    def _carried(self, code: LaneProgram, x: Number, bound: int) -> Number:
        """Returns x, which is from 0 to `bound`, with the excess of each limb moved up."""
        result, carry = [], code.constant(0)
        for limb in x[:-1]:
            total = code.add(limb, carry)
            result.append(code.low_bits(total, self.bits))
            carry = code.shift_right(total, self.bits)
        return [*result, code.assume(code.add(x[-1], carry), bound >> self._top_shift)]

    def below(self, code: LaneProgram, x: Number, bound: int, ceiling: int) -> Number:
        """Returns x, which is from 0 to `bound`, less the ceiling as often as that is possible."""
        *lower, top = self._digits(-ceiling)
        while bound >= ceiling:
            raised = [code.add(limb, digit) for limb, digit in zip(x, [*lower, 0], strict=True)]
            less = self._carried(code, raised, bound + (1 << self._top_shift))
            pairs = zip(
                self._carried(code, x, bound), [*less[:-1], code.sub(less[-1], -top)], strict=True
            )
            x = [code.if_below(less[-1], -top, kept, lowered) for kept, lowered in pairs]
            bound = max(ceiling - 1, bound - ceiling)
        return self._carried(code, x, bound)

    def add(self, code: LaneProgram, a: Number, b: Number) -> Number:
        total = list(map(code.add, a, b))
        return self.below(code, total, 2 * self.ceiling - 2, self.ceiling)

    def sub(self, code: LaneProgram, a: Number, b: Number) -> Number:
        """Returns a + (ceiling - b), with the ceiling in limbs that no lower limb of b exceeds."""
        *lower, top = self._digits(self.ceiling + 1 - (1 << self._top_shift))
        ceiling = [*(digit + self._mask for digit in lower), top]
        total = list(map(code.sub, map(code.add, a, ceiling), b))
        return self.below(code, total, 2 * self.ceiling - 1, self.ceiling)

    def neg(self, code: LaneProgram, a: Number) -> Number:
        return self.sub(code, [code.constant(0)] * self.count, a)

    def _add_product(self, code: LaneProgram, to: Columns, k: int, x: Value, y: Operand) -> None:
        if self.unit == IFMA and y != 1:
            to[k].append(lambda total: code.add_low(total, x, y))
            to[k + 1].append(lambda total: code.add_high(total, x, y))
        else:
            to[k].append(lambda total: code.add(total, x if y == 1 else code.mul(x, y)))

    def _summed(self, code: LaneProgram, columns: Columns, k: int, start: Operand = 0) -> Value:
        """Returns start plus column k. A sum that is full passes its excess to the next column.

        The halves of IFMA's products never fill one.
        """
        total = code.add(0, start)
        for step in columns[k]:
            if step(total).high > _FULL and k + 1 < len(columns):
                columns[k + 1].append(partial(code.add, code.shift_right(total, self.bits)))
                total = code.low_bits(total, self.bits)
            total = step(total)
        return total

    def _pairs(self) -> Iterator[tuple[int, int]]:
        for k in range(2 * self.count - 1):
            yield from diagonal(k, self.count, self.count)

    def mul(self, code: LaneProgram, a: Number, b: Number) -> Number:
        columns: Columns = [[] for _ in range(2 * self.count)]
        if self.unit != IFMA and self.count > _FEW_LIMBS and self.count * self._mask**2 < _FULL:
            band = cache(partial(self._band, code, a, b))

            def add_column(k: int, total: Value) -> Value:
                return code.add(total, band(k - (k - self.count) % _BAND)[k])

            for k, column in enumerate(columns):
                column.append(partial(add_column, k))
        else:
            for i, j in self._pairs():
                self._add_product(code, columns, i + j, a[i], b[j])
        return self._reduced(code, columns)

    def _band(self, code: LaneProgram, a: Number, b: Number, first: int) -> dict[int, Value]:
        """Returns a few columns of ab, summed side by side so that they share their loads."""
        sums = dict.fromkeys(range(first, first + _BAND), code.constant(0))
        for i, limb in enumerate(a):
            for k in sums:
                if 0 <= k - i < self.count:
                    sums[k] = code.add(sums[k], code.mul(limb, b[k - i]))
        return sums

    def sqr(self, code: LaneProgram, a: Number) -> Number:
        """Returns a^2. IFMA has no room to double a factor, so there the sums are doubled."""
        columns: Columns = [[] for _ in range(2 * self.count)]
        factors = a if self.unit == IFMA else [code.add(limb, limb) for limb in a]
        for i, j in self._pairs():
            if i < j:
                self._add_product(code, columns, i + j, a[i], factors[j])
        for column in columns if self.unit == IFMA else ():
            column.append(lambda total: code.add(total, total))
        for i, limb in enumerate(a):
            self._add_product(code, columns, 2 * i, limb, limb)
        return self._reduced(code, columns)

    def _reduced(self, code: LaneProgram, columns: Columns) -> Number:
        """Returns (x + Qp) / R, column by column, for the product x of two elements.

        No lane may be negative, so for p = plus - minus, Qp is taken as Q plus + (R - 1 - Q) minus,
        where R - 1 - Q has the complements of Q's limbs, and a constant makes up for (R - 1) minus.
        Of a limb and its complement, the one that meets p's lowest digit is chosen to clear the
        column. A lowest digit of -1 needs none of this: the limb is the column's own low bits.
        """
        digits, count = list(self._signed_digits), self.count
        lowest = digits[0]
        digits[0] = 0 if lowest == -1 else lowest
        minus = sum(-digit << self.bits * j for j, digit in enumerate(digits) if digit < 0)
        offset = (1 - self.radix) * minus % self.p
        totals, carry = [], code.constant(0)
        for k, start in enumerate(self._digits(offset) + [0] * count):
            total = code.add(self._summed(code, columns, k), start)
            total = code.add(total, carry if k <= count else 0)
            if k >= count:
                totals.append(total)
                continue
            columns[k].clear()
            q = self._clearing(code, total, lowest)
            for j, digit in enumerate(digits):
                if digit:
                    factor = q if (digit < 0) == (lowest < -1) else code.xor(q, self._mask)
                    self._add_product(code, columns, k + j, factor, abs(digit))
            carry = code.shift_right(self._summed(code, columns, k, total), self.bits)
        bound = (
            (self.ceiling - 1) ** 2 + offset + (self.radix - 1) * (self.p + minus)
        ) // self.radix
        return self.below(code, totals, bound, self.ceiling)

    def _clearing(self, code: LaneProgram, total: Value, lowest: int) -> Value:
        """Returns the limb by which a multiple of p's lowest digit clears this column."""
        if lowest in (1, -1):
            return code.low_bits(code.sub(0, total) if lowest == 1 else total, self.bits)
        inverse = pow(-abs(lowest), -1, 1 << self.bits)
        if self.unit == IFMA:
            return code.mul_52(total, inverse)
        return code.low_bits(code.mul_low_halves(total, inverse), self.bits)

    def program(self, operands: str, compute: Callable[..., Number]) -> LaneProgram:
        """Returns the program that computes an element from the named ones."""
        bounds = [*[self._mask] * (self.count - 1), self.ceiling - 1 >> self._top_shift]
        return program(self.unit, bounds, operands, compute)

    def layout(self) -> Layout:
        limit, weak, made = self.ceiling - 1, self.ceiling > self.p, self.program
        programs = {
            "mul": made("ab", self.mul),
            "sqr": made("a", self.sqr),
            "add": made("ab", self.add),
            "sub": made("ab", self.sub),
            "neg": made("a", self.neg),
        }
        if weak:
            programs["normalise"] = made("a", partial(self.below, bound=limit, ceiling=self.p))
        limbs = f"{self.count} limb{'s' * (self.count > 1)} of {self.bits} bits"
        return Layout(
            description=f"{limbs}, {self.form}{', below 2p' * weak}",
            unit=self.unit,
            characteristic=self.p,
            limit=limit,
            programs=programs,
            radix_bits=self.bits,
            limbs=self.count,
            factor=self.factor,
        )
