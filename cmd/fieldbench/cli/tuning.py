"""Defines `bench gen --tune`, which times the contests that the generator proposes."""

from dataclasses import replace

import click

from fieldbench.cli.terminal import observing
from fieldbench.options import Options
from fieldbench.runs.observer import Observer
from fieldbench.runs.tuning import Outcome, hold
from fieldgen import spec, tuning

# Most candidates are thrown away, so only the last two get the whole check.
_CANDIDATE_EFFORT = 0.05


def _tune(
    request: spec.Request, variant: str, options: Options, observer: Observer
) -> tuple[str, list[Outcome]]:
    """Returns the fastest variant, and the outcomes that led to it.

    The best of many is partly lucky, so it must beat the given variant again in a run of their own.
    """
    outcomes = []

    def judge(contest: tuning.Contest, effort: float = _CANDIDATE_EFFORT) -> str:
        outcomes.append(hold(contest, "fieldgen", replace(options, effort=effort), observer))
        return outcomes[-1].winner

    best = tuning.tune(request, variant, judge)
    if best != variant:
        ops = dict.fromkeys(op for outcome in outcomes for op in outcome.contest.ops)
        best = judge(tuning.Contest("confirmation", tuple(ops), (variant, best)), options.effort)
    return best, outcomes


def _line(outcome: Outcome) -> str:
    contest = outcome.contest
    verdict = f"{outcome.gain:.2f} times as fast" if outcome.gain > 1 else "no gain"
    judged = f"{len(contest.variants)} candidates on {' and '.join(contest.ops)}"
    return f"{contest.topic}: {judged}: {verdict}" + " (noisy)" * outcome.noisy


def carry_out(request: spec.Request, variant: str, options: Options) -> tuple[str, bool]:
    """Returns the winner, and whether any candidate was wrong, crashed or hung."""
    with observing() as observer:
        winner, outcomes = _tune(request, variant, options, observer)
    lines = list(map(_line, outcomes)) or [f"{variant} leaves nothing to tune here."]
    if any(outcome.noisy for outcome in outcomes):
        lines.append("The machine was busy; an idle one may choose better.")
    click.echo("\n".join([*lines, f"kept: --impl {winner}"]), err=True)
    return winner, any(outcome.failed for outcome in outcomes)
