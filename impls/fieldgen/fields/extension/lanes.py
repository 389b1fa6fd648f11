"""Plans the AVX2 product, whose sums of products must not overflow their 64-bit lanes."""

from dataclasses import dataclass
from typing import NamedTuple

from fieldgen.spec import ExtensionField

LANES = 8
R = 1 << 32


class LaneRow(NamedTuple):
    """A row is b z^i. `wrapped` has a bit for each coefficient of b that gains the factor w.

    Lane k then takes lane `sources[k]`. `fold_first` says that the sums have no room for the row.
    """

    i: int
    fold_first: bool
    wrapped: int
    sources: list[int]


@dataclass(frozen=True)
class LanePlan:
    """Holds the constants of extension/avx2.h.j2. A fold takes hR + l to h `fold_factor` + l."""

    rows: list[LaneRow]
    fold_last: bool
    fold_factor: int
    plain_scale: int
    wrapped_scale: int
    p_inverse: int


def plan(field: ExtensionField) -> LanePlan:
    """Returns the plan for a prime below 2^31 and a degree of at most 8.

    A row adds at most (p - 1)^2 to a lane, so `first` rows fit an empty one. A fold leaves less
    than R (R mod p + 1) <= Rp < 2^63, beside which `later` rows fit: at least two, as p^2 < 2^62.
    Montgomery's reduction needs a sum below Rp, so a last fold is due unless d rows stay so.
    """
    p, d, term = field.p, field.degree, (field.p - 1) ** 2
    first, later = (R * R - 1) // term, (R * R - R * (R % p + 1)) // term
    rows = [
        LaneRow(
            i,
            fold_first=i in range(first, d, later),
            wrapped=(1 << d) - (1 << d - i),
            sources=[(k - i) % d if k < d else k for k in range(LANES)],
        )
        for i in range(1, d)
    ]
    scales = R * R % p, field.constant * R * R % p
    return LanePlan(rows, d * term >= R * p, R % p, *scales, pow(p, -1, R))
