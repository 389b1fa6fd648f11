"""Squares by reducing first, on polynomials of half the length, and spreading the bits last.

Modulo f, a^2 = e^2 + z o^2, where e and o have half as many bits as a and are linear in it. For a
sparse f each is a sum of a few shifted pieces of a.
"""

from collections import defaultdict
from itertools import zip_longest

from fieldgen.algebra import gf2x
from fieldgen.fields.binary.vector.sums import Sum
from fieldgen.ir.vector.program import LANE, NO_WORD, Instruction, LaneWord, VectorProgram


def square_program(modulus: int, shuffled: int) -> list[Instruction]:
    """Returns r = a^2 mod f. Shuffles spread neither half, o, or both: `shuffled` is 0, 1 or 2."""
    code, m = VectorProgram(), gf2x.degree(modulus)
    a, total = code.load("a", m), Sum(code)
    even, odd = (_gathered(code, a, moves) for moves in _moves(modulus))
    for i, (e, o) in enumerate(zip_longest(even, odd, fillvalue=NO_WORD)):
        if shuffled == 2:
            total.add(code.spread(e, o), 2 * i)
            continue
        total.add(code.clmul(e, e), 2 * i)
        # A square has only even bits, so none leaves its word.
        total.add(code.spread(NO_WORD, o) if shuffled else code.shift(code.clmul(o, o), 1), 2 * i)
    code.store("r", total.limbs(-(-m // 128)))
    return code.instructions()


def _moves(modulus: int) -> list[dict[int, int]]:
    """Returns, for e and for o, the bits that come from each distance higher up in a."""
    m = gf2x.degree(modulus)
    moves: list[dict[int, int]] = [defaultdict(int), defaultdict(int)]
    for source, residue in enumerate(list(gf2x.multiples(1, modulus, 2 * m - 1))[::2]):
        for exponent in gf2x.exponents(residue):
            target, parity = divmod(exponent, 2)
            moves[parity][source - target] |= 1 << target
    return moves


def _gathered(code: VectorProgram, a: list[LaneWord], moves: dict[int, int]) -> list[LaneWord]:
    """Returns the sum of a's pieces, each shifted down by its distance."""
    padded = defaultdict(lambda: NO_WORD, enumerate(a))
    total = Sum(code)
    for distance, targets in moves.items():
        words, count = divmod(distance, 64)
        for offset in range(0, -(-targets.bit_length() // 64), 2):
            wanted, first = targets >> 64 * offset & LANE, offset + words
            low, high = (code.join(padded[i], padded[i + 1]) for i in (first, first + 1))
            parts = code.shift(low, -count), code.shift(high, 64 - count)
            piece = code.xor(*(part for part in parts if part.bits & wanted))
            total.add(code.mask(piece, wanted), offset)
    return total.words()
