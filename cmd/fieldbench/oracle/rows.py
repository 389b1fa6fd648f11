"""Operands for which a row of the schoolbook product, a times one word of b, has hard words.

Hard operands give such rows only when the other words are hard too, and then few carries arrive.
Here the words of a look random, so that a carry meets a hard word half the time.
"""

from collections.abc import Iterator
from random import Random

from fieldbench.oracle.patterns import USUAL, PrimePatterns
from fieldbench.oracle.words import below


def _with_word(number: int, word: int, shift: int, width: int) -> int:
    return number ^ ((number >> shift & (1 << width) - 1) ^ word) << shift


def _solved(row: int, word: int, shift: int, width: int, bits: int, rng: Random) -> int:
    """Returns a number that has an odd word at the shift, and whose product with it is like `row`.

    A quotient fixes the product's words from the top, and a 2-adic one fixes them from the bottom.
    The words below the given one and those above it each take one of the two ways.
    """
    above, inverse = shift + width, pow(word, -1, 1 << bits)
    if rng.getrandbits(1):
        low = row * inverse % (1 << shift)
    else:
        wanted = (row - (word * word << shift)) % (1 << above)
        low = -(-wanted // word) % (1 << shift)
    known = word << shift | low
    missing = (row - known * word) >> above
    high = missing * inverse if rng.getrandbits(1) else -(-missing // word)
    return (high << above | known) % (1 << bits)


def _stored_rows(patterns: PrimePatterns, count: int) -> Iterator[tuple[int, int, int]]:
    """Yields stored a and b that share the row's word, and their representation's factor."""
    p, bits, rng = patterns.field.p, patterns.field.bits, patterns.rng
    usual = [r for r in patterns.representations if r.likelihood == USUAL]
    for representation, share in patterns.shares(count, usual):
        width, numbers = representation.numbers.width, representation.numbers
        shifts = range(0, bits, width)
        for high, low in zip(numbers.draw(rng, share), numbers.draw(rng, share), strict=True):
            shift, other = rng.choices(shifts, k=2)
            word = rng.getrandbits(min(width, bits - shift)) | 1
            row = below(high >> shifts[-1] << shifts[-1] + width | low, p * word)
            a = below(_solved(row, word, shift, width, bits, rng), p)
            b = below(_with_word(rng.randrange(p), word, other, width), p)
            yield a, b, representation.factor


def row_factors(patterns: PrimePatterns, count: int) -> Iterator[tuple[int, int]]:
    """Yields pairs in both orders, since either operand may be the one that is taken by words."""
    p = patterns.field.p
    for number, (a, b, factor) in enumerate(_stored_rows(patterns, count)):
        pair = a * factor % p, b * factor % p
        yield pair if number % 2 else (pair[1], pair[0])


def row_roots(patterns: PrimePatterns, count: int) -> Iterator[int]:
    """Yields operands whose product with one of their own words has hard words."""
    return (a * factor % patterns.field.p for a, _, factor in _stored_rows(patterns, count))
