"""Reduces modulo generalised Mersenne primes (Guide to ECC, Algorithms 2.27 to 2.30).

If p = f(2^32) for a polynomial with coefficients 0 and ±1, each upper digit of x is congruent to a
few lower ones, and the residue is a short sum and difference of numbers made of x's own digits.
The Guide lists those numbers for the NIST primes; here they are derived from f.
"""

from dataclasses import dataclass
from itertools import zip_longest

from fieldgen.fields.modulus import Modulus
from fieldgen.fields.prime.reductions.fold import Fold
from fieldgen.fields.prime.reductions.multiples import is_sparse, signed_bits
from fieldgen.ir.word import Number, Value, WordProgram, number

DIGIT = 32
_MOST_TERMS = 16

Piece = tuple[int | None, ...]  # the digits of x that make one word of a term


def residues(p: int) -> list[list[int]]:
    """Returns the coefficients of t^i mod f(t) for each digit i of the upper half."""
    degree = p.bit_length() // DIGIT
    first = [0] * degree
    for position, sign in signed_bits((1 << p.bit_length()) - p):
        first[position // DIGIT] = sign
    rows = [first]
    while len(rows) < degree:
        *lower, top = rows[-1]
        rows.append([moved + top * c for moved, c in zip([0, *lower], first, strict=True)])
    return rows


def applies(modulus: Modulus) -> bool:
    k, c = modulus.bits, (1 << modulus.bits) - modulus.p
    if k % DIGIT or not is_sparse(c) or any(i % DIGIT or i >= k for i, _ in signed_bits(c)):
        return False
    columns = zip(*residues(modulus.p), strict=True)
    return all(sum(map(abs, column)) <= _MOST_TERMS for column in columns)


def _paired(lows: list[int], highs: list[int]) -> list[Piece]:
    """Returns the digits in pairs. Neighbours stay together, since one shift at most gets both."""
    pieces: list[Piece] = []
    alone = []
    for digit in lows:
        if digit + 1 in highs:
            highs.remove(digit + 1)
            pieces.append((digit, digit + 1))
        else:
            alone.append(digit)
    return pieces + list(zip_longest(alone, highs))


def terms(modulus: Modulus, sign: int) -> list[tuple[Piece, ...]]:
    """Returns the numbers to add to the low half of x, or for a sign of -1 to subtract from it."""
    rows = residues(modulus.p)
    columns = [
        [i for i, row in enumerate(rows, len(rows)) for _ in range(sign * row[j])]
        for j in range(len(rows))
    ]
    words: list[list[Piece]] = [[(digit,) for digit in column] for column in columns]
    if modulus.word_bits > DIGIT:
        pairs = zip_longest(columns[::2], columns[1::2])
        words = [_paired(lows, highs or []) for lows, highs in pairs]
    return list(zip_longest(*words, fillvalue=()))


def _assemble(code: WordProgram, x: Number, piece: Piece) -> Value:
    if code.word_bits == DIGIT or not piece:
        return x.word(piece[0]) if piece and piece[0] is not None else 0
    low, high = piece
    if low is not None and high == low + 1:
        return code.funnel(x.word(low // 2), x.word(low // 2 + 1), low % 2 * DIGIT)
    word: Value = 0
    if low is not None:
        source = x.word(low // 2)
        word = code.shr(source, DIGIT) if low % 2 else code.and_(source, (1 << DIGIT) - 1)
    if high is not None:
        source = x.word(high // 2)
        part = code.and_(source, code.ones ^ (1 << DIGIT) - 1) if high % 2 else None
        word = code.or_(word, code.shl(source, DIGIT) if part is None else part)
    return word


@dataclass(frozen=True)
class Solinas(Fold):
    """The few bits by which the sum overflows are folded back, in place of the Guide's loop."""

    description = "generalised Mersenne"

    @property
    def name(self) -> str:
        return "solinas" + "-shifts" * self.shifts + "-biased" * self.biased

    def reduce(self, code: WordProgram, x: Number) -> Number:
        modulus = self.modulus
        made: dict[Piece, Value] = {}

        def term(pieces: tuple[Piece, ...]) -> Number:
            for piece in pieces:
                if piece not in made:
                    made[piece] = _assemble(code, x, piece)
            return number.bounded(code, [made[piece] for piece in pieces])

        code.note("add the positive terms")
        total = number.low_bits(code, x, modulus.bits)
        for pieces in terms(modulus, 1):
            total = number.add(code, total, term(pieces))
        if negative := terms(modulus, -1):
            code.note("add enough of p to stay positive, and subtract the negative terms")
            # Each is below 2^k, so with `enough` added no partial difference is negative.
            enough = -(-(len(negative) << modulus.bits) // modulus.p) * modulus.p
            total = number.add(code, total, number.constant(code, enough))
            for pieces in negative:
                total = number.sub(code, total, term(pieces))
        return super().reduce(code, total)
