"""What `run` and `check` have in common: carry the run out, print its rows, choose the status."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import click

from fieldbench import files, report
from fieldbench.catalog.names import unknown
from fieldbench.cli import EXIT_FINDING, EXIT_INTERRUPTED, shared, terminal
from fieldbench.errors import InputError
from fieldbench.options import Options
from fieldbench.runs.plan import Plan, make_plan
from fieldbench.runs.run import run_plan
from fieldbench.runs.shortfalls import Shortfalls
from fieldbench.store import Row, to_frame
from fieldbench.store.row import FINDINGS, PASSED


def carry_out(
    options: Options, check_only: bool, format_: str, out: Path | None, baseline: str | None = None
) -> int:
    out, out_format = destination(out, format_)
    if check_only and out_format in report.PLOTS:
        raise InputError(f"a check has no figures to plot in {out}. Save a table instead.")
    plan = make_plan(options, check_only=check_only)
    baseline = baseline and _baseline(baseline, plan)
    if out or format_ != "table":
        to_frame([])  # This imports pandas, which is too slow to leave until after a signal.

    def save_so_far(rows: list[Row]) -> None:
        with suppress(InputError):  # The last write reports a fault that lasts.
            if out and files.is_replaceable(out):
                _save(rows, out, out_format, _among(rows, baseline))

    rows, interruption = _collect(plan, save_so_far)
    if rows:
        print_rows(rows, format_, out, out_format, _among(rows, baseline))
    if isinstance(interruption, KeyboardInterrupt):
        click.echo(f"interrupted; {len(rows)} finished rows are kept", err=True)
        return EXIT_INTERRUPTED
    if interruption:
        raise interruption
    return status(rows, options, Shortfalls.of(plan, rows))


def destination(out: Path | None, format_: str) -> tuple[Path | None, str]:
    """Returns the file to write and its format, after making sure that it can be written."""
    if out is None or out == Path("/dev/stdout"):  # The rows go there in any case.
        return None, ""
    out_format = shared.format_of_file(out, format_)
    files.ensure_writable(out)
    return out, out_format


def _collect(
    plan: Plan, save_so_far: Callable[[list[Row]], None]
) -> tuple[list[Row], BaseException | None]:
    """Returns the finished rows, and what cut the run short if anything did.

    They are saved between subjects too, since SIGKILL leaves no time to do so.
    """
    rows: list[Row] = []
    try:
        with terminal.observing() as observer:  # It fails on leaving if the terminal has hung up.
            for number, finished in enumerate(run_plan(plan, observer, keep_going=True), 1):
                rows += finished
                if finished and number < len(plan.by_subject):
                    save_so_far(rows)
    except (KeyboardInterrupt, InputError, OSError) as interruption:
        return rows, interruption
    return rows, None


def _baseline(name: str, plan: Plan) -> str:
    impls = [job.impl for job in plan.jobs]
    known = [spelling for impl in impls for spelling in (impl.name, impl.library)]
    for spelling in known:
        if spelling.casefold() == name.casefold():
            return spelling
    raise unknown("baseline", name, known, "It must be one of this run's implementations.")


def _among(rows: list[Row], baseline: str | None) -> str | None:
    """Returns the baseline if it has one of these rows."""
    return baseline if any(baseline in (row.impl, row.library) for row in rows) else None


def _save(rows: list[Row], out: Path, format_: str, baseline: str | None) -> None:
    files.write_atomically(out, report.file_content(to_frame(rows), format_, baseline))


def print_rows(
    rows: list[Row], format_: str, out: Path | None, out_format: str, baseline: str | None
) -> None:
    """Writes the file, and then prints the rows even if that has failed."""
    try:
        if out:
            _save(rows, out, out_format, baseline)
    finally:
        colour = terminal.wants_colour()
        click.echo(report.render_rows(rows, format_, baseline=baseline, colour=colour), nl=False)


def status(rows: list[Row], options: Options, shortfalls: Shortfalls) -> int:
    """Returns the exit status, or raises InputError if something that was asked for is missing."""
    _raise_any(shortfalls.unbuilt)
    if any(row.status in FINDINGS for row in rows):
        return EXIT_FINDING
    if options.constant_time and any(row.breaks_its_claim for row in rows):
        return EXIT_FINDING
    _raise_any(shortfalls.absent)
    if not any(row.status in PASSED for row in rows):
        why = f" ({rows[0].impl}: {rows[0].reason})" if rows else ""
        raise InputError(
            f"no chosen implementation serves what was asked{why}. See `bench doctor`."
        )
    if options.prove and {row.proof for row in rows if row.proof} != {"proved"}:
        return EXIT_FINDING
    return 0


def _raise_any(messages: Sequence[str]) -> None:
    if messages:
        raise InputError("\nerror: ".join(dict.fromkeys(messages)))
