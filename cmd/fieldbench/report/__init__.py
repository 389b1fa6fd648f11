"""Renders rows as text. Nothing slow is imported until a format is printed."""

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from fieldbench.errors import InputError
from fieldbench.files import PathLike
from fieldbench.report.layouts import lay_out
from fieldbench.store import Row, to_frame, to_rows
from fieldbench.store.frame import as_stored

if TYPE_CHECKING:
    from pandas import DataFrame

EXPORTS = ("google-benchmark", "github-benchmark", "bencher", "bencher-v0")
FORMATS = ("table", "csv", "md", "json", "latex", *EXPORTS)  # each is a module of formats/
_ROW_FORMATS = ("csv", "json", *EXPORTS)
_ENDINGS = {".txt": "table", ".csv": "csv", ".md": "md", ".json": "json", ".tex": "latex"}
PLOTS = ("pdf", "svg", "png")  # formats of files only
_ENDINGS |= {f".{plot}": plot for plot in PLOTS}


def render(
    frame: "DataFrame", format: str, *, baseline: str | None = None, colour: bool = False
) -> str:
    """Returns the rows in one of `FORMATS`, ending in a newline.

    Ratios refer to `baseline`, an implementation or a library, and by default to the fastest row.
    `colour` adds terminal escape codes to the `table` format.
    """
    if format not in FORMATS:
        raise InputError(f"unknown format {format!r}. Choose one of {', '.join(FORMATS)}.")
    if format in _ROW_FORMATS:
        return _writer(format)(frame)
    return _laid_out(to_rows(frame), format, baseline, colour)


def render_rows(
    rows: Sequence[Row], format: str, *, baseline: str | None = None, colour: bool = False
) -> str:
    """Returns what `render` does, and for the format `table` does not import pandas."""
    if format in _ROW_FORMATS:
        return _writer(format)(to_frame(rows))
    return _laid_out([as_stored(row) for row in rows], format, baseline, colour)


def _laid_out(rows: Sequence[Row], format: str, baseline: str | None, colour: bool) -> str:
    report = lay_out(rows, baseline)
    return _writer(format)(report, colour) if format == "table" else _writer(format)(report)


def _writer(format: str) -> Callable[..., str]:
    write: Callable[..., str] = import_module(
        f"{__name__}.formats.{format.replace('-', '_')}"
    ).write
    return write


def file_content(frame: "DataFrame", format: str, baseline: str | None = None) -> str | bytes:
    """Returns what `render` does, or for one of `PLOTS` a plot."""
    if format not in PLOTS:
        return render(frame, format, baseline=baseline)
    from fieldbench.report import run_plot

    return run_plot.draw(to_rows(frame), format)


def format_of(path: PathLike, otherwise: str | None = None) -> str:
    """Returns the format that a file's ending names, or `otherwise` if it names none."""
    if format := _ENDINGS.get(Path(path).suffix.lower(), otherwise):
        return format
    raise InputError(
        f"cannot tell a format from the name {path}. "
        f"End it in one of {', '.join(_ENDINGS)}, or give --format."
    )
