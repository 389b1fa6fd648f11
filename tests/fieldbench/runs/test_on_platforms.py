"""A sample on each platform. `make test-platforms` runs these, and none of them skips."""

import subprocess
from pathlib import Path
from random import Random

import pytest

import fieldbench
from fieldbench.checks.expectations import Expectations
from fieldbench.measure.sample import Cell, Sampler
from fieldbench.measure.workload import workload_for
from fieldbench.options import Options
from fieldbench.runs.plan import make_plan
from support import assert_all_ok, bench
from support.platforms import PLATFORMS, lacks, need, need_gmp

pytestmark = pytest.mark.platforms

OTHERS = [name for name in PLATFORMS if name != "native"]
# Each of the targets' reductions, a top word that is full and one that is not, and one word.
SHAPES = "p224,p256,p25519,random-96,random-65,random-32,b191,x^47+x^5+1,x^128+x^7+x^2+x+1"


def checked(**given):
    frame = fieldbench.check(effort=0.25, **given)
    assert_all_ok(frame)
    return frame


@pytest.mark.parametrize("platform", OTHERS)
def test_both_kinds_of_field_and_a_curve(platform):
    assert lacks(platform) == []
    checked(platform=platform, field="p192,b163", impl="fieldgen/tuned")
    checked(platform=platform, curve="P-192", op="pmul", impl="fieldgen/tuned-var")


@pytest.mark.parametrize("platform", ["i686", "aarch64", "mips32"])
def test_gmp_is_the_only_library_beside_ours(platform):
    need_gmp(platform)
    frame = checked(platform=platform, field="p192", op="mul,inv")
    assert set(frame.library) == {"fieldgen", "gmp"}


@pytest.mark.parametrize("platform", ["aarch64", "mips32-ise"])
def test_the_targets_on_moduli_of_every_shape(platform):
    checked(platform=platform, field=SHAPES, impl="fieldgen/tuned")


@pytest.mark.parametrize("platform", ["aarch64", "mips32-ise"])
def test_the_targets_under_other_algorithms(platform):
    variants = ("karatsuba+barrett+binary", "comba+montgomery+kaliski", "fixed-size")
    checked(platform=platform, field="p192", impl=[f"fieldgen/{name}" for name in variants])
    checked(platform=platform, curve="K-163", op="pmul", impl="fieldgen/tuned")


@pytest.mark.parametrize(
    ("platform", "field", "variant"),
    [
        ("aarch64", "p256", "tuned"),
        ("aarch64", "b163", "tuned"),
        ("mips32-ise", "random-80", "tuned"),
        ("mips32-ise", "p192", "rolled"),
        ("mips32-ise", "b163", "tuned"),
        ("mips32", "p192", "rolled"),
    ],
)
def test_the_targets_headers_compile_without_warnings(tmp_path, platform, field, variant):
    header = tmp_path / "field.h"
    options = [f"--field={field}", f"--impl={variant}", f"--target={platform}", f"--out={header}"]
    assert bench("gen", *options).returncode == 0
    flags = ["-march=armv8-a+crypto"] * (platform == "aarch64") + ["-Wall", "-Wextra", "-Werror"]
    subprocess.run([need(platform).cc, *flags, "-fsyntax-only", header], check=True)


def test_the_extensions_under_the_papers_conditions():
    given = {"platform": "mips32,mips32-ise", "op": "pmul"}
    for curve, variant in (("P-192", "jacobian+naf+rolled"), ("c2tnb191v1", "ladder+rolled")):
        frame = fieldbench.run(curve=curve, impl=f"fieldgen/{variant}", effort=0.25, **given)
        assert_all_ok(frame)
        plain, extended = frame.cycles
        assert extended < plain
    checked(platform="mips32-ise", field="p192,random-65,random-32", impl="fieldgen/rolled")


def test_floating_point_is_unsupported_in_the_simulator():
    frame = fieldbench.check(platform="mips32-ise", field="p192", op="mul", impl="fieldgen/float")
    assert frame.status.tolist() == ["unsupported"]


def test_a_big_endian_platform_finds_a_little_endian_assumption():
    source = Path(__file__).parent / "little_endian.c"
    given = {"field": "x^15+x+1", "op": "mul", "with_": source, "impl": "user", "effort": 0.25}
    frame = fieldbench.check(platform="native,sparc32,sparc64", **given)
    assert frame.status.tolist() == ["ok", "wrong", "wrong"]


def test_the_aarch64_clock_and_canary_run():
    """Under QEMU, where no row ever shows what they read."""
    given = {"field": "p192", "op": "mul", "impl": "fieldgen/tuned", "platform": "aarch64"}
    (job,) = make_plan(Options.of(**given)).jobs
    job.prepare(timeout=10)
    workload = workload_for(Expectations(job.task.subject, 1, 1.0))
    sampler, cell = Sampler(workload, Random(1)), Cell(job.built, "mul", "throughput")
    with job.built.start() as worker:
        workload.load(worker, {"mul"})
        sample = sampler.run(cell, worker, 0, 100_000)
    assert 1 < sample.ns < 100_000
    assert min(sample.narrow_before, sample.wide_before, sample.narrow_after) > 0
