"""Defines `bench run`."""

from pathlib import Path
from typing import Any

import click

from fieldbench.cli import shared
from fieldbench.cli.results import carry_out
from fieldbench.options import Options


@click.command("run")
@shared.selection
@shared.timing
@click.option("--timer", default="worker", show_default=True, help="worker, or hyperfine.")
@click.option("--baseline", metavar="IMPL", help="What ratios refer to.  [default: the fastest]")
@shared.checking
@shared.output
def command(format_: str, out: Path | None, baseline: str | None, **given: Any) -> int:
    """Check, then time (the default command).

    Without --op: mul, sqr and inv in a field, and pmul on a curve.
    """
    return carry_out(Options.of(**given), False, format_, out, baseline)
