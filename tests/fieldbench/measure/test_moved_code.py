"""A timed worker runs its code from memory of its own, not from the system's copy of a file."""

import mmap
import re
from pathlib import Path
from random import Random

import pytest

from fieldbench.checks.expectations import Expectations
from fieldbench.measure.sample import Cell, Sampler
from fieldbench.measure.workload import workload_for
from fieldbench.options import Options
from fieldbench.runs.plan import make_plan

POPULATE_WRITE = 23


def copied_share(pid):
    """For each file that is mapped as code, how much of it the process has copied."""
    pattern = r"^\S+ r-xp \S+ \S+ \S+ +(/.*)\nSize: +(\d+)(?s:.*?)^Anonymous: +(\d+)"
    found = re.findall(pattern, Path(f"/proc/{pid}/smaps").read_text(), re.MULTILINE)
    return {Path(path).name: int(own) / int(size) for path, size, own in found}


def test_code_is_copied_before_the_first_sample():
    try:
        mmap.mmap(-1, mmap.PAGESIZE).madvise(POPULATE_WRITE)
    except OSError:
        pytest.skip("needs Linux 5.14")
    (job,) = make_plan(Options.of(field="p192", op="mul", impl="gmp/mpn")).jobs
    job.prepare(timeout=60)
    workload = workload_for(Expectations(job.task.subject, 1, 1.0))
    with job.built.start() as worker:
        workload.load(worker, {"mul"})
        before = copied_share(worker.pid)
        Sampler(workload, Random(1)).run(Cell(job.built, "mul", "throughput"), worker, 0, 100)
        after = copied_share(worker.pid)
    assert any(name.startswith("libgmp") for name in before)
    assert set(before.values()) == {0}
    assert after == dict.fromkeys(before, 1)
