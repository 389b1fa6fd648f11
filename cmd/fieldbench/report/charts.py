"""Lines and bars of figures, each with its interval. A noisy figure is drawn hollow."""

import math
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from fieldbench.report import plotting
from fieldbench.stats import Estimate

_LINEAR_SPAN = 12  # the largest figure over the smallest, up to which the y axis starts at zero


class Point(NamedTuple):
    x: float
    y: Estimate
    noisy: bool


Series = Mapping[str, Sequence[Point]]


def lines(axes: Axes, series: Series, order: Sequence[str] = ()) -> None:
    """Draws a line for each series.

    Its place in `order` gives its look, so that plots can agree.
    """
    known = list(dict.fromkeys([*order, *series]))
    looks = dict(zip(known, cycle(zip(plotting.COLOURS, plotting.MARKERS, strict=True))))
    for name, unsorted in series.items():
        points, (colour, marker) = sorted(unsorted), looks[name]
        xs, ys = [p.x for p in points], [p.y.value for p in points]
        axes.plot(xs, ys, color=colour, marker=marker, markersize=4, linewidth=1.1, label=name)
        _whiskers(axes, xs, points, colour)
        hollow = [p for p in points if p.noisy]
        xs, ys = [p.x for p in hollow], [p.y.value for p in hollow]
        axes.plot(xs, ys, linestyle="", marker=marker, markersize=4, color=colour, mfc="white")
    _scale(axes, series)


def bars(axes: Axes, series: Series, labels: Sequence[str]) -> None:
    """Draws a bar for each point, whose x is the number of its label."""
    width = 0.84 / len(series)
    for number, (name, colour) in enumerate(zip(series, cycle(plotting.COLOURS))):
        points = series[name]
        xs = [p.x + (number - (len(series) - 1) / 2) * width for p in points]
        heights = [p.y.value for p in points]
        axes.bar(xs, heights, width * 0.85, color=colour, label=name)
        hollow = [(x, p.y.value) for x, p in zip(xs, points, strict=True) if p.noisy]
        xs_hollow, heights = [x for x, _ in hollow], [y for _, y in hollow]
        axes.bar(xs_hollow, heights, width * 0.85, color="white", alpha=0.6)
        _whiskers(axes, xs, points, "black")
    axes.set_xticks(range(len(labels)), labels)
    axes.grid(visible=False, axis="x")
    _scale(axes, series)


def explain(figure: Figure, axes: Axes, series: Series, machine: str) -> None:
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1))
    noisy = any(point.noisy for points in series.values() for point in points)
    small_print(figure, machine, noisy)


def legend_above(figure: Figure, series: Sequence[str]) -> None:
    """Draws one legend for several panels of bars that all have these series."""
    patches = [Patch(color=c, label=name) for name, c in zip(series, cycle(plotting.COLOURS))]
    figure.legend(handles=patches, loc="outside upper center", ncols=min(3, len(patches)))


def small_print(figure: Figure, machine: str, noisy: bool) -> None:
    text = f"{machine}. Whiskers: 95% intervals." + " Hollow or pale: noisy." * noisy
    figure.supxlabel(text, x=0.01, ha="left", fontsize=7.5, color="#555555")


def _whiskers(axes: Axes, xs: Sequence[float], points: Sequence[Point], colour: str) -> None:
    bounded = [
        (x, p.y) for x, p in zip(xs, points, strict=True) if 0 < p.y.low < p.y.high < math.inf
    ]
    lows, highs = [y.low for _, y in bounded], [y.high for _, y in bounded]
    axes.vlines([x for x, _ in bounded], lows, highs, color=colour, linewidth=0.9)


def _scale(axes: Axes, series: Series) -> None:
    values = [point.y.value for points in series.values() for point in points]
    if 0 < _LINEAR_SPAN * min(values) < max(values):
        plotting.logarithmic(axes)
        axes.set_ylim(bottom=min(values) / 1.6)
    else:
        axes.set_ylim(bottom=0)
