"""Defines `bench history`."""

from pathlib import Path

import click

from fieldbench import files
from fieldbench.cli import shared, verdicts


@click.command("history")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--cell", multiple=True, metavar="GLOB", help="Only these, as in 'p256/mul/*'.")
@verdicts.threshold
@click.option(
    "--format",
    "format_",
    type=click.Choice(("table", "md", "csv"), case_sensitive=False),
    default="table",
    show_default=True,
)
@shared.out("DIR", "Also write history.md and each machine's plots here.")
def command(
    folder: Path, cell: tuple[str, ...], threshold: str | None, format_: str, out: Path | None
) -> None:
    """Show each cell of a folder of saved runs over commits, per machine."""
    from fieldbench.gate.history import history
    from fieldbench.report import history as report

    found = history(folder, cell, verdicts.rules_of(threshold, ()))
    text = report.as_csv(found) if format_ == "csv" else report.tables(found, format_ == "md")
    click.echo(text, nl=False)
    if out:
        out.mkdir(parents=True, exist_ok=True)
        for name, content in report.folder(found).items():
            files.write_atomically(out / name, content)
            click.echo(f"wrote {out / name}", err=True)
