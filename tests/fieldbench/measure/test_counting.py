"""Instruction counts: by hand, twice, and by two counters."""

from pathlib import Path

import pytest

import fieldbench
from fieldbench.toolchain import host
from support.platforms import OWN_PLATFORMS, need

HERE = Path(__file__).parent
OWN = {"config": OWN_PLATFORMS, "metric": "instructions", "effort": 0.01}
PER_ROUND = {"i686": 2, "aarch64": 2, "sparc32": 3, "sparc64": 3, "mips32": 3, "mips32-ise": 3}

x86_64 = pytest.mark.skipif(host.architecture() != "x86_64", reason="needs an x86-64 host")


def counted(platform, cflags):
    given = {"with_": HERE / "counted.c", "impl": "user", "cflags": cflags}
    (row,) = fieldbench.run(
        field="x^7+x+1", op="add", platform=platform, **given, **OWN
    ).itertuples()
    assert row.status == "ok", row.reason
    return row


@x86_64
@pytest.mark.parametrize("platform", ["native", "stepped"])
def test_a_loop_counts_as_by_hand(platform):
    # The loop is 1 + 2 * 100; then a load, an XOR with memory and a store.
    row = counted(platform, "-DROUNDS=100")
    assert row.instructions == 204
    assert platform == "native" or row.counted_by == "steps"


@pytest.mark.platforms
@pytest.mark.parametrize("platform", PER_ROUND)
def test_each_round_of_a_loop_counts_as_by_hand(platform):
    short, long = (counted(platform, f"-DROUNDS={rounds}") for rounds in (1, 101))
    assert long.instructions - short.instructions == 100 * PER_ROUND[platform]
    assert short.instructions < 14


@pytest.mark.skipif("avx512f" not in host.features(), reason="needs AVX-512, which QEMU lacks")
def test_code_that_qemu_cannot_run_is_stepped():
    row = counted("native", "-DROUNDS=100 -DBEYOND_QEMU")
    assert (row.instructions, row.counted_by) == (205, "steps")


def test_a_false_claim_of_constant_time_is_noted():
    assert "depends on the operands" in counted("native", "-DBRANCHING").note


def counts(platform, **given):
    frame = fieldbench.run(platform=platform, **given, **OWN)
    assert (frame.status == "ok").all(), frame.reason.tolist()
    assert frame.ns.isna().all()
    return frame


def test_counts_repeat_and_do_not_depend_on_the_rest_of_the_run():
    given = {"field": "random-64", "impl": "fieldgen/tuned-var"}
    both = counts("stepped", op="mul,inv", **given).set_index("op").instructions
    assert counts("stepped", op="inv", **given).instructions.tolist() == [both["inv"]]
    assert both["inv"] > 10 * both["mul"] > 0


@pytest.mark.platforms
def test_qemu_and_single_steps_agree():
    frame = counts("native,stepped", field="p192", op="mul,inv", impl="fieldgen/tuned-var")
    assert set(frame.counted_by) == {"qemu", "steps"}
    assert (frame.groupby("op").instructions.nunique() == 1).all()


@pytest.mark.platforms
@pytest.mark.parametrize(
    "given",
    [
        {"field": "p192", "impl": "fieldgen/tuned,gmp/mpz"},
        {"field": "b163", "impl": "fieldgen/tuned-var"},
        {"curve": "P-192", "impl": "fieldgen/jacobian+naf+rolled"},
    ],
)
def test_the_simulator_counts_as_qemu_does(given):
    frame = counts("mips32,mips32-qemu", **given)
    simulated, emulated = (frame[frame.counted_by == name] for name in ("simulator", "qemu"))
    assert simulated.instructions.tolist() == emulated.instructions.tolist() != []
    assert (simulated.cycles >= simulated.instructions).all()
    assert set(simulated.cycles_source) == {"model"}
    assert emulated.cycles.isna().all()


def test_an_emulated_platform_is_counted_where_it_would_be_timed():
    need("aarch64")
    frame = fieldbench.run(
        field="random-64", op="mul", impl="fieldgen/tuned", platform="aarch64", effort=0.01
    )
    (row,) = frame.itertuples()
    assert (row.status, row.mode, row.counted_by) == ("ok", "throughput", "qemu")
    assert row.instructions > 0
    assert frame[["ns", "cycles"]].isna().all(axis=None)


def test_a_program_of_its_own_is_not_counted():
    frame = fieldbench.run(curve="P-192", op="pdbl", impl="python/jacobian", **OWN)
    assert frame.status.tolist() == ["unsupported"]
