"""compare.py weighs each row by its repetitions, so all rows must have as many."""

import json

from fieldbench.report import render
from fieldbench.store import to_frame
from support.invented import timed


def test_google_benchmark_gets_equal_repetitions():
    frame = to_frame([timed("x/a", 100), timed("x/b", 5, samples=(5.0, 5.1, 4.9, 5.0, 5.2, 4.8))])
    runs = json.loads(render(frame, "google-benchmark"))["benchmarks"]
    assert {run["repetitions"] for run in runs} == {6}
    assert sum(run["run_type"] == "iteration" for run in runs) == 12
