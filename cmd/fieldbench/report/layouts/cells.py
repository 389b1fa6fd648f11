"""Makes the table cells that all layouts share: names, figures, ratios and labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import inf
from operator import attrgetter

from fieldbench.report import digits, names
from fieldbench.report.grid import Grid
from fieldbench.report.quantities import (
    CYCLES,
    OPERATIONS,
    TIME,
    Quantity,
    fastest,
    interval,
    is_named,
    quotient,
    tied,
)
from fieldbench.report.remarks import Footnotes
from fieldbench.report.sheet import NOTHING, Column, SheetCell, Tone
from fieldbench.report.timing_label import LEAKS, LEGEND, timing_label
from fieldbench.store.row import FINDINGS, PASSED, Row

LABELS = (
    Column("CT", numeric=False, pinned=True),
    Column("canon", numeric=False, pinned=True),
)
RATIO_DIGITS = 3
INTERVAL_LEGEND = "±: 95% interval."


@dataclass(frozen=True)
class Scale:
    """A scale says how one column spells its figures."""

    quantity: Quantity
    unit: digits.Unit

    @classmethod
    def fitting(cls, quantity: Quantity, rows: Sequence[Row | None]) -> "Scale":
        if quantity is not TIME:
            return cls(quantity, digits.Unit(quantity.name, 1))
        return cls(quantity, digits.time_unit(filter(None, map(TIME.of, rows))))


@dataclass(frozen=True)
class Cells:
    footnotes: Footnotes
    baseline: str | None

    def name(self, rows: Sequence[Row]) -> SheetCell:
        """Returns the implementation of one line, with the marks of its notes."""
        marks = self.footnotes.for_notes(rows) + self.footnotes.for_skips(rows)
        marks += self.footnotes.for_proofs(rows)
        failed = any(row.status in FINDINGS for row in rows)
        lanes = names.listed(str(row.lanes) for row in rows if names.is_batch(row))
        text = f"{rows[0].impl} ({lanes} lanes)" if lanes else rows[0].impl
        return SheetCell(text, marks=marks, tone=Tone.BAD if failed else Tone.PLAIN)

    def labels(self, rows: Sequence[Row]) -> list[SheetCell]:
        self.footnotes.explain(f"{LEGEND}; canon: fully reduced, as declared.")
        passed = [row for row in rows if row.status in PASSED]
        return [
            self._label(passed, timing_label, "constant time"),
            self._label(passed, attrgetter("canonical"), "canonical"),
        ]

    def _label(self, rows: Sequence[Row], label: Callable[[Row], str], meaning: str) -> SheetCell:
        values = names.distinct(map(label, rows))
        if not values:
            return NOTHING
        tone = Tone.BAD if LEAKS in values else Tone.PLAIN
        if values == ["unknown"]:
            return SheetCell("?", tone=Tone.FAINT)
        if len(values) == 1:
            return SheetCell(values[0], tone=tone)
        where = names.told_apart(rows, label)
        parts = (f"{value} for {', '.join(own)}" for value, own in where.items())
        mark = self.footnotes.mark(f"{meaning}: {'; '.join(parts)}")
        return SheetCell(LEAKS if LEAKS in values else "part", marks=(mark,), tone=tone)

    def figure(self, row: Row | None, scale: Scale, *, spread: bool = False) -> SheetCell:
        """Returns the row's figure, or what stands in its place."""
        if row is not None and row.status not in PASSED:
            return status(row)
        if row is None or scale.quantity.of(row) is None:
            return NOTHING
        figure = digits.scaled(interval(row, scale.quantity), 1 / scale.unit.ns)
        if scale.quantity is CYCLES:
            return SheetCell(digits.rounded(figure, 3 if figure.value < 1000 else 4))
        if scale.quantity is not TIME:
            return SheetCell(digits.count(figure.value))
        detail = digits.spread(figure) if spread else ""
        if detail:
            self.footnotes.explain(INTERVAL_LEGEND)
        return SheetCell(digits.rounded(figure), detail, self.footnotes.for_figure(row))

    def rivals(
        self,
        rows: Sequence[Row | None],
        scale: Scale,
        *,
        spread: bool,
        others: Sequence[Row | None] = (),
    ) -> list[SheetCell]:
        """Returns rivals' figures, with the fastest marked and each one's ratio to any baseline.

        The baseline may also be among `others`, which are ranked apart.
        """
        cells = [self.figure(row, scale, spread=spread and not self.baseline) for row in rows]
        if scale.quantity in OPERATIONS:
            return cells
        base = self.base([*rows, *others], scale.quantity)
        for index, (row, leads) in enumerate(zip(rows, leaders(rows, scale.quantity), strict=True)):
            if leads:
                cells[index] = replace(cells[index], tone=Tone.BEST)
            if ratio := ratio_text(row, base, scale.quantity):
                self.footnotes.explain(f"In brackets: the ratio to {self.baseline}.")
                cells[index] = replace(cells[index], detail=f"({ratio})")
        return cells

    def base(self, rows: Sequence[Row | None], quantity: Quantity) -> Row | None:
        """Returns the baseline's row among these, or its fastest if the baseline is a library."""
        named = (row for row in rows if row and self.baseline and is_named(row, self.baseline))
        return fastest(named, quantity)

    def inversion_ratio(self, grid: Grid, subject: str, impl: str, quantity: Quantity) -> SheetCell:
        """Returns I/M, from the throughput rows."""
        inv, mul = (grid.find(subject, op, "throughput", impl) for op in ("inv", "mul"))
        ratio = quotient(inv, mul, quantity)
        if inv is None or mul is None or ratio is None:
            return NOTHING
        self.footnotes.explain("I/M: inv over mul, both in throughput.")
        if detail := digits.spread(ratio, RATIO_DIGITS):
            self.footnotes.explain(INTERVAL_LEGEND)
        marks = self.footnotes.for_figure(inv, mul)
        return SheetCell(digits.rounded(ratio, RATIO_DIGITS), detail, marks)


def status(row: Row) -> SheetCell:
    if row.status in FINDINGS:
        return SheetCell(row.status.upper(), tone=Tone.BAD)
    return SheetCell(row.status)


def ratio_text(row: Row | None, reference: Row | None, quantity: Quantity) -> str:
    ratio = quotient(row, reference, quantity)
    if row is None or reference is None or ratio is None:
        return ""
    if row is reference:
        return "1.00"
    return "tie" if tied(row, reference, quantity) else digits.rounded(ratio, RATIO_DIGITS)


def leaders(rows: Sequence[Row | None], quantity: Quantity) -> list[bool]:
    """Returns which rows are the fastest or tied with it. A row with no rival leads nothing."""
    best = fastest(rows, quantity)
    figured = [quantity.of(row) is not None for row in rows]
    if best is None or sum(figured) < 2:
        return [False] * len(rows)
    return [
        has and row is not None and tied(row, best, quantity)
        for row, has in zip(rows, figured, strict=True)
    ]


def speed(row: Row | None, quantity: Quantity) -> float:
    """Returns a key that sorts the fastest first, and rows without a figure last."""
    value = quantity.of(row)
    return inf if value is None else value


def has_inversion_ratio(pairs: Sequence[tuple[str, str]]) -> bool:
    return ("throughput", "inv") in pairs and ("throughput", "mul") in pairs
