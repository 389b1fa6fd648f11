"""Shuffles short samples of every cell together on one core, over restarts of the workers."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import cycle
from statistics import fmean
from typing import Any

from fieldbench.measure.canary import MAX_QUIET_RATIO, TOLERANCE, Canary, calibrated_ratio
from fieldbench.measure.sample import FLOOR, WARM_UP_NS, Cell, Sampler, WrongOutputError
from fieldbench.measure.workload import Workload
from fieldbench.toolchain import cache, host
from fieldbench.worker.built import BuiltWorker
from fieldbench.worker.client import Worker, WorkerError
from fieldbench.worker.problem import Problem

RESTARTS = 10
MOST_RESTARTS = 30  # More are taken where they are cheap, since one process in four may be 1% off.
SECONDS_PER_WORKER = 0.015  # A restart samples each worker this long, to outweigh starting it.
SECONDS_PER_CELL = 0.06
LEAST_SECONDS = 1.0
LEAST_EXTENSION = 1.5  # seconds; while cells lack quiet samples, the run may take as long again
LEAST_EXTRA_SHARE = 0.25  # A run that has overrun even that may still go on by this share.
OVERHEAD_NS = 100_000  # Asking for a sample takes about this long.
LEAST_SAMPLES = 3  # per cell and restart


def cost_ns(cell: Cell) -> float:
    """Returns roughly how long one sample of the cell takes, overheads included."""
    call_ns = cell.call_ns if cell.call_ns < math.inf else 0
    return cell.count * call_ns + WARM_UP_NS + OVERHEAD_NS


class Schedule:
    """Fills in the cells' samples, or their problems."""

    def __init__(self, cells: Sequence[Cell], sampler: Sampler, cores: host.Placement) -> None:
        self._cells, self._sampler = cells, sampler
        self._cores, self._cpus = cores, cycle(cores.numbers)
        self._cpu = next(self._cpus)
        self._every_cpu = host.usable_cpus()
        self._workers: dict[BuiltWorker, Worker] = {}

    def time(self, budget: float | None, advance: Callable[[float], None]) -> Canary:
        """Samples the cells, and returns the canary that judges them.

        `advance` follows the restarts.
        """
        seconds = budget or max(LEAST_SECONDS, SECONDS_PER_CELL * len(self._cells))
        workers = len({cell.built for cell in self._cells})
        restarts = max(RESTARTS, min(MOST_RESTARTS, int(seconds / workers / SECONDS_PER_WORKER)))
        share, started = seconds / restarts / len(self._cells), time.monotonic()
        allowed = seconds + (budget or max(LEAST_EXTENSION, seconds))
        canary = self._canary()
        for done in range(1, restarts + 1):
            self._restart(self._live(), share, canary)
            canary = self._canary() if done in (1, 3, RESTARTS) else canary
            advance(done / restarts)
            if done >= RESTARTS and time.monotonic() - started > allowed:
                break
        deadline = started + max(allowed, (time.monotonic() - started) * (1 + LEAST_EXTRA_SHARE))
        while time.monotonic() < deadline and (wanting := self._wanting(canary, restarts // 2)):
            self._restart(wanting, share, canary)
        return self._canary()

    def count(self) -> dict[Cell, list[float]]:
        """Returns the field operations that each cell executes, as a mean over its whole pool."""
        counts = {}
        with self._running():
            for cell in self._live():
                with self.attempt(cell):
                    size = self._sampler.workload.pools(cell.op)[2]
                    runs = (self._sampler.run(cell, self._worker(cell), i, 1) for i in range(size))
                    counts[cell] = list(map(fmean, zip(*(s.counts for s in runs), strict=True)))
        return counts

    def _live(self) -> list[Cell]:
        return [cell for cell in self._cells if cell.problem is None]

    def _wanting(self, canary: Canary, least: int) -> list[Cell]:
        """Returns the cells that lack quiet restarts, and the rivals that go with them."""
        live = self._live()
        wanting = {(c.op, c.mode) for c in live if canary.wants_more(c.restarts, least)}
        if all(op == FLOOR for op, _ in wanting):
            return []
        return [cell for cell in live if (cell.op, cell.mode) in wanting]

    def _canary(self) -> Canary:
        """Returns the judge of the samples so far.

        The lowest quiet ratio ever seen on this CPU is kept, as a whole run may be disturbed.
        """
        key = cache.digest(self._cores.cpu.name, self._cores.core_type)
        samples = [sample for cell in self._cells for one in cell.restarts for sample in one]
        known, seen = cache.recall("canary", key, float), calibrated_ratio(samples)
        if seen and (known is None or seen < known):
            cache.store("canary", key, known := seen)
        canary = Canary(samples, known or 1.0)
        self._sampler.wait_for = canary.quiet_ratio * (1 + TOLERANCE / 2) if canary.works else None
        return canary

    def _restart(self, cells: list[Cell], share: float, canary: Canary) -> None:
        """Moves on to another core afterwards if this one was seldom quiet."""
        self._rounds(cells, share)
        judged = [s for cell in cells for s in cell.restarts[-1] if s.narrow_before]
        if canary.quiet_ratio <= MAX_QUIET_RATIO and 4 * sum(map(canary.is_quiet, judged)) < len(
            judged
        ):
            self._cpu = next(self._cpus)

    def _rounds(self, cells: list[Cell], share: float) -> None:
        """Takes rounds of samples in random order, until each cell has had about `share` seconds.

        Samples at the same place in two cells' `restarts` are from the same round.
        """
        sampler = self._sampler
        for cell in self._cells:
            cell.restarts.append([])
        with self._running():
            for cell in sampler.rng.sample(cells, len(cells)):
                with self.attempt(cell):
                    worker = self._worker(cell)
                    if not cell.count:
                        sampler.calibrate(cell, worker)
            self._take_rounds(cells, share)

    def _take_rounds(self, cells: list[Cell], share: float) -> None:
        sampler, spent = self._sampler, dict.fromkeys(cells, 0.0)
        while cells:
            started = time.monotonic()
            for cell in self._shuffled(cells):
                if cell.problem is None:
                    with self.attempt(cell):
                        cell.restarts[-1].append(sampler.take(cell, self._worker(cell)))
            # By cost, so that a preemption does not cut short the one cell that it hits.
            rate = (time.monotonic() - started) / sum(map(cost_ns, cells))
            spent |= {cell: spent[cell] + rate * cost_ns(cell) for cell in cells}
            cells = [
                cell
                for cell in cells
                if cell.problem is None
                and (spent[cell] < share or len(cell.restarts[-1]) < LEAST_SAMPLES)
            ]

    def _shuffled(self, cells: list[Cell]) -> list[Cell]:
        """Returns the cells in random order, with rivals together to meet the same disturbance."""
        rivals: dict[tuple[str, str], list[Cell]] = {}
        for cell in self._sampler.rng.sample(cells, len(cells)):
            rivals.setdefault((cell.op, cell.mode), []).append(cell)
        return [cell for group in rivals.values() for cell in group]

    @contextmanager
    def _running(self) -> Iterator[None]:
        """Pins this thread to the workers' core, which thus never idles, and then closes them."""
        try:
            with self._pinned():
                yield
        finally:
            while self._workers:
                self._workers.popitem()[1].close()

    def _pinned(self) -> AbstractContextManager[None]:
        return host.pinned({self._cpu})

    def _start(self, built: BuiltWorker) -> Worker:
        with host.pinned(self._every_cpu if built.labels.threads else {self._cpu}):
            return built.start()

    def _worker(self, cell: Cell) -> Worker:
        built = cell.built
        if built not in self._workers:
            self._workers[built] = self._start(built)
            workload: Workload[Any] = self._sampler.workload
            workload.load(self._workers[built], {c.op for c in self._live() if c.built is built})
        return self._workers[built]

    @contextmanager
    def attempt(self, cell: Cell) -> Iterator[None]:
        """Turns a failure within into the problem of the cell's operation, in both modes."""
        try:
            yield
            return
        except WrongOutputError as error:
            problem = error.problem
        except WorkerError as error:
            problem = Problem(
                error.status, f"{error.reason}, while timed", log=error.log, timed=True
            )
            if worker := self._workers.pop(cell.built, None):
                worker.close()
        for other in self._cells:
            if (other.built, other.op) == (cell.built, cell.op):
                other.problem = other.problem or problem
