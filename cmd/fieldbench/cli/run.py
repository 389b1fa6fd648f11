"""Defines `bench run`."""

from pathlib import Path
from typing import Any

import click

from fieldbench.cli import cluster_options, shared
from fieldbench.cli.results import carry_out
from fieldbench.options import Options


@click.command("run")
@shared.selection
@shared.timing
@click.option("--timer", default="worker", show_default=True, help="worker, or hyperfine.")
@click.option("--baseline", metavar="IMPL", help="What ratios refer to.  [default: the fastest]")
@shared.checking
@shared.output
@cluster_options.slurm
@cluster_options.share_nodes
@cluster_options.fresh
def command(format_: str, out: Path | None, baseline: str | None, **given: Any) -> int:
    """Check, then time (the default command).

    Without --op: mul, sqr and inv in a field, and pmul on a curve.
    """
    if chosen := cluster_options.taken_from(given):
        from fieldbench.cli import cluster

        return cluster.carry_out(chosen, Options.of(**given), False, format_, out, baseline)
    return carry_out(Options.of(**given), False, format_, out, baseline)
