import math
import random

import pytest

from fieldbench.stats import Estimate, estimate, is_tie, ratio

TRIALS = 1000


def restarts(rng, centre, count, wild=0.0, sigma=0.005):
    """Figures around `centre`. Each is, with probability `wild`, up to 26% slower."""
    return [
        centre
        * rng.lognormvariate(0, sigma)
        * (rng.uniform(1.01, 1.26) if rng.random() < wild else 1)
        for _ in range(count)
    ]


def share(intervals, truth):
    return sum(each.low <= truth <= each.high for each in intervals) / len(intervals)


@pytest.mark.parametrize(
    ("count", "wild"), [(3, 0), (5, 0), (8, 0), (10, 0), (10, 0.1), (20, 0.02)]
)
def test_the_interval_covers_the_truth_about_95_times_in_100(count, wild):
    rng = random.Random(count)
    intervals = [estimate(restarts(rng, 30, count, wild)) for _ in range(TRIALS)]
    assert 0.925 <= share(intervals, 30) <= 0.975
    assert all(each.low <= each.value <= each.high for each in intervals)


@pytest.mark.parametrize(
    ("confidence", "least", "most"), [(0.95, 0.93, 0.975), (0.99, 0.98, 0.999)]
)
def test_the_interval_of_a_ratio_covers_the_truth(confidence, least, most):
    rng = random.Random(1)
    intervals = [
        ratio(restarts(rng, 90, 10, 0.05, sigma=0.015), restarts(rng, 30, 8, 0.05), confidence)
        for _ in range(TRIALS)
    ]
    assert least <= share(intervals, 3) <= most


def test_a_few_samples_give_the_textbook_t_interval():
    reach = 4.302653 / math.sqrt(3)
    assert estimate([9, 10, 11]) == pytest.approx((10, 10 - reach, 10 + reach))


def test_one_wild_restart_in_ten_hardly_moves_anything():
    calm = restarts(random.Random(2), 30, 10)
    wild = [*calm[:-1], 300.0]
    for figure, truth in ((estimate(wild), 30), (ratio(wild, calm), 1)):
        assert 0.99 * truth < figure.low < figure.high < 1.01 * truth


def test_a_ratio_turned_over_has_its_interval_turned_over():
    rng = random.Random(3)
    a, b = restarts(rng, 90, 10), restarts(rng, 30, 7)
    value, low, high = ratio(a, b)
    assert ratio(b, a) == pytest.approx((1 / value, 1 / high, 1 / low))


def test_equal_samples_leave_no_doubt_and_one_sample_leaves_every_doubt():
    assert estimate([5.0] * 10) == (5, 5, 5)
    assert ratio([6.0] * 4, [3.0] * 4) == pytest.approx((2, 2, 2))
    assert estimate([5.0]) == (5, 0, math.inf)
    assert ratio([6.0], [3.0, 3.0]) == (2, 0, math.inf)


def test_a_time_is_never_negative():
    assert estimate([1.0, 2.0]).low == 0


@pytest.mark.parametrize("samples", [[], [1.0, math.nan], [1.0, math.inf]])
def test_samples_must_be_finite(samples):
    with pytest.raises(ValueError, match="finite"):
        estimate(samples)


def test_a_ratio_needs_positive_samples():
    with pytest.raises(ValueError, match="positive"):
        ratio([1.0, 0.0], [1.0, 2.0])


@pytest.mark.parametrize(
    ("quotient", "tie"),
    [
        ((1.05, 0.99, 1.11), True),
        ((1.009, 1.008, 1.010), True),
        ((0.992, 0.991, 0.993), True),
        ((1.012, 1.005, 1.02), False),
        ((0.98, 0.97, 0.99), False),
    ],
)
def test_ties(quotient, tie):
    assert is_tie(Estimate(*quotient)) == tie
