"""Integers built from the words and the runs of bits that make carries go wrong.

A lost carry may fire once in 2^64 random operands, and once in a few hundred of these.
"""

from functools import cached_property, reduce
from operator import getitem, xor
from random import Random


def hard_words(width: int) -> list[int]:
    """Returns the words that start or pass on a carry, the likelier ones several times."""
    ones, top, half = (1 << width) - 1, 1 << (width - 1), (1 << width // 2) - 1
    common = [0, ones] * 4 + [1, ones - 1] * 2
    rare = [2, ones - 2, top - 1, top, top + 1, half, half + 1, ones ^ half]
    return [word & ones for word in common + rare]


def below(number: int, bound: int) -> int:
    """Returns the number without as many top bits as keep it from being below the bound."""
    if number < bound:
        return number
    bits = bound.bit_length()
    number &= (1 << bits) - 1
    return number if number < bound else number ^ 1 << (bits - 1)


class HardNumbers:
    """Draws numbers of so many bits that are hard for code with limbs of one width."""

    def __init__(self, modulus: int, bits: int, width: int) -> None:
        self.modulus, self.bits, self.width = modulus, bits, width

    def draw(self, rng: Random, count: int) -> list[int]:
        """Returns numbers of hard limbs, and after them a third as many of long runs."""
        runs = (count + rng.randrange(4)) // 4
        return self.of_limbs(rng, count - runs) + self.of_runs(rng, runs)

    @cached_property
    def _limb_tables(self) -> list[list[int]]:
        """For each limb, what a random byte makes of it."""
        tables = []
        for shift in range(0, self.bits, self.width):
            size, own = min(self.width, self.bits - shift), self.modulus >> shift
            words = [*hard_words(size), own, own, own - 1, own + 1]
            placed = [word % (1 << size) << shift for word in words]
            tables.append(placed * -(-256 // len(placed)))
        return tables

    def of_limbs(self, rng: Random, count: int) -> list[int]:
        """Returns numbers whose limbs are hard or next to the modulus's; one may be random."""
        tables, width, mask = self._limb_tables, self.width, (1 << self.bits) - 1
        limbs = len(tables)
        dice = rng.randbytes(count * limbs)
        numbers = [
            sum(map(getitem, tables, dice[at : at + limbs])) for at in range(0, len(dice), limbs)
        ]
        for i in range(count):
            if (limb := int(rng.random() * limbs / 0.3)) < limbs:
                numbers[i] ^= rng.getrandbits(width) << limb * width & mask
        return numbers

    @cached_property
    def _low_masks(self) -> list[int]:
        """The masks of the lowest bits, of every length; a fifth of them end where a limb does."""
        masks = [(1 << length) - 1 for length in range(self.bits + 1)]
        return masks + masks[:: self.width] * (self.width // 4)

    def of_runs(self, rng: Random, count: int) -> list[int]:
        """Returns numbers of a few long runs of ones and zeros, which start and end anywhere."""
        masks, starts = self._low_masks, (0, (1 << self.bits) - 1)
        changes = rng.choices((1, 2, 2, 3, 3, 4, 6, 2 + min(self.bits // 32, 24)), k=count)
        ends, numbers, at = rng.choices(masks, k=sum(changes)), [], 0
        for number in changes:
            numbers.append(reduce(xor, ends[at : at + number], starts[rng.getrandbits(1)]))
            at += number
        return numbers
