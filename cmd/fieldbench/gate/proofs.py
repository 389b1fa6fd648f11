"""Finds the operations that are proved in the base, and no longer are in the head."""

from fieldbench.gate.change import Change, Verdict
from fieldbench.gate.tree_run import TreeRun
from fieldbench.runs import proofs
from fieldbench.runs.job import Job
from fieldbench.runs.observer import Observer
from fieldbench.store.key import CellKey


def lost_proofs(base: TreeRun, head: TreeRun, observer: Observer) -> tuple[list[Change], str]:
    """Returns a change for each, whose cell has no mode, and a note that counts the proofs.

    An operation that the prover refutes is broken, whatever the base did. One that fails its check
    has a change already.
    """
    base_jobs = {key._replace(op="", mode=""): slot.job for key, slot in base.slots.items()}
    passed: dict[Job, dict[str, CellKey]] = {}
    for key, slot in head.slots.items():
        if not slot.problem:
            passed.setdefault(slot.job, {})[slot.op.name] = key._replace(mode="")

    changes, outcomes = [], []
    for number, (job, keys) in enumerate(passed.items()):
        observer.progress(f"proving {job.impl.name}", number / len(passed))
        for op, verdict in proofs.verdicts(job, dict.fromkeys(keys)).items():
            outcomes.append(verdict.outcome)
            old = base_jobs.get(keys[op]._replace(op=""))
            if verdict.outcome == "refuted":
                witness = ", ".join(f"{label} = {value}" for label, value in verdict.witness)
                changes.append(Change(keys[op].name, Verdict.BROKEN, f"refuted: {witness}"))
            elif verdict.outcome == "open" and old and _is_proved(old, op):
                changes.append(Change(keys[op].name, Verdict.UNPROVED, verdict.reason))
    proved = outcomes.count("proved")
    return changes, f"Proved in the working tree: {proved} of {len(outcomes)} operations in scope."


def _is_proved(job: Job, op: str) -> bool:
    if not job.built or op not in job.built.ops or op in job.built.labels.unsupported:
        return False
    return proofs.verdicts(job, {op: None})[op].outcome == "proved"
