"""Operands that are chosen for what happens inside the reduction of their product.

Montgomery's reduction adds mp to ab, where the quotient m makes the sum divisible by R. Barrett's
subtracts qp, where q is ab/p rounded down. Hard operands and results leave both looking random,
so here the quotient is chosen first, and the operands are solved for.
"""

from collections.abc import Iterator
from math import isqrt
from random import Random

from fieldbench.oracle import quadratic_cases
from fieldbench.oracle.binary_field import carryless_product, carryless_quotient
from fieldbench.oracle.multipliers import Multipliers, Steering
from fieldbench.oracle.patterns import (
    BinaryPatterns,
    ExtensionPatterns,
    Patterns,
    PrimePatterns,
    QuadraticPatterns,
    Representation,
)
from fieldbench.oracle.rows import row_factors, row_roots
from fieldbench.oracle.words import below

Pair = tuple[int, int]

_TRIES = 4  # first operands that a quotient is tried with, before a part of it is given up


def two_adic_root(square: int, bits: int) -> int | None:
    """Returns a root modulo 2^bits, if the number is a power of 4 times one that is 1 modulo 8."""
    twos = (square & -square).bit_length() - 1
    if square == 0 or twos % 2 or (odd := square >> twos) % 8 != 1:
        return None
    inverse_root, precision = 1, 3
    while precision <= bits:  # Newton's method
        precision = 2 * precision - 2
        error = 3 - odd * inverse_root * inverse_root >> 1
        inverse_root = inverse_root * error & (1 << precision) - 1
    return odd * inverse_root << twos // 2 & (1 << bits) - 1


