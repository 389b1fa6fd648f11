"""A figure that leaves out some of the work is corrected or flagged."""

from pathlib import Path
from random import Random

import pytest

import fieldbench
from fieldbench.measure.canary import COUNTER_DISAGREES, Canary
from fieldbench.measure.hidden_work import hidden_work_note
from fieldbench.measure.sample import Cell, Sample
from fieldbench.options import Options
from fieldbench.runs.plan import make_plan

STEP_FS = 250_000  # 4 GHz


def timing(ns, cycles):
    restarts = [[Sample(ns, cycles, *[STEP_FS] * 4, ())] * 5] * 10
    [found] = Canary([sample for one in restarts for sample in one], 1.0).figures([restarts])
    return found


def test_a_counter_that_agrees_with_the_wall_clock_is_used():
    found = timing(ns=101, cycles=400)
    assert (found.samples[0], found.cycles_source, found.note) == (100, "counter", "")


@pytest.mark.parametrize("cycles", [40, 360, 480])
def test_wall_time_stands_where_the_counter_disagrees(cycles):
    found = timing(ns=100, cycles=cycles)
    assert (found.samples[0], found.cycles, found.cycles_source) == (100, 400, "estimate")
    assert found.note == COUNTER_DISAGREES


def shirking(manner):
    source = Path(__file__).with_name("shirking.c")
    return {"field": "m31", "op": "inv", "impl": "user", "with_": source} | {
        "cflags": f"-DMANNER={manner}",
        "effort": 0.01,
        "budget": 0.1,
    }


@pytest.mark.parametrize(("manner", "flagged"), [("HONEST", False), ("DEFERS", True)])
def test_work_that_is_put_off_until_encoding_is_noted(manner, flagged):
    [row] = fieldbench.run(**shirking(manner)).itertuples()
    assert row.ns > 0
    assert ("defers work" in row.note) == flagged


def test_remembered_results_do_not_help_on_fresh_operands():
    [job] = make_plan(Options.of(**shirking("REMEMBERS"))).jobs
    job.prepare(timeout=60)
    cell = Cell(job.built, "inv", "throughput")
    assert "remembers results" in hidden_work_note(cell, ns=5, rng=Random(1))
