"""Has hyperfine time whole workers at two counts, as a clock that shares nothing with ours.

A conversation with the worker is recorded and checked, and then replayed from a file. The two
replays differ only in the number of operations, so start-up and the protocol drop out of the slope.
"""

import re
import tempfile
from dataclasses import dataclass, field
from math import ceil
from pathlib import Path
from typing import NamedTuple

from fieldbench.measure.readings import Timing
from fieldbench.measure.sample import MAX_CHAIN, Cell, Sampler, WrongOutputError
from fieldbench.toolchain import host, hyperfine
from fieldbench.worker.built import BuiltWorker
from fieldbench.worker.client import Worker, WorkerError
from fieldbench.worker.problem import Problem

ROUNDS, MOST_ROUNDS, RUNS = 10, 30, 3
SECONDS = 0.01  # The longer of the two replays lasts this much longer.
NOTE = "whole processes timed by hyperfine, unfiltered"


@dataclass
class Slopes:
    """Holds the nanoseconds per operation that each round found."""

    outside: list[float] = field(default_factory=list)  # by hyperfine
    inside: list[float] = field(default_factory=list)  # by the worker's clock, in the same runs

    def timing(self) -> Timing:
        noisy = "" if len(self.outside) >= ROUNDS else "the longer runs were often the quicker"
        return Timing(tuple(self.outside), None, "", noisy, NOTE, "hyperfine")


class _Recorder(Worker):
    def __init__(self, built: BuiltWorker) -> None:
        self.requests: list[bytes] = []
        super().__init__(built.executable, built.subject, built.labels, built.timeout)

    def ask(
        self, words: str, payload: bytes = b"", size: int | None = None
    ) -> tuple[list[int], bytes]:
        self.requests.append(f"{words} {len(payload)}\n".encode() + payload)
        numbers, self.outputs = super().ask(words, payload, size)
        return numbers, self.outputs


class _Replay(NamedTuple):
    requests: Path
    outputs: bytes  # that each timed request must be answered with
    repeats: int
    values: int  # in all

    @property
    def replies(self) -> Path:
        return self.requests.with_suffix(".out")

    def command(self, built: BuiltWorker) -> list[str]:
        """Returns a command with a shell, since hyperfine 1.15 cannot redirect standard input."""
        script = 'input=$1 output=$2; shift 2; exec "$@" <"$input" >>"$output"'
        worker = [*built.executable.launcher, *built.executable.command]
        return ["sh", "-c", script, "sh", str(self.requests), str(self.replies), *worker]

    def own_times(self) -> list[int]:
        """Returns each run's time by the worker's clock, or raises if an output was wrong."""
        reply = rb"ok ([0-9]+)(?: [0-9]+)* %d\r?\n%s" % (len(self.outputs), re.escape(self.outputs))
        times = list(map(int, re.findall(reply, self.replies.read_bytes())))
        self.replies.unlink()
        if len(times) != RUNS * self.repeats:
            reason = "under hyperfine, after passing the check"
            raise WrongOutputError(Problem("wrong", reason, timed=True))
        return [sum(times[run * self.repeats :][: self.repeats]) for run in range(RUNS)]


def slopes(cell: Cell, sampler: Sampler, cpu: int, budget: float | None = None) -> Slopes | None:
    """Returns the cell's time per operation by both clocks, or else sets the cell's problem."""
    seconds = max(SECONDS / 5, budget / ROUNDS / RUNS) if budget else SECONDS
    cpus = host.usable_cpus() if cell.built.labels.threads else {cpu}
    try:
        with tempfile.TemporaryDirectory() as scratch, host.pinned(cpus):
            found = _rounds(cell.built, *_record(cell, sampler, Path(scratch), seconds))
        if found.outside:
            return found
        cell.problem = Problem("unavailable", "hyperfine saw no slope; raise --budget")
    except WrongOutputError as error:
        cell.problem = error.problem
    except WorkerError as error:
        reason = f"{error.reason}, while timed"
        cell.problem = Problem(error.status, reason, log=error.log, timed=True)
    except hyperfine.CommandFailedError:
        cell.problem = Problem("crashed", "did not exit with 0 under hyperfine", timed=True)
    return None


def _record(cell: Cell, sampler: Sampler, scratch: Path, seconds: float) -> list[_Replay]:
    """Returns a short and a long replay, which differ by whole passes over the pool if they can."""
    with _Recorder(cell.built) as worker:
        sampler.workload.load(worker, {cell.op})
        opening = b"".join(worker.requests)
        sampler.calibrate(cell, worker)
        wanted, size = ceil(seconds * 1e9 / cell.call_ns), sampler.workload.pools(cell.op)[2]
        unit = size if wanted >= size else 2
        extra = ceil(min(wanted, MAX_CHAIN if cell.chained else wanted) / unit) * unit
        repeats, replays = ceil(wanted / extra), []
        for count in (cell.count, cell.count + extra):
            sampler.run(cell, worker, 0, count)
            path = scratch / f"{count}.in"
            path.write_bytes(opening + worker.requests[-1] * repeats)
            values = repeats * count * cell.values_per_call
            replays.append(_Replay(path, worker.outputs, repeats, values))
    return replays


def _rounds(built: BuiltWorker, short: _Replay, long: _Replay) -> Slopes:
    """Returns the slopes.

    A round takes each replay's quickest run, since disturbance only adds time.
    """
    found, values = Slopes(), long.values - short.values
    for number in range(MOST_ROUNDS):
        order = (short, long) if number % 2 else (long, short)
        commands = [replay.command(built) for replay in order]
        times = hyperfine.wall_times(commands, RUNS, built.executable.cwd)
        best = {
            replay: min(zip(seconds, replay.own_times(), strict=True))
            for replay, seconds in zip(order, times, strict=True)
        }
        outside, inside = (b - a for a, b in zip(best[short], best[long], strict=True))
        if outside > 0 and inside > 0:
            found.outside.append(outside * 1e9 / values)
            found.inside.append(inside / values)
        if len(found.outside) == ROUNDS:
            break
    return found
