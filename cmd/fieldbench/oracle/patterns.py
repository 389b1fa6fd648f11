"""Field elements that are hard once an implementation has put them into its own representation."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice, product
from random import Random

from fieldbench.oracle.binary_field import BinaryField, exponents
from fieldbench.oracle.extension_field import ExtensionField
from fieldbench.oracle.field import FiniteField
from fieldbench.oracle.prime_field import PrimeField
from fieldbench.oracle.quadratic_field import QuadraticField
from fieldbench.oracle.words import HardNumbers, below

USUAL, POPULAR, RARE = range(3)  # how likely a representation is

# The limb widths of each likelihood, and how often each is drawn.
_WIDTHS = {
    USUAL: {64: 32, 32: 12},
    POPULAR: {52: 3, 51: 3, 29: 3, 28: 3, 26: 3, 56: 2, 58: 2},
    RARE: dict.fromkeys((30, 31, 44, 48, 55, 60, 62), 1),
}


@dataclass(frozen=True)
class Representation:
    """A guess at how an implementation stores x: as xR, in limbs of some width."""

    numbers: HardNumbers
    radix_bits: int = 0  # R is two to this power, so 0 stands for no Montgomery form
    factor: int = 1  # 1/R, by which a pattern is multiplied so that conversion restores it
    likelihood: int = USUAL
    weight: float = 1  # how often it is drawn


class Patterns(ABC):
    """Draws the hard elements of one field."""

    def __init__(self, field: FiniteField, rng: Random) -> None:
        self.field, self.rng = field, rng

    @property
    @abstractmethod
    def representations(self) -> list[Representation]:
        """The likeliest come first: plain 64-bit words, then those in Montgomery form."""

    @property
    @abstractmethod
    def edges(self) -> list[int]:
        """The handful of values that every operation is tried on, in all pairs."""

    @abstractmethod
    def stored_as(self, numbers: Iterable[int], representation: Representation) -> list[int]:
        """Returns the elements that are stored as these integers, which may be negative."""

    @abstractmethod
    def draw(self, representation: Representation, count: int) -> list[int]:
        """Returns elements that are hard in this representation."""

    def after_last_fold(self, count: int) -> list[int]:
        """Returns results that a rare last fold of the reduction gives, if it has one."""
        return []

    def shares(
        self, count: int, among: list[Representation] | None = None
    ) -> Iterator[tuple[Representation, int]]:
        """Yields representations, each with its random share of the count."""
        among = among or self.representations
        drawn = self.rng.choices(range(len(among)), [r.weight for r in among], k=count)
        return ((among[index], share) for index, share in sorted(Counter(drawn).items()))

    def mixed(self, count: int) -> list[int]:
        """Returns hard elements of all the representations."""
        return [x for pair in self.shares(count) for x in self.draw(*pair)]

    def tuples(self, count: int, size: int) -> list[tuple[int, ...]]:
        """Returns tuples of hard elements; those of one tuple share a representation."""
        found: list[tuple[int, ...]] = []
        for representation, share in self.shares(count):
            columns = [self.draw(representation, share) for _ in range(size)]
            for column in columns[1:]:  # A third of each meets elements of another sort.
                column[::3] = column[::3][::-1]
            found += zip(*columns, strict=True)
        return found


class PrimePatterns(Patterns):
    field: PrimeField

    @cached_property
    def representations(self) -> list[Representation]:
        p, bits, found = self.field.p, self.field.bits, []
        for likelihood, weights in _WIDTHS.items():
            for width, weight in weights.items():
                numbers, least = HardNumbers(p, bits, width), width * -(-bits // width)
                radixes = [(radix, (likelihood, float(weight))) for radix in (0, least)]
                if likelihood == USUAL:
                    radixes.append((least + width, (RARE, weight / 8)))
                elif least < bits + 2:  # Lazy reduction wants R above 4p.
                    radixes.append((least + width, (likelihood, weight)))
                found += [Representation(numbers, r, pow(2, -r, p), *rest) for r, rest in radixes]
        return [*found, Representation(found[0].numbers, bits, pow(2, -bits, p), RARE)]

    @cached_property
    def edges(self) -> list[int]:
        p, top = self.field.p, 1 << (self.field.bits - 1)
        plain = [0, 1, 2, 3, -1, -2, -3, p // 2, p // 2 + 1, top - 1, top]
        return sorted({x for r in self.representations[:2] for x in self.stored_as(plain, r)})

    def stored_as(self, numbers: Iterable[int], representation: Representation) -> list[int]:
        p, factor = self.field.p, representation.factor
        return [number * factor % p for number in numbers]

    def draw(self, representation: Representation, count: int) -> list[int]:
        return self.stored_as(self.stored(representation, count), representation)

    @cached_property
    def _fold_lengths(self) -> list[int]:
        """The bit lengths of small multiples of the constants that overflows are folded by."""
        p, bits = self.field.p, self.field.bits
        folds = (pow(2, width * -(-bits // width), p) for width in (1, 32, 64))
        return sorted({min(bits, fold.bit_length() + i) for fold in folds for i in range(8)})

    def after_last_fold(self, count: int) -> list[int]:
        """Whether the fold is taken depends on the operands too, so the results repeat."""
        lengths = self._fold_lengths
        powers = [(1 << length - 1) + d for length in lengths for d in (0, 0, -1, 1)]
        hard = self.representations[0].numbers.draw(self.rng, count // 2)
        cut = [x % (1 << length) for x, length in zip(hard, cycle(lengths))]
        return self.stored_as([*islice(cycle(powers), count // 2), *cut], self.representations[0])

    def stored(self, representation: Representation, count: int) -> list[int]:
        """Returns hard integers below p.

        A fifth of them lie just above 0, just below p, or around p/2 or a top bit, where a last
        subtraction or fold is decided.
        """
        p, bits, rng = self.field.p, self.field.bits, self.rng
        numbers = [x if x < p else below(x, p) for x in representation.numbers.draw(rng, count)]
        centres = (0, 0, 0, 0, 0, p // 2, 1 << bits, 1 << (bits - 1))
        for i in range(rng.randrange(5), count, 5):
            length = 1 + int(rng.random() * bits) if i % 3 else rng.choice(self._fold_lengths)
            short, dice = numbers[i] & (1 << length) - 1, rng.getrandbits(4)
            numbers[i] = (centres[dice >> 1] + (short if dice & 1 else -short)) % p
        return numbers


class BinaryPatterns(Patterns):
    field: BinaryField

    @cached_property
    def representations(self) -> list[Representation]:
        f = self.field
        wide, narrow, bytewise = (HardNumbers(f.polynomial, f.degree, w) for w in (64, 32, 8))
        montgomery = [
            Representation(wide, radix, f.inv(f.reduce(1 << radix)), RARE, 0.5)
            for radix in sorted({64 * -(-f.degree // 64), f.degree}, reverse=True)
        ]
        plain = [Representation(narrow, weight=4), Representation(bytewise, weight=4)]
        return [Representation(wide, weight=8), *montgomery, *plain]

    @cached_property
    def edges(self) -> list[int]:
        f, ones = self.field, self.field.order - 1
        terms = [1 << e for e in exponents(f.polynomial)[1:5]]
        tail, halves = f.polynomial & ones, [f.polynomial >> 1, ones // 3, ones // 3 * 2]
        return sorted({0, 1, 2, 3, ones, ones - 1, f.order >> 1, tail, *halves, *terms})

    def stored_as(self, numbers: Iterable[int], representation: Representation) -> list[int]:
        """A negative integer stands for its two's complement, which has ones up to the top."""
        f, factor = self.field, representation.factor
        stored = [number % f.order if number < 0 else f.reduce(number) for number in numbers]
        return stored if factor == 1 else [f.mul(factor, number) for number in stored]

    def draw(self, representation: Representation, count: int) -> list[int]:
        numbers = representation.numbers.draw(self.rng, count)
        for i in range(self.rng.randrange(7), count, 7):
            numbers[i] >>= self.rng.randrange(self.field.degree)
        return self.stored_as(numbers, representation)


