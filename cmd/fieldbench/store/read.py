"""Loads a result file, as fieldbench wrote it or as a spreadsheet saved it again."""

import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from statistics import median
from typing import TYPE_CHECKING, Any

from fieldbench.errors import InputError
from fieldbench.files import PathLike, Table, read_table
from fieldbench.store.cells import decimal_marks, parse_number, unprotect
from fieldbench.store.frame import DEFAULTS, DTYPES, INTEGER, REAL, SAMPLES, TEXT, frame_of
from fieldbench.store.row import FORMAT_VERSION, LEAK_TESTS, MODES, REQUIRED, STATUSES

if TYPE_CHECKING:
    from pandas import DataFrame

_NEVER_EMPTY = ("format_version", "impl", "status")
_KEYWORDS = ("mode", "status", "constant_time", "leak_test", "proof", "canonical", "cycles_source")
_KNOWN_WORDS = {*STATUSES, *MODES, *LEAK_TESTS, "yes", "no", "unknown"}
_KNOWN_WORDS |= {"counter", "estimate", "model"}
_NO_NUMBER = frozenset(("", "-", "–", "—", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"))


def load(path: PathLike) -> "DataFrame":
    """Returns the rows of a saved run, typed as by `to_frame`.

    Unknown columns are kept, as text.
    """
    table = read_table(path, [REQUIRED, ("format_version",)])
    mark = _decimal_mark(table)
    _require_format(path, table, mark)
    records = []
    for line, cells in table.records:
        try:
            records.append(_record(cells, mark))
        except ValueError as error:
            raise InputError(f"{path}, line {line}: {error}.") from None
    return frame_of(records, [name for name in table.columns if name not in DTYPES])


def _require_format(path: PathLike, table: Table, mark: str | None) -> None:
    """Refuses an unknown format before all else, since a newer one may have other columns."""
    for line, cells in table.records:
        try:
            version = parse_number(cells["format_version"], mark)
        except ValueError:
            continue  # reported with the rest of its row
        if version != FORMAT_VERSION:
            advice = "Upgrade it." if version > FORMAT_VERSION else "Is this a saved run?"
            raise InputError(
                f"{path}, line {line}: the result format is {version}, and this fieldbench reads "
                f"format {FORMAT_VERSION}. {advice}"
            )
    if missing := [name for name in REQUIRED if name not in table.columns]:
        raise InputError(
            f"{path} lacks the columns {', '.join(missing)}. "
            "Give a file that `bench --out` or `fieldbench.save` wrote."
        )
    if not table.records:
        raise InputError(f"{path} has a header but no rows. Is the file cut short?")


def _decimal_mark(table: Table) -> str | None:
    """Returns the file's decimal mark, if its numbers show one.

    `samples` is no evidence: to a spreadsheet it is text, and so keeps its points.
    """
    numeric = [name for name in table.columns if DTYPES.get(name) in (REAL, INTEGER)]
    marks = decimal_marks(cells[name] for _, cells in table.records for name in numeric)
    if len(marks) == 1:
        return marks.pop()
    return "." if table.delimiter == "," and not marks else None


def _record(cells: Mapping[str, str], mark: str | None) -> dict[str, Any]:
    record = {}
    for name, cell in cells.items():
        if not cell and name in _NEVER_EMPTY:
            raise ValueError(f"{name} is empty. Fill it in or remove the line")
        try:
            record[name] = _value(name, cell, mark)
        except ValueError as error:
            raise ValueError(f"{name} {cell[:40]!r} {error}") from None
    record["library"] = record.get("library") or record["impl"].partition("/")[0]
    # macOS and some editors spell an accent as a character of its own.
    record["machine"] = unicodedata.normalize("NFC", record["machine"])
    _require_consistent(record)
    return record


def _value(name: str, cell: str, mark: str | None) -> Any:
    dtype = DTYPES.get(name, TEXT)
    if dtype == TEXT:
        if name == "date":
            return _date(unprotect(cell))
        if name in _KEYWORDS and cell.lower() in _KNOWN_WORDS:
            return cell.lower()
        return unprotect(cell) or DEFAULTS.get(name, "")
    if cell.lower() in _NO_NUMBER and name not in _NEVER_EMPTY:
        return DEFAULTS[name]
    if dtype == SAMPLES:
        if cell.startswith("(") and cell.endswith(")"):  # as a frame's own `to_csv` writes them
            cell = cell[1:-1].replace(",", " ")
        return tuple(float(parse_number(part.replace(",", "."), ".")) for part in cell.split())
    return _integer(cell, mark) if dtype == INTEGER else float(parse_number(cell, mark))


def _date(cell: str) -> str:
    """Returns an instant as fieldbench spells it, so that dates sort. Other text stays as it is."""
    with suppress(ValueError, OverflowError):
        if (instant := datetime.fromisoformat(cell)).tzinfo:
            return instant.astimezone(UTC).isoformat().replace("+00:00", "Z")
    return cell


def _integer(cell: str, mark: str | None) -> int:
    if cell.startswith("-") and cell[1:2].isdigit():
        return -_integer(cell[1:], mark)
    number = parse_number(cell, mark)
    if number != int(number) or number >= 2**63:
        raise ValueError("is not a whole number below 2^63")
    if int(number.as_tuple().exponent) > 0 and number >= 10**11:
        raise ValueError("has lost digits in a spreadsheet. Use the original file")
    return int(number)


def _require_consistent(record: Mapping[str, Any]) -> None:
    """Refuses a time that is far from its samples.

    A spreadsheet that expects decimal commas reads 12.345 as 12345, and saves it so.
    """
    ns, samples = record.get("ns"), record.get("samples")
    if ns and samples and not ns / 100 < median(samples) < ns * 100:
        raise ValueError(
            f"ns is {ns:g} but its samples are near {median(samples):g}. A spreadsheet may have "
            "misread the decimal point: import the original file with English number formats"
        )
