"""Renders rows as text. Nothing slow is imported until a format is printed."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from fieldbench.errors import InputError
from fieldbench.files import PathLike
from fieldbench.report.layouts import lay_out
from fieldbench.store import to_rows

if TYPE_CHECKING:
    from pandas import DataFrame

_EXPORTS = ("google-benchmark", "github-benchmark", "bencher", "bencher-v0")
FORMATS = ("table", "csv", "md", "json", "latex", *_EXPORTS)  # each is a module of formats/
_ROW_FORMATS = ("csv", "json", *_EXPORTS)
_ENDINGS = {".txt": "table", ".csv": "csv", ".md": "md", ".json": "json", ".tex": "latex"}


def render(
    frame: "DataFrame", format: str, *, baseline: str | None = None, colour: bool = False
) -> str:
    """Returns the rows in one of `FORMATS`, ending in a newline.

    Ratios refer to `baseline`, an implementation or a library, and by default to the fastest row.
    `colour` adds terminal escape codes to the `table` format.
    """
    if format not in FORMATS:
        raise InputError(f"unknown format {format!r}. Choose one of {', '.join(FORMATS)}.")
    module = import_module(f"{__name__}.formats.{format.replace('-', '_')}")
    write: Callable[..., str] = module.write
    if format in _ROW_FORMATS:
        return write(frame)
    report = lay_out(to_rows(frame), baseline)
    return write(report, colour) if format == "table" else write(report)


def format_of(path: PathLike) -> str:
    """Returns the format that a file's ending names."""
    try:
        return _ENDINGS[Path(path).suffix.lower()]
    except KeyError:
        raise InputError(
            f"cannot tell a format from the name {path}. End it in one of {', '.join(_ENDINGS)}."
        ) from None
