"""Shows how saved figures have moved over commits, as tables and plots."""

import math
import re
import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pandas import DataFrame

from fieldbench.gate.change import Verdict
from fieldbench.gate.history import HistoryPoint, Series
from fieldbench.report import digits, names
from fieldbench.report.changes import difference, plain
from fieldbench.report.formats import csv
from fieldbench.stats import Estimate
from fieldbench.store.row import Row

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BARS = "▁▂▃▄▅▆▇█"
_LEAST_SPAN = 0.1  # of a plot's axis, so that noise does not fill it
_PANELS_ACROSS, _PANELS_DOWN, _MOST_TICKS = 3, 8, 12


def tables(history: Sequence[Series], markdown: bool) -> str:
    parts = []
    for machine, own in _by_machine(history).items():
        parts.append(f"## {plain(machine)}" if markdown else f"{machine}\n{'─' * len(machine)}")
        for series in own:
            frame = DataFrame([_line(series, step) for step in series.steps]).fillna("")
            frame = frame.loc[:, (frame != "").any()]
            title = f"{_title(series)}  {_sparkline(series)}"
            table = (frame.map(plain) if markdown else frame).to_markdown(
                index=False, disable_numparse=True, tablefmt="pipe" if markdown else "simple"
            )
            parts.append(
                f"**{plain(title.strip())}**\n\n{table}" if markdown else f"{title}\n{table}"
            )
    return "\n\n".join(parts) + "\n"


def as_csv(history: Sequence[Series]) -> str:
    columns = ("commit", "date", "status", "ns", "ns_low", "ns_high", "cycles", "instructions")
    records = [
        {"machine": series.machine, "cell": series.key.name}
        | {name: getattr(step.row, name) for name in columns}
        | {"verdict": str(step.change.verdict) if step.change else ""}
        for series in history
        for step in series.steps
    ]
    return csv.write(DataFrame(records))


def _by_machine(history: Sequence[Series]) -> dict[str, list[Series]]:
    return names.grouped(history, lambda series: names.one_line(series.machine))


def _title(series: Series) -> str:
    return names.one_line(series.title) + " (instructions)" * series.counted


def _commit(row: Row) -> str:
    return names.one_line(row.commit[:8]) + "+" * row.commit.endswith("-dirty")


def _estimate(series: Series, row: Row) -> Estimate | None:
    if (value := series.figure(row)) is None:
        return None
    if series.counted:
        return Estimate(value, value, value)
    return Estimate(value, min(value, row.ns_low or value), max(value, row.ns_high or value))


def _line(series: Series, step: HistoryPoint) -> dict[str, str]:
    row, change = names.printable(step.row), step.change
    line = {"commit": _commit(row), "date": row.date[:16].replace("T", " ")}
    line |= dict.fromkeys(("ns", "instructions", "cycles", "change"), "")
    if figure := _estimate(series, row):
        if series.counted:
            line["instructions"] = digits.count(figure.value)
        else:
            line["ns"] = f"{digits.rounded(figure)} {digits.spread(figure)}".strip()
        line["cycles"] = digits.count(round(row.cycles, 1)) if row.cycles else ""
    if change:
        line["change"] = difference(change)[0]
    notable = change.verdict if change and change.verdict is not Verdict.UNCHANGED else ""
    return line | {"remark": str(notable) if row.status == "ok" else row.status}


def _limits(values: Sequence[float]) -> tuple[float, float]:
    low, high = min(values), max(values)
    pad = max(0.0, _LEAST_SPAN * (high or 1) - (high - low)) / 2
    return low - pad, high + pad


def _sparkline(series: Series) -> str:
    values = [series.figure(step.row) for step in series.steps]
    low, high = _limits([value for value in values if value is not None] or [1])
    places = (None if v is None else round((v - low) / (high - low) * 7) for v in values)
    return "".join("×" if place is None else _BARS[place] for place in places)


def folder(history: Sequence[Series]) -> dict[str, str]:
    """Returns files by name: the tables, and for each machine plots with a panel for each cell."""
    files, most = {}, _PANELS_ACROSS * _PANELS_DOWN
    for machine, own in _by_machine(history).items():
        words = re.sub(r"[^a-z0-9]+", "-", machine.lower())[:40].strip("-")
        stem = f"{words or 'machine'}-{zlib.crc32(machine.encode()):08x}"
        for page, first in enumerate(range(0, len(own), most), 1):
            name = f"{stem}.svg" if page == 1 else f"{stem}-{page}.svg"
            files[name] = _plot(machine, own[first : first + most])
    images = "".join(f"\n![{name}]({name})\n" for name in files)
    return {"history.md": tables(history, markdown=True) + images} | files


def _plot(machine: str, own: Sequence[Series]) -> str:
    from fieldbench.report import plotting  # slow to import

    across = min(_PANELS_ACROSS, len(own))
    down = math.ceil(len(own) / across)
    with plotting.figure(max(6, 4.2 * across), 0.4 + 2.7 * down) as figure:
        figure.suptitle(machine)
        for number, series in enumerate(own, 1):
            _panel(figure.add_subplot(down, across, number), series)
        return plotting.svg(figure)


def _panel(axes: "Axes", series: Series) -> None:
    """Draws one cell's history. A noisy figure is hollow, and a failure is a dotted line."""
    rows = [step.row for step in series.steps]
    drawn = {x: figure for x, row in enumerate(rows) if (figure := _estimate(series, row))}
    for x, row in enumerate(rows):
        if figure := drawn.get(x):
            arms = [[figure.value - figure.low], [figure.high - figure.value]]
            face = "white" if row.status == "noisy" else "C0"
            axes.errorbar(x, figure.value, arms, fmt="o", color="C0", mfc=face, markersize=4)
        else:
            axes.axvline(x, color="C1", linestyle=":")
    if values := [figure.value for figure in drawn.values()]:
        axes.plot(list(drawn), values, color="C0", linewidth=1, zorder=1)
        low, high = _limits(values)
        axes.set_ylim(low - (high - low) / 8, high + (high - low) / 8)
    ticks = range(len(rows) - 1, -1, -math.ceil(len(rows) / _MOST_TICKS))
    labels = [_commit(rows[x]) or names.one_line(rows[x].date[:10]) for x in ticks]
    axes.set_xticks(ticks, labels, rotation=45, ha="right", fontsize=7)
    axes.set(title=names.one_line(series.title), ylabel="instructions" if series.counted else "ns")
