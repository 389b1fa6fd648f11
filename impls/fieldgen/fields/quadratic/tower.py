"""Describes a quadratic extension together with its generated base field."""

from dataclasses import dataclass

from fieldgen.fields.field import Field

# A product by a non-residue up to this size is cheaper as a few additions.
_LARGEST_SMALL_CONSTANT = 16


@dataclass(frozen=True)
class Tower:
    """This is GF(p)[z] / (z^2 - constant), where `base` is the code for GF(p)."""

    p: int
    constant: int
    base: Field

    @property
    def signed_constant(self) -> int:
        """Returns the constant's residue of least absolute value."""
        return self.constant - self.p if 2 * self.constant > self.p else self.constant

    @property
    def has_small_constant(self) -> bool:
        return abs(self.signed_constant) <= _LARGEST_SMALL_CONSTANT
