"""A block of a table as a plot: lines against size if it has sizes, and bars otherwise."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from textwrap import fill

from matplotlib.figure import Figure

from fieldbench.catalog.figures import Block, Heading, Table
from fieldbench.report import charts, names, plotting
from fieldbench.report.papers import cells
from fieldbench.report.papers.readings import Readings
from fieldbench.report.quantities import MODEL_CYCLES


@contextmanager
def drawn(table: Table, block: Block, readings: Readings) -> Iterator[Figure | None]:
    """Yields a plot of the cells that have the first one's unit, or None if there is no figure."""
    by_row = all(row.size for row in block.rows)
    sized = by_row or all(column.size for column in block.columns)
    points: list[tuple[Heading, Heading, charts.Point]] = []
    unit, machines = None, []
    for row, line in zip(block.rows, block.figures, strict=True):
        for column, figure in zip(block.columns, line, strict=True):
            reading = None if block.published else readings.read(figure)
            if reading is None or reading.value is None or figure.unit == "operations":
                continue
            own = cells.unit_of(figure) or "ratio"
            own += " (modelled)" * (reading.quantity is MODEL_CYCLES)
            if own == (unit := unit or own):
                series, place = (column, row) if by_row else (row, column)
                x = (place.size or 0) if sized else block.columns.index(column)
                points.append((series, place, charts.Point(x, reading.value, reading.noisy)))
                machines.append(reading.top[0].machine)
    if unit is None:
        yield None
        return
    lines = {
        series.name: [point for _, _, point in own]
        for series, own in names.grouped(points, lambda point: point[0]).items()
    }
    with plotting.figure(8, 4.4) as figure_:
        axes = figure_.subplots()
        if sized:
            charts.lines(axes, lines)
            axes.set_xlabel("bits")
        else:
            charts.bars(axes, lines, _labels(block.columns))
        axes.set_ylabel(unit)
        axes.set_title(fill(block.heading or table.title, 80), loc="left")
        charts.explain(figure_, axes, lines, names.listed(machines))
        yield figure_


def _labels(columns: Sequence[Heading]) -> list[str]:
    return [fill(column.name, 16) for column in columns]
