"""Multiplies by Karatsuba-Ofman (Guide to ECC, section 2.2.2), on schoolbook products."""

from collections.abc import Callable

from fieldgen.fields.prime.products import schoolbook
from fieldgen.ir.word import Number, Value, WordProgram, number


def _halves(code: WordProgram, x: Number, count: int) -> tuple[Number, Number]:
    bits = count * code.word_bits
    return number.low_bits(code, x, bits), number.shift_right(code, x, bits)


def _negated_if(code: WordProgram, words: list[Value], bit: Value) -> list[Value]:
    mask = code.mask(bit)
    flipped = number.bounded(code, [code.xor(word, mask) for word in words])
    return number.add(code, flipped, number.ZERO, bit).padded(len(words))


def _distance(code: WordProgram, x: Number, y: Number, count: int) -> tuple[Number, Value]:
    """Returns |x - y|, and whether x < y. Unlike x + y it needs no extra word."""
    words, borrow = number.sub_words(code, x.padded(count), y.padded(count))
    return number.bounded(code, _negated_if(code, words, borrow), max(x.bound, y.bound)), borrow


def _join(code: WordProgram, low: Number, middle: Number, high: Number, half: int) -> Number:
    outer = number.bounded(code, [*low.padded(2 * half), *high.words])
    return number.add(code, outer, number.shift_left(code, middle, half * code.word_bits))


def multiply(
    code: WordProgram,
    a: Number,
    b: Number,
    depth: int,
    base: Callable[[WordProgram, Number, Number], Number] = schoolbook.multiply,
) -> Number:
    """Returns ab. The middle term is a0 b0 + a1 b1 + (a0 - a1)(b1 - b0) = a0 b1 + a1 b0.

    That fits 2 half + 1 words, so the sum may wrap around there when its last term is negative.
    """
    if not depth or min(len(a), len(b)) < 2:
        return base(code, a, b)
    half = (max(len(a), len(b)) + 1) // 2
    (a0, a1), (b0, b1) = _halves(code, a, half), _halves(code, b, half)
    low, high = multiply(code, a0, b0, depth - 1, base), multiply(code, a1, b1, depth - 1, base)
    (da, a_sign), (db, b_sign) = _distance(code, a0, a1, half), _distance(code, b1, b0, half)
    cross = multiply(code, da, db, depth - 1, base)
    code.note("the middle term")
    count = 2 * half + 1
    signed = _negated_if(code, cross.padded(count), code.xor(a_sign, b_sign))
    words = number.add_words(code, number.add(code, low, high).padded(count), signed)
    middle = number.bounded(code, words, a0.bound * b1.bound + a1.bound * b0.bound)
    return number.bounded(code, _join(code, low, middle, high, half).words, a.bound * b.bound)


def square(
    code: WordProgram,
    a: Number,
    depth: int,
    base: Callable[[WordProgram, Number], Number] = schoolbook.square,
) -> Number:
    """Returns a^2. The middle term is a0^2 + a1^2 - (a0 - a1)^2 = 2 a0 a1."""
    if not depth or len(a) < 2:
        return base(code, a)
    half = (len(a) + 1) // 2
    a0, a1 = _halves(code, a, half)
    low, high = square(code, a0, depth - 1, base), square(code, a1, depth - 1, base)
    cross = square(code, _distance(code, a0, a1, half)[0], depth - 1, base)
    code.note("the middle term")
    middle = number.sub(code, number.add(code, low, high), cross, 2 * a0.bound * a1.bound)
    return number.bounded(code, _join(code, low, middle, high, half).words, a.bound**2)
