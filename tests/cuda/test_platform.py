"""The platform cuda from end to end, on a stand-in toolkit that runs kernels on the CPU."""

import shutil
from pathlib import Path

import pytest

import fieldbench
from fieldbench.report import render
from fieldbench.report.layouts.transfers import break_even
from fieldbench.toolchain import cuda
from support import assert_all_ok, bench, csv_rows, fake_cuda

CARRY = Path(__file__).with_name("carry.cu")
MINE = {"field": "2^127-1", "op": "mul", "with_": CARRY, "impl": "user", "effort": 0.05}


@pytest.fixture(scope="module")
def toolkit_path(tmp_path_factory):
    return fake_cuda.install(tmp_path_factory.mktemp("toolkit"))


@pytest.fixture(autouse=True)
def _toolkit(toolkit_path, monkeypatch):
    monkeypatch.setenv("PATH", toolkit_path)


def run_mine(fault, **options):
    return fieldbench.run(**MINE | options, cflags=f"-DFAULT={fault}", budget=0.01)


def test_a_cuda_file_is_checked_and_timed_beside_a_core(tmp_path):
    awkward = tmp_path / "a, b $(c)" / "mine.cu"
    awkward.parent.mkdir()
    shutil.copy(CARRY, awkward)
    rows = run_mine(0, with_=awkward, impl="user,gmp/mpn")
    mine = rows[rows.impl == "user/mine"].set_index("mode")
    assert set(mine.platform) == {"cuda"} and set(mine.status) <= {"ok", "noisy"}
    assert set(rows[rows.impl == "gmp/mpn"].platform) == {"native"}
    assert set(mine.cpu) == {fake_cuda.NAME} and set(mine.compiler) == {"nvcc 1.0.0"}
    assert all(driver.endswith("CUDA 1.2") for driver in mine.driver)
    assert dict(mine.batch) == {"latency": 1, "throughput": 256}
    assert [len(mine.transfer_ns[mode]) for mode in ("latency", "throughput")] == [0, 9]

    text = " ".join(render(rows, "md").split())
    assert "the whole device's time" in text and "a CPU's figures are one core's" in text
    assert "beats a core from" in text
    assert "per value, on a whole GPU" in render(rows, "github-benchmark")
    saved = tmp_path / "run.csv"
    saved.write_text(render(rows, "csv"))
    assert fieldbench.load(saved).equals(rows)


def test_the_leak_test_passes_nothing_on_a_gpu():
    (row,) = fieldbench.check(**MINE, cflags="-DFAULT=0", constant_time=True).itertuples()
    assert (row.status, row.leak_test, "GPU" in row.leak_reason) == ("ok", "untested", True)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("LOST_CARRY", "operands"),
        ("OVERRUN", "wrote outside a value"),
        ("CHANGED_INPUT", "changed an input"),
        ("LONG_ENCODING", "past the end"),
        ("WRONG_IN_ONE_THREAD", "two threads"),
        ("WRONG_IN_CHAINS", "after passing the check"),
    ],
)
def test_a_planted_fault_gets_no_time(fault, reason):
    [row] = run_mine(fault, mode="throughput").itertuples()
    assert (row.status, row.samples, row.transfer_ns) == ("wrong", (), ())
    assert reason in row.reason


@pytest.mark.parametrize(
    ("call", "status", "reason"),
    [
        ("cudaDriverGetVersion", "unavailable", "no NVIDIA driver"),
        ("cudaGetDeviceProperties", "unavailable", "no device is detected"),
        ("cudaMalloc", "unavailable", "out of memory"),
        ("cudaLaunchKernel", "crashed", "launch failure"),
        ("cudaEventSynchronize", "crashed", "launch failure"),
    ],
)
def test_a_failure_of_cuda_is_named(call, status, reason, monkeypatch):
    monkeypatch.setenv("FAKE_CUDA_FAULT", call)
    [row] = run_mine(0, mode="throughput").itertuples()
    assert row.status == status and reason in row.reason


def test_other_platforms_go_on_without_a_gpu():
    arguments = ["--field", "m31", "--op", "mul", "--platform", "native,cuda", "--effort", "0.02"]
    done = bench(
        "check", *arguments, "--format", "csv", env={"FAKE_CUDA_FAULT": "cudaGetDeviceProperties"}
    )
    ours = {r["platform"]: r["status"] for r in csv_rows(done.stdout) if r["library"] == "fieldgen"}
    assert (done.returncode, ours) == (0, {"native": "ok", "cuda": "unavailable"})


def test_a_missing_compiler_says_how_to_get_one(monkeypatch):
    monkeypatch.setattr(cuda.shutil, "which", lambda name: None if name == "nvcc" else name)
    monkeypatch.setattr(cuda, "files", lambda name: None)
    with pytest.raises(cuda.UnavailableError, match=r"pip install '\.\[cuda\]'"):
        cuda.find_toolkit()


def test_cuda_code_on_a_cpu_says_which_platform_it_needs():
    rows = run_mine(0, platform="native", mode="throughput")
    assert list(rows.reason) == ["it is CUDA code: add --platform cuda"]


def test_counting_on_a_gpu_is_refused():
    with pytest.raises(fieldbench.InputError, match="GPU's own clock"):
        run_mine(0, metric="instructions")


@pytest.mark.parametrize(
    ("batches", "expected"),
    [((100, 100, 100, 100, 100), 16), ((5, 30, 30), 4), ((5, 10), 1), ((100, 100), None)],
)
def test_the_break_even_is_the_batch_from_which_on_the_gpu_stays_ahead(batches, expected):
    assert break_even(batches, core_ns=10) == expected


@pytest.mark.parametrize("subject", [{"field": "m127"}, {"curve": "secp112r1"}], ids=str)
def test_generated_device_code_in_plain_c_is_checked_and_timed(subject):
    options = {"impl": "fieldgen/tuned+c", "effort": 0.02, "budget": 0.01, "mode": "throughput"}
    ops = "padd,pdbl,pmul,pmul-base" if "curve" in subject else "sub,sqr,inv,div,sqrt"
    rows = fieldbench.run(**subject, **options, op=ops, platform="cuda")
    assert len(rows) == len(ops.split(",")) and set(rows.status) <= {"ok", "noisy"}, rows.reason
    assert all(rows.transfer_ns)


def test_the_product_in_doubles():
    options = {"impl": "fieldgen/float+c", "op": "mul,sqr", "effort": 0.02}
    assert_all_ok(fieldbench.check(field="2^104-17,bn254-fp", platform="cuda", **options))
