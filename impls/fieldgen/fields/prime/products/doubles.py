"""Products of 52-bit limbs in doubles, for a GPU, whose fused multiply-add can round toward zero.

For x and y below 2^52, h = xy + 2^104 so rounded holds the upper 52 bits of xy in its mantissa, and
xy + (2^104 + 2^52 - h) is exact and holds the lower 52 bits in its own. Their bit patterns are
summed as integers, column by column, and the exponents are taken off as one constant.
"""

from dataclasses import dataclass
from itertools import product

from fieldgen.fields.modulus import Modulus

LIMB_BITS = 52
_EXPONENT_BIAS = 1023
_LOW_EXPONENT, _HIGH_EXPONENT = ((_EXPONENT_BIAS + n * LIMB_BITS) << LIMB_BITS for n in (1, 2))


@dataclass(frozen=True)
class DoubleLayout:
    """An operand is cut into `count` limbs, and column k of a product starts at `offsets[k]`."""

    count: int
    offsets: tuple[int, ...]


def layout(modulus: Modulus) -> DoubleLayout:
    """Returns the layout. A column has at most 2 count terms below 2^52, and so fits 64 bits."""
    count = -(-modulus.bits // LIMB_BITS)
    exponents = [0] * (2 * count)
    for i, j in product(range(count), repeat=2):
        exponents[i + j] += _LOW_EXPONENT
        exponents[i + j + 1] += _HIGH_EXPONENT
    return DoubleLayout(count, tuple(-total % (1 << 64) for total in exponents))
