"""Draws a run as bars: a panel for each subject, operation and mode, a colour for each platform."""

from collections.abc import Mapping, Sequence
from math import ceil

from matplotlib.axes import Axes

from fieldbench.errors import InputError
from fieldbench.report import charts, names, plotting
from fieldbench.report.quantities import TIME, Quantity, interval, main_quantities
from fieldbench.store.row import Row

_PANEL = (4.4, 3.2)  # inches


def draw(rows: Sequence[Row], format: str) -> str | bytes:
    """Returns the plot as a file in one of `plotting.WRITERS`."""
    rows = names.as_shown(rows)
    places = names.by_place(rows)
    panels = [
        (key, quantity)
        for key, own in names.grouped(rows, _panel_of).items()
        for quantity in main_quantities(own)
    ]
    if not panels:
        raise InputError("no row has a figure, so there is nothing to plot. Save a table instead.")
    across = min(2, len(panels))
    down = ceil(len(panels) / across)
    with plotting.figure(across * _PANEL[0], down * _PANEL[1] + 0.5) as figure:
        for number, (key, quantity) in enumerate(panels, 1):
            axes = figure.add_subplot(down, across, number)
            shown = {
                place: [r for r in own if _panel_of(r) == key and quantity.of(r) is not None]
                for place, own in places.items()
            }
            _panel(axes, shown, quantity)
            subject, op, mode = key
            axes.set_title(f"{subject} {names.operation_label(op)}, {mode}", loc="left")
        if len(places) > 1:
            charts.legend_above(figure, list(places))
        noisy = any(row.status == "noisy" for row in rows)
        charts.small_print(figure, names.listed(row.machine for row in rows), noisy)
        return plotting.WRITERS[format](figure)


def _panel_of(row: Row) -> tuple[str, str, str]:
    return names.subject(row), row.op, row.mode


def _panel(axes: Axes, places: Mapping[str, Sequence[Row]], quantity: Quantity) -> None:
    def label(row: Row) -> str:
        return row.impl + f" ({row.lanes} lanes)" * names.is_batch(row)

    every = [row for own in places.values() for row in own]
    labels = names.distinct(map(label, sorted(every, key=lambda row: quantity.of(row) or 0)))
    series = {
        place: [
            charts.Point(labels.index(label(row)), interval(row, quantity), row.status == "noisy")
            for row in own
        ]
        for place, own in places.items()
    }
    charts.bars(axes, series, labels)
    axes.tick_params(axis="x", labelrotation=30)
    for tick in axes.get_xticklabels():
        tick.set(horizontalalignment="right", rotation_mode="anchor")
    axes.set_ylabel("ns" if quantity is TIME else quantity.name)
