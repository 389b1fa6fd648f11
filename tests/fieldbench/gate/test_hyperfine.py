import json
import shutil

import pytest

import fieldbench
from fieldbench.measure.slope import Slopes
from fieldbench.runs.clocks import Clocks
from fieldbench.toolchain.hyperfine import CommandFailedError, read_export
from support.invented import timed

needs_hyperfine = pytest.mark.skipif(not shutil.which("hyperfine"), reason="hyperfine is absent")


def version_1(code=0):
    return {"results": [{"command": "x", "stddev": None, "times": [0.5], "exit_codes": [code]}]}


def version_2(code=0, unit="second"):
    run = {"time_wall_clock": {"value": 0.5, "unit": unit}, "exit_code": code}
    return {"schema_version": 2, "results": [{"command": "x", "measurements": [run]}]}


@pytest.mark.parametrize("export", [version_1, version_2])
def test_both_schemas(export):
    assert read_export(json.dumps(export())) == [[0.5]]
    with pytest.raises(CommandFailedError):
        read_export(json.dumps(export(code=None)))


@pytest.mark.parametrize("document", [[], {}, version_2(unit="hour"), {"schema_version": 3}])
def test_other_exports_are_refused(document):
    with pytest.raises(fieldbench.InputError):
        read_export(json.dumps(document))


def run(**options):
    given = {"with_": "src/mine.c", "impl": "user", "effort": 0.02, "budget": 0.1}
    return fieldbench.run("65537", "mul", timer="hyperfine", **given | options)


@needs_hyperfine
def test_rows_say_that_hyperfine_timed_them(project):
    rows = run()
    assert list(rows["mode"]) == ["latency", "throughput"]
    assert (rows.ns > 0).all() and rows.cycles.isna().all() and (rows.timer == "hyperfine").all()


@needs_hyperfine
def test_the_replayed_outputs_are_checked(project):
    """This code is wrong only when its standard input is a file."""
    project.tune(error="(lseek(0, 0, SEEK_CUR) >= 0)", more="#include <unistd.h>")
    rows = run(mode="latency")
    assert list(rows.status) == ["wrong"]
    assert "under hyperfine" in rows.reason[0]


def test_bad_requests(project, monkeypatch):
    with pytest.raises(fieldbench.InputError, match="measures time"):
        run(metric="instructions")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(fieldbench.InputError, match="apt install hyperfine"):
        run()


@pytest.mark.parametrize(
    ("outside", "inside", "warning"),
    [(100, 100, ""), (150, 150, ""), (110, 100, "differ by +10.0%"), (80, 80, "below ours")],
)
def test_the_doctor_warns_only_of_what_noise_does_not_explain(outside, inside, warning):
    slopes = Slopes(list(timed("x", outside).samples), list(timed("x", inside).samples))
    found = Clocks(timed("x/a", 100), slopes).warning()
    assert warning in found and bool(found) == bool(warning)
