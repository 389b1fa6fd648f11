"""What `bench gen --tune` says, on standard error, while it times."""

import click

from fieldbench.cli.terminal import observing
from fieldbench.options import Options
from fieldbench.runs import tuning
from fieldbench.runs.tuning import Outcome
from fieldgen import spec


def _line(outcome: Outcome) -> str:
    contest = outcome.contest
    verdict = f"{outcome.gain:.2f} times as fast" if outcome.gain > 1 else "no gain"
    judged = f"{len(contest.variants)} candidates on {' and '.join(contest.ops)}"
    return f"{contest.topic}: {judged}: {verdict}" + " (noisy)" * outcome.noisy


def carry_out(request: spec.Request, variant: str, options: Options) -> tuple[str, bool]:
    """The winner, and whether any candidate was wrong, crashed or hung."""
    with observing() as observer:
        winner, outcomes = tuning.tune(request, variant, options, observer)
    lines = list(map(_line, outcomes)) or [f"{variant} leaves nothing to tune here."]
    if any(outcome.noisy for outcome in outcomes):
        lines.append("The machine was busy; an idle one may choose better.")
    click.echo("\n".join([*lines, f"kept: --impl {winner}"]), err=True)
    return winner, any(outcome.failed for outcome in outcomes)
