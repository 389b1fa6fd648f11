"""Leaks are planted in a field and in `pmul`. Each must be found, and its clean twin must pass."""

import platform
import re
import shutil
import sys
from pathlib import Path
from uuid import uuid4

import pytest

import fieldbench
from fieldbench.checks import leaks
from fieldbench.toolchain import host
from support import bench, csv_rows
from support.platforms import need

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the tracer is for x86")

LEAKY = Path(__file__).with_name("leaky")
FIELD = {"field": "2^61-1", "op": "mul", "with_": LEAKY / "field.c"}
CURVE = {
    "curve": "eleven",
    "op": "pmul",
    "with_": LEAKY / "curve.c",
    "config": LEAKY / "curve.toml",
}
PLANTS = {
    ("branch", "early_exit"),
    ("branch", "rare_branch"),
    ("address", "table_index"),
    ("division", "division"),
    ("branch", "compiled_select"),
}
WORDS = ["--field=2^61-1", f"--with={LEAKY / 'field.c'}", "--impl=user", "--effort=0.02"]

# This forbids ptrace to the command that follows it, as a container may.
FORBIDDING = """
import ctypes, os, struct, sys
rules = [(0x20, 0, 0, 0), (0x15, 0, 1, 101), (6, 0, 0, 0x50001), (6, 0, 0, 0x7FFF0000)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
prctl = ctypes.CDLL(None).prctl
program = struct.pack("HP", len(rules), ctypes.addressof(code))
assert prctl(38, 1, 0, 0, 0) == prctl(22, 2, program, 0, 0) == 0
os.execv(sys.argv[1], sys.argv[1:])
"""


def row_of(subject, cflags="", **options):
    options = {"impl": "user", "effort": 0.02, "constant_time": True} | options
    (row,) = fieldbench.check(**subject, cflags=cflags, **options).itertuples()
    assert row.status == "ok"
    return row


def reported(capsys):
    return set(re.findall(r"^  (\w+) +in (\w+)", capsys.readouterr().err, re.MULTILINE))


@pytest.fixture
def only_valgrind(monkeypatch):
    if not shutil.which("valgrind"):
        pytest.skip("valgrind is not installed")
    monkeypatch.setattr(leaks, "has_tracer", lambda toolchain: False)
    monkeypatch.setattr(leaks, "_judges", lambda: "valgrind alone, in a test")
    monkeypatch.setattr(leaks, "recalled", lambda built, op: None)


@pytest.mark.parametrize("beside", ["", "-DWIDE"])
@pytest.mark.parametrize("subject", [FIELD, CURVE], ids=["mul", "pmul"])
def test_every_plant_is_found_and_its_twin_passes(subject, beside, capsys):
    if not shutil.which("clang") or (beside and "avx512f" not in host.features()):
        pytest.skip("needs clang, and AVX-512 for the wide code")
    assert row_of(subject, beside, platform="native-clang").leak_test == "passed"
    assert reported(capsys) == set()
    row = row_of(subject, f"{beside} -DLEAKY=1", platform="native-clang")
    assert (row.constant_time, row.leak_test) == ("yes", "leaks")
    assert reported(capsys) == PLANTS


def test_the_command_names_the_line_and_fails_only_for_a_broken_claim():
    flags = "--cflags=-DLEAKY=1 -DPLANT=rare_branch"
    done = bench("check", "--constant-time", *WORDS, flags)
    lines = (LEAKY / "plants.h").read_text().splitlines()
    number = next(n for n, line in enumerate(lines, 1) if "/* the rare branch */" in line)
    assert done.returncode == 1
    assert re.search(rf"branch +in rare_branch at plants.h:{number}: 0x\w+ +jn?e ", done.stderr)
    assert re.search(r"user/field +passed +LEAKS", done.stdout)

    honest = bench(
        "check", "--constant-time", *WORDS, f"""{flags} '-DLABELS="variable_time=mul"'"""
    )
    assert (honest.returncode, honest.stderr) == (0, "")
    assert re.search(r"user/field +passed +leaks", honest.stdout)


def test_a_plain_run_tests_a_claim_and_keeps_its_status(tmp_path):
    words = [*WORDS, "--op=add,mul", "--metric=instructions", f"--out={tmp_path / 'run.csv'}"]
    done = bench(*words, "--cflags=-DLEAKY=1 -DPLANT=table_index")
    rows = csv_rows((tmp_path / "run.csv").read_text())
    assert done.returncode == 0
    assert "LEAKS" in done.stdout and "mul leaks on" in done.stderr
    assert {row["op"]: row["leak_test"] for row in rows} == {"add": "passed", "mul": "leaks"}
    assert rows[-1]["leak_reason"] == "an address in table_index"


