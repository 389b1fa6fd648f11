"""The scalars that recoding gets wrong, and their multiples at a few additions each."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from fieldbench.oracle.curves import INFINITY, Group, Point
from fieldbench.oracle.words import HardNumbers, below, hard_words

EDGE = 256  # every scalar this close to 0 or to the order is tried
_EVERY_DIGIT_UP_TO = 6  # bits in a window; wider ones get the digits at which carries change
_WIDEST_TABLE = 8  # bits in a window of a fixed base, each of whose entries is then read
_WIDEST_WINDOW = 16


class Scalar(NamedTuple):
    """A value, with a hint: it differs from `digit` times `unit` in only a few bits."""

    value: int
    digit: int = 0
    unit: int = 0


class Multiples:
    """Finds and remembers the multiples of one point."""

    def __init__(self, group: Group, p: Point) -> None:
        self._group, self._doublings, self._known = group, [p], {0: INFINITY}

    def of(self, scalar: Scalar) -> Point:
        value, digit, unit = scalar
        if value not in self._known:
            if digit * unit not in self._known:
                self._known[digit * unit] = self._group.multiple(digit, self._sparse(unit))
            rest = self._sparse(value - digit * unit)
            self._known[value] = self._group.add(self._known[digit * unit], rest)
        return self._known[value]

    def _sparse(self, k: int) -> Point:
        """Returns the multiple at one addition for each digit of k's non-adjacent form."""
        group, doublings, total, rest = self._group, self._doublings, INFINITY, k
        while rest not in self._known:
            position = (rest & -rest).bit_length() - 1
            while len(doublings) <= position:
                doublings.append(group.double(doublings[-1]))
            sign = 2 - (rest >> position & 3)
            term = doublings[position]
            total = group.add(total, term if sign > 0 else group.neg(term))
            rest -= sign << position
        return self._known.setdefault(k, group.add(total, self._known[rest]))


def around(centre: int, offsets: range) -> list[Scalar]:
    return [Scalar(centre + offset, 1, centre) for offset in offsets]


def of_each_length(bits: int, rng: Random) -> list[Scalar]:
    """Returns a random scalar of each bit length, shortest first."""
    scalars = [Scalar(1)]
    for _ in range(bits - 1):
        shorter = scalars[-1].value
        scalars.append(Scalar(2 * shorter + rng.getrandbits(1), 2, shorter))
    return scalars


def powers_of_two(bits: int) -> list[Scalar]:
    """Returns those at the edge of a word or of the range, and their neighbours."""
    exponents = [i for i in reversed(range(bits)) if i % 32 in (0, 31) or i == bits - 1]
    return [Scalar((1 << i) + d) for i in exponents for d in (0, -1, 1)]


def _turning_digits(width: int) -> list[int]:
    """Returns the digits at which a signed recoding starts, passes on or drops a carry."""
    half = 1 << (width - 1)
    return sorted({1, half - 1, half, half + 1, 2 * half - 2} - {0, 2 * half})


def _unit(width: int, bits: int) -> int:
    """Returns the digit 1 in each window of a number of at least so many bits."""
    return sum(1 << shift for shift in range(0, bits, width))


def repeated_digits(bits: int, bound: int) -> Iterator[Scalar]:
    """Yields one digit in every window, for each width, with top bits cut to fit the bound.

    A turning digit also comes at full length, and with 1 added or taken away, which starts a carry.
    """
    for width in range(1, _WIDEST_WINDOW + 1):
        unit, turning = _unit(width, bits), _turning_digits(width)
        for digit in range(1, 1 << width) if width <= _EVERY_DIGIT_UP_TO else turning:
            full = digit * unit % (1 << bits)
            values = [cut := below(full, bound)]
            if digit in turning and width <= 8:
                values += [full, cut + 1, cut - 1]
            yield from (Scalar(value, digit, unit) for value in dict.fromkeys(values))


def table_entries(bits: int, bound: int) -> Iterator[Scalar]:
    """Yields each digit in every window, for the wider windows that a fixed base's table has."""
    for width in range(_EVERY_DIGIT_UP_TO + 1, _WIDEST_TABLE + 1):
        unit = _unit(width, bits)
        for digit in range(1, 1 << width):
            yield Scalar(below(digit * unit % (1 << bits), bound), digit, unit)


def of_hard_words(bits: int, bound: int, rng: Random, count: int) -> list[Scalar]:
    """Returns scalars of hard words or long runs; a third also have words of one repeated digit."""
    values = []
    for width in (64, 32):
        values += HardNumbers(bound, bits, width).draw(rng, -(-count // 3))
        for _ in range(-(-count // 6)):
            window, shifts = rng.choice((2, 3, 4, 4, 4, 5, 5, 6, 7, 8)), range(0, bits, width)
            repeated = [digit * _unit(window, bits) for digit in _turning_digits(window)]
            words = (
                rng.choice(repeated) >> shift & (1 << width) - 1
                if rng.getrandbits(1)
                else rng.choice(hard_words(width))
                for shift in shifts
            )
            values.append(sum(map(int.__lshift__, words, shifts)) % (1 << bits))
    return [Scalar(below(value, bound) if i % 4 else value) for i, value in enumerate(values)]
