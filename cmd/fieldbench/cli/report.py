"""Defines `bench report`."""

from pathlib import Path

import click

from fieldbench import files, report, store
from fieldbench.cli import papers, shared
from fieldbench.errors import InputError

_PAGE_ENDINGS = (".html", ".htm")


@click.command("report")
@click.argument(
    "saved",
    nargs=-1,
    required=True,
    type=click.Path(path_type=Path, readable=False),
    metavar="CSV...",
)
@click.option(
    "--format",
    "format_",
    type=click.Choice((*report.FORMATS, "html"), case_sensitive=False),
    help="Of standard output.  [default: table, or nothing with --out]",
)
@shared.out(
    "FILE", "Write here, in the format of its ending (.html is one page), or else of --format."
)
@click.option("--baseline", metavar="IMPL", help="What ratios refer to.  [default: the fastest]")
@shared.config
def command(
    saved: tuple[Path, ...],
    format_: str | None,
    out: Path | None,
    baseline: str | None,
    config: str | None,
) -> None:
    """Turn saved runs into tables, or into one HTML page that needs no network."""
    from fieldbench.cli import terminal

    if out:
        out_format = "html" if out.suffix.lower() in _PAGE_ENDINGS else _format_of(out, format_)
        if out.resolve() in (path.resolve() for path in saved):
            raise InputError(f"--out would overwrite {out}. Choose another name.")
        files.ensure_writable(out)
    rows = papers.load(saved)

    def text(format: str, colour: bool = False) -> str:
        if format != "html":
            return report.render(store.to_frame(rows), format, baseline=baseline, colour=colour)
        from fieldbench.catalog import figures
        from fieldbench.catalog.config import Catalog
        from fieldbench.report import page

        return page.write(rows, figures.agenda(Catalog(Path(config) if config else None)), baseline)

    if out:
        frame = store.to_frame(rows)
        content = (
            text("html")
            if out_format == "html"
            else report.file_content(frame, out_format, baseline)
        )
        files.write_atomically(out, content)
    if not out or format_:
        click.echo(text(format_ or "table", terminal.wants_colour()), nl=False)


def _format_of(out: Path, format_: str | None) -> str:
    try:
        return shared.format_of_file(out, format_)
    except InputError as error:
        raise InputError(str(error).replace("one of .txt", "one of .html, .txt")) from None
