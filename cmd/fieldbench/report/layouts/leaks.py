"""Lays out `bench check --constant-time`, with a verdict for each implementation and operation."""

from collections import Counter
from collections.abc import Mapping, Sequence

from fieldbench.report import names
from fieldbench.report.layouts.cells import Cells
from fieldbench.report.sheet import NAME, NOTHING, Block, Column, Note, Sheet, SheetCell, Tone
from fieldbench.store.row import Row

Places = Mapping[str, Sequence[Row]]


def _tested(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row.leak_test != "untested" or row.leak_reason]


def leak_tests(places: Places, cells: Cells) -> list[Sheet]:
    sheets = []
    for kind, on_curves in (("fields", False), ("curves", True)):
        groups = {
            f"{subject}, {place}" if len(places) > 1 else subject: own
            for place, rows in places.items()
            for subject, own in names.grouped(_tested(rows), names.subject).items()
            if bool(own[0].curve) == on_curves
        }
        ops = names.operations(row for rows in groups.values() for row in rows)
        blocks = [
            Block(heading if len(groups) > 1 else "", _lines(rows, ops, cells))
            for heading, rows in groups.items()
        ]
        if groups:
            title = f"Leak test of {kind if len(groups) > 1 else next(iter(groups))}"
            sheets.append(Sheet(title, [NAME, *(Column(op, numeric=False) for op in ops)], blocks))
    return sheets


def _lines(rows: Sequence[Row], ops: Sequence[str], cells: Cells) -> list[list[SheetCell]]:
    return [
        [SheetCell(impl), *(_cell(next((r for r in own if r.op == op), None), cells) for op in ops)]
        for impl, own in names.grouped(rows, lambda row: row.impl).items()
    ]


def _cell(row: Row | None, cells: Cells) -> SheetCell:
    if row is None:
        return NOTHING
    if row.leak_test == "untested":
        return SheetCell("untested", marks=(cells.footnotes.mark(row.leak_reason),))
    if row.leak_test == "passed":
        return SheetCell("passed")
    if row.constant_time == "no":
        cells.footnotes.explain("In small letters, leaks: it is declared variable-time.")
        return SheetCell("leaks", tone=Tone.FAINT)
    return SheetCell("LEAKS", tone=Tone.BAD)


def leak_verdict(places: Places) -> list[Note]:
    """Returns a last line on the leak test, if there was one."""
    rows = [row for own in places.values() for row in _tested(own)]
    counts = Counter(row.leak_test for row in rows)
    text = f"{counts['passed']:,} passed, {counts['leaks']:,} leak, {counts['untested']:,} untested"
    if broken := sum(row.breaks_its_claim for row in rows):
        text += f"; of those that leak, {broken:,} declared constant time"
        return [Note(text, lead="LEAKS", tone=Tone.BAD)]
    return [Note(text, lead="leak test")] if rows else []
