"""Describes what a timer finds for one cell, per operation and, in throughput, per lane."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Timing:
    samples: tuple[float, ...]  # ns of each restart
    cycles: float | None
    cycles_source: str
    noisy: str = ""  # why the figure is in doubt
    note: str = ""
    timer: str = ""  # the clock's name; empty for the worker's own
    floor_ns: float | None = None  # an empty call in the same loop
    batch: int | None = None  # the values of one launch on a GPU
    transfer_ns: tuple[float, ...] = ()  # of batches of 1, 2, 4... with their transfers


@dataclass(frozen=True)
class InstructionCount:
    """Holds the instructions, and the simulator's cycles, beyond those of an empty call."""

    instructions: float
    cycles: float | None
    counter: str
    varies: bool  # whether the two halves of the operands took different counts


class OperationCount(NamedTuple):
    """Holds the field operations that one curve operation executes."""

    muls: float
    sqrs: float
    invs: float
    reductions: float


Reading = Timing | InstructionCount | OperationCount
