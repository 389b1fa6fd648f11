"""Carries out a plan: for each subject in turn, it prepares, checks and measures."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from fieldbench.checks.ahead import made_ahead
from fieldbench.errors import InputError
from fieldbench.options import Options
from fieldbench.runs import leaks, proofs, stages
from fieldbench.runs.complaint import complaint
from fieldbench.runs.job import Job
from fieldbench.runs.observer import Observer, Share
from fieldbench.runs.plan import Plan
from fieldbench.runs.rows import RowMaker
from fieldbench.runs.slot import Slot
from fieldbench.store.row import FINDINGS, Row
from fieldbench.toolchain.compiler import BuildCommandError


def run_plan(plan: Plan, observer: Observer, keep_going: bool = False) -> Iterator[list[Row]]:
    """Yields the rows of one subject at a time. Nothing is built while anything is timed.

    If the user's own code does not build, that is an InputError. With `keep_going` it costs only
    its own rows, and the caller finds the cause in the jobs' `build_error`.
    """
    if keep_going:
        _build_given(plan, observer)
    maker = RowMaker(plan.options)
    for slots in finished_slots(plan, observer):
        report_findings(slots, plan.options, observer)
        yield list(map(maker.row, slots))


def _build_given(plan: Plan, observer: Observer) -> None:
    """Builds what --with gives, and tells the observer of each failure.

    A user who is mending their one source file wants its errors and no table, so that stays an
    InputError.
    """
    given = [job for job in plan.jobs if job.impl.adapter.given_as]
    stages.build(given, plan.options, Share(observer, 0, 0), keep_going=True)
    failures = list(dict.fromkeys(job.build_failure() for job in given if job.build_error))
    if len(plan.options.with_) == 1 and given and all(map(_does_not_compile, given)):
        raise InputError(failures[0])
    for failure in failures:
        observer.finding(failure)


def _does_not_compile(job: Job) -> bool:
    return job.build_error is not None and not isinstance(job.build_error, BuildCommandError)


def finished_slots(plan: Plan, observer: Observer) -> Iterator[list[Slot]]:
    """Yields the slots of one subject at a time, each with its reading or its problem.

    If a signal cuts the timing short, the subject's failures are yielded before it is raised.
    """
    options, subjects = plan.options, len(plan.by_subject)
    if options.budget and subjects:
        options = replace(options, budget=options.budget / subjects)
    # The user's own code is built first, so that a compiler error need not wait for any timing.
    given = [job for job in plan.jobs if job.impl.adapter.given_as]
    stages.build(given, options, Share(observer, 0, 0))
    each = 3 if any(job.timer for job in plan.jobs) else 2
    for number, jobs in enumerate(plan.by_subject):
        building, checking, timing = (
            Share(observer, (number + stage / each) / subjects, 1 / each / subjects)
            for stage in range(3)
        )
        with made_ahead(stages.orders_of(jobs, options)):
            slots = stages.check(stages.prepare(jobs, options, building), options, checking)
        proofs.prove(slots, options, Share(checking, 1, 0))
        leaks.test_for_leaks(slots, options, Share(checking, 1, 0))
        try:
            stages.measure(slots, options, timing)
        except KeyboardInterrupt:
            yield [slot for slot in slots if slot.problem and slot.problem.status in FINDINGS]
            raise
        yield slots


def report_findings(slots: Collection[Slot], options: Options, observer: Observer) -> None:
    """Tells the observer once of each wrong result, crash, hang and leak."""
    for text in dict.fromkeys(text for slot in slots for text in _complaints(slot, options)):
        observer.finding(text)
    for job in dict.fromkeys(slot.job for slot in slots):
        for text in leaks.complaints(job, options):
            observer.finding(text)


def _complaints(slot: Slot, options: Options) -> Iterator[str]:
    job, op, problem = slot.job, slot.op, slot.problem
    if problem and problem.status in FINDINGS and problem != job.field_problem():
        name = op.name if problem.timed else op.checked_as or op.name
        yield complaint(job, None if job.problem else name, problem, options)
    if field := job.field_job:
        for name, fault in field.faults().items():
            yield complaint(field, name, fault, options)
