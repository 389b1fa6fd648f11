"""Writes Bencher Metric Format 0 (`--adapter json_v0`), in which each name has measures."""

from pandas import DataFrame

from fieldbench.report.exports import dump, named_rows
from fieldbench.store import Row


def write(frame: DataFrame) -> str:
    return dump({name: measures(row) for name, row in named_rows(frame).items()})


def measures(row: Row) -> dict[str, dict[str, float]]:
    """Returns the row's figures under the names of Bencher's measures.

    Bencher's `latency` is any time in nanoseconds, so it serves both modes.
    """
    found = {
        "latency": {"value": row.ns, "lower_value": row.ns_low, "upper_value": row.ns_high},
        "cycles": {"value": row.cycles},
        "instructions": {"value": row.instructions},
    }
    return {
        measure: {metric: number for metric, number in metrics.items() if number is not None}
        for measure, metrics in found.items()
        if metrics["value"] is not None
    }
