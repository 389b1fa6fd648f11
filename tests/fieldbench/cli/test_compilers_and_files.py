"""Compilers named on the command line, and where the result goes."""

import json

import pytest

import fieldbench
from fieldbench import InputError
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.platforms import compiler_platform
from fieldbench.options import Options
from fieldbench.report import render
from fieldbench.store import to_frame
from support import bench, csv_rows
from support.invented import run, timed
from support.planting import PLANTED

SQISIGN = {"field": "2^250+2^248-1"}


def test_each_cc_is_a_platform_and_a_typed_prime_keeps_its_name(tmp_path):
    out = tmp_path / "rows.dat"
    chosen = ["--field", "$3 \\cdot 2^{30}+1$", "--op", "mul", "--effort", "0.02"]
    done = bench(
        "check", *chosen, "--cc", "gcc -O1", "--cc", "gcc", "--format", "csv", "--out", out
    )
    assert (done.returncode, done.stdout) == (0, out.read_text())
    rows = [row for row in csv_rows(done.stdout) if row["impl"] == "fieldgen/tuned"]
    assert [(row["platform"], row["flags"][1:4]) for row in rows] == [
        ("gcc -O1", "-O1"),
        ("gcc", "-O2"),
    ]
    assert {(row["field"], row["field_as_typed"]) for row in rows} == {("3221225473", "3*2^30+1")}


def test_a_failure_under_cc_says_how_to_repeat_it(tmp_path):
    source = (PLANTED / "small.c").read_text()
    (tmp_path / "mine.c").write_text(
        source + "__attribute__((constructor)) static void stop(void) { __builtin_trap(); }\n"
    )
    chosen = ["--field", "m31", "--op", "mul", "--impl", "user", "--cflags", f"-I{PLANTED}"]
    done = bench(
        "check", *chosen, "--with", "mine.c", "--cc", "gcc -O1", "--out", "-", cwd=tmp_path
    )
    assert done.returncode == 1
    assert "--cc 'gcc -O1'" in done.stderr
    assert done.stdout.count("Check of m31") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["mine.c"]


def test_a_compiler_is_a_platform_by_name_too():
    platform = Catalog().platform("/opt/bin/clang-19  -Os")
    assert platform == compiler_platform("/opt/bin/clang-19 -Os")
    assert (platform.cxx, platform.cflags) == (("/opt/bin/clang++-19",), ("-Os",))
    with pytest.raises(InputError, match="unknown platform"):
        Catalog().platform("native-gcc")
    with pytest.raises(InputError, match="names no compiler"):
        compiler_platform("-O3")


@pytest.mark.parametrize("command", ["ccache gcc -O3", "gcc clang"])
def test_two_programs_in_one_cc_are_refused(command):
    with pytest.raises(InputError, match="one program and its flags"):
        compiler_platform(command)


def test_commas_part_fields_but_not_comments_or_thousands():
    given = ["p192, 251,257", "2^255-19 # X25519, Ed25519", r"2^{372}\,3^{239}-1", "251,257"]
    assert Options.of(field=given).field == ("p192", "251", "257", *given[1:3], "251", "257")
    with pytest.raises(InputError, match="without thousands separators"):
        Options.of(field="2,147,483,647")


def test_a_stored_run_and_a_typed_one_share_their_lines():
    old = timed("a/x", 10, machine="old", **SQISIGN)
    new = timed("a/x", 9, machine="new", field_as_typed="5*2^248-1", **SQISIGN)
    text = render(to_frame([old, new]), "table")
    assert (text.count("5*2^248-1 mul"), text.count("a/x"), text.count("2^250")) == (1, 1, 0)


def test_a_saved_run_becomes_a_plot_or_an_export_under_any_name(tmp_path):
    rows = [row for cc in ("gcc", "clang") for row in run({"a/x": 9, "b/y": 12}, platform=cc)]
    frame = to_frame(rows)
    fieldbench.save(frame, tmp_path / "run.csv")
    done = bench("report", "run.csv", "--format", "bencher", "--out", "export", cwd=tmp_path)
    assert done.returncode == 0
    assert json.loads((tmp_path / "export").read_text()) == json.loads(render(frame, "bencher"))
    fieldbench.save(frame, tmp_path / "plot.svg")
    drawn = (tmp_path / "plot.svg").read_text()
    assert all(f">{text}<" in drawn for text in ("gcc", "clang", "b/y", "p192 mul, latency"))
