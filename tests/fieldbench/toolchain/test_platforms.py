"""Users' own platforms, missing tools, and CPU detection."""

import pytest
from msgspec.structs import replace

import fieldbench
from fieldbench.catalog.config import Catalog
from fieldbench.errors import InputError
from fieldbench.toolchain import host, launch, readiness
from support import assert_all_ok, bench
from support.platforms import OWN_PLATFORMS, need

SMALL = {"field": "random-64", "op": "mul", "config": OWN_PLATFORMS}


def test_a_platform_sets_word_size_libraries_and_effort():
    narrow = fieldbench.check(platform="narrow", effort=0.02, **SMALL)
    assert_all_ok(narrow)
    assert set(narrow.library) == {"fieldgen"}
    assert set(narrow.word_bits) == {32}
    native = fieldbench.check(impl="fieldgen/tuned", effort=0.02, **SMALL)
    assert narrow.cases.iloc[0] < native.cases.iloc[0]


def test_platforms_on_this_cpu_are_timed_in_one_run():
    given = {"impl": "fieldgen/tuned", "mode": "latency", "effort": 0.02, "budget": 0.1}
    frame = fieldbench.run(platform="native,narrow", **given, **SMALL)
    assert frame.platform.tolist() == ["native", "narrow"]
    assert (frame.ns > 0).all()


def test_another_emulator_is_checked_but_never_timed():
    given = {"platform": "pretend", "impl": "fieldgen/tuned", "effort": 0.02, **SMALL}
    assert_all_ok(fieldbench.check(**given))
    frame = fieldbench.run(**given)
    assert frame.status.tolist() == ["unsupported"]
    assert frame.ns.isna().all()


def test_a_library_of_this_machine_never_stands_in_on_another():
    done = bench(
        "check", "--field=p192", "--impl=gmp/mpz", "--platform=pretend", f"--config={OWN_PLATFORMS}"
    )
    assert done.returncode == 2
    assert "not built for this platform" in done.stderr


@pytest.mark.parametrize(
    ("platform", "message"),
    [("no-compiler", "no-such-cc.*ask for both"), ("no-launcher", "no-such-emulator.*ask for it")],
)
def test_a_missing_tool_is_named(platform, message):
    with pytest.raises(InputError, match=message):
        fieldbench.check(platform=platform, **SMALL)


def test_doctor_is_told_all_that_a_platform_lacks():
    catalog = Catalog(OWN_PLATFORMS)
    assert readiness.lacks(catalog.platform("no-compiler")) == ["no-such-cc", "no-such-emulator"]
    assert readiness.lacks(catalog.platform("narrow")) == []


@pytest.mark.parametrize("line", ["effort = 0", "word_bits = 16", 'simulator = "z80"'])
def test_a_bad_key_is_named(tmp_path, line):
    (config := tmp_path / "own.toml").write_text(f'[platforms.mine]\ncc = ["gcc"]\n{line}\n')
    with pytest.raises(InputError, match=f"platforms.mine.{line.split()[0]}"):
        Catalog(config)


def test_an_arm_core_is_read_from_cpuinfo():
    cpu = host.described(
        "processor\t: 0\nFeatures\t: fp asimd pmull\nCPU implementer\t: 0x41\nCPU part\t: 0xd0c\n"
        "\nprocessor\t: 1\nCPU part\t: 0xd05\n"
    )
    assert cpu == ("Arm core (implementer 0x41, part 0xd0c)", {"fp", "asimd", "pmull"})


def test_an_arm_core_is_asked_through_the_launcher():
    toolchain = need("aarch64")
    assert toolchain.cpu.name == "Arm core (implementer 0x41, part 0xd08), emulated"
    assert toolchain.machine.features == ("asimd", "pmull")


@pytest.mark.parametrize(
    ("refused", "said"),
    [
        ("-plugin", "counted by qemu from its log"),
        ("-plugin|-d", "not counted by qemu from its log (unknown option)"),
    ],
)
def test_doctor_tries_the_counter_that_it_names(refused, said, tmp_path):
    need("aarch64")
    (qemu := tmp_path / "qemu-limited").write_text(
        f"#!/bin/sh\ncase $1 in {refused}) echo unknown option >&2; exit 1; esac\n"
        'exec qemu-aarch64 "$@"\n'
    )
    qemu.chmod(0o755)
    platform = replace(Catalog().platform("aarch64"), launcher=(str(qemu),))
    assert readiness.summary(platform, []).split("; ")[1] == said


def tried(script):
    """Returns why a counter that is this shell script fails its trial."""
    return launch.Launcher(need("native")).why_not(launch.Counter("qemu", ("sh", "-c", script), 1))


def test_a_trial_waits_for_counts_that_come_after_the_program_has_ended():
    assert tried("(for n in 1 2; do sleep 0.2; echo fieldbench-count $n 0; done) >&2 &") == ""


def test_a_counter_that_hangs_fails_its_trial(monkeypatch):
    monkeypatch.setattr(launch, "_TRIAL_SECONDS", 0.1)
    assert tried("sleep 30") == "no end within 0.1 s"
