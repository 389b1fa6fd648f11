"""Writes Bencher Metric Format 1 (`--adapter json_v1`), in which each name has variants."""

from pandas import DataFrame

from fieldbench.report.exports import dump, named_rows
from fieldbench.report.formats.bencher_v0 import measures


def write(frame: DataFrame) -> str:
    """Returns the rows in Bencher's format.

    Each operation and mode is a benchmark; the rest of a row's key are its parameters.
    """
    rows = named_rows(frame).values()
    keys = ["platform", "field", "curve", "impl"]
    keys += ["machine"] * (len({row.machine for row in rows}) > 1)
    benchmarks: dict[str, list[object]] = {}
    for row in rows:
        parameters = {key: getattr(row, key) for key in keys if getattr(row, key)}
        variant = {"parameters": parameters, "measures": measures(row)}
        benchmarks.setdefault(f"{row.op}/{row.mode}", []).append(variant)
    return dump(benchmarks)
