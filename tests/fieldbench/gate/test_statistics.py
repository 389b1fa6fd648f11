"""The gate and the canary on simulated machines."""

from random import Random
from statistics import median
from types import SimpleNamespace

import pytest

from fieldbench.gate.change import Rules, Verdict
from fieldbench.gate.sequential import LOOKS, SequentialTest
from fieldbench.measure.canary import NEVER_QUIET, Canary
from fieldbench.measure.paired import Pair
from fieldbench.measure.sample import Sample
from fieldbench.stats import Estimate

STEP = 300_000  # femtoseconds


def trial(true_ratios, rng, jitter=0.03):
    """Half the restarts meet a busy host, and one sample in twenty is preempted."""
    cell = SimpleNamespace(problem=None)
    pairs = {Pair(cell, cell): ratio for ratio in true_ratios}
    restarts = dict.fromkeys(pairs, 0)

    def time(busy):
        return (1.5 * rng.lognormvariate(0, jitter) if busy else 1) * (
            9 if rng.random() < 0.05 else 1
        )

    def restart(wanted, _):
        for pair in wanted:
            busy, true = rng.random() < 0.5, pairs[pair]
            true = true(restarts[pair]) if callable(true) else true
            process = rng.lognormvariate(0, jitter / 4)
            pair.record([(time(busy), time(busy) * true * process) for _ in range(15)])
            restarts[pair] += 1

    changes = SequentialTest(dict.fromkeys(pairs, "cell"), Rules(), restart, budget=1000).changes()
    return [changes[pair] for pair in pairs]


def test_a_slowdown_of_six_per_cent_is_found_among_unchanged_cells():
    rng = Random(1)
    for _ in range(10):
        planted, *others = trial([1.06] + [1.0] * 19, rng)
        assert planted.verdict is Verdict.SLOWER
        assert {change.verdict for change in others} == {Verdict.UNCHANGED}


def test_cells_right_at_the_threshold_raise_no_alarm():
    verdicts = {change.verdict for change in trial([1.03] * 40, Random(2))}
    assert Verdict.BORDERLINE in verdicts
    assert Verdict.SLOWER not in verdicts


def test_a_slowdown_that_does_not_repeat_is_not_confirmed():
    [change] = trial([lambda restart: 1.2 if restart < LOOKS[0] else 1.0], Random(3))
    assert change.verdict is Verdict.UNCHANGED
    assert change.remark.startswith("not confirmed; +")


def test_wild_samples_are_too_noisy_to_judge():
    assert trial([1.03], Random(4), jitter=0.5)[0].verdict is Verdict.NOISY


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (1.031, 2, "slower"),
        (1.029, 1.04, "borderline"),
        (1.029, 2, "too noisy"),
        (0.5, 1.03, "unchanged"),
        (0.5, 0.96, "faster"),
    ],
)
def test_only_the_whole_interval_decides(low, high, verdict):
    assert Rules().verdict(Estimate((low + high) / 2, low, high)) == verdict


def sample(ns, quiet):
    wide = STEP if quiet else round(1.3 * STEP)
    return Sample(ns, 0, STEP, wide, STEP, wide, ())


def figures(*rivals):
    canary = Canary([s for restarts in rivals for one in restarts for s in one], 1.0)
    return canary.figures(rivals)


def test_disturbed_samples_that_slip_past_the_canary_do_not_count():
    busy = [sample(150, False)] * 8
    honest = [[*busy, *[sample(100, True)] * 3] for _ in range(5)]
    fooled = [[*busy, *[sample(140, True)] * 2] for _ in range(6)]
    [figure] = figures(honest + fooled)
    assert (median(figure.samples), figure.noisy) == (pytest.approx(100), "")


def test_a_few_passes_in_a_long_busy_spell_make_no_figure():
    restarts = [[*[sample(150, False)] * 30, *[sample(140, True)] * 2]] * 50
    assert figures(restarts)[0].noisy == NEVER_QUIET


def test_on_an_idle_core_a_restart_counts_however_slow_it_is():
    restarts = [[sample(ns, True)] * 20 for ns in [100] * 3 + [120] * 7]
    assert median(figures(restarts)[0].samples) == pytest.approx(120)


def test_without_quiet_samples_close_rivals_are_paired_and_still_noisy():
    rng = Random(5)
    for _ in range(20):
        levels = [[rng.uniform(120, 200) for _ in range(20)] for _ in range(10)]
        rivals = [
            [
                [sample(cost * ns * rng.lognormvariate(0, 0.02), False) for ns in one]
                for one in levels
            ]
            for cost in (1, 1.04)
        ]
        a, b = figures(*rivals)
        assert median(b.samples) / median(a.samples) == pytest.approx(1.04, abs=0.01)
        assert a.noisy == b.noisy == NEVER_QUIET


@pytest.mark.parametrize(("quiet_ns", "expected"), [(102, 100), (80, 80)])
def test_pairing_refines_a_few_quiet_samples_but_does_not_overrule_them(quiet_ns, expected):
    busy = [sample(150, False)] * 5
    a, b = figures(*([[*busy, sample(ns, True)]] * 3 for ns in (100, quiet_ns)))
    assert (median(a.samples), median(b.samples)) == pytest.approx((100, expected))
