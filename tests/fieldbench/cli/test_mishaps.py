"""A failed build, a closed pipe or a shortage costs no more than it must, and is named truly."""

import errno
import os
import subprocess

import pytest

import fieldbench
from fieldbench.cli.results import carry_out
from fieldbench.options import Options
from fieldbench.report.papers.readings import of_one_machine
from fieldbench.store import to_rows
from fieldbench.toolchain import cache, guardian
from support import BENCH, ROOT, csv_rows
from support.planting import PLANTED

GOOD = PLANTED / "small.c"
QUICK = {"field": "m31", "op": "mul", "impl": "user", "effort": 0.02}


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def failing_check(capsys, **options):
    """Returns the last error, the status of each row, and what was said on the way."""
    with pytest.raises(fieldbench.InputError) as caught:
        carry_out(Options.of(**QUICK | options), True, "csv", None)
    out, err = capsys.readouterr()
    return str(caught.value), [(row["impl"], row["status"]) for row in csv_rows(out)], err


def test_one_of_several_files_that_does_not_compile_costs_its_own_rows(tmp_path, capsys):
    (tmp_path / "bad.c").write_text("#error not yet\n")
    error, rows, said = failing_check(capsys, with_=["bad.c", GOOD])
    assert error == "--with bad.c: bad.c does not compile."
    assert rows == [("user/bad", "unavailable"), ("user/small", "ok")]
    assert "not yet" in said

    error, rows, _ = failing_check(capsys, with_="bad.c")
    assert "not yet" in error and not rows
    with pytest.raises(fieldbench.InputError, match="not yet"):
        fieldbench.check(with_=["bad.c", GOOD], **QUICK)


@pytest.mark.parametrize(
    ("ending", "cause"),
    [("echo no rule >&2; false", "failed (no rule)"), ("sleep 100", "not finish within 1 s")],
)
def test_a_build_command_is_tried_once_and_costs_its_own_rows(ending, cause, tmp_path, capsys):
    manifest = f'library = "own"\nper_field = false\nbuild = "echo >> tries; {ending}"\n'
    (tmp_path / "adapter.toml").write_text(f"{manifest}build_timeout = 1\n")
    error, rows, _ = failing_check(capsys, with_=[".", GOOD], field="m31,7", impl="own,user")
    assert error.startswith("--with .: its build command") and cause in error
    assert rows == [("own/default", "unavailable"), ("user/small", "ok")] * 2
    assert (tmp_path / "tries").read_text() == "\n"


def test_a_compiler_that_hangs_is_stopped(tmp_path):
    os.mkfifo(tmp_path / "silent.h")
    (tmp_path / "own.c").write_text('#include "silent.h"\n')
    manifest = 'library = "user"\nsources = ["own.c"]\nbuild_timeout = 0.5\n'
    (tmp_path / "adapter.toml").write_text(manifest)
    with pytest.raises(fieldbench.InputError, match=r"within 0\.5 s; build_timeout"):
        fieldbench.check(with_=".", **QUICK)


def test_a_worker_that_prints_without_end_times_out(tmp_path):
    (tmp_path / "adapter.toml").write_text('library = "user"\ncommand = ["sh", "-c", "yes >&2"]\n')
    assert list(fieldbench.check(with_=".", timeout=0.2, **QUICK).status) == ["timeout"]


def test_a_closed_pipe_changes_neither_the_status_nor_the_file(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    options = [f"--{key}={value}" for key, value in QUICK.items()]
    for arguments in (["--help"], ["check", *options, "--with", GOOD, "--out", "run.csv"]):
        assert subprocess.run([*BENCH, *arguments], stdout=writer, stderr=writer).returncode == 0
    assert subprocess.run([*BENCH, "nothing"], stdout=writer, stderr=writer).returncode == 2
    os.close(writer)
    assert csv_rows((tmp_path / "run.csv").read_text())[0]["status"] == "ok"


def test_closed_streams_are_no_finding(tmp_path):
    options = [f"--{key}={value}" for key, value in QUICK.items()]
    command = [*BENCH, "check", *options, "--with", GOOD, "--out", "run.csv"]
    subprocess.run(["sh", "-c", '"$@" >&- 2>&-', "sh", *command], check=True)
    assert csv_rows((tmp_path / "run.csv").read_text())[0]["status"] == "ok"


def test_a_plot_of_a_check_is_refused_before_the_check(tmp_path):
    with pytest.raises(fieldbench.InputError, match="a check has no figures"):
        carry_out(Options.of(**QUICK), True, "table", tmp_path / "plot.pdf")


def test_a_full_disk_is_named():
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run([*BENCH, "--version"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr.startswith("error: standard output: No space left on device.")

    entry = cache.folder("cases") / cache.digest("on a full disk")
    with pytest.raises(OSError) as caught, cache.draft_of(entry):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert caught.value.filename == str(entry.parent)


@pytest.mark.parametrize("program", ["new.c", "product-"])
def test_too_few_descriptors_is_no_fault_of_the_code(program, tmp_path, monkeypatch):
    def start(command, usual=subprocess.Popen, **options):
        if program in str(command[0]) or any(str(word).endswith(program) for word in command):
            raise OSError(errno.EMFILE, "Too many open files")
        return usual(command, **options)

    guardian.start()
    monkeypatch.setattr(subprocess, "Popen", start)
    (tmp_path / "new.c").write_text(f'#include "{GOOD}"\n')
    with pytest.raises(OSError, match="Too many open files"):
        fieldbench.check(with_="new.c", **QUICK)


def test_two_spellings_of_a_name_are_one_machine(tmp_path):
    composed, decomposed = "caf\u00e9", "cafe\u0301"
    assert Options.of(label=decomposed).label == composed
    rows = csv_rows((ROOT / "tests/fieldbench/store/format-1.csv").read_text())
    columns = ["format_version", "platform", "field", "curve", "op", "mode", "impl", "status"]
    lines = [",".join(["machine", *columns])]
    for name, row in zip((composed, decomposed), rows, strict=False):
        lines.append(",".join([name, *(row[column] for column in columns)]))
    (tmp_path / "run.csv").write_text("\n".join(lines), encoding="utf-8")
    assert len(of_one_machine(to_rows(fieldbench.load("run.csv")), decomposed)) == 2
