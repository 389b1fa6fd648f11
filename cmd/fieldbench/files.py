"""Reads files as people and spreadsheets save them, and writes files safely."""

import codecs
import csv
import io
import logging
import os
import re
import secrets
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from fieldbench.errors import InputError

MAX_BYTES = 256 * 2**20
DELIMITERS = ",;\t"
HEADER_WITHIN = 200  # lines from the top

# A file with a byte order mark is in the encoding that the mark names; any other is in the first
# of these that fits. Statistical detectors would not do, since they misread short files.
_UNMARKED_ENCODINGS = ("utf-8", "cp1252")
_EMPTY_UTF16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)  # The library takes these for cp1252.
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NOT_TEXT = re.compile(r"[\x00-\x06\x0e-\x19]")
_STREAM = re.compile(r"/dev/std(out|err)|/(?:dev|proc/self)/fd/(\d+)")

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # We raise our own error.

PathLike = str | os.PathLike[str]
Record = tuple[int, dict[str, str]]


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]  # the set of columns that was matched, as the caller gave it
    columns: tuple[str, ...]  # every named column of the file, in lower case
    delimiter: str
    records: list[Record]  # line number, and stripped text by column


def read_text(path: PathLike) -> str:
    """Returns the file's text, with LF line ends and no byte order mark."""
    return decode(read_bytes(path), path)


def decode(data: bytes, path: PathLike) -> str:
    """Returns what `read_text` does, of a file that is already read."""
    if data.startswith(_WORKBOOK_MARKS):
        raise InputError(f"{path} is a workbook or an archive, not text. Save it as CSV.")
    text = data.decode() if data.isascii() else _unicode(data)  # Every start reads ASCII files.
    if text is None or _NOT_TEXT.search(text):
        raise InputError(
            f"{path} is binary, cut short or in an unknown encoding. Save it as UTF-8 text."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def _unicode(data: bytes) -> str | None:
    """Returns the text, or None if it is not in the encoding that it should be in."""
    from bs4.dammit import UnicodeDammit  # slow to import

    if data in _EMPTY_UTF16:
        return ""
    decoded = UnicodeDammit(data, user_encodings=_UNMARKED_ENCODINGS)
    text, marked = decoded.unicode_markup or "", decoded.detector.sniffed_encoding
    promised = (marked,) if marked else _UNMARKED_ENCODINGS
    known = decoded.original_encoding in promised and not decoded.contains_replacement_characters
    return text if known or not text else None


def read_bytes(path: PathLike) -> bytes:
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the path.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Name a file in it.") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES >> 20} MB. Split it.")
    return data


def read_table(path: PathLike, headers: Sequence[Sequence[str]]) -> Table:
    """Returns the CSV table whose header has all the columns, in lower case, of one of `headers`.

    Whatever stands above the header is skipped, as are blank lines, `#` comments, Markdown's
    code fences, repeats of the header and columns without a name. There may be no records.
    """
    return parse_table(read_text(path), path, headers)


def parse_table(text: str, path: PathLike, headers: Sequence[Sequence[str]]) -> Table:
    """Returns what `read_table` does, of a file that is already read."""
    if not text.strip():
        raise InputError(f"{path} is empty. Expected a CSV file with {_describe(headers)}.")
    lines = io.StringIO(text.replace("\N{NO-BREAK SPACE}", " ")).readlines()
    if re.match(r'\s*(\[\s*)?\{\s*"', text):
        raise InputError(f"{path} is JSON, and only CSV can be read. Save it as CSV.")
    start, delimiter, names, header = _find_header(path, lines, headers)
    columns = tuple(filter(None, names))
    for name in columns:
        if columns.count(name) > 1:
            raise InputError(f"{path}, line {start}: two columns are named {name!r}. Rename one.")
    rows = [
        (line, cells)
        for line, cells in _split(path, lines, start, delimiter)
        if any(cells) and not _is_comment(cells, names) and _names(cells) != names
    ]
    # A last column without a name, such as pandas' index, is full. A stray separator fills none.
    for column in range(len(names), len(_cells(lines[start - 1], delimiter))):
        if not all(any(cells[column : column + 1]) for _, cells in rows):
            break
        names.append("")
    records = [(line, _record(f"{path}, line {line}", names, cells)) for line, cells in rows]
    return Table(tuple(header), columns, delimiter, records)


