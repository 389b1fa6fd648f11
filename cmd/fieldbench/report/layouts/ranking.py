"""Ranks the implementations of one operation on one field or curve."""

from collections.abc import Sequence
from dataclasses import replace

from fieldbench.report import names
from fieldbench.report.grid import Grid, timings
from fieldbench.report.layouts.cells import LABELS, Cells, Scale, leaders, ratio_text, speed
from fieldbench.report.quantities import Quantity, fastest, quantities, tied
from fieldbench.report.sheet import NAME, NOTHING, Block, Column, Sheet, SheetCell, Tone
from fieldbench.store.row import Row

_BLANK = SheetCell("")


def ranking(grid: Grid, cells: Cells) -> Sheet:
    subject, op = names.subject(grid.rows[0]), grid.rows[0].op
    modes = [mode for mode, _ in timings(grid.rows)]
    scales = [Scale.fitting(quantity, grid.rows) for quantity in quantities(grid.rows)]
    columns = [Column("#", numeric=False, pinned=True), NAME]
    for mode in modes:
        columns += [Column(scale.unit.name, group=mode) for scale in scales]
        columns.append(Column("ratio", group=mode))
    blocks = [
        Block(heading, _lines(rivals, grid, modes, scales, cells))
        for heading, rivals in names.by_batching(grid.rows).items()
    ]
    lines = [line for block in blocks for line in block.lines]
    if any(cell.text == "tie" or cell.text.endswith("=") for line in lines for cell in line):
        cells.footnotes.explain("Tie, =: too close to tell apart.")
    return Sheet(f"{subject} {names.operation_label(op)}", [*columns, *LABELS], blocks)


def _lines(
    rivals: Sequence[Row], grid: Grid, modes: Sequence[str], scales: Sequence[Scale], cells: Cells
) -> list[list[SheetCell]]:
    """Returns a line for each implementation among the rivals, the fastest first."""
    subject, op, main = names.subject(rivals[0]), rivals[0].op, scales[0].quantity
    own = names.grouped(rivals, lambda row: row.impl)
    impls = sorted(
        own, key=lambda impl: [speed(grid.find(subject, op, mode, impl), main) for mode in modes]
    )
    found = {mode: [grid.find(subject, op, mode, impl) for impl in impls] for mode in modes}
    stacks = [_ranks(found[modes[0]], main), [cells.name(own[impl]) for impl in impls]]
    for mode, rows in found.items():
        every = grid.column(subject, op, mode)
        reference = cells.base(every, main) if cells.baseline else fastest(rows, main)
        stacks += [*_figures(rows, scales, cells), _ratios(rows, reference, main, cells)]
    return [
        [*line, *cells.labels(own[impl])]
        for impl, line in zip(impls, zip(*stacks, strict=True), strict=True)
    ]


def _figures(
    rows: Sequence[Row | None], scales: Sequence[Scale], cells: Cells
) -> list[list[SheetCell]]:
    """Returns a stack of cells for each quantity. A status is shown once, in the first."""
    first, *others = scales
    stacks = [
        [
            replace(cell, tone=Tone.BEST) if leads else cell
            for row, leads in zip(rows, leaders(rows, first.quantity), strict=True)
            for cell in [cells.figure(row, first, spread=True)]
        ]
    ]
    for scale in others:
        stacks.append(
            [
                NOTHING if scale.quantity.of(row) is None else cells.figure(row, scale)
                for row in rows
            ]
        )
    return stacks


def _ratios(
    rows: Sequence[Row | None], reference: Row | None, quantity: Quantity, cells: Cells
) -> list[SheetCell]:
    if reference is not None:
        cells.footnotes.explain(f"Ratio: to {reference.impl if cells.baseline else 'the fastest'}.")
    texts = (ratio_text(row, reference, quantity) for row in rows)
    return [SheetCell(text) if text else NOTHING for text in texts]


def _ranks(rows: Sequence[Row | None], quantity: Quantity) -> list[SheetCell]:
    """Returns the ranks. Rows share one for as long as they tie with the first of that rank."""
    ranked = [row for row in rows if row is not None and quantity.of(row) is not None]
    ranks: list[int] = []
    for index, row in enumerate(ranked):
        shares = bool(ranks) and tied(row, ranked[ranks[-1] - 1], quantity)
        ranks.append(ranks[-1] if shares else index + 1)
    texts = [f"{rank}=" if ranks.count(rank) > 1 else str(rank) for rank in ranks]
    return [SheetCell(text, tone=Tone.FAINT) for text in texts] + [_BLANK] * (
        len(rows) - len(ranked)
    )
