"""The timer for code that runs on a GPU. docs/gpu.md describes the method."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from random import Random
from statistics import median
from typing import Any

from fieldbench.catalog.ops import OPS
from fieldbench.measure.readings import Reading, Timing
from fieldbench.measure.sample import Cell, WrongOutputError, require_right
from fieldbench.measure.timer import Conditions
from fieldbench.measure.timers import Clock
from fieldbench.measure.workload import Workload
from fieldbench.worker.built import BuiltWorker
from fieldbench.worker.client import Worker, WorkerError
from fieldbench.worker.problem import Problem

_RESTARTS, _LEAST_RESTARTS, _SAMPLES = 5, 2, 3
_PERIOD = 64  # So many threads in a row have different operands, which is more than a warp.
_STEPS_PER_ROUND = 3  # The kernel's loop makes this many calls.
_FIELD_ROUNDS, _CURVE_ROUNDS = 512, 16
_LATENCY_STRETCH = 16  # One thread's chain is longer, so that the launch is a small part of it.
_WAVES = 2  # The device is filled this many times over.
_TRANSFER_REPEATS = 5
_LONGEST_TRANSFER_NS = 250_000_000


@dataclass
class _Findings:
    """What has been measured of one cell."""

    restarts: list[float] = field(default_factory=list)
    values: int = 0  # A launch works on so many.
    transfer_ns: tuple[float, ...] = ()


class _Launcher:
    """Takes samples of one subject, and holds every output to the oracle."""

    def __init__(self, workload: Workload[Any], rng: Random) -> None:
        self.workload, self._rng = workload, rng
        self._chain_end = cache(self._walk_chain)

    def _walk_chain(self, algebra: Any, op: str, index: int, steps: int) -> bytes:
        """Returns the end of the chain s[n + 2] = s[n] op s[n + 1], or s[n + 1] = op s[n]."""
        x, y, step = self.workload.a[index], self.workload.b[index], algebra.step(op)
        binary = OPS[op].signature.arity == 2
        y = y if binary else x
        for _ in range(steps):
            x, y = y, step(x if binary else y, y)
        return bytes(algebra.encode(y))

    def _ask(self, cell: Cell, worker: Worker, verb: str, *words: int, steps: int = 0) -> list[int]:
        """Returns the reply's numbers. With no steps, each value is the result of one call."""
        subject, (a, b, _) = cell.built.subject, self.workload.pools(cell.op)
        algebra = subject.curve.oracle.group if subject.curve else subject.field.oracle
        start = self._rng.randrange(_PERIOD)
        shown = min(words[0], _PERIOD) if verb == "transfer" else 1 if cell.chained else _PERIOD
        entries = [(start + i) % _PERIOD for i in range(shown)]
        accepted = [
            (self._chain_end(algebra, cell.op, i, steps),)
            if steps
            else self.workload.results(cell.op, i)
            for i in entries
        ]
        request = " ".join(map(str, (verb, cell.op, a, b, _PERIOD, start, *words)))
        numbers, outputs = worker.ask(request, size=shown * subject.value_size)
        require_right(cell, accepted, outputs)
        return numbers

    def resident(self, cell: Cell, worker: Worker) -> tuple[float, int]:
        """Returns the nanoseconds for each operation and value, and the number of values."""
        op = OPS[cell.op]
        rounds = (_CURVE_ROUNDS if op.on_curve else _FIELD_ROUNDS) * op.chained
        rounds *= _LATENCY_STRETCH if cell.chained else 1
        steps, waves = rounds * _STEPS_PER_ROUND, 0 if cell.chained else _WAVES
        ns, values = self._ask(cell, worker, "launch", waves, rounds, steps=steps)
        return ns / values / max(1, steps), values

    def transfers(self, cell: Cell, worker: Worker, values: int) -> tuple[float, ...]:
        """Returns the nanoseconds that batches of 1, 2, 4... take, up to one of `values`."""
        taken: list[float] = []
        for power in range((values - 1).bit_length() + 1):
            taken += self._ask(cell, worker, "transfer", 1 << power, _TRANSFER_REPEATS)
            if taken[-1] > _LONGEST_TRANSFER_NS:
                break
        return tuple(taken)


class DeviceClock(Clock):
    """Times launches with the device's events. Workers run one at a time, and take turns."""

    def measure(self, cells: Sequence[Cell], conditions: Conditions) -> dict[Cell, Reading]:
        launcher, began = _Launcher(conditions.workload, Random(conditions.seed)), time.monotonic()
        by_worker: dict[BuiltWorker, list[Cell]] = defaultdict(list)
        for cell in cells:
            if cell.op in ("add", "sub") and cell.built.labels.max_additions is not None:
                reason = "a chain of additions would pass its declared limit"
                cell.problem = Problem("unsupported", reason)
            by_worker[cell.built].append(cell)
        found = {cell: _Findings() for cell in cells}
        for restart in range(_RESTARTS):
            is_late = conditions.budget and time.monotonic() - began > conditions.budget
            if is_late and restart >= _LEAST_RESTARTS:
                break
            for number, own in enumerate(by_worker.values()):
                conditions.advance((restart + number / len(by_worker)) / _RESTARTS)
                _restart(own, launcher, found)
        return {cell: _timing(found[cell]) for cell in cells if not cell.problem}


def _restart(cells: list[Cell], launcher: _Launcher, found: dict[Cell, _Findings]) -> None:
    """Samples the cells of one worker in a new process, and in another after each failure."""
    waiting = [cell for cell in cells if not cell.problem]
    while waiting:
        try:
            with waiting[0].built.start() as worker:
                launcher.workload.load(worker, {cell.op for cell in waiting})
                while waiting:
                    _sample(waiting[0], worker, launcher, found[waiting[0]])
                    del waiting[0]
        except WrongOutputError as error:
            waiting.pop(0).problem = error.problem
        except WorkerError as error:
            waiting.pop(0).problem = Problem(error.status, error.reason, log=error.log, timed=True)


def _sample(cell: Cell, worker: Worker, launcher: _Launcher, found: _Findings) -> None:
    samples = [launcher.resident(cell, worker) for _ in range(_SAMPLES)]
    found.restarts.append(median(ns for ns, _ in samples))
    found.values = samples[0][1]
    if not cell.chained and not found.transfer_ns:
        found.transfer_ns = launcher.transfers(cell, worker, found.values)


def _timing(found: _Findings) -> Timing:
    samples, batch, transfers = tuple(found.restarts), found.values, found.transfer_ns
    return Timing(samples, None, "", timer="device", batch=batch, transfer_ns=transfers)
