"""Lays out `bench prove`, with a verdict for each implementation and operation."""

from collections import Counter
from collections.abc import Mapping, Sequence

from fieldbench.report import names
from fieldbench.report.layouts.cells import Cells
from fieldbench.report.sheet import NAME, NOTHING, Block, Column, Note, Sheet, SheetCell, Tone
from fieldbench.store.row import Row

Places = Mapping[str, Sequence[Row]]


def proofs(places: Places, cells: Cells) -> list[Sheet]:
    groups = {
        f"{subject}, {place}" if len(places) > 1 else subject: own
        for place, rows in places.items()
        for subject, own in names.grouped([r for r in rows if r.proof], names.subject).items()
    }
    if not groups:
        return []
    cells.footnotes.explain("A proof takes decode and encode as right: they are only tested.")
    ops = names.operations(row for rows in groups.values() for row in rows)
    blocks = []
    for heading, rows in groups.items():
        lines = []
        for impl, own in names.grouped(rows, lambda row: row.impl).items():
            by_op = {row.op: _cell(row, cells) for row in own}
            lines.append([SheetCell(impl), *(by_op.get(op, NOTHING) for op in ops)])
        blocks.append(Block(heading if len(groups) > 1 else "", lines))
    title = f"Proofs in {'fields' if len(groups) > 1 else next(iter(groups))}"
    return [Sheet(title, [NAME, *(Column(op, numeric=False) for op in ops)], blocks)]


def _cell(row: Row, cells: Cells) -> SheetCell:
    if row.proof == "refuted":
        return SheetCell("REFUTED", tone=Tone.BAD)
    return SheetCell(row.proof, marks=(cells.footnotes.mark(row.proof_reason),))


def proof_verdict(places: Places) -> list[Note]:
    """Returns the last lines on the proofs, if any was asked for."""
    rows = [row for own in places.values() for row in own if row.proof or row.proof_reason]
    outside = names.grouped([row for row in rows if not row.proof], lambda row: row.proof_reason)
    notes = [
        Note(f"{', '.join(names.operations(own))} ({reason})", lead="out of scope")
        for reason, own in outside.items()
    ]
    counts = Counter(row.proof for row in rows if row.proof)
    text = ", ".join(f"{counts[word]:,} {word}" for word in ("proved", "refuted", "open"))
    if counts.keys() == {"proved"}:
        return [*notes, Note(text, lead="proofs", tone=Tone.BEST)]
    return [*notes, Note(text, lead="NOT PROVED", tone=Tone.BAD)] if rows else []