class _Montgomery:
    """Solves ab = -mp modulo R for stored operands below p.

    Where p is much shorter than R there is seldom a solution. Then either the low limbs of m are
    kept or the high ones, by turns.
    """

    def __init__(self, p: int, representation: Representation, rng: Random) -> None:
        self._p, self._bits, self._rng = p, representation.radix_bits, rng
        self._radix, width = 1 << self._bits, representation.numbers.width
        self._minus_inverse = pow(-p, -1, self._radix)
        self._quotients = Multipliers(p, width, -(-self._bits // width), rng)

    def factors(self, count: int) -> Iterator[Pair]:
        p, radix, rng = self._p, self._radix, self._rng
        firsts = [rng.randrange(1, p, 2) for _ in range(_TRIES + count // 256)]
        solvers = [(a, -p * pow(a, -1, radix) % radix) for a in firsts]
        steering = Steering(firsts[0] * self._minus_inverse, radix, p)
        for number, m in enumerate(self._quotients.draw(count)):
            for attempt in range(number, number + _TRIES):
                a, solver = solvers[attempt % len(solvers)]
                if (b := m * solver & radix - 1) < p:
                    break
            else:
                a, b = (a, below(b, p)) if rng.getrandbits(1) else (firsts[0], steering.towards(m))
            yield (a, b) if number % 2 else (b, a)

    def roots(self, count: int) -> Iterator[int]:
        p, bits, radix, rng = self._p, self._bits, self._radix, self._rng
        # The quotient of (low + x 2^half)^2 is linear in x, since x^2 is shifted out.
        half = -(-bits // 2)
        low = rng.getrandbits(half) | 1
        steering = Steering(low * self._minus_inverse << half + 1, radix, max(1, p >> half))
        start = low * low * self._minus_inverse % radix
        for m in self._quotients.draw(count):
            root = two_adic_root(-m * p % radix, bits)
            if root is None:  # The lowest three bits of m make way.
                root = two_adic_root(-(m & ~7 | self._minus_inverse & 7) * p % radix, bits) or 0
            root %= radix // 2
            roots = [a for a in (root, radix // 2 - root, radix // 2 + root, radix - root) if a < p]
            if roots:
                yield rng.choice(roots)
            else:
                steered = low + (steering.towards(m - start) << half)
                yield below(root if rng.getrandbits(1) else steered, p)


class _PrimeQuotients:
    def __init__(self, patterns: PrimePatterns) -> None:
        self._patterns, self._p, self._rng = patterns, patterns.field.p, patterns.rng
        self._montgomery = [r for r in patterns.representations if r.radix_bits]

    def factors(self, count: int) -> Iterator[Pair]:
        patterns, p = self._patterns, self._p
        for representation, share in patterns.shares(count * 5 // 8, self._montgomery):
            pairs = [*_Montgomery(p, representation, self._rng).factors(share)]
            pairs += self._with_hard_accumulator(representation, share // 6)
            factor = representation.factor
            yield from ((a * factor % p, b * factor % p) for a, b in pairs)
        yield from row_factors(patterns, count // 6)
        for product, factor in self._wide_products(count // 4):
            a = self._rng.randrange(product // p, p) or 1
            yield a * factor % p, -(-product // a) * factor % p

    def roots(self, count: int) -> Iterator[int]:
        patterns, p = self._patterns, self._p
        for representation, share in patterns.shares(count * 3 // 4, self._montgomery):
            roots = _Montgomery(p, representation, self._rng).roots(share)
            yield from patterns.stored_as(roots, representation)
        yield from row_roots(patterns, count // 6)
        for product, factor in self._wide_products(count // 4):
            yield (isqrt(product) + 1) * factor % p

    def _with_hard_accumulator(self, representation: Representation, count: int) -> Iterator[Pair]:
        """Yields stored operands for which a word-by-word product is hard after some round.

        After the rounds that take the lowest k bits of b, it is a (b mod 2^k) / 2^k modulo p.
        """
        field, rng, width = self._patterns.field, self._rng, representation.numbers.width
        rounds = range(width, max(field.bits, width + 1), width)
        drawn = [(field.random_unit(rng) | 1, k) for k in rng.choices(rounds, k=count)]
        inverses = field.inverses([b % (1 << k) % field.p or 1 for b, k in drawn])
        totals = self._patterns.stored(representation, count)
        for (b, k), inverse, total in zip(drawn, inverses, totals, strict=True):
            a = (total * inverse << k) % field.p
            yield (a, b) if rng.getrandbits(1) else (b, a)

    def _wide_products(self, count: int) -> Iterator[Pair]:
        """Yields a product below p^2 whose high half is wanted, with its representation's factor.

        Either Barrett's quotient is hard, or the high half, or its product with the reciprocal of
        p or with the constant that folds it down.
        """
        p, bits, rng = self._p, self._patterns.field.bits, self._rng
        for representation, share in self._patterns.shares(count):
            width, factor = representation.numbers.width, representation.factor
            length = width * -(-bits // width)
            if representation.radix_bits:
                highs = representation.numbers.draw(rng, share // 4)
                yield from ((below(high << length, p * p), factor) for high in highs)
                continue
            for q in Multipliers(p, width, length // width, rng).draw(2 * share):
                yield below(q, p) * p, 1
            constants = [
                ((1 << 2 * length) // p, length - width),
                ((1 << 2 * bits) // p, bits - 1),
                ((1 << length) % p, length),
                ((1 << bits) % p, bits),
            ]
            for constant, shift in constants if share >= 64 else [rng.choice(constants)]:
                limbs = max(1, -(-(2 * bits - shift) // width))
                highs = Multipliers(constant, width, limbs, rng).draw(1 + share // 8)
                yield from ((below(high << shift, p * p), 1) for high in highs)


def _binary_factors(patterns: BinaryPatterns, count: int) -> Iterator[Pair]:
    """Yields operands whose product has a hard quotient by the polynomial, or a hard high half."""
    field, rng = patterns.field, patterns.rng
    top = field.order >> 1
    for hard in patterns.mixed(count):
        product = carryless_product(rng.choice((field.polynomial, field.order)), hard % top)
        a = field.random(rng) | top
        yield a, carryless_quotient(product, a)


def _extension_factors(patterns: ExtensionPatterns, count: int) -> Iterator[Pair]:
    """Yields operands in whose product one coefficient comes from a hard pair alone."""
    field, rng = patterns.field, patterns.rng
    for a, b in _PrimeQuotients(patterns.base).factors(count):
        others = field.coefficients(field.random(rng))
        others[rng.randrange(field.degree)] = b
        yield field.element([0] * rng.randrange(field.degree) + [a]), field.element(others)


def hard_factors(patterns: Patterns, count: int) -> list[Pair]:
    """Returns about this many pairs of operands whose product is hard to reduce."""
    if isinstance(patterns, PrimePatterns):
        return list(_PrimeQuotients(patterns).factors(count))
    if isinstance(patterns, QuadraticPatterns):
        pairs = _PrimeQuotients(patterns.base).factors(2 * count)
        cancelling = quadratic_cases.cancelling_factors(patterns, count // 8)
        return [*quadratic_cases.factors_around(patterns, pairs), *cancelling]
    if isinstance(patterns, ExtensionPatterns):
        return list(_extension_factors(patterns, count // 2))
    assert isinstance(patterns, BinaryPatterns)
    return list(_binary_factors(patterns, count // 8))


def hard_roots(patterns: Patterns, count: int) -> list[int]:
    """Returns about this many operands whose square is hard to reduce.

    A binary field needs none: the high half of a square is the operand's own, spread out.
    """
    if isinstance(patterns, PrimePatterns):
        return list(_PrimeQuotients(patterns).roots(count))
    if isinstance(patterns, ExtensionPatterns):
        field, rng = patterns.field, patterns.rng
        roots = _PrimeQuotients(patterns.base).roots(count // 2)
        found = [field.element([0] * rng.randrange(field.degree) + [a]) for a in roots]
        if isinstance(patterns, QuadraticPatterns):
            pairs = _PrimeQuotients(patterns.base).factors(count)
            found += quadratic_cases.roots_around(patterns, pairs)
        return found
    return []
