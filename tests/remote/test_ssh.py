"""A board is this machine again, behind a real sshd."""

import gc
import json
import os
import shutil
import signal
import sys
from pathlib import Path

import pytest

import fieldbench
from fieldbench.catalog.config import Catalog
from fieldbench.errors import InputError
from fieldbench.toolchain import host, readiness
from support import assert_all_ok, bench, csv_rows, stuck
from support.planting import PLANTED
from support.servers import processes, wait_for

pytestmark = [pytest.mark.remote, pytest.mark.usefixtures("sshd")]

IMPATIENT = "from fieldbench import cli; from fieldbench.toolchain import ssh; "
IMPATIENT += "ssh.SILENCE_SECONDS = 3; cli.main()"
ON_THE_BOARD = 'getenv("SSH_CONNECTION")'


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    """Also asserts that the test leaves no process on the board."""
    monkeypatch.chdir(tmp_path)
    yield
    gc.collect()
    wait_for(lambda: not processes("kept-") and not processes("tester@notty"), 10)


def configure(host="board", **keys):
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in {"host": host, **keys}.items())
    Path("fieldbench.toml").write_text("[platforms.pi]\n" + "".join(lines))


def own(statements):
    """Returns the options that run a file whose `sqr` does this first."""
    Path("mine.c").write_text(
        f'#define _GNU_SOURCE\n#include <sched.h>\n#include "{PLANTED / "small.c"}"\n'
        f"void bench_sqr(void *r, const void *a) {{ {statements}; bench_mul(r, a, a); }}\n"
    )
    return {"with_": "mine.c", "impl": "user", "platform": "pi", "effort": 0.02}


def statuses():
    rows = csv_rows(Path("run.csv").read_text())
    return {(row["platform"], row["modulus"]): row["status"] for row in rows}


def test_one_command_gives_a_column_for_each_machine():
    configure()
    impls = "fieldgen/tuned,gmp/mpn-redc"
    options = ["--platform", "native,pi", "--impl", impls, "--effort", 0.05, "--budget", 0.3]
    done = bench("--field", "p192", "--op", "mul", *options, "--out", "run.csv")
    assert done.returncode == 0, done.stderr
    assert ["implementation", "native", "pi"] in [x.split()[:3] for x in done.stdout.splitlines()]
    rows = fieldbench.load("run.csv")
    assert len(rows) == 8 and (rows.ns > 0).all() and (rows.cases > 0).all()
    assert set(rows.cpu) == set(rows.machine) == {host.cpu_name()}


def test_a_curve_is_timed_over_a_slow_link():
    configure("far")
    options = {"impl": "fieldgen/tuned", "platform": "pi", "effort": 0.02, "budget": 0.3}
    rows = fieldbench.run(curve="P-192", op="pdbl", **options)
    assert len(rows) == 2 and (rows.cases > 0).all() and (rows.ns > 0).all()


def test_a_folder_may_start_at_the_boards_home():
    configure(folder="~/")
    assert_all_ok(fieldbench.check("m31", "sqr", **own("")))
    assert list(Path(os.environ["ISOLATED"]).glob("home/workers/*/worker"))


def test_cross_compiled_code_runs():
    if host.architecture() != "x86_64" or not shutil.which("i686-linux-gnu-gcc"):
        pytest.skip("needs the i686 compiler of `make platforms`, on x86-64")
    configure(cc=["i686-linux-gnu-gcc"])
    rows = fieldbench.check("p192", "mul", impl="fieldgen/tuned", platform="pi", effort=0.02)
    assert_all_ok(rows)
    assert set(rows.word_bits) == {32}


def test_code_for_another_architecture_is_an_error():
    if not shutil.which("sparc64-linux-gnu-gcc"):
        pytest.skip("needs a cross compiler of `make platforms`")
    configure(cc=["sparc64-linux-gnu-gcc"])
    done = bench("check", "--field", "m31", "--op", "add", "--platform", "pi", "--effort", 0.01)
    if done.returncode != 2:
        pytest.skip("this kernel runs foreign programs in an emulator")
    assert "`cc` must make code for its" in done.stderr


def test_a_worker_is_pinned_to_the_chosen_core():
    configure(core=(core := min(host.usable_cpus())))
    pinned = f"""static cpu_set_t set;
        if (!CPU_COUNT(&set)) sched_getaffinity(0, sizeof set, &set);
        if (CPU_COUNT(&set) != 1 || !CPU_ISSET({core}, &set) || !{ON_THE_BOARD}) abort()"""
    assert set(fieldbench.run("m31", "sqr", budget=0.1, **own(pinned)).status) <= {"ok", "noisy"}
    configure(core=5000)
    done = bench("--field", "m31", "--platform", "pi")
    assert done.returncode == 2 and "on board, core = 5000 is no core" in done.stderr


@pytest.mark.parametrize(
    ("fault", "status", "reason"),
    [
        ("*(int *)r = 0; return", "wrong", "operands"),
        ('fputs("last words", stderr); abort()', "crashed", "died of a signal: Aborted"),
        ("exit(3)", "crashed", "exited with status 3"),
        ('puts("hello 500")', "crashed", "printed 'hello 500' outside the protocol"),
        ('for (;;) fputs("chatter", stderr)', "timeout", "no answer within"),
    ],
)
def test_a_fault_is_reported_as_on_this_machine(fault, status, reason, capsys):
    configure()
    rows = fieldbench.check("m31", "mul,sqr", timeout=0.2, **own(fault))
    assert dict(zip(rows.op, rows.status, strict=True)) == {"mul": "ok", "sqr": status}
    assert reason in rows.reason.iloc[1]
    if "abort" in fault:
        assert "| last words" in capsys.readouterr().err and rows.counterexamples.iloc[1]


