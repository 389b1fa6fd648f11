"""Shows progress and findings on standard error, and tables on standard output."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import click

from fieldbench.runs.observer import Observer

WIDTH = 100
_WHOLE = ("name", "modulus")  # columns that users copy from


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


class _Plain(Observer):
    def note(self, line: str) -> None:
        click.echo(line, err=True)

    def finding(self, text: str) -> None:
        self.note(f"{text}\n")


class _Bar(_Plain):
    """Shows a bar, and redraws it only when told, since a thread would disturb the samples."""

    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

        self.bar = Progress(
            BarColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
        )
        self._task = self.bar.add_task("", total=1)

    def progress(self, activity: str, done: float) -> None:
        self.bar.update(self._task, description=activity, completed=done, refresh=True)

    def note(self, line: str) -> None:
        self.bar.console.print(line, markup=False, highlight=False, emoji=False, soft_wrap=True)


@contextmanager
def observing() -> Iterator[Observer]:
    """Yields an observer, which shows a progress bar only on a terminal."""
    if not sys.stderr.isatty():
        yield _Plain()
        return
    observer = _Bar()
    with observer.bar:
        yield observer


def print_table(header: Sequence[str], lines: Iterable[Sequence[str]]) -> None:
    """Prints a table of plain text, whose long cells wrap within 100 columns."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = [Column(title, overflow="fold", no_wrap=title in _WHOLE) for title in header]
    table = Table(*columns, box=None, pad_edge=False, show_header=any(header))
    for line in lines:
        table.add_row(*map(Text, line))
    console = Console(width=WIDTH)
    with console.capture() as captured:
        console.print(table)
    click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))
