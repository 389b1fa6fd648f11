"""Lays out rows without figures, with a status for each implementation and operation."""

from collections.abc import Mapping, Sequence

from fieldbench.report import names
from fieldbench.report.layouts.cells import Cells, status
from fieldbench.report.sheet import NAME, NOTHING, Block, Column, Note, Sheet, SheetCell, Tone
from fieldbench.store.row import FINDINGS, PASSED, Row


def checks(places: Mapping[str, Sequence[Row]], cells: Cells) -> list[Sheet]:
    sheets = []
    for kind, on_curves in (("fields", False), ("curves", True)):
        groups = {
            f"{subject}, {place}" if len(places) > 1 else subject: own
            for place, rows in places.items()
            for subject, own in names.grouped(rows, names.subject).items()
            if bool(own[0].curve) == on_curves
        }
        if groups:
            cells.footnotes.explain("The numbers are cases held against the reference arithmetic.")
            sheets.append(_sheet(kind, groups, cells))
    return sheets


def verdict(places: Mapping[str, Sequence[Row]]) -> Note:
    """Returns how many checks passed. A check is one operation of one implementation."""
    outcomes = [
        _outcome(own)
        for rows in places.values()
        for own in names.grouped(
            rows, lambda row: (row.field, row.curve, row.op, row.impl)
        ).values()
    ]
    total = f"{len(outcomes):,} check{'s' * (len(outcomes) != 1)}"
    if failed := sum(row.status not in PASSED for row in outcomes):
        return Note(f"{failed:,} of {total}", lead="FAILED", tone=Tone.BAD)
    cases = sum(row.cases or 0 for row in outcomes)
    return Note(f"{total}, {cases:,} cases", lead="passed", tone=Tone.BEST)


def _sheet(kind: str, groups: Mapping[str, Sequence[Row]], cells: Cells) -> Sheet:
    ops = names.operations(row for rows in groups.values() for row in rows)
    blocks = []
    for heading, rows in groups.items():
        lines = []
        for impl, own in names.grouped(rows, lambda row: row.impl).items():
            failed = any(row.status in FINDINGS for row in own)
            marks = cells.footnotes.for_notes(own)
            name = SheetCell(impl, marks=marks, tone=Tone.BAD if failed else Tone.PLAIN)
            lines.append(
                [name, *(_cell([row for row in own if row.op == op], cells) for op in ops)]
            )
        blocks.append(Block(heading if len(groups) > 1 else "", lines))
    title = f"Check of {kind if len(groups) > 1 else next(iter(groups))}"
    return Sheet(title, [NAME, *(Column(op, numeric=False) for op in ops)], blocks)


def _outcome(rows: Sequence[Row]) -> Row:
    return next((row for row in rows if row.status not in PASSED), rows[0])


def _cell(rows: Sequence[Row], cells: Cells) -> SheetCell:
    if not rows:
        return NOTHING
    row = _outcome(rows)
    if row.status not in PASSED:
        return status(row)
    detail = "" if row.cases is None else f"{row.cases:,}"
    if row.skipped:
        cells.footnotes.explain("Skipped cases lie outside an implementation's declared limits.")
        detail += f" ({row.skipped:,} skipped)"
    return SheetCell("untested" if row.cases == 0 else "ok", detail.strip())
