"""Writes the notes below the tables: findings, footnotes, and what could not be run."""

from collections.abc import Sequence
from typing import NamedTuple

from fieldbench.report import names
from fieldbench.report.sheet import Note, Tone
from fieldbench.store.row import ABSENT, FINDINGS, PASSED, Row

NEAR_FLOOR = 2  # times the cost of an empty call
NOISY, FLOOR = "~", "†"
_MOST_REASONS = 2


class Footnotes:
    """Hands out marks while tables are laid out, and then lists what they mean."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._by_impl = names.grouped(rows, lambda row: row.impl)
        self._numbers: dict[str, str] = {}
        self._noisy: list[str] = []
        self._floors: list[float] = []
        self.legend: list[str] = []  # sentences for the caption

    def explain(self, sentence: str) -> None:
        if sentence not in self.legend:
            self.legend.append(sentence)

    def mark(self, text: str) -> str:
        return self._numbers.setdefault(text, str(len(self._numbers) + 1))

    def for_figure(self, *rows: Row) -> tuple[str, ...]:
        """Returns the signs for a figure that was made from these rows."""
        noisy = [row.reason for row in rows if row.status == "noisy"]
        floors = [
            row.floor_ns
            for row in rows
            if row.ns is not None and row.floor_ns and row.ns < NEAR_FLOOR * row.floor_ns
        ]
        self._noisy += noisy
        self._floors += floors
        return (NOISY,) * bool(noisy) + (FLOOR,) * bool(floors)

    def for_notes(self, rows: Sequence[Row]) -> tuple[str, ...]:
        """Returns the numbers of the notes on one line's rows.

        A note on some of them says which.
        """
        passed = [row for row in rows if row.status in PASSED]
        noted = [(note, row) for row in passed for note in row.note.split("; ") if note]
        marks = []
        for note, pairs in names.grouped(noted, lambda pair: pair[0]).items():
            scope = _scope([row for _, row in pairs], passed)
            marks.append(self.mark(f"{scope}: {note}" if scope else note))
        return tuple(sorted(marks, key=int))

    def for_proofs(self, rows: Sequence[Row]) -> tuple[str, ...]:
        """Returns a footnote if any of one line's rows is proved, which says which are."""
        passed = [row for row in rows if row.status in PASSED]
        if not (proved := [row for row in passed if row.proof == "proved"]):
            return ()
        text, scope = "proved from its machine code", _scope(proved, passed)
        if any(_is_implied(row, proved) for row in passed if row.proof != "proved"):
            cells = ((names.subject(row), row.op, _places([row], passed)) for row in proved)
            scope = "; ".join(names.distinct(" ".join(cell).strip() for cell in cells))
        return (self.mark(f"{scope}: {text}" if scope else text),)

    def for_skips(self, rows: Sequence[Row]) -> tuple[str, ...]:
        """Returns one footnote for each implementation, with its counts over the whole run."""
        if not any(row.skipped for row in rows):
            return ()
        own = [row for row in self._by_impl[rows[0].impl] if row.skipped]
        checks = {(row.machine, row.platform, row.field, row.curve, row.op): row for row in own}
        skipped = sum(row.skipped or 0 for row in checks.values())
        cases = sum(row.cases or 0 for row in checks.values())
        text = (
            f"{rows[0].impl}, {names.listed(row.op for row in own)}: {skipped:,} skipped as "
            f"outside its declared limits, {cases:,} checked"
        )
        return (self.mark(text),)

    def notes(self) -> list[Note]:
        notes = [Note(text, number) for text, number in self._numbers.items()]
        if self._noisy:
            reasons = names.distinct(filter(None, self._noisy))
            why = reasons[0] if len(reasons) == 1 else "the machine was too busy for a sure figure"
            notes.append(Note(f"noisy: {why}", NOISY))
        if self._floors:
            text = (
                f"under {NEAR_FLOOR} times the cost of an empty call ({max(self._floors):.2g} ns), "
                "so the call itself is much of the figure"
            )
            notes.append(Note(text, FLOOR))
        return notes


def findings(rows: Sequence[Row]) -> list[Note]:
    """Returns a line for each failure, and for each status that this version does not know."""
    failed = [row for row in rows if row.status not in (*PASSED, *ABSENT)]
    notes = []
    for (status, impl, reason, subject), own in names.grouped(
        failed, lambda row: (row.status, row.impl, row.reason, names.subject(row))
    ).items():
        where = f"{impl}, {subject} {', '.join(names.operations(own))}".rstrip()
        if places := _places(own, rows):
            where += f" ({places})"
        text = f"{where}: {reason}" if reason else where
        if status in FINDINGS:
            notes.append(Note(text, lead=status.upper(), tone=Tone.BAD))
        else:
            notes.append(Note(text, lead=status))
    return notes


class _Absence(NamedTuple):
    library: str
    who: str
    reasons: str

    def general_reasons(self) -> str:
        """Returns the reasons without the library's own variable, so that others can share them."""
        variable = "FIELDBENCH_" + self.library.upper().replace("-", "_")
        return self.reasons.replace(variable, "FIELDBENCH_<LIBRARY>")


def absences(rows: Sequence[Row]) -> list[Note]:
    """Returns a line for each library and status. Libraries with the same reason share one."""
    libraries = names.grouped(rows, lambda row: row.library)
    notes = []
    for status in ABSENT:
        entries = [
            _Absence(library, _who(absent, own), _reasons(absent))
            for library, own in sorted(libraries.items())
            if (absent := [row for row in own if row.status == status])
        ]
        for general, same in names.grouped(entries, _Absence.general_reasons).items():
            who = ", ".join(entry.who for entry in same)
            reasons = general if len(same) > 1 else same[0].reasons
            notes.append(Note(f"{who}: {reasons}" if reasons else who, "", status, Tone.FAINT))
    return notes


def _reasons(rows: Sequence[Row]) -> str:
    reasons = names.distinct(row.reason for row in rows if row.reason)
    if len(reasons) > _MOST_REASONS:
        return f"{reasons[0]}; {len(reasons) - 1} more reasons are in the CSV"
    return "; ".join(reasons)


def _who(absent: Sequence[Row], library: Sequence[Row]) -> str:
    """Returns the library or those of its implementations that are meant, and any scope."""
    impls = names.distinct(row.impl for row in absent)
    own = [row for row in library if row.impl in impls]
    who = absent[0].library if len(own) == len(library) else names.listed(impls, 3)
    if len(absent) == len(own):
        return who
    return f"{who} ({_scope(absent, own) or 'in part'})"


def _scope(some: Sequence[Row], every: Sequence[Row]) -> str:
    """Returns what sets `some` of the rows apart from the others."""
    subjects = names.subjects(some)
    there = [row for row in every if names.subject(row) in subjects]
    parts = []
    if len(there) < len(every):
        parts.append(names.listed(subjects))
    if len(names.operations(some)) < len(names.operations(there)):
        parts.append(names.listed(names.operations(some)))
    parts.append(_places(some, there))
    return "; ".join(filter(None, parts))


def _is_implied(row: Row, some: Sequence[Row]) -> bool:
    """Returns whether lists of those rows' subjects, operations and places take this one in."""
    columns = ("field", "op", "machine", "platform")
    return all(getattr(row, key) in {getattr(other, key) for other in some} for key in columns)


def _places(some: Sequence[Row], every: Sequence[Row]) -> str:
    parts = []
    for column in ("machine", "platform"):
        own = names.distinct(getattr(row, column) for row in some)
        if len(own) < len({getattr(row, column) for row in every}):
            parts.append(names.listed(own))
    return ", ".join(parts)
