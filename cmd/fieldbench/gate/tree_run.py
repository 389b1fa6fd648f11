"""Builds, checks and counts one tree's cells as any run does, but does not yet time them."""

from dataclasses import replace
from random import Random
from typing import NamedTuple

from fieldbench.catalog.selection import with_every_op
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
from fieldbench.runs.slot import Slot, slots_of
from fieldbench.store.key import CellKey
from fieldbench.store.row import Row
from fieldbench.toolchain import cache
from fieldbench.toolchain.implementations import UnknownImplementationError
from fieldbench.toolchain.trees import Tree


class Held(NamedTuple):
    """Holds a cell that is ready to be timed, and the sampler of its subject."""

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
    """Holds the rows of one tree.

    `rows` has the cells that the options choose. With `every_op`, the other operations that the
    tree offers in the same fields and curves are checked too, and `unmeasured` has their rows.
    A pattern of --impl need not match in both trees, so one that does not is only noted.
    """

    def __init__(
        self, name: str, tree: Tree, options: Options, observer: Observer, every_op: bool
    ) -> None:
        self.rows: dict[CellKey, Row] = {}
        self.unmeasured: dict[CellKey, Row] = {}
        self.held: dict[CellKey, Held] = {}
        self.slots: dict[CellKey, Slot] = {}
        self._observer, self._every_op = _Labelled(name, observer), every_op
        self.adapters = sides.adapters_of(tree, options)
        own = replace(sides.options_of(tree, options), suite=())
        self._equipment = Equipment(own, sides.start_of(tree))
        plan = self._plan(own, check_only=False)
        self.unmatched = set(options.impl) - set(plan.options.impl)
        self._options, self._maker = plan.options, RowMaker(plan.options)

        by_subject = plan.by_subject
        if every_op and own.op:  # --op can leave out a curve or a field that was named.
            chosen = {job.task.subject for job in plan.jobs}
            named = self._plan(replace(own, op=()), check_only=True).by_subject
            by_subject = [
                *by_subject,
                *(jobs for jobs in named if jobs[0].task.subject not in chosen),
            ]
        for number, jobs in enumerate(by_subject):
            share = 1 / len(by_subject)
            self._add_subject(jobs, Share(self._observer, number * share, share))

    def _plan(self, options: Options, check_only: bool) -> Plan:
        """Returns a plan whose options keep only the patterns of --impl that match something."""
        while True:
            try:
                return make_plan(
                    options,
                    check_only=check_only,
                    adapters=self.adapters,
                    equipment=self._equipment,
                )
            except UnknownImplementationError as error:
                left = tuple(pattern for pattern in options.impl if pattern != error.pattern)
                options = replace(options, impl=left)
                if not left:
                    return Plan(options, [])

    def _checked(self, jobs: list[Job], observer: Observer) -> list[Slot]:
        """Returns the slots of prepared jobs, and one without a mode for each other operation."""
        if not self._every_op:
            return stages.check(jobs, self._options, observer)
        widened = [replace(job, task=with_every_op(job.task), timer=None) for job in jobs]
        stages.check(widened, self._options, observer)
        slots = []
        for job, whole in zip(jobs, widened, strict=True):
            job.results = whole.results
            slots += (chosen := slots_of(job))
            if job.built:
                slots += [s for s in slots_of(whole) if all(s.op != c.op for c in chosen)]
        return slots

    def _add_subject(self, jobs: list[Job], observer: Observer) -> None:
        options = self._options
        prepared = stages.prepare(jobs, options, Share(observer, 0, 0.5))
        slots = self._checked(prepared, Share(observer, 0.5, 0.5))
        counted = [slot for slot in slots if slot.job.timer and slot.job.timer.is_exact]
        stages.measure(counted, options, Share(observer, 1, 0))
        report_findings(slots, options, observer)
        sampler = None
        for slot in slots:
            key = CellKey.of(row := self._maker.row(slot))
            rows = self.rows if slot.job.timer else self.unmeasured
            rows[key], self.slots[key] = row, slot
            if slot.cell and slot not in counted:
                sampler = sampler or Sampler(
                    stages.workload_of(slot.job, options), Random(options.seed)
                )
                self.held[key] = Held(slot.cell, sampler)

    def identity(self, key: CellKey) -> str:
        """Returns a digest of the worker and its libraries, or "" if they cannot be known."""
        built = self.slots[key].job.built
        if built is None or not built.executable.identity:
            return ""
        return cache.digest(built.executable.identity, built.surroundings)

    def note_late_failures(self) -> None:
        """Reports the cells that went wrong while they were timed, and replaces their rows."""
        failed = {key: self.slots[key] for key, held in self.held.items() if held.cell.problem}
        report_findings(failed.values(), self._options, self._observer)
        self.rows |= {key: self._maker.row(slot) for key, slot in failed.items()}
