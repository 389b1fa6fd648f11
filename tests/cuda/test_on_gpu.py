"""The generated code and the peers on a real GPU."""

import re
import shutil
import subprocess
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
    """The last carry of the second fold at 2^256 - 2^32 - 977 needs 160 bits of ones below it."""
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
    sanitizer = ["compute-sanitizer", "--error-exitcode=1", f"--log-file={tmp_path / 'log'}"]
    command = [*(sanitizer if shutil.which(sanitizer[0]) else ()), program]
    j, k, x = (int(line, 16) for line in subprocess.check_output(command, text=True).split())
    assert curve.oracle.group.multiple(j * k, curve.oracle.base)[0] == x
