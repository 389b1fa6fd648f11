"""Computes modulo any odd prime in limbs: of 52 bits on IFMA, and of up to 31 bits without it."""

from collections.abc import Callable, Iterator, Sequence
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
_MOST_ADDED = 3  # Up to this digit, sums are cheaper than the two halves of a product.
_FULL = WORD - (1 << 40)  # A column's terms leave room for a carry and a digit.


@dataclass(frozen=True)
class Limbs:
    """Elements are below `ceiling`, which is p or 2p, in Montgomery form with R = 2^(bits count).

    Every limb but the top one is below 2^bits. `rounds_up` spares IFMA one product in each row of
    a reduction, but hides from a prover that the row adds a multiple of p.
    """

    p: int
    unit: VectorUnit
    bits: int
    ceiling: int
    rounds_up: bool = False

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
    def factor_bits(self) -> int:
        """Returns how many bits of each factor the unit multiplies."""
        return self.bits if self.unit == IFMA else 32

    @property
    def mask(self) -> int:
        return (1 << self.bits) - 1

    @property
    def top_shift(self) -> int:
        return self.bits * (self.count - 1)

    def bounds(self, high: int) -> list[int]:
        """Returns the most that each limb holds, of a carried number up to `high`."""
        return [*[self.mask] * (self.count - 1), high >> self.top_shift]

    def digits(self, number: int) -> list[int]:
        """Returns the limbs of a constant. The top one takes all the rest, with the sign."""
        lower = split(number % (1 << self.top_shift), self.count - 1, self.bits)
        return [*lower, number >> self.top_shift]

    def balanced_digits(self, number: int) -> list[int]:
        """Returns the limbs of a constant, with the lower ones as near to zero as they can be."""
        lower = []
        for _ in range(self.count - 1):
            digit = number & self.mask
            lower.append(digit - (digit >> self.bits - 1 << self.bits))
            number = number - lower[-1] >> self.bits
        return [*lower, number]

    def largest(self, x: Sequence[Value]) -> int:
        """Returns the most that the limbs' own bounds allow."""
        return sum(limb.high << self.bits * i for i, limb in enumerate(x))

    @cached_property
    def _signed_digits(self) -> list[int]:
        """Returns p in as few digits as can be found, which is all that a special form means here.

        The top one is positive, and the lowest is -1 if it can be.
        """
        *balanced, rest = self.balanced_digits(self.p)
        plain = self.digits(self.p)
        if plain[0] == self.mask and self.count > 1:
            plain = [-1, *self.digits(self.p + 1)[1:]]
        if plain[-1] > self.mask:
            plain = self.digits(self.p)
        fits = rest <= self.mask
        # Negative digits cost a complement in each row, and a constant in each column.
        return [*balanced, rest] if fits and balanced.count(0) > plain.count(0) + 1 else plain

    def carried(self, code: LaneProgram, x: Number, bound: int) -> Number:
        """Returns x, which is from 0 to `bound`, with the excess of each limb moved up."""
        result, carry = [], code.constant(0)
        for limb in x[:-1]:
            total = code.add(limb, carry)
            result.append(code.low_bits(total, self.bits))
            carry = code.shift_right(total, self.bits)
        return [*result, code.assume(code.add(x[-1], carry), bound >> self.top_shift)]

    def below(self, code: LaneProgram, x: Number, bound: int, ceiling: int) -> Number:
        """Returns x, which is from 0 to `bound`, less the ceiling as often as that is possible."""
        *lower, top = self.digits(-ceiling)
        while bound >= ceiling:
            raised = [code.add(limb, digit) for limb, digit in zip(x, [*lower, 0], strict=True)]
            less = self.carried(code, raised, bound + (1 << self.top_shift))
            pairs = zip(
                self.carried(code, x, bound), [*less[:-1], code.sub(less[-1], -top)], strict=True
            )
            x = [code.if_below(less[-1], -top, kept, lowered) for kept, lowered in pairs]
            bound = max(ceiling - 1, bound - ceiling)
        return self.carried(code, x, bound)

    def add(self, code: LaneProgram, a: Number, b: Number) -> Number:
        total = list(map(code.add, a, b))
        return self.below(code, total, 2 * self.ceiling - 2, self.ceiling)

    def sub(self, code: LaneProgram, a: Number, b: Number) -> Number:
        """Returns a + (ceiling - b), with the ceiling in limbs that no lower limb of b exceeds."""
        *lower, top = self.digits(self.ceiling + 1 - (1 << self.top_shift))
        ceiling = [*(digit + self.mask for digit in lower), top]
        total = list(map(code.sub, map(code.add, a, ceiling), b))
        return self.below(code, total, 2 * self.ceiling - 1, self.ceiling)

    def neg(self, code: LaneProgram, a: Number) -> Number:
        return self.sub(code, [code.constant(0)] * self.count, a)

    def add_product(self, code: LaneProgram, to: Columns, k: int, x: Value, y: Operand) -> None:
        most = x.high * (y if isinstance(y, int) else y.high)
        if not most:
            return
        if self.unit == IFMA and y != 1:
            to[k].append(lambda total: code.add_low(total, x, y))
            if most > self.mask:
                to[k + 1].append(lambda total: code.add_high(total, x, y))
        else:
            to[k].append(lambda total: code.add(total, x if y == 1 else code.mul(x, y)))

    def summed(self, code: LaneProgram, columns: Columns, k: int, start: Operand = 0) -> Value:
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
        return self._reduced(code, self.product(code, a, b))

    def sqr(self, code: LaneProgram, a: Number) -> Number:
        return self._reduced(code, self.square(code, a))

    def shifted_mul(self, code: LaneProgram, a: Number, b: Number, shift: int) -> Number:
        """Returns the product of b and a 2^shift, which must be below R."""
        kept = self.bits - shift
        raised = [code.shift_left(code.low_bits(limb, kept), shift) for limb in a]
        raised[1:] = map(code.add, raised[1:], (code.shift_right(limb, kept) for limb in a))
        columns, bound = self.product(code, raised, b), (self.ceiling - 1) ** 2 << shift
        return self.below(code, *self.residue(code, columns, bound), self.ceiling)

    def _reduced(self, code: LaneProgram, columns: Columns) -> Number:
        return self.below(code, *self.residue(code, columns, (self.ceiling - 1) ** 2), self.ceiling)

    def product(self, code: LaneProgram, a: Number, b: Number) -> Columns:
        columns: Columns = [[] for _ in range(2 * self.count)]
        fullest = self.count * max(x.high for x in a) * max(y.high for y in b)
        if self.unit != IFMA and self.count > _FEW_LIMBS and fullest < _FULL:
            band = cache(partial(self._band, code, a, b))

            def add_column(k: int, total: Value) -> Value:
                return code.add(total, band(k - (k - self.count) % _BAND)[k])

            for k, column in enumerate(columns):
                column.append(partial(add_column, k))
        else:
            for i, j in self._pairs():
                self.add_product(code, columns, i + j, a[i], b[j])
        return columns

    def _band(self, code: LaneProgram, a: Number, b: Number, first: int) -> dict[int, Value]:
        """Returns a few columns of ab, summed side by side so that they share their loads."""
        sums = dict.fromkeys(range(first, first + _BAND), code.constant(0))
        for i, limb in enumerate(a):
            for k in sums:
                if 0 <= k - i < self.count:
                    sums[k] = code.add(sums[k], code.mul(limb, b[k - i]))
        return sums

    def square(self, code: LaneProgram, a: Number) -> Columns:
        """Returns a^2. IFMA has no room to double a factor, so there the sums are doubled."""
        columns: Columns = [[] for _ in range(2 * self.count)]
        factors = a if self.unit == IFMA else [code.add(limb, limb) for limb in a]
        for i, j in self._pairs():
            if i < j:
                self.add_product(code, columns, i + j, a[i], factors[j])
        for column in columns if self.unit == IFMA else ():
            column.append(lambda total: code.add(total, total))
        for i, limb in enumerate(a):
            self.add_product(code, columns, 2 * i, limb, limb)
        return columns

    def residue(self, code: LaneProgram, columns: Columns, bound: int) -> tuple[Number, int]:
        """Returns (x + Qp) / R uncarried, and its bound, for columns that hold x up to `bound`.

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
        # If p + 1 is a small top digit alone, a quotient's limb is added, and may have any size.
        adds = self.unit == IFMA and not any(digits[:-1]) and digits[-1] <= _MOST_ADDED
        totals, quotient, carry = [], [], code.constant(0)
        for k, start in enumerate(self.digits(offset) + [0] * count):
            total = code.add(self.summed(code, columns, k), start)
            total = code.add(total, carry if k <= count else 0)
            if k >= count:
                totals.append(total)
            elif adds and k < count - 1:
                quotient.append(total)
                columns[k + count - 1] += [partial(code.add, total)] * digits[-1]
            else:
                quotient.append(self._clearing(code, total, lowest))
                carry = self._add_row(code, columns, k, total, quotient[-1], digits)
        # Where a limb is known to be small, its complement is large, so neither bounds the other.
        most = max(self.largest(quotient), self.radix - 1)
        return totals, (bound + offset + most * (self.p + minus)) // self.radix

    def _add_row(
        self, code: LaneProgram, columns: Columns, k: int, total: Value, q: Value, digits: list[int]
    ) -> Value:
        """Adds qp from column k on, which holds `total`, and returns that column's carry."""
        columns[k].clear()
        for j, digit in enumerate(digits):
            if digit:
                factor = q if (digit < 0) == (digits[0] < 0) else code.xor(q, self.mask)
                self.add_product(code, columns, k + j, factor, abs(digit))
        if self.rounds_up and self.unit == IFMA and abs(digits[0]) > 1:
            # The low half of the lowest product only rounds the column up.
            return code.shift_right(code.add(total, self.mask), self.bits)
        return code.shift_right(self.summed(code, columns, k, total), self.bits)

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
        return program(self.unit, self.bounds(self.ceiling - 1), operands, compute)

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
            arithmetic=self,
        )
