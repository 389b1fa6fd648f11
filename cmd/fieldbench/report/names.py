"""Names and orders the fields, curves, operations and machines of a table."""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from fieldbench.store.key import typed_fields
from fieldbench.store.row import MODES, Row

LONGEST_SUBJECT = 48
_OPS = ("add", "sub", "mul", "sqr", "imul", "reduce", "dot", "inv", "inv-batch", "div", "sqrt")
_CURVE_OPS = ("padd", "pdbl", "pmul", "pmul-base")
_BASES = {"pmul": "variable-base", "pmul-base": "fixed-base"}
# Rows are told apart by the first of these sets that suffices: 0 is operation, 1 subject, 2 place.
_AXES = ((0,), (1,), (2,), (0, 1), (0, 2), (1, 2), (0, 1, 2))
_ESCAPE_CODE = re.compile(r"\x1b\[[0-9;]*[mK]")

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


def distinct(items: Iterable[K]) -> list[K]:
    return list(dict.fromkeys(items))


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def listed(names: Iterable[str], most: int = 4) -> str:
    found = distinct(filter(None, names))
    if len(found) > most:
        return f"{', '.join(found[: most - 1])} and {len(found) - most + 1} more"
    return ", ".join(found)


def printable(row: Row) -> Row:
    """Returns the row with its text on one line, and nothing in it that a terminal would obey."""
    changes = {
        name: one_line(value)
        for name, value in vars(row).items()
        if isinstance(value, str) and not value.isprintable()
    }
    return replace(row, **changes) if changes else row  # type: ignore[arg-type]


def as_shown(rows: Iterable[Row]) -> list[Row]:
    """Returns printable rows, in which each field is spelt as it was first typed."""
    shown = list(map(printable, rows))
    typed = typed_fields(shown)
    return [replace(r, field_as_typed=typed[r.field]) if r.field in typed else r for r in shown]


def one_line(text: str) -> str:
    line = " ".join(_ESCAPE_CODE.sub("", text).split())
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)


def subject(row: Row) -> str:
    """Returns the row's curve or field. A very long name loses its middle, and gains a checksum."""
    name = row.curve or row.field_as_typed or row.field
    if len(name) <= LONGEST_SUBJECT:
        return name
    return f"{name[:10]}…{name[-10:]} (#{zlib.crc32(name.encode()):08x})"


def subjects(rows: Iterable[Row]) -> list[str]:
    """Returns fields and then curves, each in the order of the run."""
    return distinct(subject(row) for row in sorted(rows, key=lambda row: bool(row.curve)))


def operations(rows: Iterable[Row]) -> list[str]:
    return _in_order((row.op for row in rows), _OPS + _CURVE_OPS)


def modes(rows: Iterable[Row]) -> list[str]:
    return _in_order((row.mode for row in rows), MODES)


def _in_order(names: Iterable[str], known: Sequence[str]) -> list[str]:
    found = distinct(names)
    return [name for name in known if name in found] + [name for name in found if name not in known]


def operation_label(op: str) -> str:
    return f"{op} ({_BASES[op]})" if op in _BASES else op


def is_batch(row: Row) -> bool:
    """Returns whether the row's code works on several values at once."""
    return (row.lanes or 1) > 1


def by_batching(rows: Sequence[Row], heading: str = "") -> dict[str, list[Row]]:
    """Returns the rows of code that takes one value at a time, and apart from them any others.

    Each key is the heading, with what tells the two apart if there are batches.
    """
    batched = {row.impl for row in rows if is_batch(row)}
    if not batched:
        return {heading: list(rows)}
    kinds = grouped(rows, lambda row: row.impl in batched)
    return {
        ", ".join(filter(None, [heading, kind])): kinds[key]
        for key, kind in ((False, "one at a time"), (True, "in batches"))
        if key in kinds
    }


def by_place(rows: Sequence[Row]) -> dict[str, list[Row]]:
    """Returns the rows whose figures may be compared, each set under a heading that tells it apart.

    That is one machine and platform, unless one machine's name covers two CPUs or two runs of
    the same cell.
    """
    several_machines = len({row.machine for row in rows}) > 1
    several_platforms = len({row.platform for row in rows}) > 1
    places = {}
    for (machine, platform), own in grouped(rows, lambda row: (row.machine, row.platform)).items():
        name = [machine] * several_machines + [platform] * (
            several_platforms or not several_machines
        )
        for cpu, same_cpu in _by_cpu(own).items():
            for run, same_run in _by_run(same_cpu).items():
                places[", ".join(filter(None, [*name, cpu, run]))] = same_run
    return places


def told_apart(rows: Sequence[Row], key: Callable[[Row], K]) -> dict[K, list[str]]:
    """Returns where each value holds, by as few of operation, subject and place as decide it."""
    order = operations(rows)
    placed = [(row, place) for place, own in by_place(rows).items() for row in own]
    placed.sort(key=lambda pair: order.index(pair[0].op))
    cells = [(key(row), (row.op, subject(row), place)) for row, place in placed]
    for axes in _AXES:
        pairs = distinct((value, " on ".join(cell[i] for i in axes)) for value, cell in cells)
        if len({name for _, name in pairs}) == len(pairs):
            break
    return {
        value: [name for own, name in pairs if own == value] for value in distinct(map(key, rows))
    }


def _by_cpu(rows: list[Row]) -> dict[str, list[Row]]:
    several = len({row.cpu for row in rows if row.cpu}) > 1
    return grouped(rows, lambda row: row.cpu) if several else {"": rows}


def _by_run(rows: list[Row]) -> dict[str, list[Row]]:
    repeats = _by_repeat(rows)
    if len(repeats) == 1:
        return {"": rows}
    dates = grouped(rows, lambda row: row.date)
    return dates if all(len(_by_repeat(own)) == 1 for own in dates.values()) else repeats


def _by_repeat(rows: list[Row]) -> dict[str, list[Row]]:
    seen: Counter[tuple[str, ...]] = Counter()
    runs: dict[str, list[Row]] = {}
    for row in rows:
        cell = (row.field, row.curve, row.op, row.mode, row.impl)
        seen[cell] += 1
        runs.setdefault(f"run {seen[cell]}", []).append(row)
    return runs


def gpu_share(row: Row) -> str:
    """Returns how much of a GPU the row's figure stands for, and nothing for a CPU's."""
    if not row.on_gpu:
        return ""
    return "one thread of a GPU" if row.mode == "latency" else "per value, on a whole GPU"
