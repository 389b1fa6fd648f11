"""One tree's rows: built, checked and counted as in any run, but not yet timed."""

from dataclasses import replace
from random import Random
from typing import NamedTuple

from fieldbench.gate import sides
from fieldbench.measure.sample import Cell, Sampler
from fieldbench.options import Options
from fieldbench.runs import stages
from fieldbench.runs.equipment import Equipment
from fieldbench.runs.job import Job
from fieldbench.runs.observer import Observer, Share
from fieldbench.runs.plan import Plan, make_plan
from fieldbench.runs.rows import RowMaker
from fieldbench.runs.run import report_findings
from fieldbench.runs.slot import Slot
from fieldbench.store.key import CellKey
from fieldbench.store.row import Row
from fieldbench.toolchain import cache
from fieldbench.toolchain.implementations import UnknownImplementationError
from fieldbench.toolchain.trees import Tree


class Held(NamedTuple):
    """A cell that is ready to be timed, and the sampler of its subject."""

    cell: Cell
    sampler: Sampler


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
        self.rows: dict[CellKey, Row] = {}
        self.held: dict[CellKey, Held] = {}
        self._slots: dict[CellKey, Slot] = {}
        self._observer = _Labelled(name, observer)
        plan = self._plan(tree, options)
        self._options, self._maker = plan.options, RowMaker(plan.options)
        for number, jobs in enumerate(plan.by_subject):
            share = 1 / len(plan.by_subject)
            self._add_subject(jobs, Share(self._observer, number * share, share))

    def _plan(self, tree: Tree, options: Options) -> Plan:
        adapters, own = sides.adapters_of(tree, options), sides.options_of(tree, options)
        equipment = Equipment(own, sides.start_of(tree))
        while (left := [p for p in options.impl if p not in self.unmatched]) or not options.impl:
            try:
                chosen = replace(own, impl=tuple(left), suite=())
                return make_plan(chosen, adapters=adapters, equipment=equipment)
            except UnknownImplementationError as error:
                self.unmatched.add(error.pattern)
        return Plan(own, [])

    def _add_subject(self, jobs: list[Job], observer: Observer) -> None:
        options = self._options
        prepared = stages.prepare(jobs, options, Share(observer, 0, 0.5))
        slots = stages.check(prepared, options, Share(observer, 0.5, 0.5))
        counted = [slot for slot in slots if slot.job.timer and slot.job.timer.is_exact]
        stages.measure(counted, options, Share(observer, 1, 0))
        report_findings(slots, options, observer)
        sampler = None
        for slot in slots:
            key = CellKey.of(row := self._maker.row(slot))
            self.rows[key], self._slots[key] = row, slot
            if slot.cell and slot not in counted:
                sampler = sampler or Sampler(
                    stages.workload_of(slot.job, options), Random(options.seed)
                )
                self.held[key] = Held(slot.cell, sampler)

    def identity(self, key: CellKey) -> str:
        """Returns a digest of the worker and its libraries, or "" if they cannot be known."""
        built = self._slots[key].job.built
        if built is None or not built.executable.identity:
            return ""
        return cache.digest(built.executable.identity, built.surroundings)

    def note_late_failures(self) -> None:
        """Reports the cells that went wrong while they were timed, and replaces their rows."""
        failed = {key: self._slots[key] for key, held in self.held.items() if held.cell.problem}
        report_findings(failed.values(), self._options, self._observer)
        self.rows |= {key: self._maker.row(slot) for key, slot in failed.items()}
