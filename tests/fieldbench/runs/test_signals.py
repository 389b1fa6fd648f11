"""A signal stops a run wherever it is, keeps the finished rows, and leaves no process behind."""

import os
import pty
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

from fieldbench import cli
from fieldbench.cli.results import carry_out
from fieldbench.measure.timers import WorkerClock
from fieldbench.options import Options
from fieldbench.runs.parallel import in_parallel
from support import BENCH, csv_rows
from support.planting import PLANTED

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

# Each run below finishes m31, and then says that it is stuck for good on the field of 7 elements.
ENDLESS_WORKER = """
void bench_sqr(void *r, const void *a) {
    if (BENCH_BITS < 8 && fopen(getenv("STUCK"), "w") && fork() >= 0) for (;;) pause();
    bench_mul(r, a, a);
}
"""
RIGHT_SQUARE = "void bench_sqr(void *r, const void *a) { bench_mul(r, a, a); }\n"
ENDLESS_BUILD = """
library = "user"
sources = ["mine.c"]
build = '[ $FIELD = m31 ] || { touch "$STUCK"; sleep 1000; }'
"""
ENDLESS_ORACLE = """
import os
from fieldbench import cli
from fieldbench.runs.job import Job

def check(job, expectations, usual=Job.check):
    if job.task.subject.name == "m31":
        return usual(job, expectations)
    open(os.environ["STUCK"], "w").close()
    while True:
        pass

Job.check = check
cli.main()
"""


def processes_of(folder):
    found = []
    for environ in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            if f"STUCK={folder}/".encode() in environ.read_bytes():
                found.append(environ.parent)
    return found


def stuck_run(folder, square, command=(*BENCH, "check"), given="mine.c", stderr=subprocess.PIPE):
    (folder / "mine.c").write_text(f'#include "{PLANTED / "small.c"}"\n{square}')
    options = ["--field", "m31,7", "--op", "sqr", "--with", given, "--impl", "user"]
    run = subprocess.Popen(
        [*command, *options, "--effort", "0.02", "--timeout", "1000", "--out", "run.csv"],
        cwd=folder,
        env={**os.environ, "STUCK": str(folder / "stuck"), "TERM": "xterm"},
        stdout=subprocess.DEVNULL,
        stderr=stderr,
        preexec_fn=lambda: [
            signal.signal(s, signal.SIG_DFL) for s in (signal.SIGINT, signal.SIGHUP)
        ],
    )
    while not (folder / "stuck").exists():
        assert run.poll() is None, run.communicate()[1]
        time.sleep(0.05)
    return run


def stop(run, folder, *signals):
    try:
        for number in signals:
            run.send_signal(number)
        assert b"Traceback" not in (run.communicate(timeout=60)[1] or b"")
    finally:
        run.kill()
    deadline = time.monotonic() + 10
    while processes_of(folder):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def saved(folder):
    return csv_rows((folder / "run.csv").read_text())


def test_a_signal_while_a_worker_runs(tmp_path):
    run = stuck_run(tmp_path, ENDLESS_WORKER, [*BENCH, "--budget", "0.2"])
    assert len(processes_of(tmp_path)) >= 2
    stop(run, tmp_path, signal.SIGINT)
    assert run.returncode == 130
    assert [(row["field"], bool(row["ns"])) for row in saved(tmp_path)] == [("m31", True)] * 2


def test_sigkill_leaves_the_finished_subjects_and_no_worker(tmp_path):
    run = stuck_run(tmp_path, ENDLESS_WORKER)
    stop(run, tmp_path, signal.SIGKILL)
    assert [(row["field"], row["status"]) for row in saved(tmp_path)] == [("m31", "ok")]


def test_two_signals_while_the_oracle_runs(tmp_path):
    run = stuck_run(tmp_path, RIGHT_SQUARE, [sys.executable, "-c", ENDLESS_ORACLE, "check"])
    stop(run, tmp_path, signal.SIGHUP, signal.SIGTERM)
    assert run.returncode == 130
    assert [(row["field"], row["status"]) for row in saved(tmp_path)] == [("m31", "ok")]


def test_a_signal_while_a_build_runs(tmp_path):
    """The user's code is built for every field first, so no row has finished."""
    (tmp_path / "adapter.toml").write_text(ENDLESS_BUILD)
    run = stuck_run(tmp_path, RIGHT_SQUARE, given=".")
    stop(run, tmp_path, signal.SIGTERM)
    assert run.returncode == 130
    assert not (tmp_path / "run.csv").exists()


def test_rows_are_saved_after_the_terminal_has_gone(tmp_path):
    ours, theirs = pty.openpty()
    run = stuck_run(tmp_path, ENDLESS_WORKER, stderr=theirs)
    os.close(ours)
    os.close(theirs)
    stop(run, tmp_path, signal.SIGHUP)
    assert [(row["field"], row["status"]) for row in saved(tmp_path)] == [("m31", "ok")]


def test_a_signal_during_the_timing_keeps_what_the_check_found(tmp_path, monkeypatch, capsys):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(WorkerClock, "measure", interrupt)
    cube = RIGHT_SQUARE.replace("; }", "; bench_mul(r, r, a); }")
    (mine := tmp_path / "mine.c").write_text(f'#include "{PLANTED / "small.c"}"\n{cube}')
    options = Options.of(field="m31", op="mul,sqr", with_=mine, impl="user", effort=0.02)
    assert carry_out(options, False, "csv", tmp_path / "run.csv") == cli.EXIT_INTERRUPTED
    assert [(row["op"], row["status"]) for row in saved(tmp_path)] == [("sqr", "wrong")] * 2
    assert "sqr is wrong on m31" in capsys.readouterr().err


def test_an_interrupted_caller_is_left_no_thread_and_can_work_again():
    before, spinning = threading.active_count(), threading.Event()

    def spin(_):
        spinning.set()
        while True:
            pass

    def interrupt(*_):
        spinning.wait()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        in_parallel(range(40), spin, interrupt)
    assert threading.active_count() == before
    assert in_parallel([1, -2, 3], abs) == [1, 2, 3]
