"""Instruction counts: by hand, twice, and by two counters."""

import json
from pathlib import Path

import msgspec
import pytest

import fieldbench
from fieldbench.catalog.config import Catalog
from fieldbench.toolchain import host
from fieldbench.toolchain.compiler import Toolchain
from fieldbench.toolchain.launch import Launcher
from support.platforms import OWN_PLATFORMS, need, need_gmp

HERE = Path(__file__).parent
OWN = {"config": OWN_PLATFORMS, "metric": "instructions", "effort": 0.01}
PER_ROUND = {"i686": 2, "aarch64": 2, "sparc32": 3, "sparc64": 3, "mips32": 3, "mips32-ise": 3}

x86_64 = pytest.mark.skipif(host.architecture() != "x86_64", reason="needs an x86-64 host")


def counted(platform, cflags, **others):
    given = {"with_": HERE / "counted.c", "impl": "user", "cflags": cflags}
    (row,) = fieldbench.run(
        field="x^7+x+1", op="add", platform=platform, **given, **OWN | others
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


def with_the_log(name, folder):
    """Returns a config that has the platform again as `logged`, which counts from QEMU's log."""
    keys = msgspec.to_builtins(Catalog().platform(name)) | {"qemu_log": True, "simulator": ""}
    lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items() if value]
    (config := folder / "logged.toml").write_text("\n".join(["[platforms.logged]", *lines]))
    return config


@pytest.mark.platforms
def test_a_platform_can_ask_for_the_log(tmp_path):
    """Without this, the next two tests might compare the plugin with itself."""
    logged = Catalog(with_the_log("aarch64", tmp_path)).platform("logged")
    assert [counter.means for counter in Launcher(Toolchain(logged)).counters()] == ["from its log"]


@pytest.mark.platforms
@pytest.mark.parametrize("platform", ["native", "i686", "aarch64", "sparc32", "sparc64", "mips32"])
def test_the_log_counts_as_the_usual_counter_does(platform, tmp_path):
    """That is the plugin where QEMU loads it, and the simulator on MIPS."""
    given = {**OWN, "config": with_the_log(platform, tmp_path), "platform": f"{platform},logged"}
    frame = fieldbench.run(curve="secp112r1", op="mul,inv,pmul", impl="fieldgen/tuned-var", **given)
    assert list(frame.status) == ["ok"] * 6, frame.reason.tolist()
    assert set(frame[frame.platform == "logged"].counted_by) == {"qemu"}  # Steps did not stand in.
    assert (frame.groupby("op").instructions.nunique() == 1).all()


@pytest.mark.platforms
@pytest.mark.parametrize(
    "platform", ["sparc32", "sparc64", pytest.param("native", marks=x86_64), "i686"]
)
def test_an_instruction_that_qemu_starts_again_counts_once(platform, tmp_path):
    """SPARC's deep calls run out of register windows, and x86's `rep` repeats itself."""
    config = with_the_log(platform, tmp_path)
    for name in (platform, "logged"):
        short, long = (counted(name, f"-DRESTARTS={n}", config=config) for n in (1, 41))
        assert long.instructions - short.instructions == (40 * 9 if "sparc" in platform else 0)
        assert long.counted_by == "qemu"


@pytest.mark.platforms
@pytest.mark.parametrize(
    "given",
    [
        {"field": "p192", "impl": "fieldgen/tuned"},
        {"field": "p192", "impl": "gmp/mpz"},
        {"field": "b163", "impl": "fieldgen/tuned-var"},
        {"curve": "P-192", "impl": "fieldgen/jacobian+naf+rolled"},
    ],
)
def test_the_simulator_counts_as_qemu_does(given):
    if given["impl"].startswith("gmp"):
        need_gmp("mips32")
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
