"""Computes on four elements at once with the 52-bit products of AVX-512 IFMA.

An element is n vectors, its limbs, in a radix 2^r below 2^52. The spare bit lets every limb be
carried at the same time. The prime must make 2^(nr) congruent to a number with few, short digits,
as 2^255 - 19 and 2^448 - 2^224 - 1 do. The lane program tracks every bound, and refuses a limb that
a product could not read.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import product

from fieldgen.algebra.digits import split
from fieldgen.ir.lane.program import IFMA_BITS, LaneProgram, Value

Limbs = Sequence[Value]
Term = tuple[int, int, Value, Value]  # a column, a number of doublings, and two factors

_MOST_DIGITS = 2
_MOST_SHIFTS = 3  # A digit with more ones is left to the multiplier.
_FOLDED_BITS = 61  # A ladder step adds up several columns before it carries.


@dataclass(frozen=True)
class Radix:
    """An element modulo p is `count` limbs of `bits` bits."""

    p: int
    count: int
    bits: int

    @property
    def wrap(self) -> dict[int, int]:
        """Returns by limb the nonzero digits of what a carry out of the last limb stands for."""
        digits = self.split(pow(2, self.count * self.bits, self.p))
        return {limb: digit for limb, digit in enumerate(digits) if digit}

    @property
    def limit(self) -> int:
        """Returns a bound on a carried limb."""
        return (2 << self.bits) - 1

    def split(self, number: int) -> list[int]:
        return split(number, self.count, self.bits)

    def multiple_of_p(self, least: Sequence[int]) -> list[int]:
        """Returns the limbs of a multiple of p, none of them below its entry of `least`."""
        number = sum(limb << i * self.bits for i, limb in enumerate(least))
        return [a + b for a, b in zip(least, self.split(-number % self.p), strict=True)]


def radixes(p: int) -> Iterator[Radix]:
    """Yields the radixes that suit the prime's form, with the fewest limbs first."""
    fewest = -(-p.bit_length() // (IFMA_BITS - 1))
    for count in (fewest, fewest + 1):
        radix = Radix(p, count, -(-p.bit_length() // count))
        if len(radix.wrap) <= _MOST_DIGITS and max(radix.wrap) < count - 1:
            yield radix


class Arithmetic:
    """Products are returned as columns, which are reduced limbs that have yet to be carried."""

    def __init__(self, code: LaneProgram, radix: Radix) -> None:
        self.code, self.radix = code, radix

    def product(self, a: Limbs, b: Limbs, addend: Limbs = ()) -> Limbs:
        """Returns ab + addend."""
        order = self._in_order_of_arrival()
        return self.columns([(i + j, 0, a[i], b[j]) for i, j in order], addend, 0)

    def square_terms(self, a: Limbs, b: Limbs, b0_alone: Value) -> list[Term]:
        """Returns the terms of a^2, given its limbs twice and its lowest limb a third time."""
        return [
            (i + j, int(i != j), a[j], b[i] if j else b0_alone)
            for i, j in self._in_order_of_arrival()
            if i <= j
        ]

    def _in_order_of_arrival(self) -> list[tuple[int, int]]:
        """Returns all pairs of limbs. Those that take the carry out of the last limb are late."""
        count, wrap = self.radix.count, self.radix.wrap
        pairs = product(range(count), range(count))
        return sorted(pairs, key=lambda pair: (any(i in wrap for i in pair), max(pair)))

    def columns(self, terms: Sequence[Term], addend: Limbs, doublings: int) -> Limbs:
        """Returns the sum of the terms and of 2^doublings times the addend."""
        code, radix, zero = self.code, self.radix, self.code.constant(0)
        sums: defaultdict[int, dict[int, Value]] = defaultdict(dict)  # by column and by shift
        for column, limb in enumerate(addend):
            sums[column][doublings] = limb
        for column, shift, x, y in terms:
            low, high, above = sums[column], sums[column + 1], shift + IFMA_BITS - radix.bits
            low[shift] = code.add_low(low.get(shift, zero), x, y)
            high[above] = code.add_high(high.get(above, zero), x, y)
        folded: defaultdict[int, list[Value]] = defaultdict(list)

        def total(column: int) -> Value:
            own = [code.shift_left(value, shift) for shift, value in sorted(sums[column].items())]
            return code.add(reduce(code.add, own), reduce(code.add, folded[column], zero))

        for column in reversed(range(radix.count, 2 * radix.count)):
            whole = total(column)
            for start, digit in radix.wrap.items():
                for place, part in enumerate(self._times(whole, digit), start):
                    folded[column - radix.count + place].append(part)
        return list(map(total, range(radix.count)))

    def _times(self, x: Value, digit: int) -> Limbs:
        """Returns the product of a column and a digit, as one column or two."""
        code, bits = self.code, self.radix.bits
        shifts = [i for i in range(digit.bit_length()) if digit >> i & 1]
        fits = not x.high * digit >> _FOLDED_BITS
        if fits and len(shifts) <= _MOST_SHIFTS:
            return [reduce(code.add, (code.shift_left(x, shift) for shift in shifts))]
        if len(shifts) == 1:
            kept = bits - shifts[0]
            return [code.shift_left(code.low_bits(x, kept), shifts[0]), code.shift_right(x, kept)]
        low, high = code.low_bits(x, bits), code.shift_right(x, bits)
        upper = code.shift_left(code.add_high(0, low, digit), IFMA_BITS - bits)
        return [code.add_low(0, low, digit), self._plus_short_product(upper, high, digit)]

    def _plus_short_product(self, total: Value, x: Value, digit: int) -> Value:
        code = self.code
        if digit.bit_count() == 1:
            return code.add(total, code.shift_left(x, digit.bit_length() - 1))
        if x.high * digit >> IFMA_BITS:
            return code.add(total, code.mul(x, digit))
        return code.add_low(total, x, digit)

    def carried(self, columns: Limbs) -> Limbs:
        """Carries once from every column at the same time."""
        code, bits = self.code, self.radix.bits
        *carries, out = (code.shift_right(column, bits) for column in columns)
        limbs = [code.low_bits(column, bits) for column in columns]
        limbs[1:] = map(code.add, limbs[1:], carries)
        for limb, digit in self.radix.wrap.items():
            limbs[limb] = self._plus_short_product(limbs[limb], out, digit)
        return limbs
