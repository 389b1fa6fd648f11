"""What the formats for other benchmark trackers have in common."""

import json
import warnings

from pandas import DataFrame

from fieldbench.errors import InputError
from fieldbench.report.names import gpu_share, is_batch
from fieldbench.report.timing_label import LEAKS, timing_label
from fieldbench.store import Row, to_rows
from fieldbench.store.key import CellKey
from fieldbench.store.row import PASSED

_TIMINGS = {
    "yes": "constant time",
    "claimed": "claimed constant time",
    LEAKS: "leaks",
    "no": "variable time",
}


def named_rows(frame: DataFrame, counts: bool = True) -> dict[str, Row]:
    """Returns the rows with a time or, if `counts`, a count, by the names that trackers match."""
    rows = [row for row in to_rows(frame) if row.status in PASSED]
    rows = [row for row in rows if row.ns is not None or (counts and row.instructions is not None)]
    if not rows:
        what = "a time or an instruction count" if counts else "a time"
        warnings.warn(f"the export is empty, since no row has {what}", stacklevel=1)
    several = len({row.machine for row in rows}) > 1
    named: dict[str, Row] = {}
    for row in rows:
        name = f"{row.machine}/" * several + CellKey.of(row).name
        if named.setdefault(name, row) is not row:
            raise InputError(f"the rows hold {name} twice. Export one run at a time.")
    return named


def label(row: Row) -> str:
    """Returns what a reader of the figure must know."""
    timing = _TIMINGS.get(timing_label(row), "")
    noisy = f"noisy: {row.reason}" if row.status == "noisy" else ""
    lanes = f"per value, {row.lanes} lanes" if is_batch(row) else ""
    return "; ".join(
        filter(None, [noisy, timing, lanes or gpu_share(row), row.note, row.compiler, row.cpu])
    )


def dump(document: object) -> str:
    return json.dumps(document, indent=2, allow_nan=False) + "\n"
