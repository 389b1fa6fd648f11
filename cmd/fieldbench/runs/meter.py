"""Gives checked cells their figures: times, instructions or field operations."""

from collections.abc import Callable
from dataclasses import replace
from random import Random
from statistics import median
from typing import Any

from fieldbench.catalog.names import look_up
from fieldbench.catalog.ops import METRICS, Op
from fieldbench.checks.expectations import Expectations
from fieldbench.errors import InputError
from fieldbench.measure import instructions
from fieldbench.measure.canary import Canary, Timing
from fieldbench.measure.sample import FLOOR, Cell, Sampler
from fieldbench.measure.schedule import Schedule
from fieldbench.measure.slope import slopes
from fieldbench.measure.workload import Workload, workload_for
from fieldbench.options import Options
from fieldbench.runs.job import Job
from fieldbench.runs.rows import RowMaker, noted, with_counts, with_instructions, with_timing
from fieldbench.store.row import Row
from fieldbench.toolchain import host, hyperfine
from fieldbench.toolchain.build import Builder

Slot = tuple[Job, Op, str]  # a row to be: the job, the operation and the mode
Cells = dict[Slot, Cell]
Advance = Callable[[float], None]  # is told the share that is done


class Meter:
    """A subclass may time in another way."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self.cpus = host.choose_cpus(options.cpu)
        self.maker = RowMaker(options, self.cpus[0])
        self.metric = look_up("metric", options.metric, {m: m for m in METRICS})
        self.counts_operations = self.metric == "operations"
        self._hyperfine = _wants_hyperfine(options.timer, self.metric)

    def counts_instructions(self, job: Job) -> bool:
        """An emulated platform is counted where it would be timed."""
        emulated = self.metric == "time" and not job.platform.is_timed
        return emulated or self.metric == "instructions"

    def measure(
        self, cells: Cells, expectations: Expectations, budget: float | None, advance: Advance
    ) -> dict[Slot, Row]:
        """The rows that get a figure. `budget` is the seconds for timing them all."""
        workload, options = workload_for(expectations), self._options
        sampler = Sampler(workload, Random(options.seed))
        if self.counts_operations:
            counts = Schedule(list(cells.values()), sampler, self.cpus).count()
            counted = ((slot, counts[cell]) for slot, cell in cells.items() if counts.get(cell))
            return {slot: with_counts(self.maker.row(*slot, None), c) for slot, c in counted}

        timed = {s: cell for s, cell in cells.items() if not self.counts_instructions(s[0])}
        rows = self._count({s: c for s, c in cells.items() if s not in timed}, workload, advance)
        timer = self._time_with_hyperfine if self._hyperfine else self.time
        return rows | (timer(timed, sampler, budget, advance) if timed else {})

    def _time_with_hyperfine(
        self, cells: Cells, sampler: Sampler, budget: float | None, advance: Advance
    ) -> dict[Slot, Row]:
        budget = budget and budget / len(cells)
        rows = {}
        for done, (slot, cell) in enumerate(cells.items()):
            advance(done / len(cells))
            if found := slopes(cell, sampler, self.cpus[0], budget):
                row = with_timing(self.maker.row(*slot, None), found.figure(), None)
                rows[slot] = replace(row, timer="hyperfine")
        return rows

    def _count(self, cells: Cells, workload: Workload[Any], advance: Advance) -> dict[Slot, Row]:
        rows = {}
        for done, (slot, cell) in enumerate(cells.items()):
            advance(done / len(cells))
            launcher = slot[0].builder.launcher
            if count := instructions.count(cell, launcher, workload, self._options.seed):
                rows[slot] = with_instructions(self.maker.row(*slot, None), count)
        return rows

    def time(
        self, cells: Cells, sampler: Sampler, budget: float | None, advance: Advance
    ) -> dict[Slot, Row]:
        workload = sampler.workload
        floors = _floor_cells(cells)
        schedule = Schedule([*cells.values(), *floors.values()], sampler, self.cpus)
        canary = schedule.time(budget, advance)
        figures = _figures([*cells.values(), *floors.values()], canary)
        rows = {}
        for (job, op, mode), cell in cells.items():
            if cell in figures:
                floor, floor_ns = floors.get(job.builder), None
                if floor and floor in figures and not cell.built.executable.inline:
                    call_ns = median(figures[floor].samples) * floor.values_per_call
                    floor_ns = call_ns / cell.values_per_call
                row = noted(self.maker.row(job, op, mode, None), workload.note(op.name, mode))
                rows[job, op, mode] = with_timing(row, figures[cell], floor_ns)
        return rows


def _wants_hyperfine(timer: str, metric: str) -> bool:
    known = {"worker": False, "hyperfine": True}
    if not look_up("timer", timer, known, "The timers are worker and hyperfine."):
        return False
    if metric != "time":
        raise InputError(f"--timer hyperfine measures time, not {metric}. Leave one option out.")
    hyperfine.require()
    return True


def _figures(cells: list[Cell], canary: Canary) -> dict[Cell, Timing]:
    figures: dict[Cell, Timing] = {}
    for key in {(cell.op, cell.mode) for cell in cells}:
        rivals = [cell for cell in cells if (cell.op, cell.mode) == key and cell.problem is None]
        figures |= dict(zip(rivals, canary.figures([c.restarts for c in rivals]), strict=True))
    return figures


def _floor_cells(cells: Cells) -> dict[Builder, Cell]:
    """An empty call for each platform, in the first worker that can time one."""
    floors: dict[Builder, Cell] = {}
    for (job, _, _), cell in cells.items():
        if FLOOR in cell.built.ops and not cell.built.subject.curve:
            floors.setdefault(job.builder, Cell(cell.built, FLOOR, "throughput"))
    return floors
