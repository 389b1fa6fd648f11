"""Reduces a polynomial in words. Each algorithm defines reduce."""

from dataclasses import replace

from fieldgen.algebra import gf2x
from fieldgen.fields.binary.context import Context
from fieldgen.fields.binary.multiply import add
from fieldgen.fields.field import OPERATIONS
from fieldgen.ir.function import Function, Part
from fieldgen.ir.types import ELEMENT, WIDE_VALUE
from fieldgen.ir.word.program import Value, WordProgram, Words
from fieldgen.spec import UnsupportedError

_MOST_SHIFTS = 8192


def _reciprocal(field: Context) -> int:
    """Returns z^(m + W) / f, which is z^W unless f has a term within a word of the top."""
    return gf2x.divide(1 << field.m + field.word_bits, field.modulus)[0]


def shifts_per_word(field: Context) -> int:
    return 2 * field.tail.bit_count() + _reciprocal(field).bit_count() - 1


def fast(field: Context) -> list[Part]:
    if shifts_per_word(field) * field.words > _MOST_SHIFTS:
        terms = field.modulus.bit_count()
        raise UnsupportedError(f"{terms} terms are too many for `fast` to unroll; use `barrett`")
    code = field.target.program()
    field.store(code, "r", fold_words(code, field, field.load_wide(code, "a")))
    return [field.function("reduce", code, "r = a mod f, a word at a time from the top.")]


def fold_words(code: WordProgram, field: Context, wide: Words) -> list[Value]:
    """Returns wide mod f, for any f (Guide to ECC, Algorithms 2.41 to 2.45)."""
    width, m = field.word_bits, field.m
    c = list(wide)
    for i in reversed(range(m // width, len(c))):
        start = max(i * width, m)
        quotient = _quotient(code, field, code.shr(c[i], start % width))
        for exponent in gf2x.exponents(field.tail):
            j, count = divmod(start - m + exponent, width)
            spill = code.shr(quotient, width - count)
            c = add(code, c, [code.shl(quotient, count), spill], j)
        c[i:] = [code.and_(c[i], (1 << start % width) - 1)]
    return c


def _quotient(code: WordProgram, field: Context, top: Value) -> Value:
    """Returns the multiple of f that clears a word, allowing for what folds back into it."""
    quotient: Value = 0
    for exponent in gf2x.exponents(_reciprocal(field)):
        quotient = code.xor(quotient, code.shr(top, field.word_bits - exponent))
    return quotient


def barrett(field: Context) -> list[Part]:
    """Returns a reduction that takes two calls of imul, whatever the polynomial."""
    high, low = field.target.program(), field.target.program()
    index, count = divmod(field.m, field.word_bits)
    wide = [*field.load_wide(high, "a"), 0, 0]
    words = [high.funnel(wide[i], wide[i + 1], count) for i in range(index, index + field.words)]
    field.store(high, "r", words)
    wide = field.load_wide(low, "a")
    field.store(low, "r", [*wide[:index], low.and_(wide[index], (1 << count) - 1)])
    reciprocal, _ = gf2x.divide(1 << 2 * field.m, field.modulus)
    r, a = {"r": ELEMENT}, {"a": WIDE_VALUE}
    declared = replace(OPERATIONS["reduce"], calls=("imul",))
    return [
        field.function(Function("high_half", "r = a / z^m, rounded down.", r, a), high),
        field.function(Function("low_half", "r = a mod z^m.", r, a), low),
        *field.template("barrett", declared, reciprocal=reciprocal ^ 1 << field.m),
    ]
