"""Makes the leak test a stage of a run, and puts its verdicts into words."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from fieldbench.catalog.names import shorten
from fieldbench.catalog.ops import Op
from fieldbench.checks import leaks
from fieldbench.checks.leak_verdict import LeakVerdict
from fieldbench.machine.symbols import function_at
from fieldbench.machine.trace import Leak
from fieldbench.options import Options
from fieldbench.runs.complaint import repeating_command
from fieldbench.runs.job import Job
from fieldbench.runs.observer import Observer
from fieldbench.runs.parallel import in_parallel
from fieldbench.runs.slot import Slot
from fieldbench.runs.sources import source_lines

_NOUNS = {"branch": "a branch", "address": "an address", "division": "a division"}
_MOST_SHOWN = 20  # places in one operation


def test_for_leaks(slots: Sequence[Slot], options: Options, observer: Observer) -> None:
    """Gives each job its verdicts, on operations that have passed their check.

    With --constant-time all are tested. A timed run recalls earlier verdicts, and gives the user's
    own code a quick test where that claims constant time.
    """
    by_job: dict[Job, dict[Op, None]] = {}
    for slot in slots:
        if not slot.problem and (options.constant_time or slot.job.timer):
            by_job.setdefault(slot.job, {})[slot.op] = None

    def test(job: Job) -> None:
        assert job.built
        ops, toolchain = list(by_job[job]), job.builder.toolchain
        if options.constant_time:
            job.leaks = leaks.verdicts(job.built, toolchain, ops)
            return
        job.leaks = {op.name: found for op in ops if (found := leaks.recalled(job.built, op))}
        if job.impl.adapter.given_as:
            claimed = [op for op in ops if job.built.labels.is_constant_time(op.name)]
            job.leaks |= leaks.verdicts(job.built, toolchain, claimed, leaks.QUICK)

    def tick(done: float, job: Job) -> None:
        observer.progress(f"{shorten(job.task.subject.name, 24)}: following secrets", done)

    in_parallel(list(by_job), test, tick)


def complaints(job: Job, options: Options) -> Iterator[str]:
    """Yields a report on each operation that leaks and is not declared variable-time.

    A timed run reports only on the user's own code; its table marks the rest.
    """
    if job.built and (options.constant_time or job.impl.adapter.given_as):
        for op, verdict in job.leaks.items():
            if verdict.leaks and job.built.labels.is_constant_time(op) is not False:
                yield complaint(job, op, verdict, options)


def complaint(job: Job, op: str, verdict: LeakVerdict, options: Options) -> str:
    count, shown = len(verdict.leaks), verdict.leaks[:_MOST_SHOWN]
    places = f"{count} places depend" if count > 1 else "1 place depends"
    subject = shorten(job.task.subject.name)
    lines = [f"{job.impl.name}: {op} leaks on {subject} ({places} on the secret)"]
    sources = source_lines(job, (leak.site for leak in shown))
    for leak in shown:
        where = function_at(leak.site)
        if source := sources.get(leak.site):
            inlined = where not in (source.function, Path(leak.site.file).name)
            where = f"{source.function} at {source}" + f", inlined into {where}" * inlined
        lines.append(f"  {leak.kind:8} in {where}: {leak.site.address:#x}  {leak.site.text}")
    if count > len(shown):
        lines.append(f"  and {count - len(shown)} more")
    command = repeating_command(job, op, options, "check", "--constant-time")
    return "\n".join([*lines, f"  repeat:    {shlex.join(command)}"])


def reason(verdict: LeakVerdict) -> str:
    """Returns one line on where it leaks, or on why it is untested."""
    if not verdict.leaks:
        return verdict.reason
    others = len(verdict.leaks) - 1
    return _described(verdict.leaks[0]) + f" and {others} more" * bool(others)


def _described(leak: Leak) -> str:
    return f"{_NOUNS[leak.kind]} in {function_at(leak.site)}"


def note(verdict: LeakVerdict) -> str:
    """Returns what a pass took on the author's word."""
    if verdict.outcome != "passed" or not verdict.public_results:
        return ""
    return f"the leak test takes the result of {', '.join(verdict.public_results)} as public"
