"""Reduces in vector registers: by folding for a low tail, and by Barrett's method for any."""

from collections import defaultdict
from typing import Literal, NamedTuple

from fieldgen.algebra import gf2x
from fieldgen.fields.binary.vector.product import packed, schoolbook
from fieldgen.fields.binary.vector.sums import Sum, limbs_of
from fieldgen.ir.vector.program import LANE, LaneWord, VectorProgram, shift_lane

# How to multiply by a constant: by shifts, or carry-less in one, two or four lanes.
Multiplier = Literal["shifts", 1, 2, 4]


class Folding(NamedTuple):
    """In a reduction `first` multiplies the bulk, and `later` what then still sticks out."""

    kind: Literal["bits", "words", "limbs", "direct", "barrett"]
    first: Multiplier
    later: Multiplier


def reduce(value: Sum, modulus: int, how: Folding) -> Sum:
    if how.kind == "direct":
        return direct(value, modulus)
    return (barrett if how.kind == "barrett" else fold)(value, modulus, how)


def fold(value: Sum, modulus: int, how: Folding) -> Sum:
    """Returns the residue, by replacing z^m with the tail until nothing is left from z^m up.

    The first cut may be at the word or limb boundary above z^m, which saves moving the bulk.
    """
    m = gf2x.degree(modulus)
    tail = modulus ^ 1 << m
    cut = m + -m % {"bits": 1, "words": 64, "limbs": 128}[how.kind]
    method = how.first
    while value.bit_length() > m:
        folded = times_constant(value.code, value.above(cut), tail << cut - m, method)
        value = value.below(cut)
        for offset, term in folded.terms():
            value.add(term, offset)
        cut, method = m, how.later
    return value


def _moves(modulus: int, length: int) -> dict[int, int]:
    """Returns for each distance the bits from z^m up that reduction moves down by it."""
    m = gf2x.degree(modulus)
    moves: defaultdict[int, int] = defaultdict(int)
    for source, residue in enumerate(gf2x.multiples(modulus ^ 1 << m, modulus, length - m), m):
        for target in gf2x.exponents(residue):
            moves[source - target] |= 1 << source
    return moves


def direct(value: Sum, modulus: int) -> Sum:
    """Returns the residue in one round: each bit is shifted straight to where it ends."""
    code, m = value.code, gf2x.degree(modulus)
    moves, high = _moves(modulus, value.bit_length()), value.reaching(m)
    total = Sum(code)
    for offset, term in value.terms():
        total.add(term, offset)
    for offset in reversed(range(m // 128 * 2, -(-value.bit_length() // 64), 2)):
        limb = high.limb(offset)
        for distance, sources in moves.items():
            wanted = sources >> 64 * offset & limb.bits
            # What lands outside the element is cut off in the end, and needs no mask here.
            kept = (sources | ~((1 << m) - 1 << distance)) >> 64 * offset & LANE
            words, count = divmod(distance, 64)
            for lower, shift in enumerate((-count, 64 - count)):
                if shift_lane(wanted, shift):
                    moved = code.mask(code.shift(limb, shift), shift_lane(kept, shift))
                    total.add(moved, offset - words - lower)
    return total.lined_up(-(-m // 128)).below(m)


def barrett(value: Sum, modulus: int, how: Folding) -> Sum:
    """Returns the residue. The quotient ((value / z^m) (z^2m / f)) / z^m needs no correction."""
    code, m = value.code, gf2x.degree(modulus)
    reciprocal, _ = gf2x.divide(1 << 2 * m, modulus)
    high = value.above(m)
    quotient = times_constant(code, high, reciprocal, how.first).above(m)
    result = times_constant(code, quotient, modulus ^ 1 << m, how.later)
    result.add_sum(value)
    return result.below(m)


def times_constant(
    code: VectorProgram, a: list[LaneWord], constant: int, method: Multiplier
) -> Sum:
    if method == "shifts":
        return _by_shifts(code, a, constant)
    total = Sum(code)
    for start in reversed(range(0, len(a), 2 * method)):
        limbs = [a[i : i + 2] for i in range(start, min(start + 2 * method, len(a)), 2)]
        if len(limbs) == 1:
            for offset, term in schoolbook(code, limbs[0], code.constant_words(constant)).terms():
                total.add(term, start + offset)
            continue
        factor = code.constant_words(constant, lanes=2 if len(limbs) == 2 else 4)
        for offset, term in schoolbook(code, packed(code, limbs), factor).collected():
            for lane in range(len(limbs)):
                total.add(code.lane(term, lane), start + 2 * lane + offset)
    length = sum(word.bits << 64 * i for i, word in enumerate(a)).bit_length()
    return total.known_below(length + gf2x.degree(constant))


def _by_shifts(code: VectorProgram, a: list[LaneWord], constant: int) -> Sum:
    total = Sum(code)
    for i, limb in reversed(list(enumerate(limbs_of(code, a)))):
        for exponent in gf2x.exponents(constant):
            offset, count = divmod(exponent, 64)
            total.add(code.shift(limb, count), 2 * i + offset)
            total.add(code.shift(limb, count - 64), 2 * i + offset + 1)
    return total
