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


def by_shifts(
    code: WordProgram, x: Number, factor: int, shifted: dict[int, Number] | None = None
) -> Number:
    """Returns x * factor, as the shifts of x for its positive digits less those for the others.

    `shifted` keeps the shifts of x by less than a word, for another call.
    """
    shifted = {} if shifted is None else shifted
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


def _pieces(factor: int, word_bits: int) -> list[int]:
    """Returns the terms that the factor's zero words cut it into, lowest first."""
    pieces = [0]
    for place in range(0, factor.bit_length(), word_bits):
        if word := factor & (1 << word_bits) - 1 << place:
            pieces[-1] += word
        else:
            pieces.append(0)
    return [piece for piece in pieces if piece]


def subtract_complement(
    code: WordProgram, total: Number, x: Number, factor: int, shifts: bool
) -> Number:
    """Returns total + x * factor as (total + x 2^k) - xc, where 2^k - c is the factor.

    k is a whole number of words. If the total has no more, x 2^k joins it without an addition.
    """
    bits = number.word_count(factor, code.word_bits) * code.word_bits
    complement, multiple = (1 << bits) - factor, number.ZERO
    if shifts:
        shifted: dict[int, Number] = {}
        for piece in _pieces(complement, code.word_bits):  # No borrow passes between two.
            multiple = number.add(code, multiple, by_shifts(code, x, piece, shifted))
    else:
        multiple = add_multiple(code, multiple, x, complement, shifts=False)
    joined = number.add(code, total, number.shift_left(code, x, bits))
    return number.sub(code, joined, multiple, total.bound + x.bound * factor)


def add_multiple(code: WordProgram, total: Number, x: Number, factor: int, shifts: bool) -> Number:
    """Returns total + x * factor."""
    if shifts and is_sparse(factor):
        if code.carry_flags and 0 < len(x) <= _words_of_ones(factor, code.word_bits):
            return _by_borrowing(code, total, x, factor)
        return number.add(code, total, by_shifts(code, x, factor))
    constant = number.constant(code, factor)
    long, short = (x, constant) if len(constant) <= len(x) else (constant, x)
    return number.add_product(code, total, long, short)
