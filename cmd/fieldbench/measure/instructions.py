"""Counts an operation's instructions exactly, and in the simulator its cycles too."""

from dataclasses import replace
from random import Random
from typing import Any

from fieldbench.measure.readings import InstructionCount
from fieldbench.measure.sample import Cell, Sampler, WrongOutputError
from fieldbench.measure.workload import Workload
from fieldbench.toolchain.launch import Counter, Launcher
from fieldbench.worker.built import BuiltWorker
from fieldbench.worker.client import Worker, WorkerError
from fieldbench.worker.problem import Problem

OPERANDS = 16  # A count is the mean over this many of the pool's first operands.


def why_uncountable(built: BuiltWorker) -> Problem | None:
    if built.labels.threads:
        return Problem("unsupported", "uses threads, whose instructions cannot be counted")
    if not built.executable.compiler:
        return Problem("unsupported", "is a program of its own, which cannot be counted")
    return None


def count(
    cell: Cell, launcher: Launcher, workload: Workload[Any], seed: int
) -> InstructionCount | None:
    """Returns the cell's count, from a worker of its own so that the rest of the run has no say.

    If no counter gets a right result, sets the cell's problem.
    """
    cell.problem = Problem("unsupported", "instructions cannot be counted through this launcher")
    for counter in launcher.counters():
        try:
            counted = _count(cell, counter, Sampler(workload, Random(seed)))
        except WrongOutputError as error:
            cell.problem = error.problem
        except WorkerError as error:
            cell.problem = _problem(error)
        else:
            cell.problem = None
            return counted
    return None


def _problem(error: WorkerError) -> Problem:
    if error.status == "unsupported":
        return Problem(error.status, error.reason)
    if "cannot trace the worker" in error.log:
        return Problem("unavailable", "this system forbids ptrace; install qemu-user to count")
    if "cannot count from QEMU's log" in error.log:
        return Problem("unavailable", "this QEMU neither loads our plugin nor writes a known log")
    return Problem(error.status, f"{error.reason}, while counted", log=error.log, timed=True)


def _count(cell: Cell, counter: Counter, sampler: Sampler) -> InstructionCount:
    with cell.built.start(counter) as worker:
        sampler.workload.load(worker, {cell.op})
        for start in (0, OPERANDS // 2):
            sampler.run(replace(cell, mode="counted"), worker, start, OPERANDS // 2)
        halves = _beyond_empty_calls(worker)
    instructions, cycles = map(sum, zip(*halves, strict=True))
    values = OPERANDS * cell.built.lanes * cell.batch
    varies = halves[0][0] != halves[1][0]
    return InstructionCount(
        instructions / values, cycles / values if cycles else None, counter.name, varies
    )


def _beyond_empty_calls(worker: Worker) -> list[tuple[int, int]]:
    counts = worker.counts()
    if len(counts) != 4:
        raise WorkerError("crashed", f"made {len(counts)} pairs of marks, not 4")
    pairs = zip(counts[::2], counts[1::2], strict=True)
    return [(full[0] - empty[0], full[1] - empty[1]) for empty, full in pairs]
