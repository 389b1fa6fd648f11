"""`bench history` follows each cell of a folder of runs from commit to commit."""

from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from fieldbench import store
from fieldbench.errors import InputError
from fieldbench.gate.change import Change, Rules, confidence, matches
from fieldbench.gate.saved import judge
from fieldbench.store.key import CellKey, as_typed, typed_fields
from fieldbench.store.row import ABSENT, Row
from fieldbench.toolchain.git import Repository


@dataclass(frozen=True)
class HistoryPoint:
    row: Row
    change: Change | None  # since the last run that has a figure


@dataclass(frozen=True)
class Series:
    machine: str
    key: CellKey
    title: str  # the cell's name, with its field as it was typed
    counted: bool  # in instructions, and not in time
    steps: list[HistoryPoint]  # oldest first

    def figure(self, row: Row) -> float | None:
        return row.instructions if self.counted else row.ns


def history(folder: Path, patterns: tuple[str, ...], rules: Rules) -> list[Series]:
    """Returns every series, by machine. One name that covers two CPUs counts as two machines."""
    rows = [row for row in _read(folder) if row.mode and row.status not in ABSENT]
    if not rows:
        raise InputError(f"the runs in {folder} hold no figures. Save some with `bench --out`.")
    typed = typed_fields(rows)
    rows = [replace(row, field_as_typed=typed.get(row.field, "")) for row in rows]
    if patterns:
        rows = [row for row in rows if any(_answers_to(row, pattern) for pattern in patterns)]
        if not rows:
            raise InputError("--cell matches nothing. Names look like p256/mul/latency/gmp/mpn.")
    cells: dict[tuple[str, CellKey], list[Row]] = {}
    for row in _oldest_first(rows):
        cells.setdefault((_machine(row), CellKey.of(row)), []).append(row)
    found = [s for (m, key), own in cells.items() for s in _series(m, key, own, rules, len(cells))]
    return sorted(found, key=lambda series: series.machine)


def _title(row: Row) -> str:
    return as_typed(CellKey.of(row).name, typed_fields([row]))


def _answers_to(row: Row, pattern: str) -> bool:
    return matches(pattern, CellKey.of(row).name) or matches(pattern, _title(row))


def _read(folder: Path) -> list[Row]:
    if not folder.is_dir():
        raise InputError(f"{folder} is no folder. Name one that holds saved runs (*.csv).")
    paths = sorted(p for p in folder.rglob("*") if p.suffix.lower() == ".csv" and p.is_file())
    if not paths:
        raise InputError(f"{folder} holds no *.csv file. Save runs there with `bench --out`.")
    return [row for path in paths for row in store.to_rows(store.load(path))]


def _machine(row: Row) -> str:
    about = [row.cpu if row.cpu != row.machine else "", row.core_type.replace("uniform", "")]
    return ", ".join(filter(None, [row.machine, *about]))


def _oldest_first(rows: list[Row]) -> list[Row]:
    """Returns the rows in the repository's order if it has every commit, and otherwise by date."""
    commits = {row.commit.removesuffix("-dirty") for row in rows}
    try:
        places = Repository.around(Path.cwd()).places(commits)
    except InputError:
        places = {}
    return sorted(
        rows, key=lambda row: (places.get(row.commit.removesuffix("-dirty"), 0), row.date)
    )


def _series(machine: str, key: CellKey, rows: list[Row], rules: Rules, cells: int) -> list[Series]:
    """Returns a series of times and one of counts, where there are any. Failures are in both."""
    failures = [row for row in rows if row.ns is None and row.instructions is None]
    failures = [row for row in failures if row.status not in ("ok", "noisy")]
    found: list[Series] = []
    for counted in (False, True):
        series = Series(machine, key, _title(rows[0]), counted, [])
        own = [row for row in rows if series.figure(row) is not None or row in failures]
        figures = [row for row in own if series.figure(row) is not None]
        level = confidence(cells * len(figures))
        changes = {id(b): judge(key, a, b, rules, level, counted) for a, b in pairwise(figures)}
        series.steps.extend(HistoryPoint(row, changes.get(id(row))) for row in own)
        if figures or (failures and counted and not found):
            found.append(series)
    return found
