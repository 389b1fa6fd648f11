"""Inversion and division by Euclid's algorithm and its binary forms. All are variable-time."""

from fieldgen.algebra import gf2x
from fieldgen.fields.binary.context import Context, Part, joined

# The almost-inverse loop is repeated for about this many pairs of operand lengths at most.
_MOST_FRAGMENTS = 48


def _part(field: Context, template: str, **values: object) -> Part:
    """T words hold the polynomial f."""
    return Part(field.render(template, T=field.words_for(field.m + 1), **values), leaks=True)


def state(field: Context) -> Part:
    """What the algorithms below share; it goes before them, once."""
    return _part(field, "euclid")


def extended(field: Context, bit_scan: bool) -> Part:
    degrees = [max(gf2x.degree(byte), 0) for byte in range(256)]
    return _part(field, "eea", bit_scan=bit_scan, degrees=degrees)


def binary_division(field: Context) -> Part:
    return _part(field, "bea")


def binary(field: Context) -> Part:
    return joined(binary_division(field), _part(field, "inv_by_div"))


def almost_inverse(field: Context) -> Part:
    words = field.words_for(field.m + 1)
    step = -(-words // max(1, _MOST_FRAGMENTS // words))
    terms = gf2x.exponents(field.modulus)[1:]
    return _part(
        field,
        "aia",
        g_lengths=[*range(step, words, step), words],
        terms=terms,
        stride=min(terms[0], field.word_bits - 1),
    )
