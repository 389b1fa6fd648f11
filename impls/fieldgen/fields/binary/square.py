"""Squares, which puts a zero between every two bits, and takes square roots, both in words."""

from dataclasses import replace

from fieldgen.algebra import gf2x
from fieldgen.fields.binary.context import Context
from fieldgen.fields.field import OPERATIONS
from fieldgen.ir.function import Function, Part
from fieldgen.ir.types import ELEMENT
from fieldgen.ir.word.program import Value, WordProgram, bound


def by_table(field: Context) -> list[Part]:
    squares = [gf2x.square(byte) for byte in range(256)]
    return field.template("square_table", "isqr", leaks=True, squares=squares)


def by_deposit(field: Context) -> list[Part]:
    """Returns a square that leaks on AMD before Zen 3, where PDEP is a microcoded loop."""
    return field.template("square_deposit", "isqr", leaks=True)


def by_masks(field: Context) -> list[Part]:
    code = field.target.program()
    half = field.word_bits // 2
    halves = [
        part
        for word in field.load(code, "a")
        for part in (code.and_(word, (1 << half) - 1), code.shr(word, half))
    ]
    field.store_wide(code, "r", [_spread(code, part) for part in halves])
    return [field.function("isqr", code, "r = a^2, spreading the bits by shifts and masks.")]


def _runs(code: WordProgram, length: int) -> int:
    """Returns a word of alternate runs of `length` ones and zeros."""
    return code.ones // ((1 << length) + 1)


def _spread(code: WordProgram, half_word: Value) -> Value:
    length = code.word_bits // 4
    while length >= bound(half_word).bit_length() and length:
        length //= 2
    while length:
        half_word = code.and_(code.or_(half_word, code.shl(half_word, length)), _runs(code, length))
        length //= 2
    return half_word


def _gather(code: WordProgram, word: Value) -> Value:
    """Returns the even bits of a word, as a half word."""
    word = code.and_(word, _runs(code, 1))
    length = 1
    while 2 * length < code.word_bits:
        word = code.and_(code.or_(word, code.shr(word, length)), _runs(code, 2 * length))
        length *= 2
    return word


def root(field: Context) -> list[Part]:
    """Returns sqrt. With a = e^2 + z o^2, the root is e + sqrt(z) o."""
    code = field.target.program()
    words = [*field.load(code, "a"), 0]
    for parity, name in enumerate(("even", "odd")):
        halves = [_gather(code, code.shr(word, parity)) for word in words]
        pairs = zip(halves[::2], halves[1::2], strict=False)
        field.store(code, name, [code.or_(x, code.shl(y, field.word_bits // 2)) for x, y in pairs])
    root_of_z = gf2x.frobenius_of_z(field.modulus)[-1]
    outputs = {"even": ELEMENT, "odd": ELEMENT}
    unzip = Function("unzip", "The even and the odd bits of a.", outputs, {"a": ELEMENT})
    declared = replace(OPERATIONS["sqrt"], calls=("mul",))
    return [field.function(unzip, code), *field.template("sqrt", declared, root_of_z=root_of_z)]
