"""A figure that leaves out some of the work is corrected or flagged."""

from itertools import repeat
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest

import fieldbench
from fieldbench.measure.canary import COUNTER_DISAGREES, Canary
from fieldbench.measure.earlier import REMEMBERED_RUNS, against_earlier_runs
from fieldbench.measure.hidden_work import hidden_work_note
from fieldbench.measure.sample import Cell, Sample
from fieldbench.measure.workload import FieldWorkload
from fieldbench.options import Options
from fieldbench.runs.plan import make_plan
from fieldbench.runs.stages import workload_of
from fieldbench.worker.client import Worker
from support import SMALL_CURVE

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
    options = Options.of(**shirking("REMEMBERS"))
    [job] = make_plan(options).jobs
    job.prepare(timeout=60)
    cell, workload = Cell(job.built, "inv", "throughput"), workload_of(job, options)
    assert "remembers results" in hidden_work_note(cell, 5, workload, Random(1))


def test_a_worker_that_fails_on_fresh_operands_gets_no_time(monkeypatch):
    """The worker refuses an operand that is a byte short."""

    def cut_short(workload, op, rng):
        return repeat((b"\x01\x01\x01",))

    monkeypatch.setattr(FieldWorkload, "fresh_operands", cut_short)
    frame = fieldbench.run(**shirking("HONEST"))
    assert (frame.status.item(), frame.ns.isna().item()) == ("crashed", True)


def test_a_worker_that_needs_a_step_in_each_eval_keeps_its_time(monkeypatch):
    def ask(worker, words, payload=b"", size=None, usual=Worker.ask):
        is_empty = words.startswith("eval") and len(words.split()) == 4
        return usual(worker, "nonsense" if is_empty else words, payload, size)

    monkeypatch.setattr(Worker, "ask", ask)
    [row] = fieldbench.run(**shirking("HONEST")).itertuples()
    assert row.ns > 0 and "not tried for deferred work" in row.note


@pytest.mark.parametrize("defers", [False, True])
def test_a_scalar_multiplication_that_is_put_off_is_noted(defers):
    frame = fieldbench.run(
        curve="small",
        op="pmul,pmul-base",
        impl="user",
        with_=Path(__file__).with_name("shirking_curve.c"),
        cflags=f"-DDEFERS={int(defers)}",
        config=SMALL_CURVE,
        effort=0.01,
        budget=0.1,
    )
    assert (frame.ns > 0).all()
    assert ["defers work" in note for note in frame.note] == [defers] * 2


def test_a_figure_well_above_an_earlier_one_is_noisy(tmp_path, monkeypatch):
    monkeypatch.setenv("FIELDBENCH_CACHE", str(tmp_path))

    def doubt(ns, identity="a", op="mul", seed=1, modulus=7):
        subject = SimpleNamespace(description=lambda: modulus)
        cell = Cell(SimpleNamespace(identity=identity, subject=subject), op, "latency")
        return against_earlier_runs(cell, timing(ns, cycles=0), seed).noisy

    assert [doubt(ns) for ns in (130, 100, 109)] == [""] * 3
    assert doubt(130).startswith("30% above")
    others = ({"identity": "b"}, {"op": "sqr"}, {"seed": 2}, {"modulus": 11})
    assert not any(doubt(130, **other) for other in others)
    assert [doubt(ns, identity="") for ns in (100, 130)] == [""] * 2
    assert [doubt(130) for _ in range(REMEMBERED_RUNS)][-1] == ""
