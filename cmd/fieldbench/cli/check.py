"""Defines `bench check`."""

from pathlib import Path
from typing import Any

import click

from fieldbench.cli import cluster_options, shared
from fieldbench.cli.results import carry_out
from fieldbench.options import Options


@click.command("check")
@shared.selection
@shared.checking
@click.option(
    "--constant-time",
    is_flag=True,
    help="Also find branches, addresses and divisions that depend on a secret.",
)
@shared.output
@cluster_options.slurm
@cluster_options.fresh
def command(format_: str, out: Path | None, **given: Any) -> int:
    """Check that implementations agree with the oracle.

    Without --op: every operation that is offered. --vectors alone takes its fields and curves from
    the file.
    """
    if chosen := cluster_options.taken_from(given):
        from fieldbench.cli import cluster

        return cluster.carry_out(chosen, Options.of(**given), True, format_, out)
    return carry_out(Options.of(**given), True, format_, out)
