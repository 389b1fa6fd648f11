"""Operands whose squares are hard, at far fewer root extractions than there are operands.

A root takes as long as hundreds of products. But the root of a product is the product of the roots,
so one root serves a number in every representation, and the primes' roots serve all small integers.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import count

from fieldbench.oracle.budget import affordable_or_none
from fieldbench.oracle.landmarks import SMALL, Landmarks
from fieldbench.oracle.patterns import USUAL, Patterns, PrimePatterns
from fieldbench.oracle.prime_field import PrimeField
from fieldbench.oracle.primes import jacobi, small_factor
from fieldbench.oracle.quadratic_field import QuadraticField

# (r, False) is a root of n, and (r, True) a root of n times a fixed non-square.
TwistedRoot = tuple[int, bool]


class _IntegerRoots:
    """Finds twisted roots of integers modulo p, extracting no more than its allowance."""

    def __init__(self, field: PrimeField) -> None:
        self._field, self.allowance = field, 0
        self._twist = next(g for g in count(2) if jacobi(g, field.p) == -1)
        self.untwist = field.inv(self._twist)
        self._known = {1: (1, False), 0: (0, False), -1: self._extract(-1), 2: self._extract(2)}

    def _extract(self, n: int) -> TwistedRoot:
        root = self._field.sqrt(n % self._field.p)
        if root is None:
            return self._field.sqrt(n * self._twist % self._field.p) or 0, True
        return root, False

    def times(self, first: TwistedRoot, second: TwistedRoot) -> TwistedRoot:
        root = first[0] * second[0] * (self.untwist if first[1] and second[1] else 1)
        return root % self._field.p, first[1] != second[1]

    def of_power_of_two(self, exponent: int) -> TwistedRoot:
        return self.times((1 << exponent // 2, False), self._known[1 + exponent % 2])

    def of(self, n: int) -> TwistedRoot | None:
        """Returns None if the root would take an extraction beyond the allowance."""
        if root := self._known.get(n):
            return root
        if n < 0:
            first, second = self.of(-1), self.of(-n)
        elif twos := (n & -n).bit_length() - 1:
            first, second = self.of_power_of_two(twos), self.of(n >> twos)
        elif n <= SMALL and (factor := small_factor(n)):
            first, second = self.of(factor), self.of(n // factor)
        else:
            self.allowance -= 1
            first, second = self.of(1), self._extract(n) if self.allowance >= 0 else None
        return first and second and self._known.setdefault(n, self.times(first, second))


def roots_of_landmarks(patterns: Patterns, places: Iterable[Landmarks], effort: float) -> list[int]:
    """Returns a root of each landmark that is a square, as far as the roots can be afforded.

    A power that is no square gives way to its multiple by the least non-square. So a square can
    differ from p in any one word alone, even where no p - 2^i is a square.
    """
    field = patterns.field
    if field.characteristic == 2:
        return [field.sqrt(x) or 0 for place in places for x in place.elements(patterns)]
    base, found = PrimeField(field.characteristic), []
    roots, is_slow = _IntegerRoots(base), field.root_cost > 30_000

    @cache
    def root_of_shape(shape: int, twisted: bool) -> int | None:
        if shape == 1 and not twisted:
            return 1
        # Where z is no square, none of its multiples is. Some k + z is, and has z's coefficient.
        while isinstance(field, QuadraticField) and jacobi(field.norm(shape), base.p) == -1:
            shape += 1
        return None if is_slow else field.sqrt(field.mul(shape, roots.untwist if twisted else 1))

    for place in places:
        radix, factor = place.representation.radix_bits, place.representation.factor
        of_factor = roots.times(roots.of_power_of_two(radix), (factor, False))  # 1/R = R/R^2
        is_usual = place.likelihood == USUAL
        for numbers, seconds in ((place.small, 2.5), (place.powers, 4)):
            allowance = affordable_or_none(len(numbers), base.root_cost, max(1, effort), seconds)
            roots.allowance = allowance if is_usual and radix == 0 and place.shape == 1 else 0
            for root in filter(None, map(roots.of, numbers)):
                scalar, twisted = roots.times(root, of_factor)
                if unit := root_of_shape(place.shape, twisted):
                    found.append(scalar if unit == 1 else field.mul(scalar, unit))
                    if is_usual and numbers is place.powers:  # The other root folds otherwise.
                        found.append(field.neg(found[-1]))
                elif is_usual and numbers is place.powers and place.shape == 1:
                    found.append(scalar)
    return found


def roots_of_patterns(patterns: Patterns, full: int, effort: float) -> list[int]:
    """Returns the roots of those among `full` hard elements that are squares."""
    tries = affordable_or_none(full, patterns.field.root_cost, effort)
    if isinstance(patterns, PrimePatterns):
        return list(_in_every_form(patterns, tries))
    return [x for x in map(patterns.field.sqrt, patterns.mixed(tries)) if x is not None]


def _in_every_form(patterns: PrimePatterns, tries: int) -> Iterator[int]:
    """Yields roots of hard integers, plain and in each Montgomery form of the same limbs."""
    field = patterns.field
    for drawn, share in patterns.shares(tries):
        kin = [r for r in patterns.representations if r.numbers is drawn.numbers]
        # Where R is an odd power of two times the drawn one, their quotient may have no root.
        gaps = [drawn.radix_bits - r.radix_bits for r in kin]
        scales = [pow(2, gap // 2, field.p) for gap in gaps if gap % 2 == 0]
        for root in filter(None, map(field.sqrt, patterns.draw(drawn, share))):
            yield from (field.mul(root, scale) for scale in scales)