class ExtensionPatterns(Patterns):
    """A representation is that of the coefficients."""

    field: ExtensionField

    @cached_property
    def base(self) -> PrimePatterns:
        return PrimePatterns(PrimeField(self.field.p), self.rng)

    @property
    def representations(self) -> list[Representation]:
        return self.base.representations

    @cached_property
    def edges(self) -> list[int]:
        f = self.field
        values = [0, 1, -1, -self.representations[1].factor, f.p // 2]
        shapes = [[1], [1] * f.degree, [0] * (f.degree - 1) + [1]]
        return sorted({f.element(v * c for c in shape) for v in values for shape in shapes})

    def stored_as(self, numbers: Iterable[int], representation: Representation) -> list[int]:
        """The integer is the constant coefficient."""
        return self.base.stored_as(numbers, representation)

    def draw(self, representation: Representation, count: int) -> list[int]:
        rng, degree, elements = self.rng, self.field.degree, []
        hard = self.base.draw(representation, count * degree)
        rng.shuffle(hard)
        large = self.base.stored_as((-1, -1, -2, -3), representation)
        for at in range(0, len(hard), degree):
            # Sums of products overflow only when nearly all coefficients are nearly p.
            share, coefficients = rng.choice((0, 0, 0.5, 0.95)), hard[at : at + degree]
            if share:
                coefficients = [
                    large[rng.getrandbits(2)] if rng.random() < share else c for c in coefficients
                ]
            if rng.random() < 0.2:  # a long run of zeros, or of coefficients that are p - 1
                start, end = sorted((rng.randint(0, degree), rng.randint(0, degree)))
                coefficients[start:end] = [rng.choice((0, large[0]))] * (end - start)
            elements.append(self.field.element(coefficients))
        return elements


class QuadraticPatterns(ExtensionPatterns):
    """Each coefficient is hard in turn, and so are their sum and their difference."""

    field: QuadraticField

    @cached_property
    def edges(self) -> list[int]:
        f, base = self.field, self.base
        few = {x for r in self.representations[:2] for x in base.stored_as((0, 1, -1), r)}
        pairs = [*product(few, repeat=2)]
        pairs += [pair for x in base.edges for pair in ((x, 0), (0, x), (x, x))]
        return sorted({f.pair(*pair) for pair in pairs})

    def draw(self, representation: Representation, count: int) -> list[int]:
        f, rng = self.field, self.rng
        elements = super().draw(representation, count - count // 2)
        for x in self.base.draw(representation, count // 2):
            r = f.base.random(rng)
            elements.append(f.pair(*rng.choice(((x, r), (r, x), (x - r, r), (x + r, r)))))
        rng.shuffle(elements)
        return elements

    def after_last_fold(self, count: int) -> list[int]:
        results = self.base.after_last_fold(count)
        return list(map(self.field.pair, results, reversed(results)))


def patterns_for(field: FiniteField, rng: Random) -> Patterns:
    kinds: dict[type, type[Patterns]] = {
        PrimeField: PrimePatterns,
        BinaryField: BinaryPatterns,
        ExtensionField: ExtensionPatterns,
        QuadraticField: QuadraticPatterns,
    }
    return kinds[type(field)](field, rng)
