"""Takes one timed sample of one cell, and holds the loop's output against the oracle."""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple

from fieldbench.catalog.ops import OPS
from fieldbench.checks.counterexample import result_lines
from fieldbench.measure.workload import Workload, lane_shifts
from fieldbench.worker.built import BuiltWorker
from fieldbench.worker.client import Answer, Worker, WorkerError
from fieldbench.worker.problem import Problem

FLOOR = "floor"  # the empty call
SAMPLE_NS = 60_000  # short enough to fit into a quiet spell on a busy host
WARM_UP_NS = 120_000
MAX_CHAIN = 16_384  # the oracle walks every step of a chain
MAX_COUNT = 1 << 18
WARM_UP_BELOW_NS = 1_000_000  # a longer operation warms itself
SHOWN_ELEMENTS, SHOWN_POINTS = 16, 4  # outputs checked per sample; encoding a point is slow


class Sample(NamedTuple):
    """A sample's figures are per operation. The canary's are femtoseconds a step, or 0 for none."""

    ns: float
    cycles: float
    narrow_before: int
    wide_before: int
    narrow_after: int
    wide_after: int
    counts: tuple[float, ...]


@dataclass(eq=False)
class Cell:
    """A cell is one operation of one built worker in one mode, with the samples taken of it."""

    built: BuiltWorker
    op: str
    mode: str
    platform: str = ""  # the cells of one platform share an empty call
    count: int = 0  # operations in a sample; 0 until calibrated
    call_ns: float = 0.0  # as calibrated
    restarts: list[list[Sample]] = field(default_factory=list)
    problem: Problem | None = None

    @property
    def chained(self) -> bool:
        return self.mode == "latency"

    @property
    def values_per_call(self) -> int:
        return 1 if self.chained else self.built.lanes * self.batch

    @property
    def batch(self) -> int:
        return 1 if self.op == FLOOR else OPS[self.op].batch


class WrongOutputError(Exception):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.reason)
        self.problem = problem


class Sampler:
    def __init__(self, workload: Workload[Any], rng: Random) -> None:
        self.workload, self.rng = workload, rng
        self.wait_for: float | None = None  # the canary's ratio below which a sample starts
        self._with_canary: set[BuiltWorker] = set()

    def calibrate(self, cell: Cell, worker: Worker) -> None:
        """Sets the count so that a sample lasts about SAMPLE_NS."""
        least, most = (2, MAX_CHAIN) if cell.chained else (1, MAX_COUNT)
        cell.count, cell.call_ns = least, float("inf")
        for _ in range(4):
            taken = self.take(cell, worker).ns * cell.values_per_call
            cell.call_ns = min(cell.call_ns, taken)
            wanted = round(SAMPLE_NS / cell.call_ns / least) * least
            cell.count = max(least, min(wanted, most, 64 * cell.count))
            if cell.call_ns > 4 * WARM_UP_BELOW_NS:
                break

    def take(self, cell: Cell, worker: Worker) -> Sample:
        return self.run(cell, worker, *self.stretch(cell))

    def order(self, cell: Cell, worker: Worker) -> Callable[[], Sample]:
        """Returns a function that gives a sample, which a distant worker may take before then."""
        return self._order(cell, worker, *self.stretch(cell))

    def stretch(self, cell: Cell) -> tuple[int, int]:
        """Returns a random start and, in a chain, a varying length: no cycle can hide a no-op."""
        count = cell.count + 2 * self.rng.randrange(2 + cell.count // 256) * cell.chained
        size = self.workload.pools(cell.op)[2]
        return self.rng.randrange(0, size, 1 + cell.chained), count

    def run(self, cell: Cell, worker: Worker, start: int, count: int) -> Sample:
        return self._order(cell, worker, start, count)()

    def _order(self, cell: Cell, worker: Worker, start: int, count: int) -> Callable[[], Sample]:
        op, subject, workload, lanes = cell.op, cell.built.subject, self.workload, worker.lanes
        a, b, size = workload.pools(op)
        starts = [(start + shift) % size for shift in lane_shifts(lanes)]
        payload = workload.rubbish(self.rng) * lanes
        accepted: list[tuple[bytes, ...]]
        if cell.chained:
            payload += b"".join(workload.chain_value(op, at) for at in starts)
            accepted = [(workload.chain_value(op, at + count),) for at in starts]
        else:
            most = SHOWN_POINTS if subject.curve else SHOWN_ELEMENTS
            last = range(max(0, count - most), count) if op != FLOOR else ()
            # Of a batch, operation number t shows the entry t modulo its length.
            steps = [t + (start + t) % cell.batch for t in last]
            accepted = [workload.results(op, (at + t) % size) for t in steps for at in starts]

        words = [a, b, size, start, count, _warm_up(cell, size), len(accepted) // lanes]
        if self.wait_for and cell.built in self._with_canary:
            words.append(round(1000 * self.wait_for))
        request = f"time {op} {cell.mode} {' '.join(map(str, words))}"
        answer = worker.ask_ahead(request, payload, len(accepted) * subject.value_size)
        return lambda: self._sample(cell, count, accepted, answer())

    def _sample(
        self, cell: Cell, count: int, accepted: list[tuple[bytes, ...]], answer: Answer
    ) -> Sample:
        numbers, outputs = answer
        require_right(cell, accepted, outputs)
        ns, cycles, *canary = (*numbers, 0, 0, 0, 0, 0, 0)[:6]
        if ns == 0:
            raise WorkerError("crashed", "reported a time of zero for a sample")
        if canary[0]:
            self._with_canary.add(cell.built)
        values = count * cell.values_per_call
        counts = tuple(number / values for number in numbers[6:10])
        return Sample(
            ns / values, cycles / values, canary[0], canary[1], canary[2], canary[3], counts
        )


def _warm_up(cell: Cell, size: int) -> int:
    """Returns the number of calls before a sample.

    It is the whole pool if that is quick, since other workers have had the caches meanwhile.
    """
    if cell.mode == "counted":  # the first call may bind symbols, allocate or build tables
        return 1
    if not 0 < cell.call_ns < WARM_UP_BELOW_NS:
        return 0
    least = 1 + cell.chained
    return max(least, min(size, int(WARM_UP_NS / cell.call_ns / least) * least))


def require_right(cell: Cell, accepted: list[tuple[bytes, ...]], outputs: bytes) -> None:
    if outputs == b"".join(right[0] for right in accepted):
        return
    built, size = cell.built, cell.built.subject.value_size
    for number, right in enumerate(accepted):
        got = outputs[number * size : (number + 1) * size]
        if built.comparable(got) not in map(built.comparable, right):
            lines = [("lane", str(number % built.lanes))] if built.lanes > 1 else []
            lines += result_lines(built.subject, right[0], got)
            loop = cell.mode if cell.mode == "counted" else f"timed {cell.mode}"
            reason = f"in the {loop} loop, after passing the check"
            raise WrongOutputError(Problem("wrong", reason, (tuple(lines),), timed=True))
