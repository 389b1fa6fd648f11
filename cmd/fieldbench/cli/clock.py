"""Defines `bench doctor --clock`."""

from collections.abc import Iterator, Sequence

import click

from fieldbench import stats
from fieldbench.report import digits
from fieldbench.runs.clocks import TOLERANCE, compare_clocks
from fieldbench.store.key import CellKey


def _time(samples: Sequence[float]) -> str:
    figure = stats.estimate(samples)
    return f"{digits.rounded(figure)} {digits.spread(figure)} ns"


def facts() -> Iterator[tuple[str, str]]:
    clocks = compare_clocks()
    row, (value, low, high) = clocks.row, (number - 1 for number in clocks.ratio)
    filtering = f"noisy: {row.reason}" if row.status == "noisy" else "quiet samples only"
    yield "kernel", CellKey.of(row).name
    yield "bench", f"{_time(row.samples)}, as reported ({filtering})"
    yield "hyperfine", f"{_time(clocks.slopes.outside)}, the slope of whole processes"
    yield "our clock", f"{_time(clocks.slopes.inside)}, within those same processes"
    yield "difference", f"{value:+.1%} between the last two ({low:+.1%} to {high:+.1%})"
    if warning := clocks.warning():
        yield "verdict", "the clocks disagree"
        click.echo(f"warning: {warning}", err=True)
    elif max(-low, high) > 3 * TOLERANCE:
        yield "verdict", "no disagreement shows, but the machine is too busy to be sure"
    else:
        yield "verdict", "the clocks agree"
