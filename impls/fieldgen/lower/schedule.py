"""Orders a program so that neighbouring operations are independent.

A core overlaps one field operation with the next only if the next does not wait for it, and its
window holds no more than two or three of them.
"""

from collections.abc import Sequence

from fieldgen.ir.formula.value import Expr, in_order
from fieldgen.targets.cores import FIELD_STEPS, LINEAR_STEP


def schedule(results: Sequence[Expr]) -> list[Expr]:
    """Returns the steps in order: of those that can start soonest, the one with most behind it."""
    waiting = [value for value in in_order(results) if value.args]
    remaining = dict.fromkeys(in_order(results), 0)
    for step in reversed(waiting):
        remaining[step] += FIELD_STEPS.get(step.op, LINEAR_STEP)[1]
        for arg in step.args:
            remaining[arg] = max(remaining[arg], remaining[step])

    ready_at = {value: 0 for value in remaining if not value.args}
    order: list[Expr] = []
    now = 0
    while waiting:
        starts = {
            step: max(now, *(ready_at[arg] for arg in step.args))
            for step in waiting
            if all(arg in ready_at for arg in step.args)
        }
        step = min(starts, key=lambda step: (starts[step], -remaining[step]))
        busy, latency = FIELD_STEPS.get(step.op, LINEAR_STEP)
        now, ready_at[step] = starts[step] + busy, starts[step] + latency
        waiting.remove(step)
        order.append(step)
    return order
