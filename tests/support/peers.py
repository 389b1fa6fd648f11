"""The bundled adapters, and whether their libraries are on this machine."""

import os
import shutil
import subprocess

import pytest

import fieldbench
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.manifest import read_adapter
from fieldbench.toolchain.compiler import Toolchain
from fieldbench.toolchain.discovery import find_installs, how_to_get
from support import ROOT

_FOUND = [read_adapter(path.parent) for path in sorted(ROOT.glob("adapters/*/adapter.toml"))]
_BUNDLED = {adapter.library: adapter for adapter in _FOUND}
ADAPTERS = {  # those for GPUs have their tests in tests/cuda
    adapter.library: adapter
    for adapter in _FOUND
    if not any(recipe.is_cuda for recipe in adapter.variants.values())
}


def parameter(name):
    """Returns a library or variant as a test's parameter, marked if it needs `make test-peers`."""
    adapter = ADAPTERS[name.partition("/")[0]]
    is_slow = any(recipe.slow_build for recipe in adapter.variants.values())
    is_extra = adapter.find and adapter.find.install.startswith("pip ")
    return pytest.param(name, marks=[pytest.mark.slow_build] if is_slow or is_extra else [])


def _toolchain():
    return Toolchain(Catalog().platform("native"))


def triplet():
    return _toolchain().triplet


def installs(library):
    return find_installs(_BUNDLED[library], _toolchain(), {})


def require(library):
    """Skips only if the library is absent. One that is there and does not build is a failure."""
    adapter = _BUNDLED[library]
    if not installs(library):
        pytest.skip(f"{library}: {how_to_get(adapter, _toolchain())}")
    for recipe in adapter.variants.values():
        if missing := [program for program in recipe.needs if not shutil.which(program)]:
            pytest.skip(f"{library}: needs {' and '.join(missing)}")


def check(impl, effort=0.02, **options):
    """The rows of a check, after skipping if the library cannot be had."""
    library = impl.partition("/")[0]
    require(library)
    rows = fieldbench.check(impl=impl, effort=effort, **options)
    offline = rows[rows.reason.fillna("").str.contains("(?:cargo|go) cannot fetch")]
    if not offline.empty:
        pytest.skip(f"{library}: {offline.reason.iloc[0]}")
    return rows


def run_build(library, out, **env):
    """Returns the finished process of an adapter's own build command."""
    adapter = ADAPTERS[library]
    return subprocess.run(
        ["sh", "-c", next(iter(adapter.variants.values())).build],
        cwd=adapter.folder,
        env={**os.environ, "OUT": str(out), "CC": "cc", **env},
        capture_output=True,
        text=True,
        check=False,
    )
