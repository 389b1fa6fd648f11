"""Non-negative integers of several words in a WordProgram, each with a bound on its value.

The bound decides how many words a result has, and so which carries are dropped.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from fieldgen.algebra.digits import split
from fieldgen.ir.word.program import Value, WordProgram, Words, bound


@dataclass(frozen=True)
class Number:
    """Words, lowest first, of a value that never exceeds `bound`. Those above are zero."""

    words: tuple[Value, ...]
    bound: int

    def __len__(self) -> int:
        return len(self.words)

    def word(self, index: int) -> Value:
        return self.words[index] if 0 <= index < len(self.words) else 0

    def padded(self, count: int) -> list[Value]:
        """Exactly `count` words."""
        return [self.word(i) for i in range(count)]


ZERO = Number((), 0)


def word_count(limit: int, word_bits: int) -> int:
    return -(-limit.bit_length() // word_bits)


def bounded(code: WordProgram, words: Words, limit: int | None = None) -> Number:
    """The number that the words spell, claimed not to exceed `limit`."""
    width = code.word_bits
    most = sum(bound(word) << (i * width) for i, word in enumerate(words))
    limit = most if limit is None else min(limit, most)
    narrowed = [code.narrow(word, limit >> (i * width)) for i, word in enumerate(words)]
    return Number(tuple(narrowed[: word_count(limit, width)]), limit)


def constant(code: WordProgram, value: int) -> Number:
    return bounded(code, split(value, word_count(value, code.word_bits), code.word_bits))


def load(code: WordProgram, array: str, limit: int) -> Number:
    return Number(tuple(code.load(array, word_count(limit, code.word_bits), limit)), limit)


def shift_left(code: WordProgram, x: Number, distance: int) -> Number:
    whole, part = divmod(distance, code.word_bits)
    words = list(x.words)
    if part:
        rest = code.word_bits - part
        count = word_count(x.bound << part, code.word_bits)
        words = [code.funnel(x.word(i - 1), x.word(i), rest) for i in range(count)]
    return bounded(code, [0] * whole + words, x.bound << distance)


def shift_right(code: WordProgram, x: Number, distance: int) -> Number:
    whole, part = divmod(distance, code.word_bits)
    places = range(whole, whole + word_count(x.bound >> distance, code.word_bits))
    words = [code.funnel(x.word(i), x.word(i + 1), part) for i in places]
    return bounded(code, words, x.bound >> distance)


def low_bits(code: WordProgram, x: Number, count: int) -> Number:
    whole, part = divmod(count, code.word_bits)
    return bounded(code, [*x.padded(whole), code.and_(x.word(whole), (1 << part) - 1)], x.bound)


def _sum(code: WordProgram, x: Number, terms: Iterable[Value], limit: int, carry: Value) -> Number:
    """Draws each term only when it is due, so that a chain which makes them runs alongside."""
    words = []
    source = iter(terms)
    for i in range(word_count(limit, code.word_bits)):
        word, carry = code.add(x.word(i), next(source, 0), carry)
        words.append(word)
    return bounded(code, [*words, carry], limit)


def add(code: WordProgram, x: Number, y: Number, carry: Value = 0) -> Number:
    return _sum(code, x, y.words, x.bound + y.bound + bound(carry), carry)


def add_words(code: WordProgram, x: Words, y: Words) -> list[Value]:
    """The sum, wrapping around."""
    words = []
    carry: Value = 0
    for a, b in zip(x, y, strict=True):
        word, carry = code.add(a, b, carry)
        words.append(word)
    return words


def sub_words(code: WordProgram, x: Words, y: Words) -> tuple[list[Value], Value]:
    """The difference, wrapping around, and the borrow."""
    words = []
    borrow: Value = 0
    for a, b in zip(x, y, strict=True):
        word, borrow = code.sub(a, b, borrow)
        words.append(word)
    return words, borrow


def sub(code: WordProgram, x: Number, y: Number, limit: int | None = None) -> Number:
    """x - y, which must be known not to be negative."""
    words, borrow = sub_words(code, x.words, y.padded(len(x)))
    if y.bound:
        code.narrow(borrow, 0)
    return bounded(code, words, x.bound if limit is None else limit)


def masked(code: WordProgram, words: Words, bit: Value) -> list[Value]:
    """The words if the bit is 1, else zeros."""
    mask = code.mask(bit)
    kept = {word: code.and_(mask, word) for word in dict.fromkeys(words)}
    return [kept[word] for word in words]


def _row(
    code: WordProgram, x: Words, factor: Value, shifts: dict[Value, Words], high: Value, over: Value
) -> Iterator[Value]:
    carry: Value = 0
    for word in x:
        low, next_high = shifts.get(word) or code.mul(word, factor)
        low, carry = code.add(low, high, carry)
        yield low
        high = next_high
    top, carry = code.add(high, over, carry)
    yield top
    yield carry if bound(over) else code.narrow(carry, 0)


def add_row_between(
    code: WordProgram,
    total: Number,
    x: Number,
    factor: Value,
    offset: int = 0,
    under: Value = 0,
    over: Value = 0,
) -> Number:
    """`add_row` in two chains of carries, which have room for a word at each end of the product."""
    width = code.word_bits
    row = x.bound * bound(factor) + bound(under) + (bound(over) << len(x) * width)
    # Shifts go first: they would overwrite the flags of the two chains.
    powers = [word for word in x.words if isinstance(word, int) and word.bit_count() == 1]
    shifts: dict[Value, Words] = {word: code.mul(word, factor) for word in powers}
    terms = chain([0] * offset, _row(code, x.words, factor, shifts, under, over))
    return _sum(code, total, terms, total.bound + (row << offset * width), 0)


def add_row(code: WordProgram, total: Number, x: Number, factor: Value, offset: int = 0) -> Number:
    """total + x * factor, the product shifted up by `offset` words."""
    if isinstance(factor, int) and factor.bit_count() <= 1:
        distance = offset * code.word_bits + factor.bit_length() - 1
        return add(code, total, shift_left(code, x, distance)) if factor else total
    if code.carry_flags:
        return add_row_between(code, total, x, factor, offset)
    limit = total.bound + (x.bound * bound(factor) << (offset * code.word_bits))
    words = total.padded(offset)
    carry: Value = 0
    for i, word in enumerate(x.words, offset):
        low, carry = code.mul_add(word, factor, total.word(i), carry)
        words.append(low)
    rest = Number((*words, *total.words[len(words) :]), limit)
    return _sum(code, rest, [0] * len(words) + [carry], limit, 0)
