"""Multiplies by operand scanning (Guide to ECC, Algorithm 2.9)."""

from fieldgen.ir.word import Number, Value, WordProgram, number
from fieldgen.ir.word.program import Words


def multiply(code: WordProgram, a: Number, b: Number) -> Number:
    total = number.ZERO
    for i, word in enumerate(b.words):
        code.note(f"row {i}")
        total = number.add_row(code, total, a, word, i)
    return number.bounded(code, total.words, a.bound * b.bound)


def square(code: WordProgram, a: Number, lowest: Words = ()) -> Number:
    """Returns a^2, as twice the sum of the products of different words, plus the squares.

    `lowest` is the square of the lowest word, if the caller has made it.
    """
    triangle = number.ZERO
    for i, word in enumerate(a.words[:-1]):
        code.note(f"word {i} times the words above it")
        above = number.shift_right(code, a, (i + 1) * code.word_bits)
        triangle = number.add_row(code, triangle, above, word, 2 * i + 1)
    return double_and_add_squares(code, triangle, a, lowest)


def double_and_add_squares(
    code: WordProgram, triangle: Number, a: Number, lowest: Words = ()
) -> Number:
    """Returns a^2, given the cross products' sum. Twice that is at most a^2, so no bit is lost."""
    code.note("double, and add the squares")
    words: list[Value] = []
    carry: Value = 0
    shifted_out: Value = 0
    for i, word in enumerate(a.words):
        for half in lowest if lowest and i == 0 else code.mul(word, word):
            k = len(words)
            if code.carry_flags:
                twice, shifted_out = code.add(triangle.word(k), triangle.word(k), shifted_out)
            else:
                twice = code.funnel(triangle.word(k - 1), triangle.word(k), code.word_bits - 1)
            total, carry = code.add(twice, half, carry)
            words.append(total)
    code.narrow(shifted_out, 0)
    return number.bounded(code, [*words, carry], a.bound**2)
