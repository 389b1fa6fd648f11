"""Writes the word programs for GF(p), and for columns, which are sums of products."""

from collections.abc import Callable
from functools import partial

from fieldgen.fields.modulus import Modulus
from fieldgen.ir.function import Function
from fieldgen.ir.types import Type
from fieldgen.ir.word import Number, WordProgram, number
from fieldgen.spec import ExtensionField
from fieldgen.targets import Target

_Emitter = Callable[..., Number]  # takes the program, and a number for each operand
_COEFFICIENT, _COLUMN = Type("coef", kind="number"), Type("column", kind="number")


def column_limit(field: ExtensionField) -> int:
    """Returns a multiple of p that exceeds every column of a product."""
    return field.degree * field.p**2


def kernels(field: ExtensionField, target: Target) -> list[Function]:
    """Returns the functions on coefficients and on columns."""
    p, d, limit = field.p, field.degree, column_limit(field)
    coef, column, square = _COEFFICIENT, _COLUMN, (p - 1) ** 2
    limits = {coef: p - 1, column: limit - 1}

    def kernel(
        name: str, summary: str, out: Type, operand: Type, emit: _Emitter, **largest: int
    ) -> Function:
        inputs = dict.fromkeys("a" if name == "column_double" else "ab", operand)
        requires, code = dict.fromkeys(inputs, limits[operand]) | largest, target.program()
        result = emit(code, *(number.load(code, *each) for each in requires.items()))
        code.store("r", result.padded(number.word_count(limits[out], code.word_bits)))
        ensures = {"r": limits[out]}
        return Function(name, summary, {"r": out}, inputs, None, requires, ensures, body=code)

    def mul(code: WordProgram, a: Number, b: Number) -> Number:
        return _remainder(code, number.add_product(code, number.ZERO, a, b), p)

    def accumulate(code: WordProgram, a: Number, b: Number, r: Number) -> Number:
        return number.add(code, r, number.add_product(code, number.ZERO, a, b))

    def reduce(code: WordProgram, a: Number, b: Number) -> Number:
        w = number.constant(code, field.constant)
        return _remainder(code, number.add_product(code, a, b, w), p)

    return [
        kernel("coef_add", "r = a + b mod p.", coef, coef, partial(_add, p)),
        kernel("coef_sub", "r = a - b mod p.", coef, coef, partial(_sub, p)),
        kernel("coef_mul", "r = ab mod p.", coef, coef, mul),
        kernel("column_add", "r = a + b mod d p^2.", column, column, partial(_add, limit)),
        kernel("column_sub", "r = a - b mod d p^2.", column, column, partial(_sub, limit)),
        kernel(
            "accumulate", "r += ab, for one of at most d products.",
            column, coef, accumulate, r=(d - 1) * square,
        ),
        kernel(
            "column_double", "r = 2a, for a sum of at most d/2 products.",
            column, column, partial(number.shift_left, distance=1), a=d // 2 * square,
        ),
        kernel(
            "column_reduce", "r = a + wb mod p, for the columns of z^k and z^(k+d).",
            coef, column, reduce,
        ),
    ]  # fmt: skip


def _remainder(code: WordProgram, x: Number, p: int) -> Number:
    """Returns x mod p, by folding if p = 2^k - c with a small c, and else by Barrett's method."""
    k, times = p.bit_length(), partial(number.add_product, code, number.ZERO)
    c = (1 << k) - p
    if c * max(c, 3) <= 1 << k:
        while x.bound >= 2 * p:
            high, low = number.shift_right(code, x, k), number.low_bits(code, x, k)
            x = number.add_product(code, low, high, number.constant(code, c))
    elif x.bound >= 2 * p:
        # Rounding 2^n / p down loses less than x / 2^n < 1 of x / p, and the shift less than 1
        # more. So the quotient is at most 1 short, and the remainder is below 2p.
        n = x.bound.bit_length()
        scaled = times(x, number.constant(code, (1 << n) // p))
        multiple = times(number.shift_right(code, scaled, n), number.constant(code, p))
        count = number.word_count(2 * p - 1, code.word_bits)
        words, _ = number.sub_words(code, x.padded(count), multiple.padded(count))
        x = number.bounded(code, words, 2 * p - 1)
    return Modulus(p, code.word_bits).subtract_if_possible(code, x)


def _add(modulus: int, code: WordProgram, a: Number, b: Number) -> Number:
    return Modulus(modulus, code.word_bits).subtract_if_possible(code, number.add(code, a, b))


def _sub(modulus: int, code: WordProgram, a: Number, b: Number) -> Number:
    return number.bounded(code, number.sub_modulo(code, a, b, number.constant(code, modulus)))
