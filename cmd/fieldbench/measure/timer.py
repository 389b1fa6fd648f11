"""The one interface through which a checked worker gets its figures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from fieldbench.catalog.ops import Op
from fieldbench.measure.readings import Reading
from fieldbench.measure.sample import Cell
from fieldbench.measure.workload import Workload
from fieldbench.worker.built import BuiltWorker
from fieldbench.worker.problem import Problem


@dataclass(frozen=True)
class Conditions:
    """All the cells of one subject are measured under the same conditions."""

    workload: Workload[Any]
    seed: int
    budget: float | None  # seconds for all the cells; by default the timer decides
    advance: Callable[[float], None]  # is told the share that is done


class Timer(Protocol):
    """Measures times, or counts in their place.

    The cells of a subject whose jobs hold the same timer reach it in one call, so that it can
    interleave them.
    """

    @property
    def is_exact(self) -> bool:
        """Returns whether its readings are counts, which are the same in every run."""

    def modes(self, op: Op, wanted: Sequence[str]) -> Sequence[str]:
        """Returns the modes in which the operation gets a row, given those that were asked for."""

    def refusal(self, built: BuiltWorker) -> Problem | None:
        """Returns why this worker cannot be measured, if it cannot."""

    def measure(self, cells: Sequence[Cell], conditions: Conditions) -> dict[Cell, Reading]:
        """Returns a reading for each cell, except those whose `problem` it has set."""
