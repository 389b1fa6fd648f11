"""Helpers for tests that need NVIDIA's compiler."""

import re
import subprocess
from pathlib import Path

from fieldbench.options import Options
from fieldbench.runs.plan import make_plan
from fieldbench.toolchain.cuda import find_toolkit
from support import ROOT, bench

CALLS_IN_LOOP = 3


def tool(name, *arguments):
    """Returns what a program of the toolkit prints."""
    folder = find_toolkit().nvcc.parent
    command = [folder / name, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def worker(architecture, impl="fieldgen/tuned", **subject):
    """Returns the worker that a GPU of that architecture would run."""
    options = Options.of(platform="cuda", impl=impl, **subject)
    [job] = make_plan(options, check_only=True).jobs
    return job.builder.build_for(job.impl, job.task.subject, find_toolkit(), architecture)[0]


def timed_loop(binary, op):
    """Returns the machine instructions of the kernel that times an operation, and of its loop."""
    kernels = tool("cuobjdump", "-sass", binary).split("Function : ")
    [kernel] = [text for text in kernels if re.match(rf"\S+chain\S+bench_{op}", text)]
    listing = {int(at, 16): text for at, text in re.findall(r"/\*(\w{4,})\*/ +(.*?) ?;", kernel)}
    jumps = {at: re.search(r"BRA .*0x(\w+)", text) for at, text in listing.items()}
    [(start, end)] = [
        (int(to[1], 16), at) for at, to in jumps.items() if to and int(to[1], 16) < at
    ]
    return list(listing.values()), [text for at, text in listing.items() if start <= at <= end]


def exchange_program(folder: Path, curve, architecture):
    """Returns tests/cuda/exchange.cu, built without a warning on the curve's header."""
    made = bench(
        "gen", "--curve", curve.name, "--target", "cuda", "--prefix", "ec",
        "--out", folder / "curve.cuh",
    )  # fmt: skip
    assert made.returncode == 0, made.stderr
    toolkit, program = find_toolkit(), folder / "exchange"
    tool(
        "nvcc", f"-arch={architecture}", "-Werror=all-warnings", "-Xcompiler=-Wall,-Wextra,-Werror",
        f"-DCOORDINATES={1 if curve.form == 'montgomery' else 2}", f"-I{folder}",
        ROOT / "tests" / "cuda" / "exchange.cu", *toolkit.link, "-o", program,
    )  # fmt: skip
    return program
