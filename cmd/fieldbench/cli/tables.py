"""Defines `bench tables`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from fieldbench import files
from fieldbench.cli import cluster_options, papers, shared
from fieldbench.errors import InputError

_HEADINGS = {"table": "\nOn {}:\n", "md": "\n# On {}\n", "latex": "% On {}"}  # of several machines


@click.command("tables")
@click.argument("ids", nargs=-1, metavar="[ID...]")
@shared.out("DIR", "Write ID.md, ID.csv, ID.tex, the plots and run.csv here, instead of printing.")
@papers.options
@cluster_options.slurm
@cluster_options.share_nodes
def command(
    ids: tuple[str, ...],
    out: Path | None,
    saved: tuple[Path, ...],
    save: Path | None,
    fresh: bool,
    retry: float,
    format_: str,
    **given: Any,
) -> int:
    """Redo the papers' tables, beside the published figures.

    Without an ID: all of `bench list tables`, which takes many minutes. An interrupted run
    resumes. With --from, --label chooses among several machines.
    """
    from fieldbench.catalog import figures
    from fieldbench.catalog.config import Catalog
    from fieldbench.catalog.papers import RUN
    from fieldbench.cli import terminal
    from fieldbench.options import Options

    cluster = cluster_options.taken_from(given)
    names = [name.strip() for text in ids for name in text.split(",") if name.strip()]
    agenda = figures.agenda(Catalog(Options.of(**given).config), names)
    if out:
        _make_folder(out)
        save = save or (None if saved else out / f"{RUN}.csv")
    rows = papers.rows_for(agenda, saved, save, fresh, retry, cluster, **given)

    from fieldbench.report.papers import pictures, render, texts
    from fieldbench.report.papers.readings import machines

    found = machines(rows) if cluster else {}
    for machine, own in (found if len(found) > 1 else {"": rows}).items():
        if out:
            folder = out / re.sub(r"[^\w+-]+", "-", machine).strip("-")
            _write([*texts(agenda, own), *pictures(agenda, own)], folder, saved)
            continue
        if machine:
            click.echo(_HEADINGS.get(format_, "{}").format(machine), err=format_ == "csv")
        click.echo(render(agenda, own, format_, terminal.wants_colour()), nl=False)
    return papers.status(rows, saved)


def _write(made: Sequence[tuple[str, str | bytes]], out: Path, saved: Sequence[Path]) -> None:
    for path in saved:
        if any(path.resolve() == (out / name).resolve() for name, _ in made):
            raise InputError(f"a table would overwrite {path}. Choose another --out.")
    _make_folder(out)
    for name, content in made:
        files.write_atomically(out / name, content)
    click.echo(f"wrote {len(made)} files to {out}", err=True)


def _make_folder(out: Path) -> None:
    if out.exists() and not out.is_dir():
        raise InputError(f"--out {out} is a file. Name a folder.")
    out.mkdir(parents=True, exist_ok=True)