def test_a_plain_run_recalls_a_verdict_only_for_the_same_binary():
    def plainly(cflags):
        frame = fieldbench.run(
            **FIELD, impl="user", effort=0.02, metric="instructions", cflags=cflags
        )
        return set(frame.leak_test)

    unlabelled = f"""'-DLABELS="note={uuid4()}"'"""
    assert plainly(unlabelled) == {"untested"}
    row_of(FIELD, unlabelled)
    assert plainly(unlabelled) == {"passed"}
    assert plainly(f"{unlabelled} -DLEAKY=1") == {"untested"}


def test_a_result_that_is_declared_public_may_be_branched_on():
    flags = "-DPLANT=branch_on_a_flag"
    assert row_of(FIELD, flags).leak_reason == "a branch in branch_on_a_flag"
    row = row_of(FIELD, f"""{flags} '-DLABELS="public_results=is_zero"'""")
    assert row.leak_test == "passed"
    assert row.note == "the leak test takes the result of is_zero as public"


def test_a_secret_is_followed_behind_a_pointer():
    assert row_of(FIELD, "-DINDIRECT").leak_test == "passed"
    assert row_of(FIELD, "-DINDIRECT -DLEAKY=1 -DPLANT=rare_branch").leak_test == "leaks"
    unsure = row_of(FIELD, "-DINDIRECT -DLEAKY=1 -DPLANT=public_division -DDECODER_BRANCHES")
    assert (unsure.leak_test, "decoder" in unsure.leak_reason) == ("untested", True)


def test_a_call_past_the_limit_is_untested(monkeypatch):
    verdicts = leaks.verdicts
    monkeypatch.setattr(leaks, "recalled", lambda built, op: None)
    monkeypatch.setattr(leaks, "verdicts", lambda *given: verdicts(*given, limit=100))
    assert "too long" in row_of(FIELD).leak_reason


def test_a_program_of_its_own_is_untested():
    row = row_of({"curve": "eleven", "op": "pdbl"}, impl="python/affine", config=CURVE["config"])
    assert (row.leak_test, "program of its own" in row.leak_reason) == ("untested", True)


def test_code_under_an_emulator_is_untested():
    need("aarch64")
    row = row_of(FIELD, "-DLEAKY=1", platform="aarch64")
    assert (row.leak_test, "emulator" in row.leak_reason) == ("untested", True)


def test_valgrind_finds_branches_and_addresses(only_valgrind, capsys):
    assert row_of(FIELD, "-DPLANT=table_index").leak_test == "passed"
    assert row_of(FIELD, "-DLEAKY=1").leak_test == "leaks"
    assert reported(capsys) >= PLANTS - {("division", "division"), ("branch", "compiled_select")}


@pytest.mark.parametrize(
    ("cflags", "reason"),
    [
        ("-DLEAKY=1 -DPLANT=division", "whether division divides a secret"),
        ("-DPLANT=library_division", "whether lldiv divides a secret"),
        ("-DPLANT=division_on_a_thread -DTHREAD", "divides a secret"),
        ("-DPLANT=table_index -DASKS_CPU", "asks for the CPU's features"),
        ("-DPLANT=table_index -DWIDE", "lacks AVX-512"),
    ],
)
def test_valgrind_passes_nothing_that_it_cannot_see(cflags, reason, only_valgrind):
    if "WIDE" in cflags and "avx512f" not in host.features():
        pytest.skip("needs AVX-512")
    row = row_of(FIELD, cflags)
    assert (row.leak_test, reason in row.leak_reason) == ("untested", True)


def test_without_any_tool_one_message_says_what_to_do(tmp_path, monkeypatch):
    for tool in ("gcc", "as", "ld", "nm"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    launcher = [sys.executable, "-c", FORBIDDING, sys.executable, "-m", "fieldbench"]
    monkeypatch.setattr("support.BENCH", launcher)
    label = """--cflags='-DLABELS="note=never traced"'"""
    done = bench("check", "--constant-time", *WORDS, label, env={"PATH": str(tmp_path)})
    assert done.returncode == 2
    assert re.search(r"user/field +untested\S* +untested", done.stdout)
    (message,) = done.stderr.splitlines()
    assert "SYS_PTRACE" in message and "apt install valgrind" in message
