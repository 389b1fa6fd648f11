"""Chooses the tables that suit the rows. A layout is a pure function of them."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from fieldbench.errors import InputError
from fieldbench.report import names, remarks
from fieldbench.report.caption import caption
from fieldbench.report.grid import Grid
from fieldbench.report.layouts.cells import Cells
from fieldbench.report.layouts.checks import checks, verdict
from fieldbench.report.layouts.genus import compares_genera, genus
from fieldbench.report.layouts.leaks import leak_tests, leak_verdict
from fieldbench.report.layouts.paper import paper
from fieldbench.report.layouts.places import by_place
from fieldbench.report.layouts.proofs import proof_verdict, proofs
from fieldbench.report.layouts.ranking import ranking
from fieldbench.report.layouts.transfers import transfers
from fieldbench.report.quantities import OPERATIONS, has_figure, is_named, quantities
from fieldbench.report.sheet import Note, Report, Sheet
from fieldbench.store.row import ABSENT, PASSED, Row

Places = Mapping[str, Sequence[Row]]


def lay_out(rows: Sequence[Row], baseline: str | None = None) -> Report:
    rows = names.as_shown(rows)
    ran = [row for row in rows if row.status not in ABSENT]
    places = names.by_place(ran)
    measured, checked = _measured_and_checked(places)
    notes = remarks.findings(rows)
    if baseline is not None and measured:
        require_named(baseline, rows)
        if not any(is_named(row, baseline) and has_figure(row) for row in ran):
            notes.append(Note(f"The baseline, {baseline}, has no figure to take ratios to."))
            baseline = None

    cells = Cells(remarks.Footnotes(ran), baseline)
    sheets = _tables(measured, cells) + transfers(measured, cells) + checks(checked, cells)
    sheets += leak_tests(checked, cells) + proofs(checked, cells)
    if not sheets:
        notes.append(Note("Nothing was run."))
    notes += cells.footnotes.notes() + remarks.absences(rows)
    if checked and not measured:
        notes += [verdict(checked), *leak_verdict(checked), *proof_verdict(checked)]
    label = "-".join([*names.subjects(ran), *names.operations(ran)])
    moduli = names.subjects(row for row in rows if not row.curve)
    return Report(sheets, notes, caption(places, cells.footnotes.legend), label, moduli)


def _measured_and_checked(places: Places) -> tuple[Places, Places]:
    """Returns the rows for the tables of figures, and those for the table of checks.

    Failures go with the figures if there are any. A check alone shows only if not also timed.
    """
    if not any(has_figure(row) for rows in places.values() for row in rows):
        return {}, places
    measured, checked = {}, {}
    for place, rows in places.items():
        if shown := [row for row in rows if has_figure(row) or row.status not in PASSED]:
            measured[place] = shown
        cells = {(row.field, row.curve, row.op, row.impl) for row in shown}
        if rest := [row for row in rows if (row.field, row.curve, row.op, row.impl) not in cells]:
            checked[place] = rest
    return measured, checked


def _tables(places: Places, cells: Cells) -> list[Sheet]:
    rows = [row for own in places.values() for row in own]
    if not rows:
        return []
    if len(places) > 1 or any(quantity in OPERATIONS for quantity in quantities(rows)):
        return by_place(places, cells)
    if len({(row.field, row.curve, row.op) for row in rows}) == 1:
        return [ranking(Grid(rows), cells)]
    if compares_genera(rows):
        return genus(Grid(rows), cells)
    return paper(Grid(rows), cells)


def require_named(baseline: str, rows: Sequence[Row]) -> None:
    if not any(is_named(row, baseline) for row in rows):
        impls = names.distinct(row.impl for row in rows)
        nearest = get_close_matches(baseline, impls, n=1, cutoff=0)[0]
        raise InputError(
            f"the baseline {baseline!r} is not among the rows. Did you mean {nearest}?"
        )
