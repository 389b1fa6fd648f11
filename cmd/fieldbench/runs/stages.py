"""The stages that follow the plan. Each takes the jobs or slots of one subject."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from fieldbench.catalog.names import shorten
from fieldbench.checks.ahead import Order, made_ahead
from fieldbench.checks.expectations import Expectations
from fieldbench.errors import InputError
from fieldbench.measure.timer import Conditions
from fieldbench.measure.workload import Workload, workload_for
from fieldbench.options import Options
from fieldbench.runs.job import Job
from fieldbench.runs.observer import Observer
from fieldbench.runs.parallel import in_parallel
from fieldbench.runs.slot import Slot, slots_of

_SILENT = Observer()


def prepare(jobs: Sequence[Job], options: Options, observer: Observer = _SILENT) -> list[Job]:
    """Returns the jobs that deserve rows, after building them and the fields under their curves."""
    build(jobs, options, observer)
    shown = _worth_showing(jobs, chosen=bool(options.impl))
    shared: dict[object, Job] = {}
    for job in shown:
        if field := job.for_field():
            job.field_job = shared.setdefault((field.builder, field.impl.name), field)
    in_parallel(
        list(shared.values()),
        lambda field: field.try_to_prepare(options.timeout),
        lambda _, field: observer.progress(_activity(field, f"building {field.impl.library}"), 1),
    )
    for job in shown:
        job.lend_to_field()
    return shown


def build(
    jobs: Sequence[Job], options: Options, observer: Observer = _SILENT, keep_going: bool = False
) -> None:
    """Gives each job, of any subject, a built worker or a problem, unless it has one already.

    Without `keep_going`, it raises InputError as soon as the user's own code does not build.
    """

    def build_one(job: Job) -> None:
        job.prepare(options.timeout)
        if job.build_error and not keep_going:
            raise InputError(job.build_failure())

    in_parallel(
        [job for job in jobs if not (job.built or job.problem)],
        build_one,
        lambda done, job: observer.progress(_activity(job, f"building {job.impl.library}"), done),
    )


def check(jobs: Sequence[Job], options: Options, observer: Observer = _SILENT) -> list[Slot]:
    """Returns the slots of prepared jobs, after holding them and their fields to the oracle."""

    def check_one(job: Job) -> None:
        job.check(_expectations(job, options))

    every = [*jobs, *dict.fromkeys(job.field_job for job in jobs if job.field_job)]
    threaded = [job for job in every if job.built and job.built.labels.threads]
    # Helpers start from the last operation, and the check from the first.
    with made_ahead(reversed(orders_of(every, options)), left_to_caller=1):
        in_parallel(
            [job for job in every if job not in threaded],
            check_one,
            lambda done, job: observer.progress(_activity(job, "checking"), done),
        )
    for job in threaded:  # These go alone, since threads that wait for a core spin for long.
        check_one(job)
    return [slot for job in jobs for slot in slots_of(job)]


def orders_of(jobs: Sequence[Job], options: Options) -> list[Order]:
    """Returns the cases that the jobs' checks will ask for, as far as that is known yet."""
    return [
        Order(_expectations(job, options), op, job.built.labels if job.built else job.impl.recipe)
        for job in jobs
        for op in job.ops_to_check()
    ]


def _expectations(job: Job, options: Options) -> Expectations:
    return Expectations(job.task.subject, options.seed, options.effort * job.platform.effort)


def measure(slots: Sequence[Slot], options: Options, observer: Observer = _SILENT) -> None:
    """Gives each slot that has a cell its reading, or else a problem, within `options.budget`."""
    if not (ready := [slot for slot in slots if slot.cell]):
        return
    job = ready[0].job
    advance = partial(observer.progress, _activity(job, "timing"))
    conditions = Conditions(workload_of(job, options), options.seed, options.budget, advance)
    for timer in dict.fromkeys(slot.job.timer for slot in ready if slot.job.timer):
        own = {slot.cell: slot for slot in ready if slot.cell and slot.job.timer is timer}
        for cell, reading in timer.measure(list(own), conditions).items():
            own[cell].reading = reading


def workload_of(job: Job, options: Options) -> Workload[Any]:
    """Returns the timed operands of the job's subject, which are the same for all its jobs."""
    return workload_for(Expectations(job.task.subject, options.seed, options.effort))


def _activity(job: Job, doing: str) -> str:
    return f"{shorten(job.task.subject.name, 24)}: {doing}"


def _worth_showing(jobs: Sequence[Job], chosen: bool) -> list[Job]:
    """Returns the jobs without those that refuse a subject which another build serves or refuses.

    Unless `--impl` has chosen them, a library's variants stand in for each other likewise.
    """

    def refuses(job: Job) -> bool:
        return job.problem is not None and job.problem.status == "unsupported"

    def kin(job: Job) -> object:
        impl = job.impl
        return job.builder, impl.untagged if chosen or impl.adapter.given_as else impl.library

    def is_shown(job: Job) -> bool:
        others = [other for other in jobs if kin(other) == kin(job)]
        return not refuses(job) or (job is others[0] and all(map(refuses, others)))

    return list(filter(is_shown, jobs))
