"""Word programs for GF(p), and for the sums of products that an extension's columns are."""

from functools import partial

from fieldgen.fields.prime.modulus import Modulus
from fieldgen.ir.function import Function
from fieldgen.ir.types import Type
from fieldgen.ir.word import number
from fieldgen.ir.word.number import Number
from fieldgen.ir.word.program import WordProgram
from fieldgen.spec import ExtensionField
from fieldgen.targets import Target

_COEFFICIENT, _COLUMN = Type("coef", kind="number"), Type("column", kind="number")


def column_limit(field: ExtensionField) -> int:
    """Returns a multiple of p that exceeds every column of a product."""
    return field.degree * field.p**2


def kernels(field: ExtensionField, target: Target) -> list[Function]:
    """Returns the functions on coefficients and on columns."""
    p, limit, new = field.p, column_limit(field), target.program
    coef, column, square = _COEFFICIENT, _COLUMN, (field.p - 1) ** 2

    def kernel(
        name: str, summary: str, r: Type, operand: Type, code: WordProgram, /, **largest: int
    ) -> Function:
        inputs = dict.fromkeys("a" if name == "column_double" else "ab", operand)
        limits = {coef: p - 1, column: limit - 1}
        requires = dict.fromkeys(inputs, limits[operand]) | largest
        return Function(
            name, summary, {"r": r}, inputs, None, requires, {"r": limits[r]}, body=code
        )

    return [
        kernel("coef_add", "r = a + b mod p.", coef, coef, _add(new(), p)),
        kernel("coef_sub", "r = a - b mod p.", coef, coef, _sub(new(), p)),
        kernel("coef_mul", "r = ab mod p.", coef, coef, _mul(new(), p)),
        kernel("column_add", "r = a + b mod d p^2.", column, column, _add(new(), limit)),
        kernel("column_sub", "r = a - b mod d p^2.", column, column, _sub(new(), limit)),
        kernel(
            "accumulate", "r += ab, for one of at most d products.",
            column, coef, _accumulate(new(), field), r=(field.degree - 1) * square,
        ),
        kernel(
            "column_double", "r = 2a, for a sum of at most d/2 products.",
            column, column, _double(new(), field), a=field.degree // 2 * square,
        ),
        kernel(
            "column_reduce", "r = a + wb mod p, for the columns of z^k and z^(k+d).",
            coef, column, _reduce_columns(new(), field),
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


def _load(code: WordProgram, modulus: int) -> tuple[Number, Number]:
    """Returns the operands a and b, which are below the modulus."""
    below = Modulus(modulus, code.word_bits)
    return below.element(code, "a"), below.element(code, "b")


def _stored(code: WordProgram, x: Number, modulus: int) -> WordProgram:
    code.store("r", x.padded(number.word_count(modulus - 1, code.word_bits)))
    return code


def _add(code: WordProgram, modulus: int) -> WordProgram:
    total = number.add(code, *_load(code, modulus))
    total = Modulus(modulus, code.word_bits).subtract_if_possible(code, total)
    return _stored(code, total, modulus)


def _sub(code: WordProgram, modulus: int) -> WordProgram:
    words = number.sub_modulo(code, *_load(code, modulus), number.constant(code, modulus))
    return _stored(code, number.bounded(code, words), modulus)


def _mul(code: WordProgram, p: int) -> WordProgram:
    product = number.add_product(code, number.ZERO, *_load(code, p))
    return _stored(code, _remainder(code, product, p), p)


def _accumulate(code: WordProgram, field: ExtensionField) -> WordProgram:
    a, b = _load(code, field.p)
    total = number.load(code, "r", (field.degree - 1) * (field.p - 1) ** 2)
    product = number.add_product(code, number.ZERO, a, b)
    return _stored(code, number.add(code, total, product), column_limit(field))


def _double(code: WordProgram, field: ExtensionField) -> WordProgram:
    half = number.load(code, "a", field.degree // 2 * (field.p - 1) ** 2)
    return _stored(code, number.shift_left(code, half, 1), column_limit(field))


def _reduce_columns(code: WordProgram, field: ExtensionField) -> WordProgram:
    low, high = _load(code, column_limit(field))
    total = number.add_product(code, low, high, number.constant(code, field.constant))
    return _stored(code, _remainder(code, total, field.p), field.p)
