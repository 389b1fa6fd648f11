"""Tells quiet samples from disturbed ones, and turns the quiet ones into a figure.

A busy sibling thread slows different code unequally, which no pairing of samples can cancel. It also
slows three independent chains of additions more than one. So a sample counts only if the two took the
same time, before it and after it. The single chain runs at one step a cycle, and so gives the clock.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

from fieldbench.measure.sample import Sample

TOLERANCE = 0.02
MAX_QUIET_RATIO = 1.1  # above it, the core never runs three additions a cycle
QUIET_SAMPLES = 2  # that a restart needs
QUIET_RESTARTS = 6  # that a figure needs
STEPPED_ASIDE = "unfiltered: the canary does not work on this core"


@dataclass(frozen=True)
class Figure:
    samples: tuple[float, ...]  # ns of each restart
    cycles: float | None
    cycles_source: str
    noisy: str = ""  # why
    note: str = ""


def _steady(sample: Sample) -> bool:
    before, after = sample.narrow_before, sample.narrow_after
    return min(before, after) > 0 and abs(before / after - 1) <= TOLERANCE


def _ratios(sample: Sample) -> tuple[float, float]:
    return sample.wide_before / sample.narrow_before, sample.wide_after / sample.narrow_after


def _step_ns(sample: Sample) -> float:
    return (sample.narrow_before + sample.narrow_after) / 2e6


def _quantile(values: Iterable[float], share: float) -> float:
    ordered = sorted(values)
    return ordered[int(share * len(ordered))]


class Canary:
    """Calibrated on all the samples of one subject.

    `best_known` is the lowest quiet ratio that earlier runs saw on this CPU. Without it, a run that is
    disturbed from start to end could not be told from a core on which the canary cannot work.
    """

    def __init__(self, samples: Sequence[Sample], best_known: float | None) -> None:
        steady = [sample for sample in samples if _steady(sample)]
        seen = [_quantile((max(_ratios(s)) for s in steady), 0.05)] if len(steady) >= 20 else []
        ratios = [*seen, *([best_known] if best_known else [])]
        self.quiet_ratio = max(1.0, min(ratios)) if ratios else None
        self.works = self.quiet_ratio is not None and self.quiet_ratio <= MAX_QUIET_RATIO
        clocked = [sample for sample in steady if self.is_quiet(sample)] or steady
        self.cycle_ns = median(map(_step_ns, clocked)) if clocked else None

    def is_quiet(self, sample: Sample) -> bool:
        if not (self.works and self.quiet_ratio and _steady(sample)):
            return False
        return all(abs(ratio / self.quiet_ratio - 1) <= TOLERANCE for ratio in _ratios(sample))

    def _judges(self, restarts: Sequence[Sequence[Sample]]) -> bool:
        return self.works and any(sample.narrow_before for one in restarts for sample in one)

    def _quiet(self, restarts: Sequence[Sequence[Sample]]) -> list[list[Sample]]:
        kept = ([sample for sample in one if self.is_quiet(sample)] for one in restarts)
        return [one for one in kept if len(one) >= QUIET_SAMPLES]

    def wants_more(self, restarts: Sequence[Sequence[Sample]]) -> bool:
        return self._judges(restarts) and len(self._quiet(restarts)) < QUIET_RESTARTS

    def figure(self, restarts: Sequence[Sequence[Sample]]) -> Figure:
        """Times are cycles at the run's one clock rate, so a drifting clock moves no ratio."""
        counted = self.cycle_ns is not None and all(s.cycles for one in restarts for s in one)
        source = "counter" if counted else "estimate" if self.cycle_ns else ""

        def ns(sample: Sample) -> float:
            if self.cycle_ns and counted:
                return sample.cycles * self.cycle_ns
            steady = self.cycle_ns and _steady(sample)
            return sample.ns * self.cycle_ns / _step_ns(sample) if steady and self.cycle_ns else sample.ns

        noisy = note = ""
        if self._judges(restarts) and not self.wants_more(restarts):
            samples = tuple(median(map(ns, one)) for one in self._quiet(restarts))
        else:  # disturbances only ever add time, so the low end is the best guess
            samples = tuple(_quantile(map(ns, one), 0.25) for one in restarts if one)
            if self._judges(restarts):
                quiet = len(self._quiet(restarts))
                noisy = f"only {quiet} of {len(restarts)} restarts had quiet samples"
            else:
                note = "unfiltered: this worker has no canary" if self.works else STEPPED_ASIDE
        cycles = median(samples) / self.cycle_ns if self.cycle_ns else None
        return Figure(samples, cycles, source, noisy, note)
