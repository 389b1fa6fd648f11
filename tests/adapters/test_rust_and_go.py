"""The adapters that come from crates and Go modules, and the two worker packages under them."""

import re
import subprocess
import sys
import zipfile

import pytest

import fieldbench
from fieldbench.catalog.config import Catalog
from fieldbench.runs.installed import installed_builds
from fieldbench.toolchain.compiler import Toolchain
from fieldbench.toolchain.implementations import Registry
from support import ROOT, peers
from support.peers import ADAPTERS

CRATES = [name for name, adapter in ADAPTERS.items() if (adapter.folder / "Cargo.toml").exists()]
SLOW = [name for name, a in ADAPTERS.items() if any(r.slow_build for r in a.variants.values())]


@pytest.mark.parametrize("library", CRATES)
def test_the_lock_file_names_no_mirror(library):
    lock = (ADAPTERS[library].folder / "Cargo.lock").read_text()
    sources = set(re.findall(r'^source = "(.*)"', lock, re.MULTILINE))
    assert len(sources) == 1
    assert sources.pop().endswith("/rust-lang/crates.io-index")


@pytest.mark.parametrize(
    ("library", "command"),
    [("fiat-crypto", "cargo fetch --manifest-path"), ("gnark-crypto", "mod download")],
)
def test_an_offline_build_names_the_command_that_fetches(library, command, tmp_path):
    peers.require(library)
    offline = {"CARGO_NET_OFFLINE": "true", "GOPROXY": "off", "FIELD": "p256"}
    empty = dict.fromkeys(["CARGO_HOME", "GOMODCACHE"], str(tmp_path))
    done = peers.run_build(library, tmp_path, **offline, **empty)
    assert done.returncode == 1
    assert command in done.stderr.splitlines()[-1]


def test_the_rust_build_leaves_the_checkout_alone():
    def contents():
        folders = [ADAPTERS["fiat-crypto"].folder, ROOT / "cmd" / "worker-rust"]
        return {f: f.read_bytes() for folder in folders for f in folder.rglob("*") if f.is_file()}

    before = contents()
    assert set(peers.check("fiat-crypto", field="p256", op="mul").status) == {"ok"}
    assert contents() == before


@pytest.mark.parametrize("library", SLOW)
def test_a_slow_build_is_for_named_fields_and_can_be_turned_off(library):
    peers.require(library)
    recipes = ADAPTERS[library].variants.values()
    assert not {"prime", "p192"} & {field for recipe in recipes for field in recipe.fields}
    rows = fieldbench.check(next(iter(recipes)).fields[0], "mul", impl=library)
    assert set(rows.status) == {"unavailable"}
    assert rows.reason.str.contains("FIELDBENCH_SLOW_BUILDS").all()


def test_the_doctor_lists_a_slow_build_without_starting_it():
    catalog = Catalog()
    toolchain = Toolchain(catalog.platform("native"))
    registry = Registry([ADAPTERS["blst"]], catalog, toolchain)
    [build] = installed_builds(ADAPTERS["blst"], registry, builder=None)
    assert build.fields == ["bls12-381-fp", "bls12-381-fr", "bls12-381-fp2"]
    assert build.curves == ["BLS12-381", "BLS12-381-G2"]


def test_the_wheel_holds_the_worker_packages_where_the_adapters_look(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = set(wheel.namelist())
    folders = ["cmd/worker-rust", "cmd/worker-go", *(f"adapters/{name}" for name in SLOW)]
    files = [file for folder in folders for file in (ROOT / folder).rglob("*") if file.is_file()]
    assert files
    assert {f"fieldbench/bundled/{file.relative_to(ROOT)}" for file in files} <= names


@pytest.mark.slow_build
@pytest.mark.parametrize(
    "subject",
    [{"field": "babybear", "op": "sub,sqr"}, {"curve": "BN254", "op": "padd,pdbl,pmul,pmul-base"}],
)
def test_every_timed_loop_of_the_go_worker_agrees_with_the_oracle(subject):
    peers.check("gnark-crypto", **subject)  # skips if it cannot be had
    rows = fieldbench.run(impl="gnark-crypto", mode="both", effort=0.02, budget=0.3, **subject)
    assert rows.status.isin(["ok", "noisy"]).all(), rows.reason.tolist()
    assert set(rows["mode"]) == {"latency", "throughput"}
    assert (rows.ns > 0).all()
