"""Makes proving a stage of a run, and puts its verdicts into words."""

from collections.abc import Sequence

from msgspec.structs import replace

from fieldbench.catalog.names import shorten
from fieldbench.machine.symbols import function_at
from fieldbench.options import Options
from fieldbench.prove import store
from fieldbench.prove.verdict import HERE, ProofVerdict
from fieldbench.runs.job import Job
from fieldbench.runs.observer import Observer
from fieldbench.runs.slot import Slot
from fieldbench.runs.sources import source_lines
from fieldbench.worker.problem import Problem


def prove(slots: Sequence[Slot], options: Options, observer: Observer) -> None:
    """Gives each job its verdicts. A timed run only recalls earlier ones.

    What the prover refutes is wrong, as if the check had found it, and is not timed.
    """
    for job in dict.fromkeys(slot.job for slot in slots):
        own = [slot for slot in slots if slot.job is job]
        if options.prove:
            subject = shorten(job.task.subject.name, 24)
            observer.progress(f"{subject}: proving {job.impl.name}", 1)
            job.proofs = verdicts(job, {slot.op.name: slot.problem for slot in own})
        elif job.timer and job.built:
            earlier = {
                s.op.name: store.recalled(job.built, s.op.name) for s in own if not s.problem
            }
            job.proofs = {op: v for op, v in earlier.items() if v and v.outcome != "open"}
        for slot in own:
            if (verdict := job.proofs.get(slot.op.name)) and verdict.witness:
                slot.obstacle = Problem("wrong", verdict.reason, (verdict.witness,))
                slot.cell = None


def verdicts(job: Job, checked: dict[str, Problem | None]) -> dict[str, ProofVerdict]:
    """Returns a verdict on each operation in scope, given what its check found."""
    if (built := job.built) is None:
        return {}
    checked = {op: found for op, found in checked.items() if not store.why_out_of_scope(built, op)}
    passed = [op for op, problem in checked.items() if problem is None]
    found = store.verdicts(built, job.builder.toolchain, passed) if passed else {}
    for op, problem in checked.items():
        if problem and problem.status == "wrong" and problem.examples:
            found[op] = ProofVerdict("refuted", "the check found operands")
        elif problem and problem.status != "unsupported":
            found[op] = ProofVerdict("open", f"it fails its check: {problem.reason}")
    return {op: located(job, verdict) for op, verdict in found.items()}


def located(job: Job, verdict: ProofVerdict) -> ProofVerdict:
    """Returns the verdict with its instruction, and that one's source line, in its reason."""
    if (site := verdict.site) is None:
        return replace(verdict, reason=verdict.reason.replace(HERE, "the start"))
    place = source_lines(job, [site]).get(site) or f"{site.address:#x} in {function_at(site)}"
    return replace(verdict, reason=verdict.reason.replace(HERE, f"{place} ({site.text})"))


def cells(job: Job, op: str, options: Options) -> tuple[str, str]:
    """Returns a row's `proof` and `proof_reason`."""
    if verdict := job.proofs.get(op):
        return verdict.outcome, verdict.reason
    if options.prove and job.built and op in job.built.ops:
        return "", store.why_out_of_scope(job.built, op)
    return "", ""
