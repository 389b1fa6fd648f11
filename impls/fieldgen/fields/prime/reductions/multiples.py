"""Multiplies by a constant: by rows of products, or by shifts if the constant is sparse."""

from fieldgen.ir.word import Number, WordProgram, number

SPARSE_WEIGHT = 6


def signed_bits(value: int) -> list[tuple[int, int]]:
    """Returns the non-adjacent form, as (position, sign), lowest first."""
    digits = []
    while value:
        position = (value & -value).bit_length() - 1
        sign = 2 - (value >> position & 3)
        digits.append((position, sign))
        value -= sign << position
    return digits


def is_sparse(value: int) -> bool:
    return len(signed_bits(value)) <= SPARSE_WEIGHT


def by_shifts(code: WordProgram, x: Number, factor: int) -> Number:
    """Returns x * factor, as the shifts of x for its positive digits less those for the others."""
    shifted: dict[int, Number] = {}
    sums = {1: number.ZERO, -1: number.ZERO}
    for position, sign in signed_bits(factor):
        part = position % code.word_bits
        if part not in shifted:
            shifted[part] = number.shift_left(code, x, part)
        term = number.shift_left(code, shifted[part], position - part)
        sums[sign] = number.add(code, sums[sign], term)
    return number.sub(code, sums[1], sums[-1], x.bound * factor)


def _words_of_ones(factor: int, word_bits: int) -> int:
    """Returns how many of the factor's lowest words are all ones."""
    return ((factor + 1 & ~factor).bit_length() - 1) // word_bits


def _by_borrowing(code: WordProgram, total: Number, x: Number, factor: int) -> Number:
    """Returns total + x * factor, for a factor f 2^k - 1 and x below 2^k.

    x comes off the k low bits of the total, which borrow from xf. They borrow only if x > 0, and
    then xf >= 1 can pay, so no borrow leaves the top.
    """
    count = _words_of_ones(factor, code.word_bits)
    bits = count * code.word_bits
    multiple = by_shifts(code, x, factor + 1 >> bits)
    joined = [*total.padded(count), *multiple.words]
    words, borrow = number.sub_words(code, joined, x.padded(len(joined)))
    code.narrow(borrow, 0)
    low, owed = words[:count], words[count:]
    upper = number.shift_right(code, total, bits)
    high = number.add(code, upper, number.bounded(code, owed, multiple.bound))
    return number.bounded(code, [*low, *high.words], total.bound + x.bound * factor)


def add_multiple(code: WordProgram, total: Number, x: Number, factor: int, shifts: bool) -> Number:
    """Returns total + x * factor."""
    if shifts and is_sparse(factor):
        if code.carry_flags and 0 < len(x) <= _words_of_ones(factor, code.word_bits):
            return _by_borrowing(code, total, x, factor)
        return number.add(code, total, by_shifts(code, x, factor))
    constant = number.constant(code, factor)
    long, short = (x, constant) if len(constant) <= len(x) else (constant, x)
    return number.add_product(code, total, long, short)
