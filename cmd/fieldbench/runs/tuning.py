"""Times a generator's candidates against each other, as runs like any other."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import geometric_mean
from typing import Protocol

from fieldbench.errors import InputError
from fieldbench.options import Options
from fieldbench.runs.observer import Observer
from fieldbench.runs.plan import make_plan
from fieldbench.runs.run import run_plan
from fieldbench.stats import TIE_GAP
from fieldbench.store.row import FINDINGS, Row


class Contest(Protocol):
    """A contest is between variants of one generator, of which the first is the winner so far."""

    @property
    def topic(self) -> str: ...

    @property
    def ops(self) -> tuple[str, ...]: ...

    @property
    def variants(self) -> tuple[str, ...]: ...


@dataclass(frozen=True)
class Outcome:
    """An outcome names the winner. `gain` is the time of the first variant over the winner's."""

    contest: Contest
    winner: str
    gain: float
    noisy: bool
    failed: bool  # a variant was wrong, crashed or hung


def decide(contest: Contest, rows: Sequence[Row]) -> Outcome:
    """Returns the outcome by the geometric mean of all rows. In a tie the first variant stays."""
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


def hold(contest: Contest, library: str, options: Options, observer: Observer) -> Outcome:
    """Returns the outcome of timing the contest on the one subject and platform of `options`."""
    impls = tuple(f"{library}/{name}" for name in contest.variants)
    plan = make_plan(replace(options, op=contest.ops, impl=impls))
    return decide(contest, [row for rows in run_plan(plan, observer) for row in rows])
