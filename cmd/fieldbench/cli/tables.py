"""Defines `bench tables`."""

from pathlib import Path
from typing import Any

import click

from fieldbench import files
from fieldbench.cli import papers, shared
from fieldbench.errors import InputError


@click.command("tables")
@click.argument("ids", nargs=-1, metavar="[ID...]")
@shared.out("DIR", "Write ID.md, ID.csv, ID.tex, the plots and run.csv here, instead of printing.")
@papers.options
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

    names = [name.strip() for text in ids for name in text.split(",") if name.strip()]
    agenda = figures.agenda(Catalog(Options.of(**given).config), names)
    if out:
        _make_folder(out)
        save = save or (None if saved else out / f"{RUN}.csv")
    rows = papers.rows_for(agenda, saved, save, fresh, retry, **given)

    from fieldbench.report.papers import pictures, render, texts

    if out:
        made = [*texts(agenda, rows), *pictures(agenda, rows)]
        for path in saved:
            if any(path.resolve() == (out / name).resolve() for name, _ in made):
                raise InputError(f"a table would overwrite {path}. Choose another --out.")
        for name, content in made:
            files.write_atomically(out / name, content)
        click.echo(f"wrote {len(made)} files to {out}", err=True)
    else:
        click.echo(render(agenda, rows, format_, terminal.wants_colour()), nl=False)
    return papers.status(rows, saved)


def _make_folder(out: Path) -> None:
    if out.exists() and not out.is_dir():
        raise InputError(f"--out {out} is a file. Name a folder.")
    out.mkdir(parents=True, exist_ok=True)
