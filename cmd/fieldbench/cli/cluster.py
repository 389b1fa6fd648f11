"""What `run`, `check` and `tables` do with --slurm."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import click

from fieldbench import store
from fieldbench.catalog.figures import Agenda
from fieldbench.cli import results, terminal
from fieldbench.errors import InputError
from fieldbench.options import Options
from fieldbench.runs.cluster import parts
from fieldbench.runs.cluster.run import Cluster, ClusterRun
from fieldbench.store.row import Row

Keep = Callable[[list[Row]], None]


def carry_out(
    cluster: Cluster,
    options: Options,
    check_only: bool,
    format_: str,
    out: Path | None,
    baseline: str | None = None,
) -> int:
    """Does `run` or `check`, and returns the exit status."""
    out, out_format = results.destination(out, format_)
    run = ClusterRun(cluster, parts.of_run(options, check_only), options)

    def show(rows: list[Row]) -> None:
        known = {name.casefold(): name for row in rows for name in (row.impl, row.library)}
        if baseline and baseline.casefold() not in known:
            click.echo(f"warning: no row is of the baseline {baseline}", err=True)
        results.print_rows(rows, format_, out, out_format, known.get((baseline or "").casefold()))

    rows = _collect(run, show)
    return results.status(rows, options, run.shortfalls())


def measure_tables(
    cluster: Cluster, agenda: Agenda, options: Options, retry: float, keep: Keep
) -> list[Row]:
    """Returns the rows of all partitions."""
    work = parts.of_tables(agenda.needs(), options, retry)
    return _collect(ClusterRun(cluster, work, options), keep)


def _collect(run: ClusterRun, keep: Keep) -> list[Row]:
    """Returns the rows, or raises InputError if a job has failed. Finished rows go to `keep`."""
    store.to_frame([])  # This imports pandas, which is too slow to leave until after a signal.
    try:
        with terminal.observing() as observer, closing(run.steps(observer)) as steps:
            for line in steps:
                observer.note(line)
    except KeyboardInterrupt:
        click.echo("interrupted; the jobs are cancelled, and the same command resumes", err=True)
        raise
    finally:
        if rows := run.rows():
            keep(rows)
    if failures := run.failures():
        resuming = "\nThe same command repeats only what is missing." if rows else ""
        raise InputError("\nerror: ".join(failures) + resuming)
    run.forget()
    return rows
