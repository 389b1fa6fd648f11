"""Defines the slot, which carries one future row from the check to its measurement."""

from dataclasses import dataclass

from fieldbench.catalog.ops import Op
from fieldbench.measure.readings import Reading
from fieldbench.measure.sample import Cell
from fieldbench.runs.job import Job
from fieldbench.worker.problem import Problem


@dataclass(eq=False)
class Slot:
    """A slot is one operation of a checked job in one mode, and becomes a row."""

    job: Job
    op: Op
    mode: str | None  # None if the operation is only checked
    obstacle: Problem | None  # what is known against it before it is measured
    cell: Cell | None  # what a timer works on; there is none if nothing is to be measured
    reading: Reading | None = None

    @property
    def problem(self) -> Problem | None:
        return self.cell.problem if self.cell else self.obstacle


def slots_of(job: Job) -> list[Slot]:
    """Returns a slot for each row of a job that has been checked."""
    if job.timer is None:
        return [Slot(job, op, None, job.obstacle(op, None), None) for op in job.ops()]
    slots = []
    for op in job.ops():
        for mode in job.timer.modes(op, job.modes):
            obstacle, cell = job.obstacle(op, mode), None
            if job.built and not obstacle and not (obstacle := job.timer.refusal(job.built)):
                cell = Cell(job.built, op.name, mode, job.platform.name)
            slots.append(Slot(job, op, mode, obstacle, cell))
    return slots
