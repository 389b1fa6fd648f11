"""Short samples of every cell, shuffled together on one core, over several restarts of the workers."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from statistics import fmean
from typing import Any

from fieldbench.measure.canary import Canary
from fieldbench.measure.entrant import Entrant, Problem
from fieldbench.measure.sample import FLOOR, Cell, Sampler, WrongOutputError
from fieldbench.measure.worker import Worker, WorkerError
from fieldbench.measure.workload import Workload
from fieldbench.toolchain import cache, host

RESTARTS = 10
EXTRA_RESTARTS = 15  # at most, while some cell lacks quiet samples
SECONDS_PER_CELL = 0.12
LEAST_SECONDS = 1.2
LEAST_SAMPLES = 3  # per cell and restart
SAMPLE_OVERHEAD = 150e-6  # seconds for the canary, the pipe and the comparison


class Schedule:
    """Fills in the cells' samples, or their problems."""

    def __init__(self, cells: Sequence[Cell], sampler: Sampler, cpu: int) -> None:
        self._cells, self._sampler, self._cpu = cells, sampler, cpu
        self._every_cpu = host.usable_cpus()
        self._workers: dict[Entrant, Worker] = {}

    def time(self, budget: float | None, advance: Callable[[float], None]) -> Canary:
        """`advance` is told the share that is done, between restarts."""
        seconds = budget or max(LEAST_SECONDS, SECONDS_PER_CELL * len(self._cells))
        share = seconds / RESTARTS / len(self._cells)
        for done in range(1, RESTARTS + 1):
            self._restart(share)
            advance(done / RESTARTS)
        canary, deadline = self._canary(), time.monotonic() + 1.5 * seconds
        for _ in range(EXTRA_RESTARTS):
            wanted = any(canary.wants_more(c.restarts) for c in self._live() if c.op != FLOOR)
            if not wanted or time.monotonic() > deadline:
                break
            self._restart(share)
            canary = self._canary()
        return canary

    def count(self) -> dict[Cell, list[float]]:
        """The field operations that each cell executes, as a mean over its whole pool."""
        counts = {}
        with self._running():
            for cell in self._live():
                with self._attempt(cell):
                    size = self._sampler.workload.pools(cell.op)[2]
                    runs = (self._sampler.run(cell, self._worker(cell), i, 1) for i in range(size))
                    counts[cell] = list(map(fmean, zip(*(s.counts for s in runs), strict=True)))
        return counts

    def _live(self) -> list[Cell]:
        return [cell for cell in self._cells if cell.problem is None]

    def _canary(self) -> Canary:
        key = cache.digest(host.cpu_name(), host.core_type(self._cpu))
        samples = [sample for cell in self._cells for one in cell.restarts for sample in one]
        canary = Canary(samples, cache.recall("canary", key, float))
        if canary.works:
            cache.store("canary", key, canary.quiet_ratio)
        return canary

    def _restart(self, share: float) -> None:
        """Gives each cell about `share` seconds."""
        sampler, turns = self._sampler, []
        with self._running():
            for cell in sampler.rng.sample(self._live(), len(self._live())):
                with self._attempt(cell):
                    worker = self._worker(cell)
                    if not cell.count:
                        sampler.calibrate(cell, worker)
                    cell.restarts.append([])
                    cost = 2 * cell.count * cell.call_ns * 1e-9 + SAMPLE_OVERHEAD
                    turns += [cell] * max(LEAST_SAMPLES, int(share / cost))
            sampler.rng.shuffle(turns)
            for cell in turns:
                if cell.problem is None:
                    with self._attempt(cell):
                        cell.restarts[-1].append(sampler.take(cell, self._worker(cell)))

    @contextmanager
    def _running(self) -> Iterator[None]:
        """This thread shares the workers' core, which thus never idles between two samples."""
        try:
            with host.pinned({self._cpu}):
                yield
        finally:
            while self._workers:
                self._workers.popitem()[1].close()

    def _worker(self, cell: Cell) -> Worker:
        entrant = cell.entrant
        if entrant not in self._workers:
            with host.pinned(self._every_cpu if entrant.labels.threads else {self._cpu}):
                self._workers[entrant] = entrant.start()
            workload: Workload[Any] = self._sampler.workload
            workload.load(self._workers[entrant], {c.op for c in self._live() if c.entrant is entrant})
        return self._workers[entrant]

    @contextmanager
    def _attempt(self, cell: Cell) -> Iterator[None]:
        """A failure costs the operation its figure in both modes, and nothing else."""
        try:
            yield
            return
        except WrongOutputError as error:
            problem = error.problem
        except WorkerError as error:
            problem = Problem(error.status, f"{error.reason}, while timed", log=error.log, timed=True)
            if worker := self._workers.pop(cell.entrant, None):
                worker.close()
        for other in self._cells:
            if (other.entrant, other.op) == (cell.entrant, cell.op):
                other.problem = other.problem or problem
