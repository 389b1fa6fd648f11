"""Finds the operations that passed the leak test in the base, and no longer do in the head."""

from dataclasses import replace

from fieldbench.catalog.ops import Op
from fieldbench.checks.leaks import verdicts
from fieldbench.gate.change import Change, Verdict
from fieldbench.gate.tree_run import TreeRun
from fieldbench.options import Options
from fieldbench.runs import leaks
from fieldbench.runs.job import Job
from fieldbench.runs.observer import Observer
from fieldbench.store.key import CellKey


def new_leaks(base: TreeRun, head: TreeRun, options: Options, observer: Observer) -> list[Change]:
    """Returns a change for each, whose cell has no mode. The base is tested only where needed."""
    base_jobs = {_of_job(key): slot.job for key, slot in base.slots.items()}
    changed: dict[tuple[Job, Job], dict[Op, CellKey]] = {}
    for key, slot in head.slots.items():
        old, new = base_jobs.get(_of_job(key)), slot.job
        if old and not slot.problem and _may_differ(old, new, slot.op):
            changed.setdefault((old, new), {})[slot.op] = key._replace(mode="")

    changes = []
    for number, ((old, new), keys) in enumerate(changed.items()):
        assert old.built and new.built
        observer.progress("following secrets", number / len(changed))
        after = verdicts(new.built, new.builder.toolchain, list(keys))
        failing = [op for op in keys if after[op.name].outcome != "passed"]
        before = verdicts(old.built, old.builder.toolchain, failing)
        for op in (op for op in failing if before[op.name].outcome == "passed"):
            verdict = after[op.name]
            change = Change(keys[op].name, Verdict.LEAKS, leaks.reason(verdict))
            if verdict.leaks:
                observer.finding(leaks.complaint(new, op.name, verdict, options))
            else:
                remark = f"the base passed the leak test, but here {verdict.reason}"
                change = replace(change, verdict=Verdict.INCOMPARABLE, remark=remark)
            changes.append(change)
    return changes


def _of_job(key: CellKey) -> CellKey:
    return key._replace(op="", mode="")


def _may_differ(old: Job, new: Job, op: Op) -> bool:
    """Returns whether the code changed, and one side at least does not call it variable-time."""
    if not (old.built and new.built) or old.refusal(op) or old.built.identity == new.built.identity:
        return False
    return any(
        side.labels.is_constant_time(op.name) is not False for side in (old.built, new.built)
    )
