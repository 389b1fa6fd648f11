"""Reductions that sum columns on a long accumulator, after Großschädl and Savaş.

With R = 2^(32 n), each makes u = v + (R - p) for a result v below 2p, and ends in `settle`.
"""

from dataclasses import dataclass
from functools import cache, partial

from fieldgen.algebra.digits import diagonal, split
from fieldgen.fields.modulus import Modulus
from fieldgen.fields.prime.reductions import fold, solinas
from fieldgen.fields.prime.reductions.base import Reduction
from fieldgen.ir.word import Number, Value, WordProgram, Words, number
from fieldgen.ir.word.accumulator import Accumulator


def words_of(modulus: Modulus, value: int) -> list[int]:
    """Returns the words of the value mod R."""
    return split(value, modulus.words, modulus.word_bits)


def settle(acc: Accumulator, modulus: Modulus, u: Words) -> Number:
    """Returns v mod p, given the low words of u = v + (R - p), whose top is in the accumulator.

    Since v < 2p < R + p, u is below 2R, and it reaches R just if v >= p. Then its low words are
    v - p already. Otherwise adding p gives v + R, of which the low words are v.
    """
    code = acc.code
    code.note("add p back unless that carried")
    mask = code.sub(code.narrow(acc.shift_out(), 1), 1)[0]
    masked, words = cache(partial(code.and_, mask)), []
    for word, back in zip(u, words_of(modulus, modulus.p), strict=True):
        acc.add(word, masked(back))
        words.append(acc.shift_out())
    return number.bounded(code, words, modulus.p - 1)


@dataclass(frozen=True)
class SolinasByColumns(Reduction):
    """The accumulator only adds, so -x is ~x, and a constant makes up for the 2^32 - 1 too much."""

    name = "solinas-columns"
    description = "generalised Mersenne"

    def reduce(self, code: WordProgram, x: Number) -> Number:
        modulus, acc = self.modulus, Accumulator(code)
        n, rows = modulus.words, solinas.residues(modulus.p)
        excess = sum(-c * code.ones << 32 * j for row in rows for j, c in enumerate(row) if c < 0)
        code.note("each upper word goes to the columns that it is congruent to")
        low, u = [], []
        for j, constant in enumerate(words_of(modulus, -excess % modulus.p)):
            acc.add(x.word(j), constant)
            for word, row in zip(x.words[n:], rows, strict=True):
                acc.add(*[code.xor(word, code.ones) if row[j] < 0 else word] * abs(row[j]))
            low.append(acc.shift_out())
        code.note("fold what overflowed, and add R - p")
        times = code.add(acc.shift_out(), 1)[0]
        for word, offset in zip(low, words_of(modulus, -modulus.p), strict=True):
            acc.add(word)
            acc.add_product(times, offset)
            u.append(acc.shift_out())
        return settle(acc, modulus, u)


@dataclass(frozen=True)
class MontgomeryByColumns(Reduction):
    """With x < pR and the quotient q < R, the result v = (x + qp) / R is below 2p."""

    name = "montgomery-columns"
    description = "Montgomery, by columns"

    @property
    def factor(self) -> int:
        return self.modulus.radix

    def _clear_column(self, acc: Accumulator) -> Value:
        """Returns the q for which adding q p[0] clears the low word, and shifts that word out."""
        p, ones = self.modulus.p, acc.code.ones
        inverse = -pow(p, -1, ones + 1) & ones
        if inverse == 1:
            quotient = acc.read()[0]
            acc.add_product(quotient, p & ones)
            acc.shift_out()
            return quotient
        low = acc.shift_out()
        middle, high = acc.read()  # saved and added back, since finding q takes the multiplier
        acc.set_product(low, inverse)
        quotient = acc.read()[0]
        acc.set_product(quotient, p & ones)
        acc.add(low)
        acc.shift_out()
        acc.add(middle)
        acc.add_product_twice(1 << 31, high)
        return quotient

    def reduce(self, code: WordProgram, x: Number) -> Number:
        modulus, n, acc = self.modulus, self.modulus.words, Accumulator(code)
        p, offset = words_of(modulus, modulus.p), words_of(modulus, -modulus.p)
        code.note("add the multiple of p that clears the lower half, and R - p to the upper half")
        quotients: list[Value] = []
        u = []
        for k in range(2 * n):
            acc.add(x.word(k))
            for i, j in diagonal(k, len(quotients), n):
                acc.add_product(quotients[i], p[j])
            if k < n:
                quotients.append(self._clear_column(acc))
            else:
                acc.add(offset[k - n])
                u.append(acc.shift_out())
        return settle(acc, modulus, u)


def candidate(name: str | None, modulus: Modulus) -> Reduction | None:
    """Returns the named reduction, or the best one, if it can be done on the accumulator.

    Solinas's columns have at most 18 terms, so they sum to some l + hR with l < R and h < 18. With
    c = R - p, the result v = l + hc is below 2p = 2R - 2c if (h + 2) c <= R: c < R / 2^8 suffices.
    """
    small_offset = fold.offset(modulus).bit_length() <= modulus.bits - 8
    if name in (None, "nist") and solinas.applies(modulus) and small_offset:
        return SolinasByColumns(modulus)
    if name == "montgomery" or not (name or fold.applies(modulus)):
        return MontgomeryByColumns(modulus)
    return None
