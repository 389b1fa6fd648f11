"""Inverts and divides by Euclid's algorithm and its binary forms. All are variable-time."""

from fieldgen.algebra import gf2x
from fieldgen.fields.binary.context import Context
from fieldgen.ir.function import Part

# The almost-inverse loop is repeated for about this many pairs of operand lengths at most.
_MOST_FRAGMENTS = 48


def _parts(field: Context, template: str, *operations: str, **values: object) -> list[Part]:
    """Returns a template in which T words hold the polynomial f."""
    return field.template(
        template, *operations, leaks=True, T=field.words_for(field.m + 1), **values
    )


def state(field: Context) -> list[Part]:
    """Returns what the algorithms below share. It goes before them, once."""
    return _parts(field, "euclid")


def extended(field: Context, bit_scan: bool) -> list[Part]:
    degrees = [max(gf2x.degree(byte), 0) for byte in range(256)]
    return _parts(field, "eea", "inv", bit_scan=bit_scan, degrees=degrees)


def binary_division(field: Context) -> list[Part]:
    return _parts(field, "bea")


def binary(field: Context) -> list[Part]:
    return binary_division(field) + _parts(field, "inv_by_div", "inv")


def almost_inverse(field: Context) -> list[Part]:
    words = field.words_for(field.m + 1)
    step = -(-words // max(1, _MOST_FRAGMENTS // words))
    terms = gf2x.exponents(field.modulus)[1:]
    return _parts(
        field,
        "aia",
        "inv",
        g_lengths=[*range(step, words, step), words],
        terms=terms,
        stride=min(terms[0], field.word_bits - 1),
    )
