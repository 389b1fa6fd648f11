"""What needs no server: a board's config, its cores, and what `ssh` is given, here by a mock."""

import json
import os
import subprocess
import sys

import pytest

import fieldbench
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.platforms import Platform
from fieldbench.errors import InputError
from fieldbench.measure import timers
from fieldbench.toolchain import board, cache, host
from fieldbench.toolchain.compiler import Toolchain
from support.planting import PLANTED, planted

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="a board runs Linux")

ARM_CORE = "processor\t: {}\nFeatures\t: asimd pmull\nCPU implementer\t: 0x41\nCPU part\t: {}\n\n"
LITTLE, BIG = (f"Arm core (implementer 0x41, part {part})" for part in ("0xd03", "0xd08"))


def big_little(usable="0,1,2,3,", capacities=(381, 381, 1024, 1024)):
    """Returns what a steward would say of two Cortex-A53 and two Cortex-A72."""
    parts = enumerate(["0xd03", "0xd03", "0xd08", "0xd08"])
    texts = {"architecture": "aarch64", "usable": usable}
    texts["/proc/cpuinfo"] = "".join(ARM_CORE.format(*part) for part in parts)
    for core, capacity in enumerate(capacities):
        texts[f"/sys/devices/system/cpu/cpu{core}/cpu_capacity"] = f"{capacity}\n"
    return "".join(f"{name}\0{text}\0" for name, text in texts.items())


@pytest.fixture
def mock_ssh(tmp_path, monkeypatch):
    """Returns a function that configures the platform `pi`, behind an `ssh` that runs a script."""
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)

    def configure(script="exit 255", **keys):
        (tmp_path / "ssh").write_text(f"#!/bin/sh\nprintf '%s\\n' \"$@\" >arguments\n{script}\n")
        (tmp_path / "ssh").chmod(0o755)
        lines = (f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
        (tmp_path / "fieldbench.toml").write_text("[platforms.pi]\n" + "".join(lines))

    return configure


@pytest.mark.parametrize(
    ("description", "wanted", "expected"),
    [
        (big_little(), None, ((3, 2), BIG, "performance")),
        (big_little(), 1, ((1,), LITTLE, "efficiency")),
        (big_little(usable="0,1,"), None, ((1, 0), LITTLE, "efficiency")),
        (big_little(capacities=()), None, ((3, 2), BIG, "uniform")),
    ],
    ids=["best", "chosen", "confined", "no capacities"],
)
def test_a_row_names_the_core_that_runs_it(description, wanted, expected):
    numbers, cpu, core_type = host.Cores.reported(description).placement(wanted)
    assert (numbers, cpu.name, core_type) == expected


def test_a_little_cores_figure_is_not_held_against_a_big_ones(monkeypatch):
    if len(cores := sorted(host.usable_cpus())[:2]) < 2:
        pytest.skip("needs two cores")
    cpuinfo = "".join(map(ARM_CORE.format, cores, ["0xd03", "0xd08"]))  # and no capacities
    unlike = host.Cores(lambda path: cpuinfo * (path == "/proc/cpuinfo"), cores)
    host.features()  # This remembers the real CPU, for the tests that follow.
    monkeypatch.setattr(host, "placement", lambda wanted=None: unlike.placement(wanted))
    compared = set()

    def note(cell, timing, circumstances):
        compared.add(circumstances)
        return timing

    monkeypatch.setattr(timers, "against_earlier_runs", note)
    for core in cores:
        fieldbench.run("m31", "mul", cpu=core, effort=0.01, budget=0.01, **planted("small.c"))
    assert len(compared) == 2


def test_rows_behind_a_launcher_bear_the_cpu_that_it_leads_to(mock_ssh, tmp_path):
    (tmp_path / "cores").write_text(big_little(usable="0,"))
    launcher = f'grep -q "cannot describe the machine" "$0" && exec cat {tmp_path}/cores; exec "$0"'
    mock_ssh(cc=["gcc"], launcher=["sh", "-c", launcher], features=[])
    rows = fieldbench.check("m31", "mul", platform="pi", effort=0.01, **planted("small.c"))
    assert rows[["status", "machine", "cpu", "core_type"]].to_numpy().tolist() == [
        ["ok", LITTLE, LITTLE, "efficiency"]
    ]


@pytest.mark.parametrize(
    "name",
    ["-oProxyCommand=touch made", "a;touch made", "$(touch made)", "a b", "a\n", "me@-x", "'"],
)
def test_a_host_that_is_more_than_a_name_never_reaches_ssh(mock_ssh, tmp_path, name):
    mock_ssh(host=name)
    with pytest.raises(InputError, match=r"platforms\.pi: host = .* is no ssh destination"):
        fieldbench.check("m31", platform="pi")
    assert not (tmp_path / "arguments").exists()


@pytest.mark.parametrize("name", ["pi", "me@pi.example", "ssh://me@[::1]:22", "fe80::1%eth0"])
def test_ssh_gets_the_destination_as_one_word_and_no_weaker_check(mock_ssh, tmp_path, name):
    mock_ssh("echo 'ssh: no route' >&2; exit 255", host=name)
    with pytest.raises(InputError, match="for the platform pi: ssh: no route"):
        fieldbench.check("m31", platform="pi")
    *options, end, destination, command = (tmp_path / "arguments").read_text().splitlines()
    assert (end, destination, command) == ("--", name, "sh")
    assert "BatchMode=yes" in options and not any("Host" in option for option in options)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"description": "bare"}, "lacks `cc`"),
        ({"cc": ["gcc"], "core": 1}, "Give it a `host`"),
        ({"host": "pi", "launcher": ["env"]}, "`host` goes with none of"),
        ({"host": "pi", "cflags": ["-march=native"]}, "Name the board's"),
        ({"host": "pi", "cflags": ["-mcpu=native+crypto"]}, "Name the board's"),
        ({"host": "pi", "link": ["-flto", "-march=native"]}, "Name the board's"),
    ],
)
def test_keys_that_do_not_go_together_are_refused(mock_ssh, keys, message):
    mock_ssh(**keys)
    with pytest.raises(InputError, match=message):
        Catalog().platform("pi")


