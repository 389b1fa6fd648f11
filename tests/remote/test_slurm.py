"""A cluster is this machine, as the one node of a real Slurm with two partitions."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

import fieldbench
from fieldbench.toolchain import host
from support import bench, csv_rows, stuck
from support.planting import PLANTED
from support.servers import processes, wait_for

pytestmark = [pytest.mark.remote, pytest.mark.usefixtures("slurm")]

SMALL = ("--with", PLANTED / "small.c", "--impl", "user", "--op", "mul", "--effort", 0.02)
TABLE = """
[tables.mine]
title = "Products"
field = "m31"
columns = [{ size = 31 }]

[[tables.mine.blocks]]
heading = "Here"
op = "mul"
rows = [{ label = "Ours", impl = "fieldgen/tuned" }]
"""


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    """Also asserts that the test leaves no job and no process behind."""
    monkeypatch.chdir(tmp_path)
    yield
    wait_for(lambda: not queue("%i") and not processes("fieldbench.runs.cluster"), 20)


def queue(columns, *options):
    command = ["squeue", "--noheader", "--array", f"--format={columns}", *options]
    return subprocess.check_output(command, text=True).splitlines()


@pytest.fixture
def submitted():
    """Returns a function that lists some columns of each job since the test began."""
    earlier = set(queue("%i", "--states=all"))

    def jobs(columns):
        lines = (line.partition(" ") for line in queue(f"%i {columns}", "--states=all"))
        return sorted(rest for job, _, rest in lines if job not in earlier)

    return jobs


def job_of(pid):
    entries = Path(f"/proc/{pid}/environ").read_text().split("\0")
    variables = dict(entry.partition("=")[::2] for entry in entries)
    return "{SLURM_ARRAY_JOB_ID}_{SLURM_ARRAY_TASK_ID}".format_map(variables)


def finished():
    return [row["modulus"] for row in csv_rows(Path("run.csv").read_text())]


def test_each_partition_is_a_machine_and_each_subject_a_job_on_a_whole_node(submitted):
    options = ("--field", "m31,8191", "--budget", 0.2, "--sbatch", "--comment 'a b'")
    done = bench(*SMALL, *options, "--slurm", "one,two", "--out", "run.csv")
    assert done.returncode == 0, done.stderr
    assert "[4/4] " in done.stderr
    assert ["implementation", "one", "two"] in [x.split()[:3] for x in done.stdout.splitlines()]
    rows = fieldbench.load("run.csv")
    assert list(rows.machine) == ["one"] * 4 + ["two"] * 4 and (rows.ns > 0).all()
    assert set(rows.cpu) == {host.cpu_name()}
    assert submitted("%P %K %C %k") == [
        f"{p} {task} 2 a b" for p in ("one", "two") for task in "01"
    ]


def test_a_check_shares_nodes_and_reports_its_findings(submitted, tmp_path, monkeypatch):
    (folder := tmp_path / "a b'%j$(touch made)").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("FIELDBENCH_CACHE", str(folder / "cache"))
    wrong = "void bench_sqr(void *r, const void *a) { *(uint32_t *)r = *(const uint32_t *)a; }"
    Path("mine.c").write_text(f'#include "{PLANTED / "small.c"}"\n{wrong}\n')
    options = ("--field", "m31", "--op", "mul,sqr", "--with", "mine.c", "--impl", "user")
    done = bench("check", *options, "--effort", 0.02, "--slurm", "one", "--format", "csv")
    assert done.returncode == 1 and "user/mine: sqr is wrong on m31" in done.stderr
    assert [row["status"] for row in csv_rows(done.stdout)] == ["ok", "wrong"]
    assert submitted("%C") == ["1"] and not list(tmp_path.rglob("made"))


def test_tables_are_made_for_each_partition(submitted):
    Path("fieldbench.toml").write_text(TABLE)
    options = ("--effort", 0.02, "--budget", 0.2, "--share-nodes", "--out", "out")
    done = bench("tables", "mine", "--slurm", "one,two", *options)
    assert done.returncode == 0, done.stderr
    assert set(fieldbench.load("out/run.csv").machine) == {"one", "two"}
    again = bench("tables", "mine", "--from", "out/run.csv", "--label", "two", "--format", "md")
    assert Path("out/two/mine.md").read_text().strip() == again.stdout.strip()
    assert Path("out/one/mine.md").exists() and submitted("%C") == ["1", "1"]


def test_a_killed_job_is_tried_again_then_named_and_a_rerun_repeats_only_it(tmp_path, submitted):
    run = stuck.start(tmp_path, "check", "--slurm", "one")
    subprocess.run(["scancel", job_of(stuck.stuck_worker(tmp_path, run))], check=True)
    job = job_of(worker := stuck.stuck_worker(tmp_path, run))
    os.kill(int(Path(f"/proc/{worker}/stat").read_text().split()[3]), signal.SIGKILL)  # its parent
    errors = stuck.errors_of(run)
    assert run.returncode == 2 and "_1 ended as CANCELLED; trying again" in errors
    assert f"error: {stuck.STUCK} in one has no rows: job {job} ended as FAILED" in errors
    assert finished() == ["0x7fffffff", "0x1fff"]

    run = stuck.start(tmp_path, "check", "--slurm", "one")
    (tmp_path / "hold").unlink()
    assert "resuming after 2 of 3 jobs" in stuck.errors_of(run) and run.returncode == 0
    assert finished() == ["0x7fffffff", "0x1ffff", "0x1fff"]
    assert submitted("%K") == ["0", "1", "1", "1", "2"]


def test_a_preempted_job_is_tried_again(tmp_path):
    run = stuck.start(tmp_path, "--slurm", "one", "--budget", "0.2")
    stuck.stuck_worker(tmp_path, run)
    urgent = ["sbatch", "--partition=urgent", "--exclusive", "--output=/dev/null", "--wrap=true"]
    subprocess.run(urgent, check=True)
    stuck.stuck_worker(tmp_path, run)
    (tmp_path / "hold").unlink()
    assert "_1 ended as PREEMPTED; trying again" in stuck.errors_of(run) and run.returncode == 0
    assert len(finished()) == 6


def test_ctrl_c_cancels_the_jobs_and_keeps_what_is_done(tmp_path, submitted):
    run = stuck.start(tmp_path, "--slurm", "one", "--budget", "0.2")
    stuck.stuck_worker(tmp_path, run)
    next(line for line in run.stderr if line.startswith("[1/3]"))
    run.send_signal(signal.SIGINT)
    assert "the jobs are cancelled" in stuck.errors_of(run) and run.returncode == 130
    wait_for(lambda: not queue("%i"), 20)
    assert submitted("%K %T") == ["0 COMPLETED", "1 CANCELLED", "2 CANCELLED"]
    assert finished() == ["0x7fffffff"] * 2


def test_a_rerun_takes_over_the_jobs_of_a_command_that_was_killed(tmp_path, submitted):
    first = stuck.start(tmp_path, "check", "--slurm", "one")
    stuck.stuck_worker(tmp_path, first)
    twin = stuck.start(tmp_path, "check", "--slurm", "one")
    assert "the same command is already running in one" in stuck.errors_of(twin)
    wait_for(lambda: submitted("%T").count("COMPLETED") == 2)
    first.kill()
    stuck.errors_of(first)
    run = stuck.start(tmp_path, "check", "--slurm", "one")
    assert "resuming after 2 of 3 jobs" in run.stderr.readline()
    (tmp_path / "hold").unlink()
    stuck.errors_of(run)
    assert run.returncode == 0 and len(finished()) == 3 and submitted("%K") == ["0", "1", "2"]


def test_a_changed_header_is_warned_of_and_its_old_rows_are_not_resumed(tmp_path, submitted):
    (header := tmp_path / "mine.h").touch()
    arguments = ("check", "--slurm", "one", "--cflags", f"-include {header}")
    run = stuck.start(tmp_path, *arguments)
    stuck.stuck_worker(tmp_path, run)
    next(line for line in run.stderr if line.startswith("[2/3]"))
    run.send_signal(signal.SIGINT)
    stuck.errors_of(run)
    wait_for(lambda: not queue("%i"), 20)

    header.write_text("/* first edit */\n")
    run = stuck.start(tmp_path, *arguments)
    stuck.stuck_worker(tmp_path, run)
    header.write_text("/* second edit */\n")
    (tmp_path / "hold").unlink()
    errors = stuck.errors_of(run)
    assert f"warning: {header} changed while the jobs ran" in errors and "resuming" not in errors
    assert submitted("%K") == ["0", "0", "1", "1", "2", "2"]


def test_code_that_compiles_for_one_subject_only_keeps_its_rows():
    Path("mine.c").write_text(
        f'#include "{PLANTED / "small.c"}"\n#if BENCH_BITS < 31\n#error too small\n#endif\n'
    )
    options = ("--op", "mul", "--with", "mine.c", "--impl", "user", "--effort", 0.02)
    done = bench("check", "--field", "8191,127,m31", *options, "--slurm", "one", "--out", "run.csv")
    assert done.returncode == 2 and "too small" in done.stderr
    assert finished() == ["0x7fffffff"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--slurm", "one,absent"], "--slurm absent: sbatch: error: invalid partition"),
        (["--slurm", "one", "--impl", "nothing"], "nothing"),
    ],
)
def test_what_slurm_or_a_node_refuses_is_an_error(options, message):
    done = bench("check", "--field", "m31,8191", "--op", "mul", *options)
    assert done.returncode == 2 and done.stderr.count(message) == 1, done.stderr
