"""Lays out several operations or fields, as a paper would print them."""

from collections.abc import Sequence
from math import inf, log
from statistics import fmean
from typing import NamedTuple

from fieldbench.report import names
from fieldbench.report.grid import Grid, timings
from fieldbench.report.layouts.cells import LABELS, Cells, Scale, has_inversion_ratio, speed
from fieldbench.report.quantities import Quantity, main_quantities
from fieldbench.report.sheet import NAME, Block, Column, Sheet, SheetCell
from fieldbench.store.row import Row


class _Heading(NamedTuple):
    """A heading says what one column holds, or one line when fields stand side by side."""

    mode: str
    op: str
    scale: Scale


def paper(grid: Grid, cells: Cells) -> list[Sheet]:
    """Returns a table for each quantity, first of the fields and then of the curves."""
    sheets = []
    for kind, on_curves in (("Field operations", False), ("Curve operations", True)):
        rows = [row for row in grid.rows if bool(row.curve) == on_curves]
        if not rows:
            continue
        for quantity in main_quantities(rows) or main_quantities(grid.rows)[:1]:
            figures = [
                _Heading(mode, op, Scale.fitting(quantity, [row for row in rows if row.op == op]))
                for mode, op in timings(rows)
            ]
            sheets.append(_by_implementation(kind, Grid(rows), figures, cells))
            if not on_curves and (impl := _best_all_round(rows, quantity)):
                sheets.append(_side_by_side(impl, Grid(rows), figures, cells))
    return sheets


def _by_implementation(kind: str, grid: Grid, figures: Sequence[_Heading], cells: Cells) -> Sheet:
    columns = [
        Column(names.operation_label(op), scale.unit.name, mode) for mode, op, scale in figures
    ]
    if _with_ratio(figures):
        columns.append(Column("I/M", group="throughput"))
    subjects = names.subjects(grid.rows)
    by_subject = names.grouped(grid.rows, names.subject)
    blocks = [
        Block(heading, _lines(rivals, grid, figures, cells))
        for subject in subjects
        for heading, rivals in names.by_batching(
            by_subject[subject], subject if len(subjects) > 1 else ""
        ).items()
    ]
    return Sheet(kind if len(subjects) > 1 else subjects[0], [NAME, *columns, *LABELS], blocks)


def _lines(
    rivals: Sequence[Row], grid: Grid, figures: Sequence[_Heading], cells: Cells
) -> list[list[SheetCell]]:
    """Returns one subject's lines, fastest first in mul or pmul, or else in the first column."""
    subject, quantity = names.subject(rivals[0]), figures[0].scale.quantity
    own = names.grouped(rivals, lambda row: row.impl)
    deciding = sorted(figures, key=lambda figure: figure.op not in ("mul", "pmul"))
    impls = sorted(
        own,
        key=lambda impl: [
            speed(grid.find(subject, op, mode, impl), quantity) for mode, op, _ in deciding
        ],
    )
    stacks = [
        cells.rivals(
            [grid.find(subject, op, mode, impl) for impl in impls],
            scale,
            spread=False,
            others=grid.column(subject, op, mode),
        )
        for mode, op, scale in figures
    ]
    if _with_ratio(figures):
        stacks.append([cells.inversion_ratio(grid, subject, impl, quantity) for impl in impls])
    return [
        [cells.name(own[impl]), *line, *cells.labels(own[impl])]
        for impl, line in zip(impls, zip(*stacks, strict=True), strict=True)
    ]


def _with_ratio(figures: Sequence[_Heading]) -> bool:
    return has_inversion_ratio([(mode, op) for mode, op, _ in figures])


def _best_all_round(rows: Sequence[Row], quantity: Quantity) -> str | None:
    """Returns the fastest on average of those with the most figures in several fields."""
    standings = []
    singles = [row for row in rows if not names.is_batch(row)]
    for impl, own in names.grouped(singles, lambda row: row.impl).items():
        figured = [row for row in own if 0 < speed(row, quantity) < inf]
        if len(names.subjects(figured)) > 1:
            mean = fmean(log(speed(row, quantity)) for row in figured)
            standings.append((-len(figured), mean, impl))
    return min(standings)[2] if standings else None


def _side_by_side(impl: str, grid: Grid, figures: Sequence[_Heading], cells: Cells) -> Sheet:
    """Returns one implementation, with a column for each field."""
    subjects = names.subjects(row for row in grid.rows if row.impl == impl)
    lines = []
    for mode, op, scale in figures:
        found = [grid.find(subject, op, mode, impl) for subject in subjects]
        own = Scale.fitting(scale.quantity, found)
        figured = [cells.figure(row, own, spread=True) for row in found]
        lines.append([SheetCell(op), SheetCell(mode), SheetCell(own.unit.name), *figured])
    if _with_ratio(figures):
        quantity = figures[0].scale.quantity
        ratios = [cells.inversion_ratio(grid, subject, impl, quantity) for subject in subjects]
        lines.append([SheetCell("I/M"), SheetCell("throughput"), SheetCell(""), *ratios])
    stub = [
        Column(heading, numeric=False, pinned=True) for heading in ("operation", "mode", "unit")
    ]
    columns = [*stub, *map(Column, subjects)]
    return Sheet(f"The fields side by side: {impl}", columns, [Block("", lines)])
