"""Times the generator's candidates against each other, as runs like any other."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import geometric_mean

from fieldbench.errors import InputError
from fieldbench.options import Options
from fieldbench.runs.observer import Observer
from fieldbench.runs.plan import make_plan
from fieldbench.runs.run import run_plan
from fieldbench.stats import TIE_GAP
from fieldbench.store.row import FINDINGS, Row
from fieldgen import spec, tuning
from fieldgen.tuning import Contest

# Most candidates are thrown away, so only the last two get the whole check.
_CANDIDATE_EFFORT = 0.05


@dataclass(frozen=True)
class Outcome:
    """`gain` is the time of the contest's first variant over the winner's."""

    contest: Contest
    winner: str
    gain: float
    noisy: bool
    failed: bool  # a variant was wrong, crashed or hung


def decide(contest: Contest, rows: Sequence[Row]) -> Outcome:
    """By the geometric mean of all operations and modes. In a tie the first variant stays."""
    by_variant = defaultdict(list)
    for row in rows:
        by_variant[row.impl.partition("/")[2]].append(row)
    scores = {
        variant: geometric_mean(row.ns for row in own if row.ns)
        for variant, own in by_variant.items()
        if all(row.ns for row in own)
    }
    first = contest.variants[0]
    if first not in scores:
        reason = next(row.reason for row in by_variant[first] if not row.ns)
        raise InputError(f"cannot tune {first}, which got no time: {reason}")
    winner = min(scores, key=scores.__getitem__)
    if scores[first] < (1 + TIE_GAP) * scores[winner]:
        winner = first
    noisy = any(row.status == "noisy" for row in by_variant[first] + by_variant[winner])
    failed = any(row.status in FINDINGS for row in rows)
    return Outcome(contest, winner, scores[first] / scores[winner], noisy, failed)


def tune(
    request: spec.Request, variant: str, options: Options, observer: Observer
) -> tuple[str, list[Outcome]]:
    """The fastest variant for the one subject and platform of `options`, and how it was found.

    The best of many is partly lucky, so it must beat the given variant again in a run of their own.
    """
    outcomes = []

    def judge(contest: Contest, effort: float = _CANDIDATE_EFFORT) -> str:
        impls = tuple(f"fieldgen/{name}" for name in contest.variants)
        plan = make_plan(replace(options, op=contest.ops, impl=impls, effort=effort))
        outcomes.append(decide(contest, [row for rows in run_plan(plan, observer) for row in rows]))
        return outcomes[-1].winner

    best = tuning.tune(request, variant, judge)
    if best != variant:
        ops = dict.fromkeys(op for outcome in outcomes for op in outcome.contest.ops)
        best = judge(Contest("confirmation", tuple(ops), (variant, best)), options.effort)
    return best, outcomes
