"""Operands built from the words that make carries go wrong.

A lost carry may fire once in 2^64 random operands, and once in a few hundred of these.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from random import Random

from fieldbench.oracle.binary_field import BinaryField, exponents
from fieldbench.oracle.extension_field import ExtensionField
from fieldbench.oracle.field import FiniteField
from fieldbench.oracle.prime_field import PrimeField

UNSATURATED_WIDTHS = (26, 28, 29, 30, 44, 48, 51, 52, 55, 56, 58, 60, 62)


def _hard_words(width: int) -> list[int]:
    ones, top, half = (1 << width) - 1, 1 << (width - 1), (1 << width // 2) - 1
    common = [0, ones] * 4 + [1, ones - 1] * 2
    return [*common, 2, ones - 2, top - 1, top, top + 1, half, half + 1, ones ^ half]


class Limbs:
    """Numbers of so many bits, limb by limb; a limb is hard, random, or next to the modulus's."""

    def __init__(self, modulus: int, bits: int, width: int) -> None:
        self.width, self.bits = width, bits
        self._choices = []
        for shift in range(0, bits, width):
            size = min(width, bits - shift)
            own = modulus >> shift
            words = [*_hard_words(size), own, own, own - 1, own + 1]
            self._choices.append([word % (1 << size) << shift for word in words])

    def draw(self, rng: Random) -> int:
        value = sum(map(rng.choice, self._choices))
        if rng.random() < 0.3:
            shift = rng.randrange(0, self.bits, self.width)
            value ^= rng.getrandbits(min(self.width, self.bits - shift)) << shift
        return value


@dataclass(frozen=True)
class Style:
    """A guess at a representation: its limbs, and what a pattern is multiplied by to survive in it.

    For Montgomery form the factor is 1/R, so that conversion turns the operand into the pattern.
    """

    limbs: Limbs
    factor: int = 1


class Patterns(ABC):
    def __init__(self, field: FiniteField, rng: Random) -> None:
        self.field, self.rng = field, rng

    @property
    @abstractmethod
    def styles(self) -> list[Style]:
        """The likelier ones several times."""

    @property
    @abstractmethod
    def edges(self) -> list[int]:
        """The handful of values that every operation is tried on, in all pairs."""

    @property
    @abstractmethod
    def sparse(self) -> list[int]:
        """Powers of two and their neighbours: whole zero words, and the longest inversions."""

    @abstractmethod
    def _pattern(self, limbs: Limbs) -> int: ...

    def style(self) -> Style:
        return self.rng.choice(self.styles)

    def draw(self, style: Style) -> int:
        pattern = self._pattern(style.limbs)
        return pattern if style.factor == 1 else self.field.mul(pattern, style.factor)


class PrimePatterns(Patterns):
    field: PrimeField

    @cached_property
    def styles(self) -> list[Style]:
        p, bits = self.field.p, self.field.bits
        styles = []
        for width, weight in [(64, 24), (32, 8), *((w, 1) for w in UNSATURATED_WIDTHS)]:
            limbs, radix = Limbs(p, bits, width), width * -(-bits // width)
            styles += [Style(limbs), Style(limbs, pow(2, -radix, p))] * weight
            styles += [Style(limbs, pow(2, -radix - width, p))] * (weight // 8)
        return styles

    @cached_property
    def edges(self) -> list[int]:
        p, top = self.field.p, 1 << (self.field.bits - 1)
        plain = [0, 1, 2, 3, -1, -2, -3, p // 2, p // 2 + 1, top - 1, top]
        factors = {self.styles[0].factor, self.styles[1].factor}
        return sorted({value * factor % p for value in plain for factor in factors})

    @cached_property
    def sparse(self) -> list[int]:
        p, factor = self.field.p, self.styles[1].factor
        powers = [1 << i for i in range(self.field.bits)]
        return [v % p for x in powers for v in (x, x - 1, -x, x * factor, -x * factor)]

    def _pattern(self, limbs: Limbs) -> int:
        p, dice = self.field.p, self.rng.random()
        if dice > 0.2:
            return limbs.draw(self.rng) % p
        # Just above 0 and just below p, where a last subtraction or fold is decided.
        short = limbs.draw(self.rng) % (1 << self.rng.randrange(self.field.bits) + 1)
        return (short if dice > 0.1 else -short) % p


class BinaryPatterns(Patterns):
    field: BinaryField

    @cached_property
    def styles(self) -> list[Style]:
        return [Style(Limbs(self.field.polynomial, self.field.degree, w)) for w in (64, 64, 32, 8)]

    @cached_property
    def edges(self) -> list[int]:
        f, ones = self.field, self.field.order - 1
        terms = [1 << e for e in exponents(f.polynomial)[1:5]]
        tail, halves = f.polynomial & ones, [f.polynomial >> 1, ones // 3, ones // 3 * 2]
        return sorted({0, 1, 2, 3, ones, ones - 1, f.order >> 1, tail, *halves, *terms})

    @cached_property
    def sparse(self) -> list[int]:
        ones = self.field.order - 1
        powers = [1 << i for i in range(self.field.degree)]
        return [v for x in powers for v in (x, x | 1, 2 * x - 1, ones ^ (x - 1))]

    def _pattern(self, limbs: Limbs) -> int:
        short = self.rng.random() < 0.15
        return limbs.draw(self.rng) >> (self.rng.randrange(self.field.degree) if short else 0)


class ExtensionPatterns(Patterns):
    field: ExtensionField

    @cached_property
    def _base(self) -> PrimePatterns:
        return PrimePatterns(PrimeField(self.field.p), self.rng)

    @property
    def styles(self) -> list[Style]:
        return self._base.styles

    @cached_property
    def edges(self) -> list[int]:
        f = self.field
        values = [0, 1, -1, -self.styles[1].factor, f.p // 2]
        shapes = [[1], [1] * f.degree, [0] * (f.degree - 1) + [1]]
        return sorted({f.element(v * c for c in shape) for v in values for shape in shapes})

    @cached_property
    def sparse(self) -> list[int]:
        f = self.field
        return [f.element([0] * i + [v]) for i in range(f.degree) for v in (1, -1, 2)]

    def _pattern(self, limbs: Limbs) -> int:
        # Sums of products overflow only when nearly all coefficients are nearly p.
        rng, large = self.rng, self.rng.choice((0, 0.5, 0.95))
        return self.field.element(
            -rng.randint(1, 3) if rng.random() < large else self._base.draw(Style(limbs))
            for _ in range(self.field.degree)
        )


def patterns_for(field: FiniteField, rng: Random) -> Patterns:
    kinds: dict[type, type[Patterns]] = {
        PrimeField: PrimePatterns,
        BinaryField: BinaryPatterns,
        ExtensionField: ExtensionPatterns,
    }
    return kinds[type(field)](field, rng)
