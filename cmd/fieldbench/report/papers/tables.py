"""A defined table, laid out from the rows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from fieldbench.catalog import figures
from fieldbench.catalog.typeset import Typeset
from fieldbench.report import names, remarks
from fieldbench.report.caption import caption
from fieldbench.report.layouts.cells import leaders
from fieldbench.report.papers import cells
from fieldbench.report.papers.readings import Reading, Readings
from fieldbench.report.quantities import TIME
from fieldbench.report.remarks import Footnotes
from fieldbench.report.sheet import Block, Column, Note, Report, Sheet, SheetCell, Tone
from fieldbench.store.row import FINDINGS, Row

METHOD = (
    "Every implementation was checked against an oracle first. A time is the median over restarts "
    "of short interleaved samples, and ends at its first uncertain digit."
)
_MOST_NAMES = 48

Line = list[tuple[SheetCell, str | None]]  # each cell with its unit; None if it has no figure


def lay_out(table: figures.Table, readings: Readings) -> Report:
    footnotes = Footnotes([])
    sheets: list[Sheet] = []
    title = titled(table.name, table.title)
    for columns, blocks in groupby(table.blocks, lambda block: block.columns):
        filled = [(block, _lines(block, readings, footnotes, table.brief)) for block in blocks]
        sheets.append(_sheet(title + " (continued)" * bool(sheets), columns, filled))
    measured = (block for block in table.blocks if not block.published)
    shown = [readings.read(f) for block in measured for line in block.figures for f in line]
    notes = [*findings(table.needs(), readings), *footnotes.notes()]
    if any(cells.CONSTANT_TIME in c.marks for sheet in sheets for c in _every_cell(sheet)):
        notes.append(Note("constant time, as declared; the others may not be", cells.CONSTANT_TIME))
    method, *places = small_print(shown, footnotes)
    source = ["Source: " + table.source + "."] * bool(table.source)
    return Report(sheets, notes, [method, *source, *table.notes, *places], table.name)


def titled(name: str, title: str) -> str:
    """Returns the title after the table's ID. LaTeX leaves that out, and makes it the label."""
    return Typeset.of((f"{name}: ", "")) + title


def findings(needs: Iterable[figures.Need], readings: Readings) -> list[Note]:
    """Returns the failures, also of routes that another one stands in for."""
    rows = names.distinct(row for need in needs for row in readings.candidates(need))
    return remarks.findings([row for row in rows if row.status in FINDINGS])


def small_print(shown: Sequence[Reading], footnotes: Footnotes) -> list[str]:
    """Returns the method, then each machine with its compilers, then what was measured."""
    rows = names.distinct(row for reading in shown for row in reading.rows)
    if not rows:
        return ["None of the figures is in this run."]
    timed = any(map(TIME.of, rows))
    legend = [METHOD if timed else METHOD.partition(" A time")[0], *footnotes.legend]
    places = names.grouped(rows, lambda row: row.platform)
    impls = sorted({row.impl.partition("@")[0] for row in rows})
    days = sorted({row.date[:10] for row in rows} - {""})
    when = f" on {' to '.join(names.distinct([days[0], days[-1]]))}" if days else ""
    return [*caption(places, legend), f"Measured{when}: {names.listed(impls, _MOST_NAMES)}."]


def _every_cell(sheet: Sheet) -> Iterable[SheetCell]:
    return (cell for block in sheet.blocks for line in block.lines for cell in line)


def _lines(
    block: figures.Block, readings: Readings, footnotes: Footnotes, brief: bool
) -> list[Line]:
    if block.published:
        return [
            [
                (cells.published(f, footnotes, brief), cells.unit_of(f) if f.published else None)
                for f in line
            ]
            for line in block.figures
        ]
    read = [list(map(readings.read, line)) for line in block.figures]
    lines: list[Line] = [
        [
            (cells.measured(f, r, footnotes, brief), cells.unit_of(f) if r.value else None)
            for f, r in zip(line, own, strict=True)
        ]
        for line, own in zip(block.figures, read, strict=True)
    ]
    if block.rank:
        for index in range(len(block.columns)):
            ranked = _ranked([line[index][0] for line in lines], [own[index] for own in read])
            for line, cell in zip(lines, ranked, strict=True):
                line[index] = cell, line[index][1]
    return lines


def _ranked(column: Sequence[SheetCell], read: Sequence[Reading]) -> list[SheetCell]:
    """Returns the cells of rivals.

    The fastest that takes one value at a time stands out. Rivals may differ in constant time, so
    each says if it has it.
    """
    rows = [reading.rows[0] if len(reading.rows) == 1 else None for reading in read]
    rivals = [None if row and names.is_batch(row) else row for row in rows]
    quantity = next((reading.quantity for reading in read if reading.value), TIME)
    ranked = []
    for cell, row, leads in zip(column, rows, leaders(rivals, quantity), strict=True):
        marks = cell.marks + (cells.CONSTANT_TIME,) * _is_constant_time(row)
        ranked.append(replace(cell, marks=marks, tone=Tone.BEST if leads else cell.tone))
    return ranked


def _is_constant_time(row: Row | None) -> bool:
    return row is not None and row.constant_time == "yes" and not row.breaks_its_claim


def _sheet(
    title: str,
    headings: Sequence[figures.Heading],
    filled: Sequence[tuple[figures.Block, list[Line]]],
) -> Sheet:
    """Returns the table's sheet.

    Units stand above the columns if they can, else beside the rows, else in the cells.
    """
    lines = [line for _, own in filled for line in own]
    down = [_one_unit(column) for column in zip(*lines, strict=True)]
    above = None not in down
    beside = not above and all(_one_unit(line) is not None for line in lines)
    columns = [Column("", numeric=False, pinned=True, elastic=True)]
    columns += [Column("unit", numeric=False, pinned=True)] * beside
    for heading, unit in zip(headings, down, strict=True):
        columns.append(Column(heading.label, (unit or "") * above, heading.group))

    def spelled(label: str, line: Line) -> list[SheetCell]:
        left = [SheetCell(label), *[SheetCell(_one_unit(line) or "", tone=Tone.FAINT)] * beside]
        return left + [cell if above or beside else _with_unit(cell, unit) for cell, unit in line]

    blocks = [
        Block(
            ("Published" + ", " * bool(block.heading)) * block.published + block.heading,
            [spelled(row.label, line) for row, line in zip(block.rows, own, strict=True)],
        )
        for block, own in filled
    ]
    return Sheet(title, columns, blocks)


def _one_unit(line: Iterable[tuple[SheetCell, str | None]]) -> str | None:
    units = {unit for _, unit in line if unit is not None}
    return None if len(units) > 1 else "".join(units)


def _with_unit(cell: SheetCell, unit: str | None) -> SheetCell:
    short = "instr." if unit == "instructions" else unit
    return replace(cell, detail=f"{short} {cell.detail}".strip()) if unit else cell
