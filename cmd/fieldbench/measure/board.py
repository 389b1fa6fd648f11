"""Times workers on a board. Many rounds travel together, so the network is in no sample."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from math import ceil

from fieldbench.measure.sample import Cell
from fieldbench.measure.schedule import LEAST_SAMPLES, Schedule, cost_ns
from fieldbench.worker.built import BuiltWorker
from fieldbench.worker.client import Worker

_MOST_SAMPLES = 1000  # that are sent at once


class BoardSchedule(Schedule):
    """Takes the same shuffled rounds as on this machine, but plans them before it takes any."""

    def _pinned(self) -> AbstractContextManager[None]:
        return nullcontext()

    def _start(self, built: BuiltWorker) -> Worker:
        return built.start(core=self._cpu)

    def _take_rounds(self, cells: list[Cell], share: float) -> None:
        wanted = {cell: max(LEAST_SAMPLES, ceil(share * 1e9 / cost_ns(cell))) for cell in cells}
        while turns := list(islice(self._turns(wanted), _MOST_SAMPLES)):
            ordered = []
            for cell in turns:
                if cell.problem is None:
                    with self.attempt(cell):
                        worker = self._worker(cell)
                        ordered.append((cell, worker, self._sampler.order(cell, worker)))
            for cell, worker, sample in ordered:
                # If another cell has ended the worker, this sample is ordered again.
                if cell.problem is None and self._workers.get(cell.built) is worker:
                    with self.attempt(cell):
                        cell.restarts[-1].append(sample())

    def _turns(self, wanted: dict[Cell, int]) -> Iterator[Cell]:
        """Yields the cells in the order of the samples that they still lack."""
        live = [cell for cell in wanted if cell.problem is None]
        fewest = min((len(cell.restarts[-1]) for cell in live), default=0)
        for done in range(fewest, max(wanted.values(), default=0)):
            yield from self._shuffled([c for c in live if len(c.restarts[-1]) <= done < wanted[c]])
