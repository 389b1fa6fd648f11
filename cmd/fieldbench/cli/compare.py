"""Defines `bench compare`."""

import click

from fieldbench.cli import verdicts


@click.command("compare")
@click.argument("old")
@click.argument("new")
@click.option("--metric", default="time", show_default=True, help="time, or instructions.")
@verdicts.judging
def command(
    old: str, new: str, metric: str, threshold: str | None, accept: tuple[str, ...], format_: str
) -> int:
    """Fail if one saved run is wrong, or slower than another.

    OLD and NEW are CSV files from `bench --out`. Times are judged only if the CPU is the same.
    """
    from fieldbench.gate.saved import compare_files

    rules = verdicts.rules_of(threshold, accept)
    return verdicts.conclude(compare_files(old, new, metric, rules), format_)
