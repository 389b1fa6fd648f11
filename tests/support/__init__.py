"""Helpers for tests that go through the harness."""

import csv
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
OWN_JACOBIANS = Path(__file__).with_name("own_jacobians.toml")
SMALL_CURVE = Path(__file__).with_name("small_curve.toml")
BENCH = [sys.executable, "-m", "fieldbench"]


def vectors(name):
    """Returns a public vector file; the test is skipped where they are absent."""
    path = ROOT.parent / "shared" / "vectors" / name
    if not path.is_file():
        pytest.skip(f"../shared/vectors/{name} is absent")
    return path


def bench(*arguments, cwd=None, env=None):
    """Runs the command, which must never show a traceback."""
    done = subprocess.run(
        [*BENCH, *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=cwd,
        env={**os.environ, **(env or {})},
        check=False,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def assert_all_ok(frame):
    """Asserts that there are rows, and that each passed on at least one case."""
    assert len(frame) > 0
    failed = frame[(frame.status != "ok") | ~(frame.cases.fillna(0) > 0)]
    assert failed.empty, failed[["impl", "field", "curve", "op", "status", "reason"]].to_string()