def test_a_crash_among_samples_that_were_sent_together_costs_only_its_operation():
    configure()
    options = own("static long calls; if (++calls > 300000) abort()")
    rows = fieldbench.run("m31", "mul,sqr", budget=2, **options)
    assert set(rows[rows.op == "sqr"].reason) == {"died of a signal: Aborted, while timed"}
    assert (rows[rows.op == "mul"].ns > 0).all()


def test_what_cannot_run_on_a_board_says_so():
    configure()
    rows = fieldbench.check(curve="P-192", op="pmul", impl="python", platform="pi")
    assert set(rows.reason) == {"is a program of its own, which cannot be copied to a board"}
    rows = fieldbench.check("m31", "sqr", constant_time=True, **own(""))
    assert set(rows.leak_reason) == {"code on a board cannot be followed"}
    with pytest.raises(InputError, match="Leave out --metric instructions"):
        fieldbench.run("m31", "sqr", metric="instructions", **own(""))


def test_a_folder_is_text_and_its_files_are_copied_once(tmp_path):
    folder = tmp_path / "-a b'\"$(touch made);`touch made`*\n%"
    configure(folder=str(folder))
    own("")

    def copies():
        options = ["--with", "mine.c", "--impl", "user", "--platform", "pi", "--effort", 0.02]
        assert bench("check", "--field", "m31", "--op", "sqr", *options).returncode == 0
        return {path: path.stat().st_ino for path in folder.rglob("*") if path.is_file()}

    first = copies()
    assert {"worker", "loader", "libc.so.6"} <= {path.name for path in first}
    (stale := folder / "workers" / "kept-long-ago").touch()
    os.utime(stale, (0, 0))
    assert copies() == first
    next(path for path in first if path.name == "worker").write_bytes(b"cut short")
    assert copies().keys() == first.keys()
    assert not [*tmp_path.rglob("made"), *Path(os.environ["ISOLATED"]).rglob("made")]


@pytest.mark.parametrize(
    ("destination", "cause"),
    [
        ("stranger", "Host key verification failed"),
        ("changed", "Host key verification failed"),
        ("keyless", "Permission denied"),
    ],
)
def test_no_key_is_trusted_and_no_password_is_asked_for(destination, cause, server_folder):
    configure(destination)
    (asker := Path("ask").absolute()).write_text(f"#!/bin/sh\ntouch {asker}ed; echo yes\n")
    asker.chmod(0o755)
    known = (server_folder / "known").read_text()
    asking = {"SSH_ASKPASS": str(asker), "SSH_ASKPASS_REQUIRE": "force"}
    done = bench("check", "--field", "m31", "--platform", "pi", env=asking)
    assert done.returncode == 2
    assert f"cannot reach {destination} for the platform pi" in done.stderr and cause in done.stderr
    assert (server_folder / "known").read_text() == known and not Path("asked").exists()


def test_doctor_describes_the_board():
    configure()
    summary = readiness.of_board(Catalog().platform("pi"))
    assert f"timed on board: {host.cpu_name()}" in summary
    configure("keyless")
    assert "Permission denied" in readiness.of_board(Catalog().platform("pi"))


@pytest.mark.parametrize("victim", ["ssh -F", "tester@notty"])
def test_a_killed_connection_costs_only_that_platforms_unfinished_rows(tmp_path, victim):
    configure()
    options = ("--platform", "native,pi", "--budget", "0.3")
    run = stuck.start(tmp_path, *options, where=ON_THE_BOARD)
    stuck.stuck_worker(tmp_path, run)
    (pid,) = processes(victim)
    os.kill(pid, signal.SIGKILL)
    errors = stuck.errors_of(run)
    assert run.returncode == 2
    assert "the platform pi is unfinished: the connection to board was lost" in errors
    lost = {key for key, status in statuses().items() if status not in ("ok", "noisy")}
    assert lost == {("pi", "0x1ffff"), ("pi", "0x1fff")} and len(statuses()) == 6
    assert {statuses()[key] for key in lost} == {"unavailable"}


def test_both_ends_give_up_a_link_that_falls_silent(tmp_path):
    configure()
    command = [sys.executable, "-c", IMPATIENT]
    run = stuck.start(tmp_path, "check", "--platform", "pi", command=command)
    stuck.stuck_worker(tmp_path, run)
    with pytest.raises(AssertionError, match="in vain"):  # A busy worker is no silence.
        wait_for(lambda: run.poll() is not None or not processes("kept-"), 4)
    # With the server's end of the connection stopped, nothing tells the steward that we have gone.
    (server,) = processes("tester@notty")
    os.kill(server, signal.SIGSTOP)
    try:
        assert "lost (no answer within 3 s)" in stuck.errors_of(run)
        wait_for(lambda: not processes("kept-"), 10)
    finally:
        os.kill(server, signal.SIGKILL)
    assert list(statuses().values()) == ["ok", "unavailable", "unavailable"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_keeps_the_finished_rows(tmp_path, ending):
    configure()
    run = stuck.start(tmp_path, "check", "--platform", "pi")
    stuck.stuck_worker(tmp_path, run)
    run.send_signal(ending)
    stuck.errors_of(run)
    assert statuses() == {("pi", "0x7fffffff"): "ok"}
