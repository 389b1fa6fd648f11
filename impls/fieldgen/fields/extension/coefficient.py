"""Word programs for GF(p), and for the sums of products that an extension's columns are."""

from dataclasses import dataclass
from functools import partial

from fieldgen.fields.prime.modulus import Modulus
from fieldgen.ir.word import number
from fieldgen.ir.word.number import Number
from fieldgen.ir.word.program import WordProgram
from fieldgen.spec import ExtensionField
from fieldgen.targets import Target


@dataclass(frozen=True)
class Kernel:
    """A function on coefficients or columns. `parameters` are (type, name) pairs, output first."""

    comment: str
    parameters: tuple[tuple[str, str], ...]
    code: WordProgram


def column_limit(field: ExtensionField) -> int:
    """Returns a multiple of p that exceeds every column of a product."""
    return field.degree * field.p**2


def kernels(field: ExtensionField, target: Target) -> dict[str, Kernel]:
    p, limit = field.p, column_limit(field)
    coefs = (("coef", "r"), ("coef", "a"), ("coef", "b"))
    columns = (("column", "r"), ("column", "a"), ("column", "b"))
    return {
        "coef_add": Kernel("r = a + b mod p.", coefs, _add(target.program(), p)),
        "coef_sub": Kernel("r = a - b mod p.", coefs, _sub(target.program(), p)),
        "coef_mul": Kernel("r = ab mod p.", coefs, _mul(target.program(), p)),
        "column_add": Kernel("r = a + b mod d p^2.", columns, _add(target.program(), limit)),
        "column_sub": Kernel("r = a - b mod d p^2.", columns, _sub(target.program(), limit)),
        "accumulate": Kernel(
            "r += ab, for one of at most d products.",
            (columns[0], *coefs[1:]),
            _accumulate(target.program(), field),
        ),
        "column_double": Kernel(
            "r = 2a, for a sum of at most d/2 products.",
            columns[:2],
            _double(target.program(), field),
        ),
        "column_reduce": Kernel(
            "r = a + wb mod p, for the columns of z^k and z^(k+d).",
            (coefs[0], *columns[1:]),
            _reduce_columns(target.program(), field),
        ),
    }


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
    code.store("r->w", x.padded(number.word_count(modulus - 1, code.word_bits)))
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
    total = number.load(code, "r->w", (field.degree - 1) * (field.p - 1) ** 2)
    product = number.add_product(code, number.ZERO, a, b)
    return _stored(code, number.add(code, total, product), column_limit(field))


def _double(code: WordProgram, field: ExtensionField) -> WordProgram:
    half = number.load(code, "a->w", field.degree // 2 * (field.p - 1) ** 2)
    return _stored(code, number.shift_left(code, half, 1), column_limit(field))


def _reduce_columns(code: WordProgram, field: ExtensionField) -> WordProgram:
    low, high = _load(code, column_limit(field))
    total = number.add_product(code, low, high, number.constant(code, field.constant))
    return _stored(code, _remainder(code, total, field.p), field.p)
