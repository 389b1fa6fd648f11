"""Finds where the additions of a regular method cannot meet equal, opposite or infinite points.

An odd k below 2^L is the sum of L terms ±2^i: term i is positive if bit i + 1 of k is set, and so
is the last. Any w neighbouring terms thus make an odd digit below 2^w, and no digit is zero.
"""

from dataclasses import dataclass
from itertools import product


def first_safe_position(order: int, width: int, bound: int, parts: int) -> int:
    """Returns the least bit position from which on a fixed window's additions are ordinary.

    Every finite point must have this prime order, and each part of the scalar be at most `bound`.
    The sum so far is an even non-zero multiple of the point, and the digit is odd. Their sum and
    difference are therefore not zero, and are at most `reach`. With two parts, each has a non-zero
    coefficient of that size, and the norm k0^2 - k0 k1 + k1^2 would have to be a multiple of the
    order. With four parts e is a twelfth root of unity, and the norm is at most (4 reach)^4. The
    table's own entries are finite for the same reason.
    """
    for position in range(bound.bit_length()):
        reach = (bound >> position) + 1 + (2 << width)
        if {1: reach, 2: 3 * reach**2, 4: (4 * reach) ** 4}[parts] < order:
            return position
    return bound.bit_length()


@dataclass(frozen=True)
class Comb:
    """Tooth j of block b reads term (b teeth + j) spacing + round, for each round from the top."""

    teeth: int
    spacing: int
    blocks: int

    @property
    def terms(self) -> int:
        return self.teeth * self.spacing * self.blocks

    def safe_steps(self, order: int) -> int:
        """Returns how many table entries, in their order of use, meet no exception.

        The sum so far and the entry are made of distinct powers of two. So neither is zero, nor is
        their sum or difference, and all of these stay below the next power.
        """
        block = self.teeth * self.spacing
        first_round = [(b + 1) * block - self.spacing + 1 for b in range(self.blocks)]
        rounds = product(reversed(range(self.spacing - 1)), range(self.blocks))
        lengths = first_round + [self.terms - shift for shift, _ in rounds]
        return sum(1 << length <= order for length in lengths)
