"""Chooses the width of the limbs and the reduction, for a prime that is held in several."""

from contextlib import suppress

from fieldgen.fields.lanes import folded
from fieldgen.fields.lanes.layout import IFMA, Layout, VectorUnit
from fieldgen.fields.lanes.limbs import Limbs
from fieldgen.ir.lane.program import IFMA_BITS, LaneOverflowError
from fieldgen.targets.lane import cost

_WIDTHS = (31, 30, 29, 28)
_ROOM = 16  # Below this many p, a formula's factors may each need a reduction.


def in_limbs(p: int, unit: VectorUnit, weak: bool) -> Layout:
    """Returns the layout with the cheapest product. Wider limbs are fewer, but carry more often."""
    ceiling = 2 * p if weak else p
    costs: dict[Limbs, float] = {}
    for kind in (Limbs, folded.Folded) if folded.applies(p) else (Limbs,):
        for bits in (IFMA_BITS,) if unit == IFMA else _WIDTHS:
            way = kind(p, unit, bits, ceiling)
            with suppress(LaneOverflowError):
                costs[way] = cost.estimate(way.program("ab", way.mul))
    ways = list(costs)
    if weak:  # Of two that cost the same, the one with more room in its limbs has cheaper sums.
        ways.sort(key=lambda way: (way.radix < _ROOM * p, way.bits))
    for way in sorted(ways, key=costs.__getitem__):
        with suppress(LaneOverflowError):  # A square's terms are larger.
            return way.layout()
    raise AssertionError("Montgomery's method overflows in no width")
