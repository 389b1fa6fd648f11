"""The command and the Python API, as users' scripts see them."""

import json
import os
import pty
import subprocess
import sys
import sysconfig
import zipfile
from contextlib import suppress

import pandas as pd
import pytest

import fieldbench
from fieldbench.report import render
from support import BENCH, ROOT, bench, csv_rows
from support.planting import PLANTED

QUICK = ["--field", "m31", "--op", "mul", "--impl", "fieldgen/tuned", "--budget", "0.1"]


def test_a_run_prints_rows_that_say_what_they_are(tmp_path):
    out = tmp_path / "run.csv"
    done = bench(
        *QUICK, "--with", PLANTED / "small.c", "--format", "csv", "--out", out, "--label", "desk"
    )
    assert (done.returncode, done.stderr, done.stdout) == (0, "", out.read_text())
    rows = csv_rows(done.stdout)
    assert [(row["impl"], row["library"], row["mode"], row["constant_time"]) for row in rows] == [
        ("fieldgen/tuned", "fieldgen", "latency", "yes"),
        ("fieldgen/tuned", "fieldgen", "throughput", "yes"),
        ("user/small", "user", "latency", "unknown"),
        ("user/small", "user", "throughput", "unknown"),
    ]
    same = {"format_version": "1", "machine": "desk", "platform": "native", "modulus": "0x7fffffff"}
    for row in rows:
        assert same.items() <= row.items()
        assert 0 <= float(row["ns_low"]) <= float(row["ns"]) <= float(row["ns_high"])
        assert int(row["cases"]) > 40_000
        assert all(row[key] for key in ("samples", "compiler", "cpu", "date", "floor_ns", "seed"))
    assert str(ROOT) not in done.stdout


def test_the_api_returns_what_a_saved_run_loads_as(tmp_path):
    frame = fieldbench.run(field="m31", op=["mul", "inv"], impl="fieldgen/tuned", budget=0.1)
    assert list(zip(frame.op, frame["mode"], strict=True)) == [
        ("mul", "latency"),
        ("mul", "throughput"),
        ("inv", "throughput"),
    ]
    (tmp_path / "run.csv").write_text(render(frame, "csv"))
    pd.testing.assert_frame_equal(fieldbench.load(tmp_path / "run.csv"), frame)


def test_check_covers_every_operation_offered_and_has_no_figures():
    given = ["--with", PLANTED / "small.c", "--impl", "user"]
    rows = json.loads(bench("check", "--field", "m31", *given, "--format", "json").stdout)
    assert [(row["op"], row["status"], row["ns"]) for row in rows] == [
        ("add", "ok", None),
        ("mul", "ok", None),
    ]


def test_a_terminal_gets_a_progress_bar():
    ours, theirs = pty.openpty()
    env = {**os.environ, "TERM": "xterm"}
    run = subprocess.Popen([*BENCH, *QUICK], stdout=subprocess.PIPE, stderr=theirs, env=env)
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while data := os.read(ours, 4096):
            shown += data
    os.close(ours)
    assert b"m31: timing" in shown
    assert b"\x1b" not in run.communicate()[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("chek", "Did you mean check?"),
        ("run", "name a field or a curve"),
        ("--feild p192", "--field"),
        ("--field p192 --op mull", "Did you mean mul?"),
        ("--field , --op mul", "--field is empty"),
        ("--curve P-257", "Did you mean P-256?"),
        ("--field m31 --op pmul", "no usual curve"),
        ("--field m31 --impl gnp", "Did you mean gmp?"),
        ("--field m31 --impl gmp/mpx", "Did you mean gmp/mp"),
        ("--field m31 --impl fieldgen/tunde", "tunde"),
        ("--field m31 --platform nativ", "Did you mean native?"),
        ("--suite nits", "Did you mean nist?"),
        ("--field m31 --mode fast", "latency and throughput"),
        ("--field m31 --op inv --mode latency", "only throughput"),
        ("--field m31 --impl gmp --baseline ntl", "unknown baseline"),
        ("--field m31 --budget nan", "--budget must be above 0"),
        ("--field m31 --timeout 0", "--timeout must be above 0"),
        ("--field m31 --seed x", "--seed"),
        ("--field m31 --cpu 99999", "no core"),
        ("--field m31 --with gone.c", "does not exist"),
        ("--field m31 --config gone.toml", "does not exist"),
        ("--field m31 --budget 9999 --out gone/run.csv", "there is no folder gone"),
        ("--field m31 --budget 9999 --out run.xlsx", "End it in one of"),
        ("gen --field p192,p256", "one field or curve at a time"),
        ("list feilds", "Did you mean fields?"),
    ],
)
def test_bad_usage_gets_one_message_and_status_2(tmp_path, arguments, message):
    done = bench(*arguments.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("error: ")
    assert message in done.stderr
    assert done.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("env", "message"),
    [({"PATH": "/nowhere"}, "no C compiler"), ({"FIELDBENCH_CACHE": __file__}, "cache folder")],
)
def test_a_machine_that_cannot_build_says_why(env, message):
    done = bench(*QUICK, env=env)
    assert done.returncode == 2
    assert message in done.stderr


@pytest.mark.parametrize(
    ("topic", "name"),
    [
        ("fields", "p25519"),
        ("curves", "K-571"),
        ("ops", "pmul-base"),
        ("impls", "gmp/mpn-redc"),
        ("platforms", "native"),
        ("suites", "nist"),
    ],
)
def test_lists_fit_the_terminal(topic, name):
    lines = bench("list", topic).stdout.splitlines()
    assert name in [line.partition(" ")[0] for line in lines]
    assert max(map(len, lines)) <= 100


def test_a_wheel_works_in_any_folder(tmp_path):
    """Unpacked beside this environment's packages, but without its link to the checkout."""
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    path = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])
    done = subprocess.run(
        [sys.executable, "-S", "-m", "fieldbench", *QUICK, "--impl", "gmp/mpz", "--format", "csv"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    rows = csv_rows(done.stdout)
    assert [row["impl"] for row in rows] == ["fieldgen/tuned"] * 2 + ["gmp/mpz"] * 2, done.stderr
    assert all(row["ns"] or row["reason"].startswith("not installed") for row in rows)
    assert not rows[0]["commit"]
