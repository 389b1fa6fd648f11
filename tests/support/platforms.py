"""Helpers for tests on other platforms."""

from functools import cache
from pathlib import Path

import pytest

from fieldbench.catalog.config import Catalog
from fieldbench.toolchain import readiness
from fieldbench.toolchain.compiler import Toolchain

_NAMES = [entry.name for entry in Catalog().platforms.entries]
OWN_PLATFORMS = Path(__file__).with_name("own_platforms.toml")
PLATFORMS = [name for name in _NAMES if not Catalog().platform(name).device]  # of CPUs


@cache
def lacks(name):
    return readiness.lacks(Catalog().platform(name))


def need(name):
    """Returns the platform's toolchain; the test is skipped where that is missing."""
    if lacking := lacks(name):
        pytest.skip(f"the platform {name} lacks {' and '.join(lacking)}; run `make platforms`")
    return Toolchain(Catalog().platform(name))


def need_gmp(name):
    """Skips the test on mipsel without GMP, which Debian has not built since release 12."""
    sysroot = Path(Catalog().platform(name).sysroot).expanduser()
    if sysroot.name == "mipsel" and not sysroot.is_dir():
        pytest.skip("this distribution has no GMP for mipsel")
