"""Spells and parses the text and numbers in the cells of a result file."""

import re
from collections.abc import Iterable
from decimal import Decimal

_FORMULA = re.compile(r"'*\s*[=+\-@]")
_SPACING = re.compile(r"(?<=\d)[ \u00a0\u202f'’](?=\d{3}(?!\d))")
_AMBIGUOUS = re.compile(r"\+?[1-9]\d{0,2}[.,]\d{3}")
_SPELLINGS = {
    point: re.compile(
        rf"\+?(?=[{point}]?\d)(\d*|[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}})"
        rf"(?:[{point}](\d*))?([eE][+-]?\d{{1,2}})?",
        re.ASCII,
    )
    for point, group in (".,", ",.")
}


def protect(text: str) -> str:
    """Puts an apostrophe before text that a spreadsheet would take as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def unprotect(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """Returns the decimal marks of those cells that can be read in one way only."""
    marks: set[str] = set()
    for cell in set(cells):
        readings = _readings(cell)
        if len(readings) == 1:
            marks.update(readings)
    return marks


def parse_number(cell: str, mark: str | None) -> Decimal:
    """Returns a number that is not negative.

    `mark` is the file's decimal mark, and settles 1,234.
    """
    readings = _readings(cell)
    if not readings:
        raise ValueError("is not a number of zero or more")
    if not _AMBIGUOUS.fullmatch(cell):
        return next(iter(readings.values()))
    if mark is None:
        raise ValueError(
            f"could be {' or '.join(map(str, readings.values()))}. "
            "Save the file with one decimal mark and no thousands separators"
        )
    return readings[mark]


def _readings(cell: str) -> dict[str, Decimal]:
    """Returns the cell's value under each decimal mark that makes sense of it."""
    readings = {}
    for mark, spelling in _SPELLINGS.items():
        if match := spelling.fullmatch(_SPACING.sub("", cell)):
            whole, fraction, exponent = match.groups("")
            readings[mark] = Decimal(f"0{re.sub('[.,]', '', whole)}.{fraction}{exponent}")
    return readings
