"""Defines `bench inspect`."""

from typing import Any

import click

from fieldbench.cli import EXIT_FINDING, shared, terminal
from fieldbench.options import Options
from fieldbench.report.inspection import describe
from fieldbench.runs.inspection import inspect


@click.command("inspect")
@shared.selection
@click.option(
    "--against",
    multiple=True,
    metavar="PATTERN,...",
    help="The rivals, as for --impl.  [default: those of a plain run]",
)
@click.option("--budget", type=float, metavar="SECONDS", help="Total timing effort.")
@shared.effort
def command(against: tuple[str, ...], **given: Any) -> int:
    """Show the instructions of one call, beside the fastest row's.

    It inspects the code of --with, or else what --impl names, or else the fastest row. Without
    --op: mul in a field, and pmul on a curve.
    """
    rivals = Options.of(impl=against).impl
    with terminal.observing() as observer:
        inspections, all_right = inspect(Options.of(**given), rivals, observer)
    click.echo("\n".join(map(describe, inspections)), nl=False)
    return 0 if all_right else EXIT_FINDING
