"""Writes a ladder step in characteristic 2 with a coordinate in each of four lanes.

An element is two vectors: the low words of the four coordinates, and the high ones. It is any
polynomial of 128 bits, since it is reduced only modulo z^(128 - m) f.
"""

from collections.abc import Sequence
from functools import reduce

from fieldgen.algebra import gf2x
from fieldgen.groups.kummer.lanes import EVEN, ODD, FourLanes
from fieldgen.ir.lane.program import WORD, LaneProgram, Value

Words = Sequence[Value]

DEGREES = range(65, 129)
_MOST_TERMS = 4  # of the polynomial, below its leading one


def four_lanes(polynomial: int, factors: Sequence[int]) -> FourLanes | None:
    """Returns the step, or None unless z^128 is congruent to a few terms of one word."""
    degree = gf2x.degree(polynomial)
    tail = (polynomial ^ 1 << degree) << max(0, 128 - degree)
    if degree not in DEGREES or tail > WORD or tail.bit_count() > _MOST_TERMS:
        return None
    step = _Step(gf2x.exponents(tail)).program(factors)
    long = max(factors) > WORD
    return FourLanes((0, 64, 128), (0, 1, 2, 3), (1, 1, 1, 1), step, 7 + long, 5 + long)


class _Step:
    """The terms of z^128 have the `exponents`."""

    def __init__(self, exponents: Sequence[int]) -> None:
        self.code, self.exponents = LaneProgram(4), exponents

    def program(self, constants: Sequence[int]) -> LaneProgram:
        code = self.code
        s0, s1, factors = (
            [code.load(array, start + i) for i in (0, 1)]
            for array, start in (("s", 0), ("s", 2), ("factors", 0))
        )
        swap = code.load("swap", 0, 1)
        chosen = [code.if_below(0, swap, b, a) for a, b in zip(s0, s1, strict=True)]
        roots = self._roots_of_sum(s0, s1), self._roots_of_double(chosen)
        total, double = (self._reduced(self._square(self._reduced(root))) for root in roots)
        total = self._reduced(self._product([(total, factors)]))
        double = self._reduced(self._times(double, constants))
        for index, word in enumerate([*double, *total]):
            code.store("r", index, word)
        return code

    def _sum(self, *terms: Value) -> Value:
        return reduce(self.code.xor, terms)

    def _in_lanes(self, even: Value, odd: Value) -> Words:
        """Returns the low and the high words of the even lanes' products and the odd ones'."""
        return [self.code.shuffle(even, odd, lanes) for lanes in (EVEN, ODD)]

    def _word_product(self, pairs: Sequence[Sequence[Value]]) -> Words:
        """Returns the sum of the products of the pairs of words, lane by lane."""
        even, odd = (
            self._sum(*(self.code.carryless(a, b, i, i) for a, b in pairs)) for i in (0, 1)
        )
        return self._in_lanes(even, odd)

    def _three(self, a: Words) -> Words:
        """Returns Karatsuba's factors."""
        return [*a, self._sum(*a)]

    def _karatsuba(self, low: Words, high: Words, both: Words) -> Words:
        shared = self._sum(low[1], high[0])
        middle = self._sum(shared, low[0], both[0]), self._sum(shared, high[1], both[1])
        return [low[0], *middle, high[1]]

    def _product(self, pairs: Sequence[tuple[Words, Words]]) -> Words:
        """Returns the sum of the products of the pairs of elements, in four words."""
        terms = [list(zip(self._three(a), self._three(b), strict=True)) for a, b in pairs]
        return self._karatsuba(*map(self._word_product, zip(*terms, strict=True)))

    def _square(self, a: Words) -> Words:
        return [half for word in a for half in self._word_product([(word, word)])]

    def _times(self, a: Words, constants: Sequence[int]) -> Words:
        low, high = (
            self.code.constant([k >> shift & WORD for k in constants]) for shift in (0, 64)
        )
        if high.high:
            return self._product([(a, (low, high))])
        first, second = (self._word_product([(word, low)]) for word in a)
        return [first[0], self._sum(first[1], second[0]), second[1]]

    def _reduced(self, wide: Words) -> Words:
        """Folds each word from the third on, highest first, into the two that lie 128 bits down."""
        code, words = self.code, list(wide)
        while len(words) > 2:
            top = words.pop()
            lower = [code.wrapped(code.shift_left(top, e)) for e in self.exponents]
            upper = [code.shift_right(top, 64 - e) for e in self.exponents if e]
            words[-2:] = self._sum(*lower, words[-2]), self._sum(*upper, words[-1])
        return words

    def _roots_of_double(self, p: Words) -> Words:
        """Returns x (t, z, y, x) + (y, y, z, s)(z, t, t, s), where s = y + z + t."""
        code = self.code

        def taken(*lanes: int) -> Words:
            return [code.permute(word, lanes) for word in p]

        left, right = taken(1, 1, 2, 1), taken(2, 3, 3, 2)
        s = list(map(self._sum, p, left, right))  # in the last lane
        left, right = (
            [code.blend(word, last, (0, 0, 0, 1)) for word, last in zip(side, s, strict=True)]
            for side in (left, right)
        )
        return self._product([(taken(0, 0, 0, 0), taken(3, 2, 1, 0)), (left, right)])

    def _roots_of_sum(self, p: Words, q: Words) -> Words:
        """Returns the four sums of four products. The multiplier picks its lanes within a half."""
        code, parts = self.code, []
        turned = [code.shuffle(word, word, (2, 3, 0, 1)) for word in q]
        for a, b, c in zip(self._three(p), self._three(q), self._three(turned), strict=True):
            pairs = []
            for across in (1, 0):  # These give the sums for the even lanes, and then for the odd.
                far, near = (
                    self._sum(*(code.carryless(a, other, i, i ^ across) for i in (0, 1)))
                    for other in (c, b)
                )
                halves = (code.shuffle(far, near, lanes) for lanes in ((0, 1, 6, 7), (2, 3, 4, 5)))
                pairs.append(self._sum(*halves))
            parts.append(self._in_lanes(*pairs))
        return self._karatsuba(*parts)
