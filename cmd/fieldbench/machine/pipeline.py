"""Asks llvm-mca what limits a run of instructions on a model of this CPU."""

import re
import shutil
from collections.abc import Iterable
from typing import NamedTuple

from fieldbench.machine.trace import Class, Executed
from fieldbench.toolchain import process

_CALLS = 50
# The arguments are set afresh, so that no call seems to wait for the one before it.
_ARGUMENTS = ("mov edi, 64", "mov esi, 128", "mov edx, 192")
_CAUSES = {
    "Resource Pressure": "busy execution ports",
    "Register Dependencies": "chains of dependent instructions",
    "Memory Dependencies": "loads that wait for stores",
}


class Bottleneck(NamedTuple):
    cycles: float  # of one call among independent ones
    cause: str


def is_installed() -> bool:
    return shutil.which("llvm-mca") is not None


def bottleneck(path: Iterable[Executed]) -> Bottleneck | None:
    """Returns the model's answer for the path without its branches, or None if it has none."""
    lines = [step.site.text for step in path if Class.BRANCHES not in step.classes]
    source = "\n".join([".intel_syntax noprefix", *_ARGUMENTS, *lines, ""])
    options = [f"-iterations={_CALLS}", "-mcpu=native", "-bottleneck-analysis"]
    options += ["-instruction-info=false", "-resource-pressure=false"]
    done = process.run(["llvm-mca", *options], stdin=source.encode())
    total = re.search(r"Total Cycles: +(\d+)", done.stdout)
    if done.returncode or "error:" in done.stderr or not total:
        return None
    shares = {
        cause: float(share[1])
        for label, cause in _CAUSES.items()
        if (share := re.search(rf"{label} *\[ *([\d.]+)%", done.stdout))
    }
    cause = max(shares, key=shares.__getitem__, default="the number of instructions")
    ports = re.findall(r"- (\w+) +\[ *([\d.]+)%", done.stdout)
    if cause == _CAUSES["Resource Pressure"] and ports:
        cause += f", most of all {max(ports, key=lambda port: float(port[1]))[0]}"
    return Bottleneck(int(total[1]) / _CALLS, cause)
