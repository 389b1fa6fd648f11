"""Each stage of a run can be called alone, and a job may be given any timer."""

from dataclasses import replace

from fieldbench.measure.readings import Timing
from fieldbench.options import Options
from fieldbench.runs import stages
from fieldbench.runs.plan import make_plan
from fieldbench.runs.rows import RowMaker
from support.planting import planted

OPTIONS = Options.of(field="m31", op="mul,inv", effort=0.02, **planted("small.c"))


class Sundial:
    is_exact = False

    def modes(self, op, wanted):
        return ["throughput"]

    def refusal(self, built):
        return None

    def measure(self, cells, conditions):
        return {cell: Timing((7.0,) * 5, None, "", timer="sundial") for cell in cells}


def test_each_stage_does_its_own_part_and_no_more():
    [job] = make_plan(OPTIONS).jobs
    job = replace(job, timer=Sundial())
    assert job.built is None

    assert stages.prepare([job], OPTIONS) == [job]
    assert job.built and not job.results

    mul, inv = stages.check([job], OPTIONS)
    assert job.results["mul"].cases and mul.cell and not mul.reading
    assert (inv.cell, inv.problem.status) == (None, "unsupported")

    stages.measure([mul, inv], OPTIONS)
    rows = map(RowMaker(OPTIONS).row, [mul, inv])
    assert [(row.ns, row.timer) for row in rows] == [(7, "sundial"), (None, "")]


def test_a_plan_that_only_checks_has_nothing_to_measure():
    jobs = stages.prepare(make_plan(OPTIONS, check_only=True).jobs, OPTIONS)
    assert [(slot.mode, slot.cell) for slot in stages.check(jobs, OPTIONS)] == [(None, None)] * 2
