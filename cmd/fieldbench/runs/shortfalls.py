"""Lists what was asked of a run and could not be had."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from fieldbench.runs.plan import Plan
from fieldbench.store.row import Row


class Shortfalls(NamedTuple):
    """Each entry is the message of an error."""

    unbuilt: tuple[str, ...] = ()  # the user's own code, which matters more than any finding
    absent: tuple[str, ...] = ()  # tools, boards and named libraries, which matter less

    @classmethod
    def of(cls, plan: Plan, rows: Sequence[Row]) -> Self:
        jobs, missing = plan.jobs, [row for row in rows if row.status == "unavailable"]
        unbuilt = (job.build_failure(with_output=False) for job in jobs if job.build_error)
        verdicts = (verdict for job in jobs for verdict in job.leaks.values())
        advice = next((verdict.advice for verdict in verdicts if verdict.advice), "")
        if advice and plan.options.constant_time:
            return cls(tuple(unbuilt), (f"the leak test cannot run here. {advice}.",))
        named = {job.impl.name for job in jobs if job.impl.named}
        losses = {board.loss for job in jobs if (board := job.builder.toolchain.board)} - {""}
        absent = []
        for row in missing:
            if loss := next((loss for loss in losses if row.reason.startswith(loss)), ""):
                absent.append(f"the platform {row.platform} is unfinished: {loss}.")
            elif row.impl in named:
                absent.append(f"{row.library} is unavailable: {row.reason}")
        return cls(tuple(unbuilt), tuple(absent))
