"""Compares a quiet figure with the earlier ones of the same binary on the same CPU.

A sibling thread that is lightly busy for a whole run slips past the canary. It can only add time,
so a figure well above an earlier one is in doubt. Cycles are compared, since the clock may drift.
"""

from dataclasses import replace

from fieldbench.measure.readings import Timing
from fieldbench.measure.sample import Cell
from fieldbench.toolchain import cache

MOST_EXCESS = 0.1
REMEMBERED_RUNS = 8  # After these, a figure that was too low by chance is forgotten.


def against_earlier_runs(cell: Cell, timing: Timing, circumstances: object) -> Timing:
    """Returns the timing, marked noisy if it is well above a recent one, and remembers it.

    Only runs of equal `circumstances` are compared.
    """
    if timing.noisy or not (timing.cycles and cell.built.identity):
        return timing
    key = cache.digest(cell.built.identity, cell.built.subject.description(), circumstances)
    key = cache.digest(key, cell.op, cell.mode)
    earlier = cache.recall("figures", key, list[float]) or []
    cache.store("figures", key, [*earlier, timing.cycles][-REMEMBERED_RUNS:])
    excess = timing.cycles / min(earlier, default=timing.cycles) - 1
    if excess <= MOST_EXCESS:
        return timing
    return replace(timing, noisy=f"{excess:.0%} above this binary's figure in an earlier run")
