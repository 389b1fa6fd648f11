"""Every figure of the rows, as bars: one ranking for each subject, operation, mode and run."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from fieldbench.report import digits, names
from fieldbench.report.layouts.cells import Scale, ratio_text, speed
from fieldbench.report.papers.cells import formula
from fieldbench.report.quantities import (
    CYCLES,
    OPERATIONS,
    TIME,
    Quantity,
    fastest,
    has_figure,
    interval,
    is_named,
    quantities,
)
from fieldbench.report.timing_label import timing_label
from fieldbench.store.row import Row


class Bar(NamedTuple):
    row: Row
    figure: str
    cycles: str
    ratio: str
    ends: tuple[float, ...]  # the value and its interval, in percent of the ranking's width

    @property
    def timing(self) -> str:
        return timing_label(self.row)


class Ranking(NamedTuple):
    title: str
    unit: str
    bars: list[Bar]


def by_subject(rows: Sequence[Row], baseline: str | None) -> dict[str, list[Ranking]]:
    figured = [row for row in rows if has_figure(row)]
    grouped = names.grouped(figured, names.subject)
    return {name: _rankings(grouped[name], baseline) for name in names.subjects(figured)}


def _rankings(rows: Sequence[Row], baseline: str | None) -> list[Ranking]:
    order = names.operations(rows)
    rankings = []
    for quantity, counted in names.grouped(rows, lambda row: quantities([row])[0]).items():
        for place, own in names.by_place(counted).items():
            ordered = sorted(own, key=lambda row: order.index(row.op))
            for (op, mode), rivals in names.grouped(ordered, lambda r: (r.op, r.mode)).items():
                parts = [names.operation_label(op), mode, place, names.gpu_share(rivals[0])]
                title = ", ".join(filter(None, parts))
                named = (row for row in rivals if baseline and is_named(row, baseline))
                base = fastest(named, quantity)
                for heading, alike in names.by_batching(rivals, title).items():
                    reference = base if baseline else fastest(alike, quantity)
                    rankings.append(_ranking(heading, alike, quantity, reference))
    return rankings


def _ranking(title: str, rows: Sequence[Row], quantity: Quantity, reference: Row | None) -> Ranking:
    ordered = sorted(rows, key=lambda row: speed(row, quantity))
    if quantity in OPERATIONS:
        return Ranking(title, "operations", [Bar(r, formula(r), "", "", ()) for r in ordered])
    unit = Scale.fitting(quantity, rows).unit
    spans = [interval(row, quantity) for row in ordered]
    longest = max(span.value for span in spans)
    width = min(max(span.high for span in spans), 1.25 * longest) or math.inf
    bars = []
    for row, span in zip(ordered, spans, strict=True):
        shown = digits.scaled(span, 1 / unit.ns)
        text = f"{digits.rounded(shown)} {digits.spread(shown)}".strip()
        bars.append(
            Bar(
                row,
                text if quantity is TIME else digits.count(span.value),
                digits.rounded(interval(row, CYCLES), 3) if CYCLES.of(row) else "",
                ratio_text(row, reference, quantity),
                tuple(round(min(100, 100 * end / width), 1) for end in span),
            )
        )
    return Ranking(title, unit.name, bars)
