"""Turns slots into result rows, with all that is needed to judge and repeat them."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import PackageNotFoundError, version

from fieldbench import stats
from fieldbench.measure.readings import InstructionCount, OperationCount, Timing
from fieldbench.options import Options
from fieldbench.runs import leaks, proofs
from fieldbench.runs.slot import Slot
from fieldbench.store.row import Row
from fieldbench.toolchain import host
from fieldbench.toolchain.provenance import commit_of

FIELD_NOT_CHECKED = "its field was not checked"

_WORDS = {True: "yes", False: "no", None: "unknown"}
_WIDEST_INTERVAL = 0.2  # A row is noisy if its interval spans more of its figure than this.


@cache
def own_version() -> str:
    try:
        return version("fieldbench")
    except PackageNotFoundError:
        return "unknown"


def _noted(row: Row, *notes: str) -> Row:
    return replace(row, note="; ".join(filter(None, (row.note, *notes))))


class RowMaker:
    """Makes the rows of one run, which all bear the date of its start."""

    def __init__(self, options: Options) -> None:
        self._options, self._own_cpu = options, host.placement(options.cpu).cpu
        self._date = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        self._commit_of = cache(commit_of)

    def row(self, slot: Slot) -> Row:
        """Returns the slot's row, which has a figure only if the slot has no problem."""
        row = self._described(slot)
        match None if slot.problem else slot.reading:
            case Timing() as timing:
                return _with_timing(row, timing)
            case InstructionCount() as count:
                return _with_instructions(row, count)
            case OperationCount(muls, sqrs, invs, reductions):
                return replace(
                    row, field_muls=muls, field_sqrs=sqrs, field_invs=invs, reductions=reductions
                )
        return row

    def _described(self, slot: Slot) -> Row:
        job, op, mode, problem = slot.job, slot.op, slot.mode, slot.problem
        subject, impl, result = job.task.subject, job.impl, job.result(op)
        field = subject.field
        cores = job.builder.toolchain.placement
        runs_code = job.platform.is_timed and not job.platform.device
        row = Row(
            machine=self._options.label or (cores.cpu if runs_code else self._own_cpu).name,
            platform=job.platform.name,
            field=field.name,
            field_as_typed=field.typed,
            curve=subject.curve.name if subject.curve else "",
            op=op.name,
            mode=mode or "",
            impl=impl.name,
            library=impl.library,
            status=problem.status if problem else "ok",
            reason=problem.reason if problem else "",
            counterexamples=problem.counterexamples if problem else "",
            modulus=hex(field.modulus) if field.family == "prime" else field.definition,
            cpu=job.builder.processor,
            core_type=cores.core_type if runs_code else "uniform",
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
            word_bits=labels.word_bits or job.builder.machine.word_bits,
            lanes=built.lanes,
            library_version=labels.version or (own_version() if impl.generator else ""),
            library_build=labels.options,
            compiler=executable.compiler,
            flags=executable.flags,
            driver=executable.driver,
            cases=result.cases if result else None,
            skipped=result.skipped if result else None,
        )
        excluded = ", ".join(map(str, labels.excluded()))
        if verdict := job.leaks.get(op.name):
            row = replace(row, leak_test=verdict.outcome, leak_reason=leaks.reason(verdict))
        proof, proof_reason = proofs.cells(job, op.name, self._options)
        return _noted(
            replace(row, proof=proof, proof_reason=proof_reason),
            job.task.note,
            labels.note,
            leaks.note(verdict) if verdict else "",
            *(result.notes if result else ()),
            FIELD_NOT_CHECKED if job.lacks_field_check and not problem else "",
            f"not for k = {excluded}" if excluded and op.signature.takes_scalar else "",
            "x only" if labels.x_only else "",
            "inlined into the timing loop" if executable.inline and mode else "",
            "uses threads, so not pinned to a core" if labels.threads and mode else "",
        )


def _with_timing(row: Row, timing: Timing) -> Row:
    ns = stats.estimate(timing.samples)
    wide = ns.high - ns.low > _WIDEST_INTERVAL * ns.value
    noisy = timing.noisy or ("the restarts disagree" if wide else "")
    row = replace(
        row,
        status="noisy" if noisy else "ok",
        reason=noisy,
        ns=ns.value,
        ns_low=ns.low,
        ns_high=ns.high,
        cycles=timing.cycles,
        cycles_source=timing.cycles_source,
        samples=timing.samples,
        floor_ns=timing.floor_ns,
        timer=timing.timer,
        batch=timing.batch,
        transfer_ns=timing.transfer_ns,
    )
    return _noted(row, timing.note)


def _with_instructions(row: Row, count: InstructionCount) -> Row:
    if count.varies and row.constant_time == "yes":
        row = _noted(row, "declared constant-time, but its count depends on the operands")
    return replace(
        row,
        instructions=count.instructions,
        counted_by=count.counter,
        cycles=count.cycles,
        cycles_source="model" if count.cycles else "",
    )