def _find_header(
    path: PathLike, lines: list[str], headers: Sequence[Sequence[str]]
) -> tuple[int, str, list[str], Sequence[str]]:
    """Returns the header's line number, delimiter and names, and the set that it matches."""
    hint, best = "", 0.5
    for number, line in enumerate(lines[:HEADER_WITHIN], 1):
        for delimiter in DELIMITERS:
            names = _names(_cells(line, delimiter))
            for header in headers:
                missing = [name for name in header if name not in names]
                if not missing:
                    return number, delimiter, names, header
                if (share := 1 - len(missing) / len(header)) > best:
                    hint, best = f" Line {number} lacks {', '.join(missing)}.", share
    raise InputError(
        f"{path} has no header line with {_describe(headers)}, "
        f"separated by commas, semicolons or tabs.{hint}"
    )


def _cells(line: str, delimiter: str) -> list[str]:
    shortened = line[: csv.field_size_limit()]
    return next(csv.reader([shortened], delimiter=delimiter, skipinitialspace=True))


def _describe(headers: Sequence[Sequence[str]]) -> str:
    whole = [h for h in headers if not any(set(h) < set(other) for other in headers)]
    return "the columns " + " or ".join(",".join(header) for header in whole)


def _names(cells: list[str]) -> list[str]:
    names = ["_".join(cell.lstrip("\ufeff").lower().split()) for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names


def _split(
    path: PathLike, lines: list[str], start: int, delimiter: str
) -> Iterator[tuple[int, list[str]]]:
    """Yields the rows below line `start`, each with the number of its first line."""
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: {error}. Is the file cut short, or a quotation mark astray?"
        ) from None


def _is_comment(cells: list[str], names: list[str]) -> bool:
    return cells[0].startswith(("#", "```")) and (len(cells) < len(names) or not any(cells[1:]))


def _record(where: str, names: list[str], cells: list[str]) -> dict[str, str]:
    counts = f"{where}: {len(cells)} of the header's {len(names)} cells"
    if len(cells) < len(names):
        raise InputError(f"{counts}. Is the file cut short? Complete or remove the line.")
    if any(cells[len(names) :]):
        raise InputError(
            f"{where}: {len(cells)} cells, but the header has {len(names)}. "
            "Put quotation marks round a cell that holds the separator."
        )
    return {name: cell for name, cell in zip(names, cells, strict=False) if name}


def ensure_writable(path: PathLike) -> None:
    """Raises the InputError that `write_atomically` would, and leaves nothing behind."""
    try:
        if (descriptor := _descriptor(path)) is not None:
            os.write(descriptor, b"")
        elif (target := _regular_target(path)) is not None:
            _create_beside(target).unlink()
    except OSError as error:
        raise _unwritable(path, error) from None


def is_replaceable(path: PathLike) -> bool:
    """Returns whether a second write would replace the first, and not follow it as in a pipe."""
    return _descriptor(path) is None and (Path(path).is_file() or not Path(path).exists())


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """Writes the content in one step.

    Readers see the old file or the new one. Devices, pipes and streams are written directly.
    """
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    try:
        if (descriptor := _descriptor(path)) is not None:
            with os.fdopen(descriptor, "wb", closefd=False) as stream:
                stream.write(data)
        elif (target := _regular_target(path)) is not None:
            _replace(target, data)
        else:
            Path(path).write_bytes(data)
    except BrokenPipeError:
        pass  # The reader has all that it wants.
    except OSError as error:
        raise _unwritable(path, error) from None


def _descriptor(path: PathLike) -> int | None:
    """Returns the open stream that `path` names.

    Opening it again would truncate a redirected file.
    """
    match = _STREAM.fullmatch(str(Path(path)))
    if match is None:
        return None
    return int(match[2]) if match[2] else {"out": 1, "err": 2}[match[1]]


def _regular_target(path: PathLike) -> Path | None:
    """Returns the file to replace, behind any symbolic links; None for a device or a pipe."""
    if os.fspath(path).endswith(os.sep) or Path(path).is_dir():
        raise InputError(f"cannot write {path}: it is a folder. Name a file in it.")
    try:
        mode = Path(path).stat().st_mode
    except FileNotFoundError:
        return Path(path).resolve()
    if not os.access(path, os.W_OK):
        raise InputError(f"cannot write {path}: it is read-only. Choose another path.")
    return Path(path).resolve() if stat.S_ISREG(mode) else None


def _create_beside(target: Path) -> Path:
    draft = target.with_name(f".fieldbench-{secrets.token_hex(6)}.tmp")
    draft.touch(exist_ok=False)
    return draft


def _replace(target: Path, data: bytes) -> None:
    draft = _create_beside(target)
    try:
        with draft.open("wb") as file:
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _unwritable(path: PathLike, error: OSError) -> InputError:
    if isinstance(error, FileNotFoundError) and not Path(path).parent.is_dir():
        return InputError(f"cannot write {path}: there is no folder {Path(path).parent}. Make it.")
    return InputError(f"cannot write {path}: {error.strerror}. Choose another path.")
