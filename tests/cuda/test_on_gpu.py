"""The generated code and the peers on a real GPU."""

import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

import fieldbench
import fieldgen
from fieldbench.catalog.config import Catalog
from fieldgen.spec import Machine, PrimeField, Request
from fieldgen_support.prime import boundary_primes
from support import assert_all_ok, cuda, peers, platforms

pytestmark = pytest.mark.gpu

OURS = {"platform": "cuda", "impl": "fieldgen/tuned"}


@pytest.fixture(autouse=True)
def _gpu():
    if lacking := platforms.lacks("cuda"):
        pytest.skip(f"there is no {lacking[0].removeprefix('a ')}")


@pytest.mark.parametrize("bits", [31, 32, 64, 95, 160, 287])
def test_tuned_at_the_boundaries_of_words(bits):
    assert_all_ok(fieldbench.check(field=list(map(str, boundary_primes(bits))), **OURS))


@pytest.mark.parametrize("field", ["m127", "p224", "bn254-fr"])
def test_every_preset(field):
    assert_all_ok(fieldbench.check(field=field, platform="cuda", impl="fieldgen/*", effort=0.2))


@pytest.mark.parametrize("library", ["sppark", "cgbn"])
def test_the_peers(library):
    peers.require(library)
    fields = ["p192", "p256", "bls12-381-fp"]
    assert_all_ok(fieldbench.check(field=fields, platform="cuda", impl=library, effort=0.2))


def test_a_rare_carry_that_is_dropped_from_generated_code_is_caught(tmp_path):
    """The last carry of the second fold at 2^256 - 2^32 - 977 needs 128 bits of ones below it."""
    request = Request(PrimeField("k1", 2**256 - 2**32 - 977), None, Machine("cuda", 32))
    text = fieldgen.source(request, "tuned").text
    body = re.search(r" fg_mul\(.*?\n}\n", text, re.DOTALL)[0]
    *_, last = re.findall(r"addc\.cc\.u32 t\d+, t\d+, 0;", body)
    faulty = tmp_path / "faulty.cu"
    faulty.write_text(text.replace(body, body.replace(last, last.replace("addc", "add"))))
    rows = fieldbench.run(field="secp256k1", op="mul", with_=faulty, **OURS)
    verdicts = {(row.impl, row.status == "wrong", bool(row.samples)) for row in rows.itertuples()}
    assert verdicts == {("user/faulty", True, False), ("fieldgen/tuned", False, True)}


@pytest.mark.parametrize("fault", ["0", "LOST_CARRY", "OVERRUN", "CHANGED_INPUT"])
def test_a_users_file(fault):
    mine = {"with_": Path(__file__).with_name("carry.cu"), "impl": "user"}
    rows = fieldbench.check(field="m127", cflags=f"-DFAULT={fault}", **mine)
    assert list(rows.status) == ["ok" if fault == "0" else "wrong"]


@pytest.mark.parametrize("name", ["P-256", "X25519"])
def test_an_exchange_through_the_headers_kernels(name, tmp_path):
    curve = Catalog().curve(name)
    program = cuda.exchange_program(tmp_path, curve, "native")
    j, k, x = (int(line, 16) for line in subprocess.check_output([program], text=True).split())
    assert curve.oracle.group.multiple(j * k, curve.oracle.base)[0] == x
    for tool in ("memcheck", "initcheck") if shutil.which("compute-sanitizer") else ():
        watched = ["compute-sanitizer", f"--tool={tool}", program]
        assert "ERROR SUMMARY: 0 errors" in subprocess.check_output(watched, text=True)


def sanitized(folder, **options):
    """Returns the rows of a run whose workers compute-sanitizer watches, and what it found."""
    if not shutil.which("compute-sanitizer"):
        pytest.skip("compute-sanitizer is not installed")
    # In a session of its own a worker is not killed, but ends with its input and gets a summary.
    launcher = ["setsid", "--wait", "compute-sanitizer", f"--log-file={folder}/log-%p"]
    config = folder / "watched.toml"
    config.write_text(
        'format = 1\n[platforms.watched]\ndevice = "cuda"\ncc = ["gcc"]\ncxx = ["g++"]\n'
        f'device_flags = ["-O3", "-std=c++17"]\nlauncher = {launcher}\n'
    )
    options |= {"effort": 0.02, "budget": 0.01, "timeout": 120, "mode": "throughput"}
    rows = fieldbench.run(config=config, platform="watched", **options)
    for _ in range(100):
        logs = [log.read_text() for log in folder.glob("log-*")]
        if all("ERROR SUMMARY" in log for log in logs):
            break
        time.sleep(0.2)
    assert logs and all("ERROR SUMMARY" in log for log in logs), logs
    return rows, [log for log in logs if "ERROR SUMMARY: 0 errors" not in log]


@pytest.mark.parametrize(
    "subject",
    [{"field": "bn254-fr", "op": "add,mul,sqr,inv,sqrt"}, {"curve": "secp128r1", "op": "pmul"}],
    ids=["field", "curve"],
)
def test_the_sanitizer_finds_nothing(subject, tmp_path):
    rows, findings = sanitized(tmp_path, impl="fieldgen/tuned", **subject)
    assert set(rows.status) <= {"ok", "noisy"} and not findings


def test_the_sanitizer_finds_a_planted_read(tmp_path):
    mine = {"with_": Path(__file__).with_name("carry.cu"), "impl": "user"}
    mine |= {"cflags": "-DFAULT=WILD_READ"}
    rows, findings = sanitized(tmp_path, field="m127", op="mul", **mine)
    assert list(rows.status) == ["crashed"] and findings
