"""What `run` and `check` have in common: carry the run out, print its rows, choose the status."""

from pathlib import Path

import click

from fieldbench import files, report
from fieldbench.catalog.names import unknown
from fieldbench.cli import EXIT_FINDING, EXIT_INTERRUPTED, terminal
from fieldbench.errors import InputError
from fieldbench.options import Options
from fieldbench.runs.run import Run
from fieldbench.store import Row, to_frame
from fieldbench.store.row import FINDINGS, PASSED


def carry_out(
    options: Options, checking: bool, format_: str, out: Path | None, baseline: str | None = None
) -> int:
    if out:
        report.format_of(out)
        files.ensure_writable(out)
    rows: list[Row] = []
    with terminal.observing() as observer:
        run = Run(options, checking, observer)
        baseline = baseline and _baseline(baseline, run)
        interruption = _collect(run, rows)
    if rows:
        present = any(baseline in (row.impl, row.library) for row in rows)
        _print(rows, format_, out, baseline if present else None)
    if isinstance(interruption, KeyboardInterrupt):
        click.echo(f"interrupted; {len(rows)} finished rows are kept", err=True)
        return EXIT_INTERRUPTED
    if interruption:
        raise interruption
    return _status(rows, run)


def _collect(run: Run, rows: list[Row]) -> BaseException | None:
    """Returns what cut the run short, so that the rows before it are not lost."""
    try:
        for finished in run.rows():
            rows += finished
    except (KeyboardInterrupt, InputError, OSError) as interruption:
        return interruption
    return None


def _baseline(name: str, run: Run) -> str:
    impls = [entry.impl for group in run.groups for entry in group]
    known = [spelling for impl in impls for spelling in (impl.name, impl.library)]
    for spelling in known:
        if spelling.casefold() == name.casefold():
            return spelling
    raise unknown("baseline", name, known, "It must be one of this run's implementations.")


def _print(rows: list[Row], format_: str, out: Path | None, baseline: str | None) -> None:
    """The file comes first, and a failure to write it still leaves the rows on the screen."""
    frame = to_frame(rows)
    try:
        if out:
            files.write_atomically(
                out, report.render(frame, report.format_of(out), baseline=baseline)
            )
    finally:
        colour = terminal.wants_colour()
        click.echo(report.render(frame, format_, baseline=baseline, colour=colour), nl=False)


def _status(rows: list[Row], run: Run) -> int:
    if any(row.status in FINDINGS for row in rows):
        return EXIT_FINDING
    if run.absent:
        raise InputError("\nerror: ".join(dict.fromkeys(run.absent)))
    if not any(row.status in PASSED for row in rows):
        why = f" ({rows[0].impl}: {rows[0].reason})" if rows else ""
        raise InputError(
            f"no chosen implementation serves what was asked{why}. See `bench doctor`."
        )
    return 0
