"""bench ci"""

from typing import Any

import click

from fieldbench.cli import shared, terminal, verdicts
from fieldbench.gate.live import compare_trees
from fieldbench.options import Options


@click.command("ci")
@click.option("--base", required=True, metavar="REF", help="The commit to compare with.")
@shared.selection
@verdicts.judging
@shared.timing
@shared.checking
@click.option("--prove", is_flag=True, help="Also fail if a proof that the base has is lost.")
def command(
    base: str, threshold: str | None, accept: tuple[str, ...], format_: str, **given: Any
) -> int:
    """Fail if the working tree is wrong, or slower than a commit.

    Both are copied, built and checked apart, and then timed in pairs. Every operation that the
    working tree offers is checked, whichever are timed. The --with rows are judged, and in
    fieldbench's own repository its generator.
    """
    rules = verdicts.rules_of(threshold, accept)
    with terminal.observing() as observer:
        comparison = compare_trees(base, Options.of(**given), rules, observer)
    return verdicts.conclude(comparison, format_)
