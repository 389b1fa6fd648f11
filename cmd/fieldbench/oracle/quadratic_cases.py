"""Operands in GF(p)[z] / (z^2 - c) that are hard for the base field's operations inside.

An implementation multiplies not only the coefficients, but also their sums and differences, and it
may subtract products before it reduces them. Each of those gets the hard values of a prime field.
"""

from collections.abc import Iterable, Iterator
from itertools import cycle

from fieldbench.oracle.budget import affordable_or_none
from fieldbench.oracle.landmarks import Landmarks, near_powers
from fieldbench.oracle.patterns import QuadraticPatterns

Pair = tuple[int, int]


def factors_around(patterns: QuadraticPatterns, pairs: Iterable[Pair]) -> Iterator[Pair]:
    """Yields operands in whose product some product of the base field is that of a hard pair.

    By turns the pair is all that one coefficient of the result sums, which suits lazy reduction, or
    it is one of the four schoolbook products, or the product of two sums or two differences.
    """
    field, rng = patterns.field, patterns.rng
    for (x, y), turn in zip(pairs, cycle(range(12))):
        r, s = field.base.random(rng), field.base.random(rng)
        if turn < 10:
            a, b = [x, r if turn >= 6 else 0], [y, s]
            yield field.element(a[:: rng.choice((1, -1))]), field.element(b[:: rng.choice((1, -1))])
        else:
            sign = -1 if turn == 10 else rng.choice((1, -1))
            yield field.pair(x + sign * r, r), field.pair(y + sign * s, s)


def cancelling_factors(patterns: QuadraticPatterns, count: int) -> Iterator[Pair]:
    """Yields operands whose stored products a0 b0 and a1 b1 agree down to some word, or in all.

    Their difference then borrows through a long run of words, and only its last words decide its
    sign. With one operand conjugated, it is their sum that is next to a multiple of p.
    """
    field, base, rng = patterns.field, patterns.base, patterns.rng
    gaps = [0] * 32 + near_powers(list(range(0, field.base.bits, 16)))
    for representation, share in patterns.shares(count):
        for hard in base.stored(representation, share):
            u = hard if rng.getrandbits(1) else field.base.random(rng)
            v = field.base.random(rng)
            a0, a1, b0 = base.stored_as((u, v, v + rng.choice(gaps)), representation)
            yield field.pair(a0, a1), field.pair(b0, rng.choice((a0, a0, a0, -a0)))


def roots_around(patterns: QuadraticPatterns, pairs: Iterable[Pair]) -> Iterator[int]:
    """Yields operands for which a square by two products multiplies a hard pair.

    Those products are (a0 + a1)(a0 + c a1), and a0 a1 with or without a factor doubled first.
    """
    field = patterns.field
    half, slope = field.base.inv(2), field.base.inv(1 - field.constant)
    for (x, y), turn in zip(pairs, cycle(range(5))):
        a1 = (x - y) * slope
        yield field.pair(*[(x, y), (x * half, y), (x, y * half), (x - a1, a1), (x - a1, a1)][turn])


def with_hard_norms(
    patterns: QuadraticPatterns, places: Iterable[Landmarks], effort: float
) -> Iterator[int]:
    """Yields elements whose norms, which an inversion inverts, are patterns or powers of two."""
    field, base, rng = patterns.field, patterns.field.base, patterns.rng
    count = affordable_or_none(2_048, 1.5 * base.root_cost, effort)
    powers = [x for place in places for x in place.elements(patterns, place.powers)]
    for norm in patterns.base.mixed(count // 2) + rng.sample(powers, min(count, len(powers))):
        for a1 in (base.random(rng) for _ in range(8)):
            if (a0 := base.sqrt((norm + field.constant * a1 * a1) % field.p)) is not None:
                yield field.pair(a0, a1)
                break