def test_a_board_without_cc_gets_the_compiler_for_its_architecture(mock_ssh):
    greeting = "read -r line; printf 'Welcome'; echo; echo fieldbench-architecture m68k; cat"
    mock_ssh(greeting, host="old")
    platform = Catalog().platform("pi")
    chosen = board.with_compilers(platform, board.reach(platform).architecture)
    assert (chosen.cc, chosen.install) == (
        ("m68k-linux-gnu-gcc",),
        "sudo apt install gcc-m68k-linux-gnu",
    )
    assert board.with_compilers(platform, "armv7l").cc == ("arm-linux-gnueabihf-gcc",)
    assert board.with_compilers(platform, host.architecture()).cc == ("gcc", "cc")


@pytest.mark.parametrize("has_soname", [True, False])
def test_a_shared_library_goes_to_the_board_or_is_refused(mock_ssh, tmp_path, has_soname):
    mock_ssh("exec sh", host="pi", folder=str(tmp_path / "board"))
    (tmp_path / "part.c").write_text("int part(void) { return 1; }\n")
    named = ["-Wl,-soname,ldpart.so"] * has_soname
    subprocess.run(["gcc", "-shared", "-fPIC", *named, "part.c", "-o", "ldpart.so"], check=True)
    (tmp_path / "adapter.toml").write_text(
        f'library = "user"\nsources = ["{PLANTED / "small.c"}"]\n'
        'link = ["-Wl,--no-as-needed", "ldpart.so"]\n'
    )
    rows = fieldbench.check("m31", "mul", with_=tmp_path, impl="user", platform="pi", effort=0.01)
    assert list(rows.status) == ["ok" if has_soname else "unavailable"]
    assert bool(list(tmp_path.glob("board/workers/*/ldpart.so"))) == has_soname
    assert has_soname or "Link it with -Wl,-soname,ldpart.so" in rows.reason[0]


def test_cpus_that_share_a_cache_share_no_native_code_and_no_verdict(tmp_path, monkeypatch):
    monkeypatch.setenv("FIELDBENCH_CACHE", str(tmp_path / "cache"))
    (source := tmp_path / "empty.c").write_text("int nothing;\n")
    toolchain, seen = Toolchain(Platform(cc=("gcc",))), []
    (tmp_path / "adapter.toml").write_text(
        f'library = "user"\nsources = ["{PLANTED / "small.c"}"]\nbuild = \'echo "$OUT" >>outs\'\n'
    )
    for name in ("first", "second", "first"):
        monkeypatch.setattr(host, "cpu_name", lambda name=name: name)
        toolchain.compile(source, [], tmp_path)
        toolchain.compile(source, ["-mtune=native"], tmp_path)
        fieldbench.check("m31", "mul", with_=tmp_path, impl="user", effort=0.01)
        seen.append(
            [len(list(cache.folder(k).glob("[0-9a-f]" * 32))) for k in ("objects", "verdicts")]
        )
    (objects, verdicts), second, third = seen
    assert second == third == [objects + 1, verdicts + 1]
    first, other, again = (tmp_path / "outs").read_text().splitlines()
    assert first == again != other
