"""A run from end to end: select, then for each subject build, check and measure."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from random import Random
from statistics import median
from typing import Any

from fieldbench.catalog.config import Catalog
from fieldbench.catalog.manifest import Adapter, split_flags
from fieldbench.catalog.names import look_up, shorten
from fieldbench.catalog.ops import METRICS, MODES, Op
from fieldbench.catalog.selection import select, with_suites
from fieldbench.errors import InputError
from fieldbench.measure import instructions
from fieldbench.measure.canary import Canary, Figure
from fieldbench.measure.complaint import complaint
from fieldbench.measure.entrant import Problem
from fieldbench.measure.entry import Entry
from fieldbench.measure.expectations import Expectations
from fieldbench.measure.rows import RowMaker, noted, with_counts, with_figure, with_instructions
from fieldbench.measure.sample import FLOOR, Cell, Sampler
from fieldbench.measure.schedule import Schedule
from fieldbench.measure.slope import slopes
from fieldbench.measure.workload import Workload, workload_for
from fieldbench.options import Options
from fieldbench.store.row import FINDINGS, Row
from fieldbench.toolchain import host, hyperfine, process
from fieldbench.toolchain.build import Builder
from fieldbench.toolchain.compiler import Toolchain
from fieldbench.toolchain.implementations import Registry, load_adapters

Slot = tuple[Entry, Op, str]  # a row to be: the entry, the operation and the mode


class Observer:
    """Is told how a run is going. This one keeps it to itself."""

    def progress(self, activity: str, done: float) -> None:
        """`done` is the share of the whole run."""

    def finding(self, text: str) -> None:
        """A wrong result, a crash or a hang."""


def in_parallel(entries: Sequence[Entry], work: Callable[[Entry], None]) -> Iterator[float]:
    """Yields the share that is done. An error or an interruption leaves no process behind."""
    pool = ThreadPoolExecutor(min(16, len(host.usable_cpus())))
    try:
        futures = [pool.submit(work, entry) for entry in entries]
        for done, future in enumerate(as_completed(futures), 1):
            future.result()
            yield done / len(futures)
    except BaseException:
        with process.everything_stopped():
            pool.shutdown(cancel_futures=True)
        raise
    pool.shutdown()


class Run:
    """Bad input is refused on construction, as far as it can be known without building."""

    def __init__(
        self,
        options: Options,
        checking: bool,
        observer: Observer | None = None,
        adapters: list[Adapter] | None = None,  # instead of the bundled ones and those of --with
    ) -> None:
        catalog = Catalog(options.config)
        self.options = options = with_suites(options, catalog)
        self.absent: list[str] = []  # what was asked for by name and is not available
        self._observer = observer or Observer()
        self._cpus = host.choose_cpus(options.cpu)
        self._maker = RowMaker(options, self._cpus[0])
        self._metric = look_up("metric", options.metric, {m: m for m in METRICS})
        self._counting = self._metric == "operations"
        self._modes = _modes(options, checking, self._metric != "time")
        self._hyperfine = _wants_hyperfine(options.timer, self._metric)
        tasks = select(options, catalog, checking)
        if not any(self._modes_of(op) for task in tasks for op in task.ops):
            ops = ", ".join(dict.fromkeys(op.name for task in tasks for op in task.ops))
            raise InputError(f"{ops}: only throughput is measured. Leave out --mode latency.")

        adapters = load_adapters(options.with_) if adapters is None else adapters
        cflags = split_flags(options.cflags, "--cflags")
        self.groups: list[list[Entry]] = [[] for _ in tasks]  # by subject
        for platform in dict.fromkeys(map(catalog.platform, options.platform or ["native"])):
            toolchain = Toolchain(platform)
            builder = Builder(toolchain, cflags, self._counting)
            chosen = Registry(adapters, catalog, toolchain).choose(tasks, options.impl)
            for group, task, impls in zip(self.groups, tasks, chosen, strict=True):
                taken = (impl for impl in impls if impl.named or platform.takes(impl.library))
                group += [Entry(impl, task, builder) for impl in taken]

    def _counts_instructions(self, entry: Entry) -> bool:
        """An emulated platform is counted where it would be timed."""
        emulated = self._metric == "time" and not entry.platform.is_timed
        return self._modes != [""] and (emulated or self._metric == "instructions")

    def _modes_of(self, op: Op, entry: Entry | None = None) -> list[str]:
        if entry and self._counts_instructions(entry):
            return ["throughput"]
        return [mode for mode in self._modes if not mode or mode in op.modes]

    def rows(self) -> Iterator[list[Row]]:
        """A subject at a time. Nothing is built while anything is timed."""
        given = [entry for group in self.groups for entry in group if entry.impl.adapter.given_as]
        for _ in in_parallel(given, self._prepare):  # so that a compiler error comes first
            self._observer.progress("building", 0)
        for number, group in enumerate(self.groups):
            if group:
                yield self._subject(group, number)

    def _prepare(self, entry: Entry) -> None:
        if not (entry.entrant or entry.problem):
            entry.prepare(self.options.timeout)

    def _subject(self, entries: list[Entry], number: int) -> list[Row]:
        subject, options = entries[0].task.subject, self.options

        def advance(stage: int, done: float) -> None:
            stages = ("building", "checking", "timing")[: 3 if self._modes != [""] else 2]
            share = (number + (stage + done) / len(stages)) / len(self.groups)
            self._observer.progress(f"{shorten(subject.name, 24)}: {stages[stage]}", share)

        advance(0, 0)
        for done in in_parallel(entries, self._prepare):
            advance(0, done)
        entries = _worth_showing(entries, chosen=bool(options.impl))
        expectations = Expectations(subject, options.seed, options.effort)

        def check(entry: Entry) -> None:
            effort = options.effort * entry.platform.effort
            entry.check(Expectations(subject, options.seed, effort))

        threaded = [e for e in entries if e.entrant and e.entrant.labels.threads]
        for done in in_parallel([e for e in entries if e not in threaded], check):
            advance(1, done)
        for entry in threaded:  # alone, since threads that wait for a core spin for milliseconds
            check(entry)

        slots = [(e, op, mode) for e in entries for op in e.ops() for mode in self._modes_of(op, e)]
        problems = {slot: self._obstacle(slot) for slot in slots}
        cells = {
            (entry, op, mode): Cell(entry.entrant, op.name, mode)
            for (entry, op, mode), problem in problems.items()
            if entry.entrant and mode and not problem
        }
        measured = (
            self._measure(cells, expectations, lambda done: advance(2, done)) if cells else {}
        )
        problems |= {slot: cell.problem for slot, cell in cells.items()}
        self._report(problems)
        return [measured.get(slot) or self._maker.row(*slot, problems[slot]) for slot in slots]

    def _obstacle(self, slot: Slot) -> Problem | None:
        entry, op, mode = slot
        problem = entry.obstacle(op, mode)
        if not problem and self._counting and entry.entrant and not entry.entrant.labels.counts:
            return Problem("unsupported", "does not count its field operations")
        if not problem and entry.entrant and self._counts_instructions(entry):
            return instructions.why_uncountable(entry.entrant)
        return problem

    def _measure(
        self, cells: dict[Slot, Cell], expectations: Expectations, advance: Callable[[float], None]
    ) -> dict[Slot, Row]:
        """The rows that get a figure."""
        workload, options = workload_for(expectations), self.options
        sampler = Sampler(workload, Random(options.seed))
        if self._counting:
            counts = Schedule(list(cells.values()), sampler, self._cpus).count()
            counted = ((slot, counts[cell]) for slot, cell in cells.items() if counts.get(cell))
            return {slot: with_counts(self._maker.row(*slot, None), c) for slot, c in counted}

        timed = {s: cell for s, cell in cells.items() if not self._counts_instructions(s[0])}
        rows = self._count({s: c for s, c in cells.items() if s not in timed}, workload, advance)
        timer = self._time_with_hyperfine if self._hyperfine else self._time
        return rows | (timer(timed, sampler, advance) if timed else {})

    def _time_with_hyperfine(
        self, cells: dict[Slot, Cell], sampler: Sampler, advance: Callable[[float], None]
    ) -> dict[Slot, Row]:
        budget = self.options.budget and self.options.budget / len(self.groups) / len(cells)
        rows = {}
        for done, (slot, cell) in enumerate(cells.items()):
            advance(done / len(cells))
            if found := slopes(cell, sampler, self._cpus[0], budget):
                row = with_figure(self._maker.row(*slot, None), found.figure(), None)
                rows[slot] = replace(row, timer="hyperfine")
        return rows

    def _count(
        self, cells: dict[Slot, Cell], workload: Workload[Any], advance: Callable[[float], None]
    ) -> dict[Slot, Row]:
        rows = {}
        for done, (slot, cell) in enumerate(cells.items()):
            advance(done / len(cells))
            launcher = slot[0].builder.launcher
            if count := instructions.count(cell, launcher, workload, self.options.seed):
                rows[slot] = with_instructions(self._maker.row(*slot, None), count)
        return rows

    def _time(
        self, cells: dict[Slot, Cell], sampler: Sampler, advance: Callable[[float], None]
    ) -> dict[Slot, Row]:
        workload, options = sampler.workload, self.options
        floors = _floor_cells(cells)
        schedule = Schedule([*cells.values(), *floors.values()], sampler, self._cpus)
        canary = schedule.time(options.budget and options.budget / len(self.groups), advance)
        figures = _figures([*cells.values(), *floors.values()], canary)
        rows = {}
        for (entry, op, mode), cell in cells.items():
            if cell in figures:
                floor, floor_ns = floors.get(entry.builder), None
                if floor and floor in figures and not cell.entrant.program.inline:
                    call_ns = median(figures[floor].samples) * floor.values_per_call
                    floor_ns = call_ns / cell.values_per_call
                row = noted(self._maker.row(entry, op, mode, None), workload.note(op.name, mode))
                rows[entry, op, mode] = with_figure(row, figures[cell], floor_ns)
        return rows

    def _report(self, problems: dict[Slot, Problem | None]) -> None:
        texts = []
        for (entry, op, _), problem in problems.items():
            if problem and problem.status in FINDINGS:
                name = op.checked_as or op.name if not problem.timed else op.name
                texts.append(
                    complaint(entry, None if entry.problem else name, problem, self.options)
                )
            if problem and problem.status == "unavailable" and entry.impl.named:
                self.absent.append(f"{entry.impl.library} is unavailable: {problem.reason}")
        for text in dict.fromkeys(texts):
            self._observer.finding(text)


def _wants_hyperfine(timer: str, metric: str) -> bool:
    known = {"worker": False, "hyperfine": True}
    if not look_up("timer", timer, known, "The timers are worker and hyperfine."):
        return False
    if metric != "time":
        raise InputError(f"--timer hyperfine measures time, not {metric}. Leave one option out.")
    hyperfine.require()
    return True


def _modes(options: Options, checking: bool, counting: bool) -> list[str]:
    known = {**{mode: (mode,) for mode in MODES}, "both": MODES}
    advice = f"The modes are {' and '.join(MODES)}."
    named = {mode for name in options.mode for mode in look_up("mode", name, known, advice)}
    if checking or counting:
        return ["" if checking else "throughput"]
    return [mode for mode in MODES if mode in named or not named]


def _worth_showing(entries: list[Entry], chosen: bool) -> list[Entry]:
    """Drops a build that refuses the subject if another serves it, or has already said so.

    Unless `--impl` has chosen them, a library's variants stand in for each other likewise.
    """

    def refuses(entry: Entry) -> bool:
        return entry.problem is not None and entry.problem.status == "unsupported"

    def kin(entry: Entry) -> object:
        impl = entry.impl
        return entry.builder, impl.untagged if chosen or impl.adapter.given_as else impl.library

    def is_shown(entry: Entry) -> bool:
        others = [other for other in entries if kin(other) == kin(entry)]
        return not refuses(entry) or (entry is others[0] and all(map(refuses, others)))

    return list(filter(is_shown, entries))


def _figures(cells: list[Cell], canary: Canary) -> dict[Cell, Figure]:
    figures: dict[Cell, Figure] = {}
    for key in {(cell.op, cell.mode) for cell in cells}:
        rivals = [cell for cell in cells if (cell.op, cell.mode) == key and cell.problem is None]
        figures |= dict(zip(rivals, canary.figures([c.restarts for c in rivals]), strict=True))
    return figures


def _floor_cells(cells: dict[Slot, Cell]) -> dict[Builder, Cell]:
    """An empty call for each platform, in the first worker that can time one."""
    floors: dict[Builder, Cell] = {}
    for (entry, _, _), cell in cells.items():
        if FLOOR in cell.entrant.ops and not cell.entrant.subject.curve:
            floors.setdefault(entry.builder, Cell(cell.entrant, FLOOR, "throughput"))
    return floors
