"""Defines `bench claims`."""

from pathlib import Path
from typing import Any

import click

from fieldbench.cli import papers


@click.command("claims")
@click.argument("ids", nargs=-1, metavar="[ID...]")
@papers.options
def command(
    ids: tuple[str, ...],
    saved: tuple[Path, ...],
    save: Path | None,
    fresh: bool,
    retry: float,
    format_: str,
    **given: Any,
) -> int:
    """Test the papers' statements on this machine.

    Without an ID: all of `bench list claims`. A claim that does not hold leaves the exit status 0.
    """
    from fieldbench.catalog import figures
    from fieldbench.catalog.config import Catalog
    from fieldbench.cli import terminal
    from fieldbench.options import Options

    names = [name.strip() for text in ids for name in text.split(",") if name.strip()]
    agenda = figures.claims_agenda(Catalog(Options.of(**given).config), names)
    rows = papers.rows_for(agenda, saved, save, fresh, retry, **given)

    from fieldbench.report.papers import render

    click.echo(render(agenda, rows, format_, terminal.wants_colour()), nl=False)
    return papers.status(rows, saved)
