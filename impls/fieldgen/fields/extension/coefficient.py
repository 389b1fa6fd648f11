"""Word programs for GF(p), and for the sums of products that an extension's columns are."""

from dataclasses import dataclass

from fieldgen.ir.word import number
from fieldgen.ir.word.number import Number
from fieldgen.ir.word.program import WordProgram
from fieldgen.spec import ExtensionField
from fieldgen.targets import Target


@dataclass(frozen=True)
class Kernel:
    """`parameters` are (type, name) pairs, the output first."""

    comment: str
    parameters: tuple[tuple[str, str], ...]
    code: WordProgram


def column_limit(field: ExtensionField) -> int:
    """A multiple of p that exceeds every column of a product."""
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


def _product(code: WordProgram, x: Number, y: Number, total: Number = number.ZERO) -> Number:
    limit = total.bound + x.bound * y.bound
    for i, word in enumerate(y.words):
        total = number.add_row(code, total, x, word, i)
    return number.bounded(code, total.words, limit)


def _subtract_once(code: WordProgram, x: Number, modulus: int) -> Number:
    """x mod the modulus, for an x below twice the modulus."""
    if x.bound < modulus:
        return x
    less, borrow = number.sub_words(code, x.words, number.constant(code, modulus).padded(len(x)))
    return number.bounded(code, code.select(borrow, less, x.words), modulus - 1)


def _remainder(code: WordProgram, x: Number, p: int) -> Number:
    """By folding if p = 2^k - c with a small c, and else by Barrett's method."""
    k = p.bit_length()
    c = (1 << k) - p
    if c * max(c, 3) <= 1 << k:
        while x.bound >= 2 * p:
            high, low = number.shift_right(code, x, k), number.low_bits(code, x, k)
            x = _product(code, high, number.constant(code, c), low)
    elif x.bound >= 2 * p:
        # x / 2^n is below 1, so the estimate of the quotient is at most 1 short.
        n = x.bound.bit_length()
        scaled = _product(code, x, number.constant(code, (1 << n) // p))
        multiple = _product(code, number.shift_right(code, scaled, n), number.constant(code, p))
        count = number.word_count(2 * p - 1, code.word_bits)
        words, _ = number.sub_words(code, x.padded(count), multiple.padded(count))
        x = number.bounded(code, words, 2 * p - 1)
    return _subtract_once(code, x, p)


def _load(code: WordProgram, names: str, modulus: int) -> list[Number]:
    return [number.load(code, f"{name}->w", modulus - 1) for name in names]


def _stored(code: WordProgram, x: Number, modulus: int) -> WordProgram:
    code.store("r->w", x.padded(number.word_count(modulus - 1, code.word_bits)))
    return code


def _add(code: WordProgram, modulus: int) -> WordProgram:
    a, b = _load(code, "ab", modulus)
    total = number.add(code, a, b)
    return _stored(code, _subtract_once(code, total, modulus), modulus)


def _sub(code: WordProgram, modulus: int) -> WordProgram:
    a, b = _load(code, "ab", modulus)
    words, borrow = number.sub_words(code, a.words, b.words)
    back = number.masked(code, number.constant(code, modulus).padded(len(a)), borrow)
    return _stored(code, number.bounded(code, number.add_words(code, words, back)), modulus)


def _mul(code: WordProgram, p: int) -> WordProgram:
    a, b = _load(code, "ab", p)
    return _stored(code, _remainder(code, _product(code, a, b), p), p)


def _accumulate(code: WordProgram, field: ExtensionField) -> WordProgram:
    limit = column_limit(field)
    a, b = _load(code, "ab", field.p)
    total = number.load(code, "r->w", (field.degree - 1) * (field.p - 1) ** 2)
    return _stored(code, number.add(code, total, _product(code, a, b)), limit)


def _double(code: WordProgram, field: ExtensionField) -> WordProgram:
    half = number.load(code, "a->w", field.degree // 2 * (field.p - 1) ** 2)
    return _stored(code, number.shift_left(code, half, 1), column_limit(field))


def _reduce_columns(code: WordProgram, field: ExtensionField) -> WordProgram:
    low, high = _load(code, "ab", column_limit(field))
    total = _product(code, high, number.constant(code, field.constant), low)
    return _stored(code, _remainder(code, total, field.p), field.p)
