"""Finds the rows of one machine and platform by subject, operation, mode and implementation."""

from collections.abc import Sequence

from fieldbench.report import names
from fieldbench.report.quantities import has_figure
from fieldbench.store.row import PASSED, Row


class Grid:
    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self._cells = names.grouped(rows, lambda row: (names.subject(row), row.op, row.impl))

    def find(self, subject: str, op: str, mode: str, impl: str) -> Row | None:
        """Returns the cell's row.

        A wrong result, or a failure before timing, stands for both modes.
        """
        rows = self._cells.get((subject, op, impl), [])
        for row in rows:
            if row.status == "wrong" or (not row.mode and row.status not in PASSED):
                return row
        return next((row for row in rows if row.mode == mode), None)

    def column(self, subject: str, op: str, mode: str) -> list[Row | None]:
        """Returns what `find` gives for each implementation that has the operation."""
        return [
            self.find(*key[:2], mode, key[2]) for key in self._cells if key[:2] == (subject, op)
        ]


def timings(rows: Sequence[Row]) -> list[tuple[str, str]]:
    """Returns the pairs of mode and operation that need a place in a table, in the usual order."""
    pairs = {(row.mode, row.op) for row in rows if row.mode or has_figure(row)}
    placed = {op for _, op in pairs}
    pairs |= {("", row.op) for row in rows if row.op not in placed}
    return [
        (mode, op)
        for mode in names.modes(rows)
        for op in names.operations(rows)
        if (mode, op) in pairs
    ]
