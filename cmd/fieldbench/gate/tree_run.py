"""One tree's rows: built, checked and counted as in any run, but not yet timed."""

from dataclasses import replace
from typing import NamedTuple

from fieldbench.gate import sides
from fieldbench.measure.sample import Cell, Sampler
from fieldbench.options import Options
from fieldbench.runs.job import Job
from fieldbench.runs.meter import Advance, Cells, Meter, Slot
from fieldbench.runs.run import Observer, Run
from fieldbench.store.key import CellKey
from fieldbench.store.row import Row
from fieldbench.toolchain import cache
from fieldbench.toolchain.implementations import UnknownImplementationError
from fieldbench.toolchain.trees import Tree


class Held(NamedTuple):
    slot: Slot
    cell: Cell
    sampler: Sampler


class _Holder(Meter):
    """Keeps the cells that it would time."""

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.held: dict[CellKey, Held] = {}

    def time(
        self, cells: Cells, sampler: Sampler, budget: float | None, advance: Advance
    ) -> dict[Slot, Row]:
        for slot, cell in cells.items():
            self.held[CellKey.of(self.maker.row(*slot, None))] = Held(slot, cell, sampler)
        return {}


class _Labelled(Observer):
    def __init__(self, name: str, inner: Observer) -> None:
        self._name, self._inner = name, inner

    def progress(self, activity: str, done: float) -> None:
        self._inner.progress(f"{self._name}, {activity}", done)

    def finding(self, text: str) -> None:
        self._inner.finding(text if self._name == "head" else f"in the base, {text}")


class TreeRun:
    """A pattern of --impl need not match in both trees, so one that does not is only noted."""

    def __init__(self, name: str, tree: Tree, options: Options, observer: Observer) -> None:
        self.unmatched: set[str] = set()
        self._holder = _Holder(options)
        self._run = run = self._start(tree, options, _Labelled(name, observer))
        self._entries = [job for group in run.groups for job in group] if run else []
        for job in self._entries:
            job.builder.start = sides.start_of(tree)
        self.rows = {CellKey.of(row): row for rows in run.rows() for row in rows} if run else {}
        self.held = self._holder.held

    def _start(self, tree: Tree, options: Options, observer: Observer) -> Run | None:
        adapters, own = sides.adapters_of(tree, options), sides.options_of(tree, options)
        while (left := [p for p in options.impl if p not in self.unmatched]) or not options.impl:
            try:
                chosen = replace(own, impl=tuple(left), suite=())
                return Run(chosen, False, observer, adapters, self._holder)
            except UnknownImplementationError as error:
                self.unmatched.add(error.pattern)
        return None

    def identity(self, key: CellKey) -> str:
        """Of the worker and the libraries that it loads; empty if that cannot be known."""
        built = next(job.built for job in self._entries if _serves(job, key))
        if built is None or not built.executable.identity:
            return ""
        return cache.digest(built.executable.identity, built.surroundings)

    def note_late_failures(self) -> None:
        """Reports the cells that went wrong while they were timed, and replaces their rows."""
        failed = {key: held for key, held in self.held.items() if held.cell.problem}
        if self._run:
            self._run.report({held.slot: held.cell.problem for held in failed.values()})
        for key, held in failed.items():
            self.rows[key] = self._holder.maker.row(*held.slot, held.cell.problem)


def _serves(job: Job, key: CellKey) -> bool:
    subject, platform = job.task.subject, job.platform
    own = (platform.name, subject.field.name, subject.curve.name if subject.curve else "")
    return (*own, job.impl.name) == (key.platform, key.field, key.curve, key.impl)
