"""Writes Google Benchmark's JSON for its compare.py, with each restart as a repetition."""

from collections.abc import Iterator

from pandas import DataFrame

from fieldbench.report.exports import dump, label, named_rows
from fieldbench.store import Row


def write(frame: DataFrame) -> str:
    rows = named_rows(frame, counts=False)
    context: dict[str, object] = {"json_schema_version": 1, "executable": "fieldbench"}
    for row in list(rows.values())[:1]:
        context |= {"date": row.date, "host_name": row.machine}
    # compare.py's overall mean weighs a row by its repetitions, so all get as many as the fewest.
    repetitions = min((len(row.samples) or 1 for row in rows.values()), default=1)
    runs = [
        run
        for i, (name, row) in enumerate(rows.items())
        for run in _runs(i, name, row, repetitions)
    ]
    return dump({"context": context, "benchmarks": runs})


def _runs(index: int, name: str, row: Row, repetitions: int) -> Iterator[dict[str, object]]:
    """Yields the row's repetitions, and then their median.

    A pinned loop that never waits has one time, so `cpu_time` repeats `real_time`.
    """
    common = {"run_name": name, "family_index": index, "per_family_instance_index": 0}
    common |= {"repetitions": repetitions, "threads": 1, "iterations": 1}
    common |= {"time_unit": "ns", "label": label(row)}
    for number, ns in enumerate(row.samples[:repetitions] or [row.ns]):
        own = {"name": name, "run_type": "iteration", "repetition_index": number}
        yield own | {"real_time": ns, "cpu_time": ns} | common
    own = {"name": f"{name}_median", "run_type": "aggregate", "aggregate_name": "median"}
    yield own | {"aggregate_unit": "time", "real_time": row.ns, "cpu_time": row.ns} | common
