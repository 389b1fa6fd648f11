"""Result rows, with all that is needed to judge and repeat them."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import PackageNotFoundError, version

from fieldbench import stats
from fieldbench.catalog.ops import Op
from fieldbench.measure.canary import Timing
from fieldbench.measure.instructions import Count
from fieldbench.options import Options
from fieldbench.runs.job import Job
from fieldbench.store.row import Row
from fieldbench.toolchain import host
from fieldbench.toolchain.provenance import commit_of
from fieldbench.worker.problem import Problem

_WORDS = {True: "yes", False: "no", None: "unknown"}
_WIDEST_INTERVAL = 0.2  # of the figure, from end to end


@cache
def own_version() -> str:
    try:
        return version("fieldbench")
    except PackageNotFoundError:
        return "unknown"


def noted(row: Row, *notes: str) -> Row:
    return replace(row, note="; ".join(filter(None, (row.note, *notes))))


class RowMaker:
    def __init__(self, options: Options, cpu: int) -> None:
        self._options, self._core_type = options, host.core_type(cpu)
        self._date = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        self._commit_of = cache(commit_of)

    def row(self, job: Job, op: Op, mode: str, problem: Problem | None) -> Row:
        """Without a figure."""
        subject, impl, verdict = job.task.subject, job.impl, job.verdict(op)
        field = subject.field
        row = Row(
            machine=self._options.label or host.cpu_name(),
            platform=job.platform.name,
            field=field.name,
            curve=subject.curve.name if subject.curve else "",
            op=op.name,
            mode=mode,
            impl=impl.name,
            library=impl.library,
            status=problem.status if problem else "ok",
            reason=problem.reason if problem else "",
            modulus=hex(field.modulus) if field.family == "prime" else field.definition,
            cpu=job.builder.toolchain.cpu.name,
            core_type=self._core_type if job.platform.is_timed else "uniform",
            seed=self._options.seed,
            commit=self._commit_of(impl.adapter.folder),
            date=self._date,
            fieldbench_version=own_version(),
        )
        if (built := job.built) is None:
            return row
        labels, executable = built.labels, built.executable
        row = replace(
            row,
            constant_time=_WORDS[labels.is_constant_time(op.name)],
            canonical=_WORDS[labels.canonical],
            word_bits=labels.word_bits or job.builder.toolchain.machine.word_bits,
            lanes=built.lanes,
            library_version=labels.version or (own_version() if impl.generator else ""),
            library_build=labels.options,
            compiler=executable.compiler,
            flags=executable.flags,
            cases=verdict.cases if verdict else None,
            skipped=verdict.skipped if verdict else None,
        )
        return noted(
            row,
            labels.note,
            *(verdict.notes if verdict else ()),
            "x only" if labels.x_only else "",
            "inlined into the timing loop" if executable.inline and mode else "",
            "uses threads, so not pinned to a core" if labels.threads and mode else "",
        )


def with_timing(row: Row, figure: Timing, floor_ns: float | None) -> Row:
    ns = stats.estimate(figure.samples)
    wide = ns.high - ns.low > _WIDEST_INTERVAL * ns.value
    noisy = figure.noisy or ("the restarts disagree" if wide else "")
    row = replace(
        row,
        status="noisy" if noisy else "ok",
        reason=noisy,
        ns=ns.value,
        ns_low=ns.low,
        ns_high=ns.high,
        cycles=figure.cycles,
        cycles_source=figure.cycles_source,
        samples=figure.samples,
        floor_ns=floor_ns,
    )
    return noted(row, figure.note)


def with_instructions(row: Row, count: Count) -> Row:
    if count.varies and row.constant_time == "yes":
        row = noted(row, "declared constant-time, but its count depends on the operands")
    return replace(
        row,
        instructions=count.instructions,
        counted_by=count.counter,
        cycles=count.cycles,
        cycles_source="model" if count.cycles else "",
    )


def with_counts(row: Row, counts: list[float]) -> Row:
    muls, sqrs, invs, reductions = counts
    return replace(row, field_muls=muls, field_sqrs=sqrs, field_invs=invs, reductions=reductions)
