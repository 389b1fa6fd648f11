"""Computes on non-negative integers of several words, each with a bound on its value.

The bound decides how many words a result has, and so which carries are dropped. The functions here
deduce the bound of a result from those of its operands; only `bounded`, `load` and `sub` assume
one.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from fieldgen.algebra.digits import split
from fieldgen.ir.word.program import Kind, Value, WordProgram, Words, bound


@dataclass(frozen=True)
class Number:
    """A number is its words, lowest first, and never exceeds `bound`. Those above are zero."""

    words: tuple[Value, ...]
    bound: int

    def __len__(self) -> int:
        return len(self.words)

    def word(self, index: int) -> Value:
        return self.words[index] if 0 <= index < len(self.words) else 0

    def padded(self, count: int) -> list[Value]:
        """Returns exactly `count` words, cut off or filled with zeros."""
        return [self.word(i) for i in range(count)]


ZERO = Number((), 0)


def word_count(limit: int, word_bits: int) -> int:
    return -(-limit.bit_length() // word_bits)


def bounded(
    code: WordProgram, words: Words, limit: int | None = None, kind: Kind = "assume"
) -> Number:
    """Returns the number that the words spell, which is claimed not to exceed `limit`."""
    width = code.word_bits
    most = sum(bound(word) << (i * width) for i, word in enumerate(words))
    if limit is not None and limit < most:
        words, most = code.restrict(words, limit, kind), limit
    return Number(tuple(w if bound(w) else 0 for w in words[: word_count(most, width)]), most)


def constant(code: WordProgram, value: int) -> Number:
    return Number(tuple(split(value, word_count(value, code.word_bits), code.word_bits)), value)


def load(code: WordProgram, array: str, limit: int) -> Number:
    return Number(tuple(code.load(array, word_count(limit, code.word_bits), limit)), limit)


def shift_left(code: WordProgram, x: Number, distance: int) -> Number:
    whole, part = divmod(distance, code.word_bits)
    words = list(x.words)
    if part:
        rest = code.word_bits - part
        count = word_count(x.bound << part, code.word_bits)
        words = [code.funnel(x.word(i - 1), x.word(i), rest) for i in range(count)]
    return bounded(code, [0] * whole + words, x.bound << distance, "deduce")


def shift_right(code: WordProgram, x: Number, distance: int) -> Number:
    whole, part = divmod(distance, code.word_bits)
    places = range(whole, whole + word_count(x.bound >> distance, code.word_bits))
    words = [code.funnel(x.word(i), x.word(i + 1), part) for i in places]
    return bounded(code, words, x.bound >> distance, "deduce")


def low_bits(code: WordProgram, x: Number, count: int) -> Number:
    whole, part = divmod(count, code.word_bits)
    top = code.and_(x.word(whole), (1 << part) - 1)
    return bounded(code, [*x.padded(whole), top], x.bound, "deduce")


def _sum(code: WordProgram, x: Number, terms: Iterable[Value], limit: int, carry: Value) -> Number:
    """Returns x + terms + carry. Each term is drawn when due, so that its chain runs alongside."""
    words = []
    source = iter(terms)
    for i in range(word_count(limit, code.word_bits)):
        word, carry = code.add(x.word(i), next(source, 0), carry)
        words.append(word)
    return bounded(code, [*words, carry], limit, "deduce")


def add(code: WordProgram, x: Number, y: Number, carry: Value = 0) -> Number:
    return _sum(code, x, y.words, x.bound + y.bound + bound(carry), carry)


def add_words(code: WordProgram, x: Words, y: Words) -> list[Value]:
    """Returns the sum, wrapping around."""
    words = []
    carry: Value = 0
    for a, b in zip(x, y, strict=True):
        word, carry = code.add(a, b, carry)
        words.append(word)
    return words


def sub_words(code: WordProgram, x: Words, y: Words) -> tuple[list[Value], Value]:
    """Returns the difference, wrapping around, and the borrow."""
    words = []
    borrow: Value = 0
    for a, b in zip(x, y, strict=True):
        word, borrow = code.sub(a, b, borrow)
        words.append(word)
    return words, borrow


def sub(code: WordProgram, x: Number, y: Number, limit: int | None = None) -> Number:
    """Returns x - y, which is assumed not to be negative, nor to exceed `limit`."""
    words, borrow = sub_words(code, x.words, y.padded(len(x)))
    if y.bound:
        code.narrow(borrow, 0)
    return bounded(code, words, x.bound if limit is None else limit)


def masked(code: WordProgram, words: Words, bit: Value) -> list[Value]:
    """Returns the words if the bit is 1, else zeros."""
    mask = code.mask(bit)
    kept = {word: code.and_(mask, word) for word in dict.fromkeys(words)}
    return [kept[word] for word in words]


def sub_modulo(code: WordProgram, x: Number, y: Number, m: Number) -> list[Value]:
    """Returns the words of x - y mod m, for x and y below m."""
    words, borrow = sub_words(code, x.padded(len(m)), y.padded(len(m)))
    return add_words(code, words, masked(code, m.words, borrow))


def _row(
    code: WordProgram, x: Words, factor: Value, shifts: dict[Value, Words], high: Value, over: Value
) -> Iterator[Value]:
    """Yields the words of x * factor + high, with `over` added to the word above those of x."""
    carry: Value = 0
    for word in x:
        low, next_high = shifts.get(word) or code.mul(word, factor)
        low, carry = code.add(low, high, carry)
        yield low
        high = next_high
    top, carry = code.add(high, over, carry)
    yield top
    yield carry if bound(over) else code.narrow(carry, 0, "deduce")


def add_row_between(
    code: WordProgram,
    total: Number,
    x: Number,
    factor: Value,
    offset: int = 0,
    under: Value = 0,
    over: Value = 0,
) -> Number:
    """Returns what `add_row` does, plus a word `under` and a word `over` the words of x.

    It takes two chains of carries, which have room for those two at the ends of the product.
    """
    width = code.word_bits
    row = x.bound * bound(factor) + bound(under) + (bound(over) << len(x) * width)
    # Shifts go first: they would overwrite the flags of the two chains.
    powers = [word for word in x.words if isinstance(word, int) and word.bit_count() == 1]
    shifts: dict[Value, Words] = {word: code.mul(word, factor) for word in powers}
    terms = chain([0] * offset, _row(code, x.words, factor, shifts, under, over))
    return _sum(code, total, terms, total.bound + (row << offset * width), 0)


def add_row(code: WordProgram, total: Number, x: Number, factor: Value, offset: int = 0) -> Number:
    """Returns total + x * factor, with the product shifted up by `offset` words."""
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


def add_product(code: WordProgram, total: Number, x: Number, y: Number) -> Number:
    """Returns total + xy, by one row for each word of y."""
    limit = total.bound + x.bound * y.bound
    for i, word in enumerate(y.words):
        total = add_row(code, total, x, word, i)
    return bounded(code, total.words, limit, "deduce")
