"""Describes a scalar multiplication to the templates. Of the group it needs only a few facts."""

from dataclasses import dataclass
from functools import cached_property

from fieldgen.algebra.digits import split
from fieldgen.groups.scalar.koblitz import TauAdic
from fieldgen.groups.scalar.lattice import Lattice
from fieldgen.groups.scalar.regular import Comb, first_safe_position
from fieldgen.groups.scalar.tau_window import TauWindow
from fieldgen.groups.variant import GroupVariant
from fieldgen.spec import UnsupportedError

# Bits to spare above a scalar: for a sign, a window that overhangs, and rounding in a split.
_HEADROOM = 10


@dataclass(frozen=True)
class ScalarMethod:
    """`order` is the base point's. It is `everywhere` if all finite inputs have that order."""

    variant: GroupVariant
    scalar_bits: int
    word_bits: int
    order: int
    everywhere: bool
    lattice: Lattice | None = None
    tau: TauAdic | None = None

    @property
    def parts(self) -> int:
        return len(self.lattice.basis) if self.lattice else 1

    @property
    def part_bits(self) -> int:
        """Returns the length of each part of the scalar, which is at least one window."""
        bits = self.lattice.bound.bit_length() if self.lattice else self.scalar_bits
        return max(bits, self.variant.width)

    @property
    def entries(self) -> int:
        """Returns the size of the table of odd multiples."""
        return 1 << self.variant.width - (1 if self.variant.method.endswith("-window") else 2)

    @property
    def ordinary_table(self) -> bool:
        """Returns whether the table's multiples of any finite point are distinct and finite."""
        return self.everywhere and self.order > 4 * self.entries

    @property
    def mirrors(self) -> bool:
        """Returns whether an even k may be replaced by order - k."""
        return self.ordinary_table and not self.lattice

    @property
    def safe_position(self) -> int:
        if not self.ordinary_table:
            return self.part_bits
        bound = self.lattice.bound if self.lattice else self.order
        position = first_safe_position(self.order, self.variant.width, bound, self.parts)
        return position if position < bound.bit_length() else self.part_bits

    @property
    def comb(self) -> Comb | None:
        if not self.variant.table:
            return None
        if self.order % 2 == 0:
            raise UnsupportedError(f"{self.variant.table} needs a base point of odd order")
        teeth = self.variant.table_width
        steps = -(-self.order.bit_length() // teeth)
        return Comb(teeth, steps, 1) if self.variant.table == "base-comb" else Comb(teeth, 1, steps)

    @property
    def words(self) -> int:
        bits = max(self.scalar_bits, self.part_bits, self.comb.terms if self.comb else 0)
        return -(-(bits + _HEADROOM) // self.word_bits)

    @property
    def quotient_words(self) -> int:
        """Returns the length of the coefficients that a split rounds."""
        assert self.lattice
        largest = (max(self.lattice.weights) << self.scalar_bits) // self.lattice.determinant + 1
        return -(-largest.bit_length() // self.word_bits)

    @property
    def excess_bits(self) -> int:
        return max(0, self.scalar_bits - self.order.bit_length())

    @property
    def tau_batches(self) -> tuple[int, int, int]:
        """Returns the low bits that a batch of tau-adic digits reads, its digits, and room for all.

        A digit reads `width` <= 8 bits, and each one halves the norm, at most 4 bound^2 at first.
        """
        low_bits = self.word_bits * 7 // 8
        steps = low_bits - 8
        return low_bits, steps, ((2 * self.part_bits + 32) // steps + 1) * steps

    @cached_property
    def tau_window(self) -> TauWindow:
        assert self.tau
        plan = TauWindow(self.tau, self.order, self.variant.lanes)
        return plan if plan.run <= plan.ordinary_digits else TauWindow(self.tau, self.order)

    def words_of(self, number: int) -> list[list[int]]:
        """Returns a scalar's one member, which is its words in two's complement."""
        return [split(number, self.words, self.word_bits)]

    @property
    def description(self) -> str:
        width = self.variant.width
        names = {
            "double-add": "double-and-add",
            "ladder": "a ladder on x",
            "wnaf": f"width-{width} NAF",
            "wtnaf": f"width-{width} tau-adic NAF",
            "tau-window": f"a regular window of {width} tau-adic digits",
            "fixed-window": f"a signed fixed window of {width} bits",
        }
        glv = ", on a scalar split by an endomorphism" if self.lattice and not self.tau else ""
        return names[self.variant.method] + glv
