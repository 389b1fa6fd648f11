"""Computes in lanes on numbers that are carried and reduced only as far as their next use needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from fieldgen.fields.lanes.layout import IFMA
from fieldgen.fields.lanes.limbs import Columns, Limbs, Number
from fieldgen.ir.lane.program import LaneProgram, Value

_ROOMY = 1 << 61  # Two limbs of this size can be added, and then raised above zero.
_UNCARRIED = 1 << 58  # A limb that is stored without a carry is below this.
_ESTIMATE_BITS = 16  # of the top limb, and of the reciprocal of p, in a quotient's estimate


@dataclass(eq=False)
class Loose:
    """The limbs, of any sign and size, make a number from `low` to `high`.

    Carrying or reducing it changes it in place, so that later uses share that work.
    """

    limbs: Number
    low: int
    high: int


Product = tuple[Loose, Loose]


@dataclass(frozen=True)
class LooseArithmetic:
    """A factor is at most `largest_factor`, and its limbs have up to `spare_bits` too many."""

    code: LaneProgram
    field: Limbs
    largest_factor: int
    spare_bits: int

    def load(self, array: str, first: int, high: int, carried: bool) -> Loose:
        """Returns a number up to `high` that was settled and stored, from the vector `first` on."""
        *lower, top = self.field.bounds(high)
        bounds = enumerate([*(lower if carried else [_UNCARRIED - 1] * len(lower)), top], first)
        return Loose([self.code.load(array, *each) for each in bounds], 0, high)

    def constant(self, element: int) -> Loose:
        number = element * self.field.factor % self.field.p
        return Loose([self.code.constant(d) for d in self.field.digits(number)], number, number)

    def add(self, a: Loose, b: Loose) -> Loose:
        self._make_room(a, b)
        return Loose(list(map(self.code.add, a.limbs, b.limbs)), a.low + b.low, a.high + b.high)

    def sub(self, a: Loose, b: Loose) -> Loose:
        self._make_room(a, b)
        return Loose(list(map(self.code.sub, a.limbs, b.limbs)), a.low - b.high, a.high - b.low)

    def neg(self, a: Loose) -> Loose:
        return self.sub(self.constant(0), a)

    def select(self, a: Loose, b: Loose, take_b: Value) -> Loose:
        limbs = map(partial(self.code.if_below, 0, take_b), b.limbs, a.limbs)
        return Loose(list(limbs), min(a.low, b.low), max(a.high, b.high))

    def half(self, a: Loose) -> Loose:
        """Returns a / 2 or (a + p) / 2. The lowest bit of each limb moves to the limb below."""
        code, field = self.code, self.field
        self._make_room(a)
        if any(limb.low < 0 for limb in a.limbs):
            self._carry(a)
        odd = code.wrapped(code.sub(0, code.low_bits(a.limbs[0], 1)))
        added = (code.and_(odd, digit) for digit in field.digits(field.p))
        even = list(map(code.add, a.limbs, added))
        moved = [code.shift_left(code.low_bits(limb, 1), field.bits - 1) for limb in even[1:]]
        halved = (code.shift_right(limb, 1) for limb in even)
        limbs = map(code.add, halved, [*moved, code.constant(0)])
        return Loose(list(limbs), 0, (a.high + field.p) // 2)

    def products(self, plus: Sequence[Product], minus: Sequence[Product] = ()) -> Loose:
        """Returns the sum of some products less that of others, with one reduction.

        No column may be negative. So each of those to subtract is taken from its own bound, and a
        constant below p makes up for the bounds.
        """
        code, field = self.code, self.field
        for pair in (*plus, *minus):
            for factor in pair:
                self.make_factor(factor)
        starts, bound = [code.constant(0)] * (2 * field.count), 0
        if minus:
            columns = self._columns(minus, starts)
            taken = [field.summed(code, columns, k) for k in range(len(columns))]
            offset = -field.largest(taken) % field.p
            digits = field.digits(offset) + [0] * field.count
            starts = [code.sub(x.high + digit, x) for x, digit in zip(taken, digits, strict=True)]
            bound = field.largest(taken) + offset
        bound += sum(a.high * b.high for a, b in plus)
        limbs, high = field.residue(code, self._columns(plus, starts), bound)
        return Loose(limbs, 0, high)

    def _columns(self, products: Sequence[Product], starts: Number) -> Columns:
        code, field = self.code, self.field
        columns: Columns = [[partial(code.add, start)] for start in starts]
        for a, b in products:
            own = field.square(code, a.limbs) if a is b else field.product(code, a.limbs, b.limbs)
            for k, steps in enumerate(own):
                # A square by IFMA doubles all that its column holds.
                doubles = a is b and field.unit == IFMA
                columns[k] += [partial(self._add_column, own, k)] if doubles else steps
        return columns

    def _add_column(self, columns: Columns, k: int, total: Value) -> Value:
        return self.code.add(total, self.field.summed(self.code, columns, k))

    def settle(self, a: Loose, most: int, carried: bool) -> None:
        """Makes a fit to be stored. If it may be more than `most`, it goes below the ceiling."""
        if self._raised_high(a) > most:
            self._reduce(a)
        if carried or not _within(a.limbs, _UNCARRIED):
            self._carry(a)

    def _make_room(self, *terms: Loose) -> None:
        for a in terms:
            if any(max(-limb.low, limb.high) > _ROOMY for limb in a.limbs):
                self._carry(a)

    def make_factor(self, a: Loose) -> None:
        if self._raised_high(a) > self.largest_factor:
            self._reduce(a)
        most = self.field.mask + 1 << self.spare_bits
        if self.spare_bits and a.low < 0:
            # With one more p than the number needs, its top limb needs no carry to be positive.
            extra = self._multiple(a.low) + self.field.p
            raised = self._raised(a.limbs, extra)
            if a.high + extra <= self.largest_factor and _within(raised, most):
                a.limbs, a.low, a.high = raised, a.low + extra, a.high + extra
        if not _within(a.limbs, most):
            self._carry(a)

    def _multiple(self, low: int) -> int:
        """Returns the least multiple of p that raises `low` to zero or more."""
        return max(0, -low + low % self.field.p)

    def _raised_high(self, a: Loose) -> int:
        return a.high + self._multiple(a.low)

    def _raised(self, x: Number, constant: int) -> Number:
        """Returns x + constant, in limbs of which only the top one may be negative."""
        field = self.field
        needs = [max(0, -limb.low) for limb in x[:-1]]
        rest = field.digits(constant - sum(n << field.bits * i for i, n in enumerate(needs)))
        return list(map(self.code.add, x, map(int.__add__, [*needs, 0], rest)))

    def _carry(self, a: Loose) -> None:
        extra = self._multiple(a.low)
        a.low, a.high = a.low + extra, a.high + extra
        a.limbs = self.field.carried(self.code, self._raised(a.limbs, extra), a.high)

    def _reduce(self, a: Loose) -> None:
        """Carries a, and takes it below the ceiling."""
        code, field = self.code, self.field
        self._make_room(a)
        # A limb that lies wholly above p says too little of the quotient, so it joins the next.
        short = replace(self, field=replace(field, ceiling=field.p))
        above = [code.constant(0)] * (field.count - short.field.count)
        if above:
            *lower, second, top = a.limbs
            a.limbs = [*lower, code.add(second, code.shift_left(top, field.bits))]
        if not short._subtract_estimate(a):
            short._carry_to_top(a)
            short._subtract_estimate(a)
        a.limbs = a.limbs + above
        self._carry(a)
        for shift in reversed(range((a.high // field.ceiling).bit_length())):
            a.limbs = field.below(self.code, a.limbs, a.high, field.ceiling << shift)
            a.low, a.high = 0, (field.ceiling << shift) - 1

    def _carry_to_top(self, a: Loose) -> None:
        """Carries only the limb below the top one, which may hold a large part of p."""
        code, bits = self.code, self.field.bits
        if self.field.count > 1:
            *lower, second, top = a.limbs
            lift = max(0, -(second.low >> bits))
            second = code.add(second, lift << bits)
            top = code.sub(code.add(top, code.shift_right(second, bits)), lift)
            a.limbs = [*lower, code.low_bits(second, bits), top]

    def _subtract_estimate(self, a: Loose) -> bool:
        """Subtracts qp for a q from the top limb alone, if that is sure to leave less than 2p.

        With a multiple of p added, a = tw + e, where t is the leading bits of the top limb, w
        their weight, and 0 <= e <= error. For m <= 2^s w / p and q = floor(tm / 2^s),

            0 <= a - qp <= t (w - pm / 2^s) + p (1 - 1 / 2^s) + error.

        If p is just below a power of two, m = 1 serves, and the high digits of qp cost a mask.
        """
        code, field, p = self.code, self.field, self.field.p
        *lower, top = a.limbs
        least = sum(limb.low << field.bits * i for i, limb in enumerate(lower))
        extra = self._multiple(least + (top.low << field.top_shift))
        lift = least + extra >> field.top_shift
        rest = extra - (lift << field.top_shift)
        top = code.add(top, lift)
        kept = p.bit_length() - field.top_shift
        dropped = max(0, top.high.bit_length() - _ESTIMATE_BITS)
        precision = max(0, kept - dropped + _ESTIMATE_BITS - 1)
        reciprocal = (1 << precision + dropped + field.top_shift) // p
        for drop, m, s in [(0, 1, kept)] * (kept >= 0) + [(dropped, reciprocal, precision)]:
            t, w = code.shift_right(top, drop), 1 << field.top_shift + drop
            error = field.largest(lower) + rest + w - (1 << field.top_shift)
            high = (t.high * ((w << s) - p * m) + p * ((1 << s) - 1) >> s) + error
            if high >= 2 * p or t.high * m >> s >> 32 or m >> 32:
                continue
            if m == 1 and not drop:
                q, top, step = code.shift_right(t, s), code.low_bits(t, s), (w << s) - p
            else:
                q, step = code.shift_right(code.mul(t, m), s), -p
            x = self._plus_multiple([*lower, top], q, step)
            a.limbs, a.low, a.high = field.carried(code, self._raised(x, rest), high), 0, high
            return True
        return False

    def _plus_multiple(self, x: Number, q: Value, constant: int) -> Number:
        """Returns x + q constant, for q below 2^32."""
        code, field = self.code, self.field
        plain, balanced = field.digits(constant), field.balanced_digits(constant)
        digits = balanced if balanced.count(0) > plain.count(0) else plain
        plus: Columns = [[] for _ in range(field.count + 1)]
        minus: Columns = [[] for _ in plus]
        for k, digit in enumerate(digits):
            field.add_product(code, plus if digit > 0 else minus, k, q, abs(digit))
        *x, over = (
            code.sub(field.summed(code, plus, k, start), field.summed(code, minus, k))
            for k, start in enumerate([*x, code.constant(0)])
        )
        return [*x[:-1], code.add(x[-1], code.shift_left(over, field.bits))]


def _within(x: Number, end: int) -> bool:
    return all(limb.low >= 0 and limb.high < end for limb in x)
