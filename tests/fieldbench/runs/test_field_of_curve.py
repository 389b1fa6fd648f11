"""A run on a curve also checks the implementation's field, wherever it offers one."""

import shlex
import shutil
from pathlib import Path

import pytest

import fieldbench
from fieldbench.options import Options
from fieldbench.runs import stages
from fieldbench.runs.plan import make_plan
from fieldbench.runs.rows import FIELD_NOT_CHECKED
from support import SMALL_CURVE, bench, csv_rows

MINE = {"curve": "small", "op": "pdbl", "impl": "user", "effort": 0.02}


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    shutil.copy(Path(__file__).with_name("doubling.c"), tmp_path)
    shutil.copy(SMALL_CURVE, tmp_path / "fieldbench.toml")
    monkeypatch.chdir(tmp_path)


def outcome(**given):
    [row] = fieldbench.check(**MINE | {"with_": "doubling.c"} | given).itertuples()
    return row.status, FIELD_NOT_CHECKED in row.note


@pytest.mark.parametrize("cflags", ["", "-DNEEDS_CURVE_MACROS"])
def test_a_right_field_leaves_the_curve_its_row(cflags):
    assert outcome(cflags=cflags) == ("ok", False)


@pytest.mark.parametrize("more", ["", "-DNEEDS_CURVE_MACROS"])
def test_a_wrong_field_costs_the_curve_its_time_and_can_be_repeated(more):
    options = [f"--{name}={value}" for name, value in MINE.items()]
    done = bench(*options, "--with=doubling.c", f"--cflags=-DWRONG_FIELD {more}", "--format=csv")
    rows = csv_rows(done.stdout)
    assert done.returncode == 1
    assert [(row["curve"], row["status"], row["ns"]) for row in rows] == [
        ("small", "wrong", "")
    ] * 2
    assert rows[0]["reason"].startswith("in its field's add: ")
    assert done.stderr.count("add is wrong on 1009") == 1

    _, *words = shlex.split(done.stderr.partition("repeat:")[2].splitlines()[0])
    again = bench(*words)
    assert (again.returncode, again.stderr) == (1, done.stderr)


@pytest.mark.parametrize(
    "cflags",
    [
        "-DNO_FIELD",
        "-DNEEDS_CURVE_AT_START",
        "-DNEEDS_CURVE_AT_START -DNEEDS_CURVE_MACROS",
        "-DFIELD_CANNOT_RUN",
    ],
)
def test_code_for_curves_alone_passes_and_says_so(cflags):
    assert outcome(cflags=f"-DWRONG_FIELD {cflags}") == ("ok", True)


@pytest.mark.parametrize(
    ("fields", "expected"), [("", ("ok", True)), ('"prime"', ("wrong", False))]
)
def test_a_manifest_says_whether_it_serves_the_field(fields, expected):
    Path("adapter.toml").write_text(
        f'library = "user"\nsources = ["doubling.c"]\ncflags = ["-DWRONG_FIELD"]\n'
        f'curves = ["weierstrass"]\nfields = [{fields}]\n'
    )
    assert outcome(with_=".") == expected


def test_a_manifest_may_name_another_variant_as_the_field():
    Path("adapter.toml").write_text("""
        library = "user"
        sources = ["doubling.c"]
        variants.points = { curves = ["weierstrass"], field_variant = "numbers" }
        variants.numbers = { fields = ["prime"], cflags = ["-DWRONG_FIELD"] }
    """)
    assert outcome(with_=".", impl="user/points") == ("wrong", False)


def test_generated_curves_have_their_own_field_checked_once():
    options = Options.of(**MINE | {"impl": "fieldgen/jacobian+naf,fieldgen/jacobian+wnaf"})
    jobs = stages.prepare(make_plan(options, check_only=True).jobs, options)
    slots = stages.check(jobs, options)
    [field] = {job.field_job for job in jobs}
    assert field.task.subject.curve is None
    assert all(field.results[op].cases for op in ("add", "sub", "mul", "sqr", "inv"))
    assert [(slot.problem, slot.job.lacks_field_check) for slot in slots] == [(None, False)] * 2
