"""What `tables` and `claims` have in common: their options, and getting the rows."""

import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fieldbench import files, report, store
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.figures import Agenda
from fieldbench.cli import EXIT_FINDING, shared
from fieldbench.errors import InputError
from fieldbench.options import MAX_SECONDS, Options
from fieldbench.store.row import FINDINGS, Row, tally

if TYPE_CHECKING:
    from fieldbench.runs.cluster.run import Cluster
    from fieldbench.runs.tables import NeedGroup, TableRun

_FILE = click.Path(path_type=Path, readable=False)
_MEASURING = (
    "save",
    "fresh",
    "retry",
    "with_",
    "cflags",
    "seed",
    "effort",
    "timeout",
    "budget",
    "cpu",
    "slurm",
)

options = shared.together(
    click.option(
        "--from",
        "saved",
        multiple=True,
        type=_FILE,
        metavar="CSV",
        help="Take the rows from this saved run instead of measuring. Repeatable.",
    ),
    click.option("--save", type=_FILE, metavar="CSV", help="Keep the measured rows in this file."),
    click.option("--fresh", is_flag=True, help="Do not resume an interrupted run."),
    click.option(
        "--retry",
        type=click.FloatRange(0, MAX_SECONDS),
        default=0,
        metavar="SECONDS",
        help="Then spend up to this long on measuring noisy fields and curves again.",
    ),
    click.option(
        "--format",
        "format_",
        type=click.Choice(("table", "csv", "md", "latex"), case_sensitive=False),
        default="table",
        show_default=True,
        help="Of standard output.",
    ),
    shared.config,
    shared.with_,
    click.option("--cflags", default="", metavar="FLAGS", help="Compiler flags for --with."),
    shared.effort,
    click.option("--budget", type=float, metavar="SECONDS", help="Timing effort for each subject."),
    click.option("--cpu", type=int, help="The core to run on.  [default: a quiet, fast one]"),
)


def load(paths: Sequence[Path]) -> list[Row]:
    return [row for path in dict.fromkeys(paths) for row in store.to_rows(store.load(path))]


def rows_for(
    agenda: Agenda,
    saved: Sequence[Path],
    save: Path | None,
    fresh: bool,
    retry: float,
    cluster: "Cluster | None" = None,
    **given: Any,
) -> list[Row]:
    if not saved:
        return _measure(agenda, Options.of(**given), save, fresh, retry, cluster)
    from fieldbench.report.papers.readings import Readings, of_one_machine_and_boards

    context = click.get_current_context()
    for name in _MEASURING:
        if context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE:
            raise InputError(
                f"--from measures nothing, so --{name.rstrip('_')} has no use with it."
            )
    platforms = Catalog(Options.of(**given).config).platforms.entries
    boards = {platform.name for platform in platforms if platform.value.host}
    rows = of_one_machine_and_boards(load(saved), boards, given["label"])
    readings, needs = Readings(rows), agenda.needs()
    lacking = sum(not readings.candidates(need) for need in needs)
    if needs and lacking == len(needs):
        raise InputError("the saved rows hold none of the figures. Leave out --from to measure.")
    if lacking:
        click.echo(f"warning: the rows lack {lacking} of the {len(needs)} figures", err=True)
    return rows


def status(rows: Sequence[Row], saved: Sequence[Path]) -> int:
    """Returns the exit status.

    Only measuring finds a wrong result, crash or hang. A claim that fails is an answer.
    """
    return EXIT_FINDING if not saved and any(row.status in FINDINGS for row in rows) else 0


def _measure(
    agenda: Agenda,
    options: Options,
    save: Path | None,
    fresh: bool,
    retry: float,
    cluster: "Cluster | None",
) -> list[Row]:
    if save:
        if save.suffix.lower() != ".csv":
            raise InputError(f"--save {save}: the rows are CSV. End the name in .csv.")
        files.ensure_writable(save)

    def keep(rows: list[Row]) -> None:
        absent = (f"{row.library}: {row.reason}" for row in rows if row.status == "unavailable")
        for text in dict.fromkeys(absent):
            click.echo(f"warning: left out {text}", err=True)
        if save and rows:
            files.write_atomically(save, report.render(store.to_frame(rows), "csv"))

    if cluster:
        from fieldbench.cli.cluster import measure_tables

        rows = measure_tables(replace(cluster, fresh=fresh), agenda, options, retry, keep)
    else:
        rows = _measure_here(agenda, options, fresh, retry, keep)
    # They are rounded as in the file, so that --from gives the same tables.
    return store.to_rows(store.to_frame(rows))


def _measure_here(
    agenda: Agenda, options: Options, fresh: bool, retry: float, keep: Callable[[list[Row]], None]
) -> list[Row]:
    from fieldbench.runs.tables import TableRun

    plan = TableRun(agenda.needs(), options)
    if fresh:
        plan.forget()
    if kept := sum(plan.finished(group) is not None for group in plan.groups):
        steps = f"{kept} of {len(plan.groups)} steps"
        click.echo(f"resuming after {steps}; --fresh starts again", err=True)
    try:
        _carry_out(plan, retry)
    except KeyboardInterrupt:
        click.echo("interrupted; the same command resumes where it stopped", err=True)
        raise
    keep(rows := plan.rows())
    plan.forget()
    return rows


def _carry_out(plan: "TableRun", retry: float) -> None:
    """Measures the tables, and prints a line for each step where there is no progress bar."""
    from fieldbench.cli import terminal

    started = time.monotonic()

    def log(stage: str, group: "NeedGroup") -> None:
        if not sys.stderr.isatty():
            step = f"{group[0].curve or group[0].field}, {group[0].metric}"
            seconds, counts = time.monotonic() - started, tally(plan.results[group])
            click.echo(f"[{stage}, {seconds:.0f} s] {step}: {counts}", err=True)

    with terminal.observing() as observer:
        for number, group in enumerate(plan.steps(observer), 1):
            log(f"{number}/{len(plan.groups)}", group)
        for group in plan.retries(observer, retry):
            log("retry", group)
