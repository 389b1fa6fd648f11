"""Plans a regular τ-adic window: an odd digit after every w Frobenius maps, and none of them zero.

An element is odd if τ does not divide it. An odd r has one digit a, of least norm, with
r = a + τ^w r' and r' odd. Sizes below are complex absolute values, in which |τ|^2 = 2.
"""

from dataclasses import dataclass
from functools import cached_property
from math import isqrt
from typing import NamedTuple

from fieldgen import spec
from fieldgen.groups.scalar.koblitz import TauAdic, is_koblitz
from fieldgen.groups.scalar.lattice import LatticePoint
from fieldgen.targets import cores
from fieldgen.variants import WIDTHS

NARROWEST = 3  # with a narrower window, the remainders need not shrink to a digit
_LEAST_ORDER = 1 << 16  # above the norm of anything that the table adds
_SCALE = 1 << 16  # sizes are rounded up to fractions with this denominator


def suits(curve: spec.Curve) -> bool:
    """Returns whether each point is a multiple of G plus a point over GF(2)."""
    return is_koblitz(curve) and curve.cofactor == 4 - 2 * curve.a and curve.order > _LEAST_ORDER


def best_width(bits: int, lanes: int) -> int:
    """Returns the cheapest width. Lanes share the digits' additions, but not the table's."""

    def cost(width: int) -> float:
        additions = bits / (width * lanes)
        return cores.TAU_WINDOW_ENTRY * (1 << width - 1) + cores.POINT_ADDITION * additions

    return min(range(NARROWEST, WIDTHS.stop), key=cost)


class TableStep(NamedTuple):
    """Slot `to` is `sign` τ^maps times slot `source`, plus `unit` times the point."""

    to: int
    source: int
    sign: int
    maps: int
    unit: int


@dataclass(frozen=True)
class TauWindow:
    """The digits of `tau`, whose width is one more than the window's, make the table.

    Each of the `lanes` sums an equal run of the scalar's digits.
    """

    tau: TauAdic
    order: int
    lanes: int = 1

    @property
    def width(self) -> int:
        return self.tau.width - 1

    @property
    def odd_zero(self) -> LatticePoint:
        """Returns an odd element that sends every point to infinity."""
        c, d = next(vector for vector in self.tau.lattice.basis if vector[0] % 2)
        return c, d

    @property
    def conjugate_power(self) -> LatticePoint:
        """Returns 2^w / τ^w."""
        return self.tau.power((self.tau.mu, -1), self.width)

    def _size(self, u: tuple[int, ...]) -> int:
        return isqrt(self.tau.norm((u[0], u[1])) * _SCALE**2) + 1

    @cached_property
    def _digit_size(self) -> int:
        return max(map(self._size, self.tau.digits))

    @cached_property
    def _remainders(self) -> list[int]:
        """Returns a bound on the scalar's size, and on what is left of it after each digit.

        The last is below half the size of τ^(w+1), so it is the least in its class: the top digit.
        """
        rounding = sum(map(self._size, self.tau.lattice.basis)) * 129 // 256 + 1
        sizes = [rounding + self._size(self.odd_zero)]
        while sizes[-1] ** 2 >= _SCALE**2 << self.width - 1:
            sizes.append(isqrt((sizes[-1] + self._digit_size) ** 2 >> self.width) + 1)
        return sizes

    @property
    def run(self) -> int:
        return -(-len(self._remainders) // self.lanes)

    @property
    def digits(self) -> int:
        """Returns enough for every lane. Further digits do no harm: the bound goes on falling."""
        return self.run * self.lanes

    @cached_property
    def ordinary_digits(self) -> int:
        """Returns the most digits whose sum, in any grouping, takes only ordinary additions.

        The two operands, their sum and their difference are each a power of τ times a string of
        digits. Such a string is odd, so not zero, and its norm is here below the order.
        """
        count, size = 0, self._digit_size
        while size**2 < self.order * _SCALE**2:
            count, size = count + 1, isqrt(size**2 << self.width) + 1 + self._digit_size
        return count

    @property
    def safe_digit(self) -> int:
        """Returns the lowest digit from which on additions are ordinary, unless p is over GF(2).

        Any other point has a part of the prime order, which only elements whose norm is a multiple
        of the order send to infinity. r', r = τ^w r' + a and r - 2a are odd, so they are not zero.
        """
        limit = self.order * _SCALE**2
        return sum((size + 2 * self._digit_size) ** 2 >= limit for size in self._remainders)

    @cached_property
    def table_steps(self) -> list[TableStep]:
        """Returns additions that fill a slot for each digit, and any further slots on the way.

        Slot 0 is the point. Each step adds an even multiple of it to an odd one.
        """
        slots = {digit: slot for slot, digit in enumerate(self.tau.digits)}
        made, steps = {(1, 0)}, list[TableStep]()

        def make(u: LatticePoint) -> None:
            ways = [(*self._odd_part((u[0] - unit, u[1])), unit) for unit in (1, -1)]
            signed = [
                ((s * v[0], s * v[1]), s, maps, unit) for v, maps, unit in ways for s in (1, -1)
            ]
            source, sign, maps, unit = min(
                signed,
                key=lambda way: (
                    way[0] not in made,
                    self.tau.norm(way[0]),
                    way[0] not in slots,
                    -way[1],
                ),
            )
            if source not in made:
                make(source)
            made.add(u)
            steps.append(
                TableStep(slots.setdefault(u, len(slots)), slots[source], sign, maps, unit)
            )

        for digit in sorted(self.tau.digits, key=self.tau.norm):
            if digit not in made:
                make(digit)
        return steps

    def _odd_part(self, u: LatticePoint) -> tuple[LatticePoint, int]:
        """Returns the odd v and the j with u = τ^j v."""
        (c, d), maps = u, 0
        while c % 2 == 0:
            c, d, maps = d + self.tau.mu * c // 2, -c // 2, maps + 1
        return (c, d), maps

    def packed_digits(self, word_bits: int) -> list[int]:
        """Returns the digits in words, with the two coefficients of each in a byte apiece."""
        data = bytes(n + 128 for digit in self.tau.digits for n in digit)
        size = word_bits // 8
        return [int.from_bytes(data[i : i + size], "little") for i in range(0, len(data), size)]
