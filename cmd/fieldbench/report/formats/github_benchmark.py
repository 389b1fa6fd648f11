"""Writes the JSON that github-action-benchmark reads with `tool: customSmallerIsBetter`."""

from pandas import DataFrame

from fieldbench.report.exports import dump, label, named_rows
from fieldbench.store import Row


def write(frame: DataFrame) -> str:
    return dump([_entry(name, row) for name, row in named_rows(frame).items()])


def _entry(name: str, row: Row) -> dict[str, object]:
    """Returns the row's entry.

    A count has a name of its own, since the action compares by name whatever the unit.
    """
    if row.ns is None:
        count = {"name": f"{name} (instructions)", "unit": "instructions"}
        return {**count, "value": row.instructions, "extra": label(row)}
    entry: dict[str, object] = {"name": name, "unit": "ns", "value": row.ns, "extra": label(row)}
    if row.ns_low is not None and row.ns_high is not None:
        entry["range"] = f"± {round(max(row.ns_high - row.ns, row.ns - row.ns_low), 4)}"
    return entry
