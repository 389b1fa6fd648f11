"""Tells quiet samples from disturbed ones, and turns the quiet ones into a figure.

A busy sibling thread slows different code unequally, which no pairing of samples can cancel. It
also slows three independent chains of additions more than one. So a sample counts only if the two
took the same time, before it and after it. The single chain runs at one step a cycle, and so gives
the clock.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import ceil, floor, log
from statistics import median

from fieldbench.measure.readings import Timing
from fieldbench.measure.sample import Sample

TOLERANCE = 0.02
MAX_QUIET_RATIO = 1.25  # above it, the core cannot run three additions a cycle even when alone
QUIET_SAMPLES = 2  # A restart counts only if this many of its samples are quiet,
QUIET_SHARE = 0.15  # and only if they are this share of all its samples.
IDLE_SHARE = 0.9  # If this share of a cell's samples is quiet, all of those are trusted.
QUIET_RESTARTS = 5  # A figure is noisy unless this many restarts count.
FEWEST_QUIET = 3  # A noisy figure rests on the quiet samples if there are this many in all.
CALM_SHARE = 0.4  # A ratio of paired samples rests on this share of them, the quickest.
ALIKE = 1.1  # rivals this close in a disturbance are taken to suffer alike from it
SELDOM_QUIET = "the core was seldom quiet"
NEVER_QUIET = "the core was never quiet, so this figure may be far too high"
STEPPED_ASIDE = "unfiltered: the canary does not work on this core"
COUNTER_TOLERANCE = 0.05  # The hardware counter may differ from the wall clock by this much.
COUNTER_DISAGREES = "timed by the wall clock, with which the cycle counter disagrees"

Restarts = Sequence[Sequence[Sample]]


def _steady(sample: Sample) -> bool:
    before, after = sample.narrow_before, sample.narrow_after
    return min(before, after) > 0 and abs(before / after - 1) <= TOLERANCE


def _ratios(sample: Sample) -> tuple[float, float]:
    return sample.wide_before / sample.narrow_before, sample.wide_after / sample.narrow_after


def _step_ns(sample: Sample) -> float:
    return (sample.narrow_before + sample.narrow_after) / 2e6


def _quantile(values: Iterable[float], share: float) -> float:
    ordered = sorted(values)
    place = share * (len(ordered) - 1)
    return (ordered[floor(place)] + ordered[ceil(place)]) / 2


def _fence(times: list[float]) -> float:
    """Returns the time above which a sample is disturbed.

    The spread of the quickest samples allows for varying operands.
    """
    if len(times) < 20:
        return max(sorted(times)[:2], default=0) * (1 + TOLERANCE)
    low, quartile = _quantile(times, 0.05), _quantile(times, 0.25)
    return quartile + max(4 * (quartile - low), TOLERANCE / 2 * quartile)


def calm(pairs: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """Returns the least disturbed of pairs of adjacent times.

    Their product favours neither side.
    """
    return sorted(pairs, key=lambda ns: ns[0] * ns[1])[: ceil(CALM_SHARE * len(pairs))]


def _paired_ratio(own: Restarts, other: Restarts) -> float | None:
    rounds = (pair for a, b in zip(own, other, strict=False) for pair in zip(a, b, strict=False))
    pairs = calm([(a.ns, b.ns) for a, b in rounds])
    return median(a / b for a, b in pairs) if pairs else None


def _tied_together(figures: list[Timing], rivals: Sequence[Restarts]) -> list[Timing]:
    """Returns the timings, with each noisy one scaled to follow the rival nearest in speed.

    Their ratio within rounds is far steadier than that of two noisy figures, but right only if
    they suffer alike. So it may only refine what a few quiet samples say.
    """
    levels = [log(median(s.ns for one in restarts for s in one)) for restarts in rivals]
    loose = [i for i, figure in enumerate(figures) if figure.noisy]
    fixed = [i for i in range(len(figures)) if i not in loose] or loose[:1]
    while loose := [i for i in loose if i not in fixed]:
        _, own, other = min((abs(levels[i] - levels[j]), i, j) for i in loose for j in fixed)
        fixed.append(own)
        ratio = _paired_ratio(rivals[own], rivals[other])
        if ratio and 1 / ALIKE < ratio < ALIKE:
            factor = ratio * median(figures[other].samples) / median(figures[own].samples)
            if figures[own].noisy == NEVER_QUIET or abs(factor - 1) <= 2 * TOLERANCE:
                figures[own] = _scaled(figures[own], factor)
    return figures


def _scaled(figure: Timing, factor: float) -> Timing:
    samples = tuple(factor * ns for ns in figure.samples)
    return replace(figure, samples=samples, cycles=figure.cycles and factor * figure.cycles)


def calibrated_ratio(samples: Iterable[Sample]) -> float | None:
    """Returns the canary's wide time over its narrow one on a quiet core, if the samples show it.

    It is 1 on most cores. Elsewhere it is a sharp lower edge, where disturbance gives a broad hump.
    """
    ratios = sorted(max(_ratios(sample)) for sample in samples if _steady(sample))
    if sum(abs(ratio - 1) < TOLERANCE / 4 for ratio in ratios) >= max(5, len(ratios) / 200):
        return 1.0
    if len(ratios) >= 50 and _quantile(ratios, 0.3) / _quantile(ratios, 0.02) < 1 + TOLERANCE / 4:
        return max(1.0, _quantile(ratios, 0.15))
    return None


class Canary:
    """Judges which of one subject's samples are quiet."""

    def __init__(self, samples: Sequence[Sample], quiet_ratio: float) -> None:
        self.quiet_ratio = quiet_ratio
        steady = list(filter(_steady, samples))
        self.works = bool(steady) and quiet_ratio <= MAX_QUIET_RATIO
        clocked = list(filter(self.is_quiet, steady)) or steady
        self.cycle_ns = median(map(_step_ns, clocked)) if clocked else None

    def is_quiet(self, sample: Sample) -> bool:
        return _steady(sample) and all(
            abs(ratio / self.quiet_ratio - 1) <= TOLERANCE for ratio in _ratios(sample)
        )

    def _judges(self, restarts: Restarts) -> bool:
        return self.works and any(sample.narrow_before for one in restarts for sample in one)

    def _quiet(self, restarts: Restarts, least: int) -> list[list[Sample]]:
        """Returns the quiet samples of each restart that has at least `least` of them.

        A sibling that comes and goes, or does little, can slip past the canary. So unless the core
        was nearly always quiet, a sample must also lie close to the quickest quiet ones. And in a
        restart where few pass, most of those pass by chance.
        """
        quiet = [list(filter(self.is_quiet, one)) for one in restarts]
        if sum(map(len, quiet)) < IDLE_SHARE * sum(map(len, restarts)):
            fence = _fence([self._ns(sample, False) for one in quiet for sample in one])
            quiet = [[s for s in one if self._ns(s, False) <= fence] for one in quiet]
        both = zip(quiet, restarts, strict=True)
        return [own for own, one in both if len(own) >= max(least, QUIET_SHARE * len(one))]

    def wants_more(self, restarts: Restarts, least: int = QUIET_RESTARTS) -> bool:
        return self._judges(restarts) and len(self._quiet(restarts, QUIET_SAMPLES)) < least

    def figures(self, rivals: Sequence[Restarts]) -> list[Timing]:
        """Returns the timings of cells that will be compared.

        The noisy ones are estimated alike.
        """
        noisy = filter(self.wants_more, rivals)
        sparse = all(sum(map(len, self._quiet(restarts, 1))) >= FEWEST_QUIET for restarts in noisy)
        return _tied_together([self._figure(restarts, sparse) for restarts in rivals], rivals)

    def _figure(self, restarts: Restarts, sparse: bool) -> Timing:
        every = [sample for one in restarts for sample in one]
        has_counter = self.cycle_ns is not None and all(sample.cycles for sample in every)
        counted = has_counter and self._counter_agrees(every)
        noisy = note = ""
        if not self._judges(restarts):
            note = "unfiltered: this worker has no canary" if self.works else STEPPED_ASIDE
            kept, share = [one for one in restarts if one], 0.25  # disturbance only adds time
        elif not self.wants_more(restarts):
            kept, share = [*self._quiet(restarts, QUIET_SAMPLES)], 0.5
        elif sparse:
            noisy, kept, share = SELDOM_QUIET, [*self._quiet(restarts, 1)], 0.5
            kept = kept if len(kept) >= FEWEST_QUIET else [[s] for one in kept for s in one]
        else:
            noisy, kept, share = NEVER_QUIET, [one for one in restarts if one], 0.25
        samples = tuple(_quantile((self._ns(s, counted) for s in one), share) for one in kept)
        if self.cycle_ns is None:
            return Timing(samples, None, "", noisy, note)
        if has_counter and not counted:
            note = "; ".join(filter(None, (note, COUNTER_DISAGREES)))
        source = "counter" if counted else "estimate"
        return Timing(samples, median(samples) / self.cycle_ns, source, noisy, note)

    def _counter_agrees(self, samples: Sequence[Sample]) -> bool:
        """Returns whether the counted cycles account for the wall time of a typical sample.

        The counter sees only the calling thread in user mode, and so misses the time that code
        spends in the kernel or waiting for a helper thread.
        """
        share = median(self._ns(sample, True) / self._ns(sample, False) for sample in samples)
        return abs(share - 1) <= COUNTER_TOLERANCE

    def _ns(self, sample: Sample, counted: bool) -> float:
        """Returns the time at the subject's one clock rate, so that drift moves no ratio."""
        if self.cycle_ns and counted:
            return sample.cycles * self.cycle_ns
        if self.cycle_ns and _steady(sample):
            return sample.ns / _step_ns(sample) * self.cycle_ns
        return sample.ns
