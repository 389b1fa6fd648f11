"""What NVIDIA's compiler makes of the generated code. No GPU is needed."""

import re

import pytest

from fieldbench.catalog.config import Catalog
from support import cuda, peers

pytestmark = pytest.mark.nvcc

ARCHITECTURES = ("sm_80", "sm_90")
# These are the instructions of the same loop around sppark 17278d7's mul, under nvcc 13.0.88.
SPPARK = {
    ("bn254-fp", "sm_80"): 555,
    ("bn254-fp", "sm_90"): 553,
    ("bls12-381-fp", "sm_80"): 1117,
    ("bls12-381-fp", "sm_90"): 1116,
}


def loop_without_spills(field, architecture):
    kernel, loop = cuda.timed_loop(cuda.worker(architecture, field=field), "mul")
    assert not [text for text in kernel if re.search(r"\b(LDL|STL)\b", text)]
    assert sum("IMAD.WIDE" in text for text in loop) >= cuda.CALLS_IN_LOOP * 64
    return loop


@pytest.mark.parametrize(("field", "architecture"), SPPARK)
def test_mul_takes_no_more_instructions_than_spparks(field, architecture):
    assert len(loop_without_spills(field, architecture)) <= SPPARK[field, architecture]


@pytest.mark.parametrize(("field", "architecture"), SPPARK)
def test_the_recorded_counts_do_sppark_justice(field, architecture):
    peers.require("sppark")
    _, loop = cuda.timed_loop(cuda.worker(architecture, "sppark/mont", field=field), "mul")
    assert len(loop) >= SPPARK[field, architecture]


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("field", ["p256", "p521"])
def test_mul_in_special_fields_does_not_spill(field, architecture):
    loop_without_spills(field, architecture)


@pytest.mark.parametrize(("curve", "architecture"), [("secp128r1", "sm_80"), ("X25519", "sm_90")])
def test_a_curves_header_builds_without_a_warning(curve, architecture, tmp_path):
    program = cuda.exchange_program(tmp_path, Catalog().curve(curve), architecture)
    assert "ec_affine_mul_array" in cuda.tool("cuobjdump", "-res-usage", program)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_curves_worker_builds(architecture):
    kernels = cuda.tool("cuobjdump", "-res-usage", cuda.worker(architecture, curve="secp112r1"))
    assert all(f"bench_{op}" in kernels for op in ("padd", "pdbl", "pmul", "pmul_base"))
