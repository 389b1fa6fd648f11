"""Landmarks: the small integers, and the powers of two with their neighbours, as stored values.

They are the same under every seed. Where a field is too large for all of them, the likelier
representations, the smaller integers and the powers next to a limb's edge are kept.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from fieldbench.oracle.budget import affordable
from fieldbench.oracle.extension_field import ExtensionField
from fieldbench.oracle.field import FiniteField
from fieldbench.oracle.patterns import POPULAR, RARE, USUAL, Patterns, Representation
from fieldbench.oracle.quadratic_field import QuadraticField

SMALL = 4096  # every integer up to this one is a landmark
_NEGATIVE_EVERY = 16  # and so is one negative integer for this many positive ones
_NEAR_POWER = 6  # how many landmarks there are at each power of two
_SECONDS = {USUAL: 18, POPULAR: 1.5, RARE: 0.4}


@dataclass(frozen=True)
class Landmarks:
    """Those of one representation."""

    representation: Representation
    likelihood: int
    shape: int  # 1, or in an extension the sum of the powers of z that have such a coefficient
    powers: list[int]
    small: list[int]

    def elements(self, patterns: Patterns, numbers: list[int] | None = None) -> list[int]:
        """Returns the field elements that are stored as these numbers, by default as all."""
        numbers = self.powers + self.small if numbers is None else numbers
        stored = patterns.stored_as(numbers, self.representation)
        return stored if self.shape == 1 else [x * self.shape for x in stored]


def small_integers(count: int) -> list[int]:
    """Returns the integers from 0 up, and a few from -1 down."""
    negatives = count // (_NEGATIVE_EVERY + 1)
    return [*range(count - negatives), *range(-1, -negatives - 1, -1)]


def exponents_by_priority(bits: int, width: int) -> list[int]:
    """Returns 0 to `bits`: first those at a limb's edge, then the rest evenly spread."""

    def priority(i: int) -> tuple[bool, bool, float]:
        at_edge, at_half = (i % w in (0, w - 1) or i >= bits - 1 for w in (width, width // 2))
        return not at_edge, not at_half, i * 0.6180339887 % 1

    return sorted(range(bits + 1), key=priority)


def near_powers(exponents: list[int]) -> list[int]:
    """Returns each power of two and its two neighbours, and their negatives."""
    return [sign * ((1 << i) + d) for i in exponents for sign in (1, -1) for d in (0, -1, 1)]


def _places(patterns: Patterns) -> Iterator[tuple[int, Representation, int]]:
    """Yields a likelihood, a representation and a shape, for each different R."""
    field, seen = patterns.field, set()
    for representation in sorted(patterns.representations, key=lambda r: r.likelihood):
        if representation.radix_bits in seen:
            continue
        seen.add(representation.radix_bits)
        usual = representation.likelihood == USUAL
        if not isinstance(field, ExtensionField):
            yield representation.likelihood, representation, 1
            continue
        if isinstance(field, QuadraticField):
            z = field.pair(0, 1)
            yield from ((representation.likelihood, representation, shape) for shape in (1, z))
            yield from [(POPULAR, representation, 1 + z)] * usual
            continue
        yield USUAL if usual else RARE, representation, 1
        monomials = [field.element([0] * i + [1]) for i in range(1, field.degree)]
        for shape in (1 + sum(monomials), *monomials) if usual else ():
            yield POPULAR, representation, shape


def _full_counts(field: FiniteField) -> tuple[int, int, int]:
    """Returns the top exponent, and how many powers and small integers one representation has."""
    bits = field.p.bit_length() if isinstance(field, ExtensionField) else field.bits
    small = min(SMALL + 1, 1 << bits) * (_NEGATIVE_EVERY + 1) // _NEGATIVE_EVERY
    return bits, _NEAR_POWER * (bits + 1), small


def landmarks_of(
    patterns: Patterns, likelihood: int, count: int, powers_share: float = 0.5
) -> Iterator[Landmarks]:
    """Yields about this many landmarks, shared among the representations of one likelihood.

    Where not all fit, the powers get their share of the count and the small integers the rest.
    """
    bits, all_powers, all_small = _full_counts(patterns.field)
    places = [place[1:] for place in _places(patterns) if place[0] == likelihood]
    each = count // max(1, len(places))
    powers = min(all_powers, max(int(each * powers_share), each - all_small))
    small = small_integers(min(all_small, each - powers))
    for representation, shape in places if each else ():
        exponents = exponents_by_priority(bits, representation.numbers.width)
        near = near_powers(exponents[: -(-powers // _NEAR_POWER)])
        yield Landmarks(representation, likelihood, shape, near, small)


def landmarks(
    patterns: Patterns, microseconds: float, effort: float, powers_share: float = 0.5
) -> Iterator[Landmarks]:
    """Yields as many landmarks as can be afforded, if trying one takes this long."""
    _, all_powers, all_small = _full_counts(patterns.field)
    places = Counter(likelihood for likelihood, _, _ in _places(patterns))
    for likelihood, seconds in _SECONDS.items():
        full = places[likelihood] * (all_powers + all_small)
        yield from landmarks_of(
            patterns, likelihood, affordable(full, microseconds, effort, seconds), powers_share
        )
