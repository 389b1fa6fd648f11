"""Lays out a column for each machine and platform, or for each kind of counted operation."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fieldbench.report import names
from fieldbench.report.digits import Unit
from fieldbench.report.grid import Grid, timings
from fieldbench.report.layouts.cells import LABELS, Cells, Scale, has_inversion_ratio, speed
from fieldbench.report.quantities import OPERATIONS, TIME, main_quantities
from fieldbench.report.sheet import NAME, NOTHING, Block, Column, Sheet, SheetCell
from fieldbench.store.row import Row

_NO_FIGURES = Scale(TIME, Unit("", 1))  # for a column of failures


class _Source(NamedTuple):
    """A source is what one column holds."""

    place: str
    grid: Grid
    scale: Scale


def by_place(places: Mapping[str, Sequence[Row]], cells: Cells) -> list[Sheet]:
    sheets = []
    for kind, on_curves in (("Field operations", False), ("Curve operations", True)):
        sources = []
        rows = []
        for place, every in places.items():
            if own := [row for row in every if bool(row.curve) == on_curves]:
                scales = [Scale.fitting(each, own) for each in main_quantities(own)]
                sources += [_Source(place, Grid(own), scale) for scale in scales or [_NO_FIGURES]]
                rows += own
        if rows:
            columns = [
                Column(place, scale.unit.name) if len(places) > 1 else Column(scale.unit.name)
                for place, _, scale in sources
            ]
            sheets.append(Sheet(kind, [NAME, *columns, *LABELS], _blocks(rows, sources, cells)))
    return sheets


def _blocks(rows: Sequence[Row], sources: Sequence[_Source], cells: Cells) -> list[Block]:
    blocks = []
    for subject, own in names.grouped(rows, names.subject).items():
        pairs = timings(own)
        for op in names.operations(own):
            same_op = [row for row in own if row.op == op]
            for mode in (mode for mode, each in pairs if each == op):
                title = ", ".join(filter(None, [f"{subject} {names.operation_label(op)}", mode]))
                blocks += [
                    Block(heading, _lines(rivals, mode, sources, cells))
                    for heading, rivals in names.by_batching(same_op, title).items()
                ]
        if has_inversion_ratio(pairs):
            blocks.append(_inversion_ratios(own, sources, cells))
    return [block for block in blocks if block.lines]


def _lines(
    rows: Sequence[Row], mode: str, sources: Sequence[_Source], cells: Cells
) -> list[list[SheetCell]]:
    subject, op = names.subject(rows[0]), rows[0].op
    own = names.grouped(rows, lambda row: row.impl)
    impls = sorted(
        own,
        key=lambda impl: [
            speed(grid.find(subject, op, mode, impl), scale.quantity) for _, grid, scale in sources
        ],
    )
    stacks = [
        cells.rivals(
            [grid.find(subject, op, mode, impl) for impl in impls],
            scale,
            spread=True,
            others=grid.column(subject, op, mode),
        )
        for _, grid, scale in sources
    ]
    return [
        [cells.name(own[impl]), *line, *cells.labels(own[impl])]
        for impl, line in zip(impls, zip(*stacks, strict=True), strict=True)
        if set(line) != {NOTHING}
    ]


def _inversion_ratios(rows: Sequence[Row], sources: Sequence[_Source], cells: Cells) -> Block:
    subject = names.subject(rows[0])
    used = [row for row in rows if row.op in ("mul", "inv")]
    lines = []
    for impl, own in names.grouped(used, lambda row: row.impl).items():
        line = [
            NOTHING
            if scale.quantity in OPERATIONS
            else cells.inversion_ratio(grid, subject, impl, scale.quantity)
            for _, grid, scale in sources
        ]
        if set(line) != {NOTHING}:
            lines.append([cells.name(own), *line, *cells.labels(own)])
    return Block(f"{subject} I/M (a ratio)", lines)
