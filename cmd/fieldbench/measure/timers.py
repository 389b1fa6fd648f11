"""The timers for code that runs on a CPU."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random
from statistics import median

from fieldbench.catalog.ops import Op
from fieldbench.measure import instructions
from fieldbench.measure.canary import Canary
from fieldbench.measure.earlier import against_earlier_runs
from fieldbench.measure.hidden_work import hidden_work_note
from fieldbench.measure.readings import OperationCount, Reading, Timing
from fieldbench.measure.sample import FLOOR, Cell, Sampler
from fieldbench.measure.schedule import Schedule
from fieldbench.measure.slope import slopes
from fieldbench.measure.timer import Conditions
from fieldbench.toolchain import host
from fieldbench.toolchain.launch import Launcher
from fieldbench.worker.built import BuiltWorker
from fieldbench.worker.problem import Problem


class Clock:
    """Gives the timers that read a clock what they have in common."""

    is_exact = False

    def modes(self, op: Op, wanted: Sequence[str]) -> Sequence[str]:
        return [mode for mode in wanted if mode in op.modes]

    def refusal(self, built: BuiltWorker) -> Problem | None:
        return None


class _Count:
    """Gives the timers that count what they have in common. A count is the same in both modes."""

    is_exact = True

    def modes(self, op: Op, wanted: Sequence[str]) -> Sequence[str]:
        return ["throughput"]


@dataclass(eq=False)
class WorkerClock(Clock):
    """Reads the workers' own clocks in short interleaved samples, and keeps the quiet ones."""

    cores: host.Placement
    schedule: type[Schedule] = Schedule

    def measure(self, cells: Sequence[Cell], conditions: Conditions) -> dict[Cell, Reading]:
        floors = _floor_cells(cells)
        sampled = [*cells, *floors.values()]
        schedule = self.schedule(sampled, _sampler(conditions), self.cores)
        timings = _timings(sampled, schedule.time(conditions.budget, conditions.advance))
        workload, rng = conditions.workload, Random(f"{conditions.seed} fresh")
        circumstances = (conditions.seed, self.cores.cpu.name, self.cores.core_type)
        readings: dict[Cell, Reading] = {}
        for cell in filter(timings.__contains__, cells):
            timing, floor = timings[cell], floors.get(cell.platform)
            if floor and floor in timings and not cell.built.executable.inline:
                call_ns = median(timings[floor].samples) * floor.values_per_call
                timing = replace(timing, floor_ns=call_ns / cell.values_per_call)
            timing = against_earlier_runs(cell, timing, circumstances)
            with schedule.attempt(cell):
                hidden = hidden_work_note(cell, median(timing.samples), workload, rng)
                notes = (workload.note(cell.op, cell.mode), timing.note, hidden)
                readings[cell] = replace(timing, note="; ".join(filter(None, notes)))
        return {cell: reading for cell, reading in readings.items() if not cell.problem}


@dataclass(eq=False)
class Hyperfine(Clock):
    """Times whole processes from outside, one cell after another."""

    cpu: int

    def measure(self, cells: Sequence[Cell], conditions: Conditions) -> dict[Cell, Reading]:
        sampler, budget = _sampler(conditions), conditions.budget and conditions.budget / len(cells)
        return {
            cell: found.timing()
            for cell in _in_turn(cells, conditions)
            if (found := slopes(cell, sampler, self.cpu, budget))
        }


@dataclass(eq=False)
class InstructionCounter(_Count):
    """Counts the instructions of one platform's workers."""

    launcher: Launcher

    def refusal(self, built: BuiltWorker) -> Problem | None:
        return instructions.why_uncountable(built)

    def measure(self, cells: Sequence[Cell], conditions: Conditions) -> dict[Cell, Reading]:
        workload, seed = conditions.workload, conditions.seed
        return {
            cell: count
            for cell in _in_turn(cells, conditions)
            if (count := instructions.count(cell, self.launcher, workload, seed))
        }


@dataclass(eq=False)
class OperationCounter(_Count):
    """Reads the counts of field operations that curve code keeps under BENCH_COUNTING."""

    clock: WorkerClock

    def refusal(self, built: BuiltWorker) -> Problem | None:
        if built.labels.counts:
            return None
        return Problem("unsupported", "does not count its field operations")

    def measure(self, cells: Sequence[Cell], conditions: Conditions) -> dict[Cell, Reading]:
        counts = self.clock.schedule(cells, _sampler(conditions), self.clock.cores).count()
        return {cell: OperationCount(*own) for cell, own in counts.items() if own}


def _sampler(conditions: Conditions) -> Sampler:
    return Sampler(conditions.workload, Random(conditions.seed))


def _in_turn(cells: Sequence[Cell], conditions: Conditions) -> Iterator[Cell]:
    for done, cell in enumerate(cells):
        conditions.advance(done / len(cells))
        yield cell


def _timings(cells: Sequence[Cell], canary: Canary) -> dict[Cell, Timing]:
    """Returns the timing of each cell that has no problem. Rivals are estimated together."""
    timings: dict[Cell, Timing] = {}
    for key in {(cell.op, cell.mode) for cell in cells}:
        rivals = [cell for cell in cells if (cell.op, cell.mode) == key and cell.problem is None]
        timings |= dict(zip(rivals, canary.figures([c.restarts for c in rivals]), strict=True))
    return timings


def _floor_cells(cells: Sequence[Cell]) -> dict[str, Cell]:
    """Returns an empty call for each platform, in the first worker that can time one."""
    floors: dict[str, Cell] = {}
    for cell in cells:
        if FLOOR in cell.built.ops and not cell.built.subject.curve:
            floors.setdefault(cell.platform, Cell(cell.built, FLOOR, "throughput", cell.platform))
    return floors
