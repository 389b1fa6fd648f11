"""Times one operation among its rivals, and then records the instructions of one call."""

from collections import Counter
from dataclasses import dataclass, replace

from fieldbench.catalog.subjects import Subject
from fieldbench.checks import leaks
from fieldbench.errors import InputError
from fieldbench.machine.symbols import SourceLine, function_at
from fieldbench.machine.trace import FORBIDDEN, Class, Executed, Site
from fieldbench.options import Options
from fieldbench.runs.equipment import Equipment
from fieldbench.runs.job import Job
from fieldbench.runs.observer import Observer
from fieldbench.runs.plan import Plan, make_plan
from fieldbench.runs.rows import RowMaker
from fieldbench.runs.run import finished_slots, report_findings
from fieldbench.runs.slot import Slot
from fieldbench.runs.sources import source_lines
from fieldbench.store.row import ABSENT, FINDINGS, Row
from fieldbench.worker.client import WorkerError
from fieldbench.worker.following import Tracer

_WORKERS_OWN = ("follow_calls", "follow_tell")


@dataclass(frozen=True)
class Call:
    """What one call of an operation executed."""

    row: Row
    binary: str
    executed: list[Executed]  # each instruction once
    path: list[Executed]  # in the order of execution; empty if the call is long
    functions: dict[Site, str]
    lines: dict[Site, SourceLine]

    def count(self, kind: Class | None = None) -> float:
        """Returns the instructions of one class, or of all, for each value that it works on."""
        counted = (step.count for step in self.executed if kind is None or kind in step.classes)
        return sum(counted) / (self.row.lanes or 1)

    def mnemonics(self) -> set[str]:
        return {step.site.text.partition(" ")[0] for step in self.executed}

    def profile(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for step in self.executed:
            counts[self.functions[step.site]] += step.count
        return counts


@dataclass(frozen=True)
class Inspection:
    subject: Subject
    call: Call
    rival: Call | None  # the fastest other row that can be traced


def inspect(
    options: Options, against: tuple[str, ...], observer: Observer
) -> tuple[list[Inspection], bool]:
    """Returns the inspections of --with or else --impl, and without either of the fastest row.

    Code that fails its check has none. The observer is told of it, and the second result is False.
    """
    plan, chosen = _plan(options, against)
    [slots] = finished_slots(plan, observer)
    report_findings(slots, plan.options, observer)
    _require_served([slot for slot in slots if slot.job in chosen])
    maker = RowMaker(plan.options)
    rows = {slot: maker.row(slot) for slot in slots if not slot.problem}
    ranked = sorted(rows, key=lambda slot: rows[slot].ns or 0)
    traceable = [slot for slot in ranked if not _why_untraceable(slot.job)]
    if not (chosen or traceable):
        raise InputError("no implementation that can be traced serves this. See `bench doctor`.")
    inspections = []
    for slot in [slot for slot in ranked if slot.job in chosen] if chosen else traceable[:1]:
        observer.progress(f"tracing {slot.job.impl.name}", 1)
        is_batch = (rows[slot].lanes or 1) > 1
        rivals = (s for s in traceable if s is not slot and (is_batch or rows[s].lanes == 1))
        call, rival = _call(slot, rows[slot], with_lines=True), next(rivals, None)
        rival_call = _call(rival, rows[rival], with_lines=False) if rival else None
        inspections.append(Inspection(slot.job.task.subject, call, rival_call))
    return inspections, not any(s.problem and s.problem.status in FINDINGS for s in slots)


def _plan(options: Options, against: tuple[str, ...]) -> tuple[Plan, list[Job]]:
    """Returns one plan for the chosen jobs and their rivals, and the chosen ones."""
    options = replace(options, mode=("throughput",))
    if not options.op:
        options = replace(options, op=("pmul" if options.curve else "mul",))
    equipment = Equipment(options)
    own = make_plan(options, equipment=equipment)
    if len(own.by_subject) != 1 or len({(job.platform, *job.task.ops) for job in own.jobs}) != 1:
        raise InputError("inspect takes one field or curve and one platform.")
    first = own.jobs[0]
    if len(first.task.ops) != 1:
        raise InputError("inspect takes one operation.")
    if not (first.platform.is_this_cpu and leaks.has_tracer(first.builder.toolchain)):
        raise InputError(
            "inspect follows only x86 code on this machine's CPU. "
            "Elsewhere, `bench --metric instructions` counts the instructions."
        )
    given = [job for job in own.jobs if job.impl.adapter.given_as]
    chosen = given or (own.jobs if options.impl else [])
    if against or not given:
        rivals = make_plan(replace(options, impl=against), equipment=equipment).jobs
    else:
        rivals = own.jobs
    jobs = {job.impl.name: job for job in [*rivals, *chosen]}
    return Plan(own.options, [list(jobs.values())]), chosen


def _require_served(slots: list[Slot]) -> None:
    absent = [slot.problem for slot in slots if slot.problem and slot.problem.status in ABSENT]
    if slots and len(absent) == len(slots):
        raise InputError(f"{slots[0].job.impl.name} cannot be inspected: {absent[0].reason}.")


def _why_untraceable(job: Job) -> str:
    assert job.built
    if job.built.labels.threads:
        return "it uses threads"
    return leaks.why_unobservable(job.built, job.builder.toolchain)


def _call(slot: Slot, row: Row, with_lines: bool) -> Call:
    job, built = slot.job, slot.job.built
    assert built
    if not (failure := _why_untraceable(job)):
        try:
            with Tracer(built, leaks.THOROUGH, listing=True) as tracer:
                trace = tracer.trace(slot.op)
            failure = trace.gave_up
        except WorkerError as error:
            forbidden = f"this system forbids tracing. {leaks.ALLOW_TRACING}"
            failure = forbidden if FORBIDDEN in error.log else f"the worker {error.reason}"
    if failure:
        raise InputError(f"{row.impl} cannot be inspected: {failure}.")

    functions = {step.site: function_at(step.site) for step in trace.executed}
    wrapper = "" if built.executable.inline else f"{slot.op.name.replace('-', '_')}_once"
    own = {site for site, name in functions.items() if name not in (wrapper, *_WORKERS_OWN)}
    path = [step for index in trace.path if (step := trace.executed[index]).site in own]
    lines = source_lines(job, own) if with_lines and path else {}
    executed = [step for step in trace.executed if step.site in own]
    return Call(row, built.executable.command[0], executed, path, functions, lines)
