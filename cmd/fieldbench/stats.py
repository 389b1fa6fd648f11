"""Estimates figures and ratios with their intervals, from the figure of each restart.

About one process in seventy is far off, which would blow a plain t-interval wide open. So the
intervals are those of the 20% trimmed mean (Tukey and McLaughlin for one set of samples, Yuen for
two), stretched where needed to contain the median, which is the figure that we report.
"""

import math
from collections.abc import Sequence
from statistics import fmean, median, variance
from typing import NamedTuple

TRIM = 0.2
TIE_GAP = 0.01


class Estimate(NamedTuple):
    """An estimate is a figure and its interval, which is unbounded if there is a single sample."""

    value: float
    low: float
    high: float


class _Trimmed(NamedTuple):
    mean: float
    variance: float  # of that mean
    freedom: int


def estimate(samples: Sequence[float], confidence: float = 0.95) -> Estimate:
    """Returns the median and its interval, which stops at zero if no sample is negative."""
    _require_finite(samples)
    value = median(samples)
    low, high = -math.inf, math.inf
    if len(samples) > 1:
        trimmed = _trim(samples)
        reach = _student(confidence, trimmed.freedom) * math.sqrt(trimmed.variance)
        low, high = trimmed.mean - reach, trimmed.mean + reach
    if min(samples) >= 0:
        low = max(low, 0.0)
    return Estimate(value, min(low, value), max(high, value))


def ratio(
    a_samples: Sequence[float], b_samples: Sequence[float], confidence: float = 0.95
) -> Estimate:
    """Returns median(a) / median(b) and its interval. The samples are positive and not paired."""
    for samples in (a_samples, b_samples):
        _require_finite(samples)
        if min(samples) <= 0:
            raise ValueError(f"a ratio needs positive samples, not {min(samples)}")
    value = median(a_samples) / median(b_samples)
    if min(len(a_samples), len(b_samples)) < 2:
        return Estimate(value, 0.0, math.inf)
    a = _trim([math.log(sample) for sample in a_samples])
    b = _trim([math.log(sample) for sample in b_samples])
    reach = _reach_of_difference(a, b, confidence)
    low, high = _exp(a.mean - b.mean - reach), _exp(a.mean - b.mean + reach)
    return Estimate(value, min(low, value), max(high, value))


def is_tie(quotient: Estimate) -> bool:
    """Returns whether a ratio's interval includes 1, or its two sides are under 1% apart."""
    gap = max(quotient.value, 1 / quotient.value) - 1
    return gap < TIE_GAP or quotient.low <= 1 <= quotient.high


def _require_finite(samples: Sequence[float]) -> None:
    if len(samples) == 0 or not all(map(math.isfinite, samples)):
        raise ValueError(f"need one or more finite samples, not {samples!r}")


def _trim(samples: Sequence[float]) -> _Trimmed:
    count = len(samples)
    cut = int(TRIM * count)
    kept = sorted(samples)[cut : count - cut]
    winsorised = [kept[0]] * cut + kept + [kept[-1]] * cut
    squares = variance(winsorised) * (count - 1)
    return _Trimmed(fmean(kept), squares / (len(kept) * (len(kept) - 1)), len(kept) - 1)


def _reach_of_difference(a: _Trimmed, b: _Trimmed, confidence: float) -> float:
    total = a.variance + b.variance
    if total == 0:
        return 0.0
    freedom = 1 / sum((side.variance / total) ** 2 / side.freedom for side in (a, b))  # Welch
    return _student(confidence, freedom) * math.sqrt(total)


def _student(confidence: float, freedom: float) -> float:
    from scipy.special import stdtrit  # slow to import

    if not 0 < confidence < 1:
        raise ValueError(f"confidence must lie between 0 and 1, not {confidence}")
    return float(stdtrit(freedom, (1 + confidence) / 2))


def _exp(power: float) -> float:
    try:
        return math.exp(power)
    except OverflowError:
        return math.inf
