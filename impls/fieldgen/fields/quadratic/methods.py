"""Writes the methods for mul and sqr of a quadratic extension as word operations.

Sums that become factors are not reduced while they fit the words of an element, and each
coefficient of a result is reduced once. Every number carries its bound, from which follows how many
subtractions end that reduction.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fieldgen.fields.modulus import Modulus
from fieldgen.fields.prime.products import STRAIGHT_LINE
from fieldgen.fields.prime.reductions.base import Reduction
from fieldgen.fields.prime.reductions.montgomery import Montgomery
from fieldgen.ir.types import Type
from fieldgen.ir.word import Number, WordProgram, number
from fieldgen.ir.word.program import EVERY_READ

STAGINGS = {"load0": 0, "load1": 1, "loadall": EVERY_READ}  # as `WordProgram.staged_reads`
WORDS_IN_A_ROW = Type("fe")  # A record is read as one array: both coefficients in a row.
_PRODUCT = STRAIGHT_LINE["schoolbook"]

Pair = tuple[Number, Number]


@dataclass(frozen=True)
class Writer:
    """Writes the steps that the methods are made of."""

    code: WordProgram
    reduction: Reduction
    c: int

    @property
    def modulus(self) -> Modulus:
        return self.reduction.modulus

    def load(self, name: str) -> Pair:
        n, code = self.modulus.words, self.code
        words = [code.load_word(name, i) for i in range(2 * n)]
        largest = self.modulus.p - 1
        return number.bounded(code, words[:n], largest), number.bounded(code, words[n:], largest)

    def linear(self, *terms: tuple[int, Number]) -> Number:
        """Returns a number in the words of an element that is congruent to the sum of k x."""
        code, modulus = self.code, self.modulus
        sums = {True: number.ZERO, False: number.ZERO}
        for k, x in terms:
            sums[k > 0] = number.add_row(code, sums[k > 0], x, abs(k))
        plus, minus = sums[True], sums[False]
        enough = -(-minus.bound // modulus.p) * modulus.p
        if enough and plus.bound + enough >= modulus.radix:
            plus, minus = modulus.canonical(code, plus), modulus.canonical(code, minus)
            return modulus.difference(code, plus, minus)
        total = number.sub(code, number.add(code, plus, number.constant(code, enough)), minus)
        return total if total.bound < modulus.radix else modulus.canonical(code, total)

    def unreduced(self, x: Number, y: Number, start: Number = number.ZERO) -> Number:
        """Returns start + xy. The upper half of `start` waits, so that no row carries through."""
        code, bits = self.code, self.modulus.radix.bit_length() - 1
        low, upper = number.low_bits(code, start, bits), number.shift_right(code, start, bits)
        total = number.add(
            code, number.add_product(code, low, x, y), number.shift_left(code, upper, bits)
        )
        return number.bounded(code, total.words, start.bound + x.bound * y.bound)

    def reduced(self, products: Sequence[Pair], start: Number = number.ZERO) -> Number:
        """Returns the reduction of `start` plus the sum of the products."""
        code, reduction = self.code, self.reduction
        if isinstance(reduction, Montgomery) and reduction.interleaved:
            return reduction.sum_of_products(code, products, start)
        for x, y in products:
            start = number.add(code, start, _PRODUCT.multiply(code, x, y))
        return reduction.reduce(code, start)


def _four_products(writer: Writer) -> Pair:
    """Returns each coefficient as a sum of two products (Longa, 2023)."""
    (a0, a1), (b0, b1) = writer.load("a"), writer.load("b")
    low = writer.reduced([(a0, b0), (a1, writer.linear((writer.c, b1)))])
    return low, writer.reduced([(a0, b1), (a1, b0)])


def _shared_product(writer: Writer) -> Pair:
    """Returns (k + b0 (a0 - a1)) + (k + b1 (a0 - c a1)) z, for k = a1 (b0 + c b1).

    These are three products like Karatsuba's, but every subtraction is of single length, and k is
    where both sums start.
    """
    (a0, a1), (b0, b1), c = writer.load("a"), writer.load("b"), writer.c
    shared = _PRODUCT.multiply(writer.code, a1, writer.linear((1, b0), (c, b1)))
    factors = writer.linear((1, a0), (-1, a1)), writer.linear((1, a0), (-c, a1))
    return writer.reduced([(b0, factors[0])], shared), writer.reduced([(b1, factors[1])], shared)


def _karatsuba(writer: Writer) -> Pair:
    """Returns (a0 b0 + c a1 b1) + ((a0 + a1)(b0 + b1) - a0 b0 - a1 b1) z."""
    (a0, a1), (b0, b1), code, p = writer.load("a"), writer.load("b"), writer.code, writer.modulus.p
    low, high = _PRODUCT.multiply(code, a0, b0), _PRODUCT.multiply(code, a1, b1)
    middle = _PRODUCT.multiply(code, number.add(code, a0, a1), number.add(code, b0, b1))
    middle = number.sub(code, number.sub(code, middle, low), high, 2 * (p - 1) ** 2)
    z_coefficient = writer.reduction.reduce(code, middle)
    high = number.add_row(code, number.ZERO, high, abs(writer.c))
    if writer.c > 0:
        total = number.add(code, low, high)
    else:
        # A multiple of p whose low words are zero costs no additions there.
        step = p << (high.bound // p).bit_length()
        multiple = number.constant(code, max(step, p * writer.modulus.radix))
        total = number.bounded(
            code, number.sub_modulo(code, low, high, multiple), multiple.bound - 1
        )
    return writer.reduction.reduce(code, total), z_coefficient


def _complex_square(writer: Writer) -> Pair:
    """Returns ((a0 + a1)(a0 + c a1) - (1 + c) a0 a1) + 2 a0 a1 z, by two products."""
    (a0, a1), c, code, modulus = writer.load("a"), writer.c, writer.code, writer.modulus
    factors = writer.linear((1, a0), (1, a1)), writer.linear((1, a0), (c, a1))
    if c == -1:
        twice = writer.linear((1, a0), (1, a0))
        return writer.reduced([factors]), writer.reduced([(a1, twice)])
    mixed, cross = writer.reduced([factors]), writer.reduced([(a0, a1)])
    low, high = writer.linear((1, mixed), (-1 - c, cross)), writer.linear((1, cross), (1, cross))
    return modulus.canonical(code, low), modulus.canonical(code, high)


METHODS: dict[str, dict[str, Callable[[Writer], Pair]]] = {
    "mul": {"shared": _shared_product, "karatsuba": _karatsuba, "four": _four_products},
    "sqr": {"complex": _complex_square},
}
