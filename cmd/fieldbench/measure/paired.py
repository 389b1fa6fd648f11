"""Samples two builds of nearly the same code back to back, on the same operands.

A busy sibling thread slows different code unequally, but it slows these two alike. So the ratio
within a pair of samples holds even while the core is never quiet, and no canary is needed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median

from fieldbench.measure.canary import calm
from fieldbench.measure.sample import Cell, Sampler
from fieldbench.measure.schedule import Schedule, cost_ns
from fieldbench.toolchain import host

SECONDS_PER_RESTART = 0.010  # of one pair of cells, on an idle machine
FEWEST_ROUNDS = 5


@dataclass(eq=False)
class Pair:
    """A pair is one cell in two builds. Its lists have an entry for each restart."""

    base: Cell
    head: Cell
    ratios: list[float] = field(default_factory=list)  # head over base
    base_ns: list[float] = field(default_factory=list)

    @property
    def failed(self) -> bool:
        return bool(self.base.problem or self.head.problem)

    def record(self, times: Sequence[tuple[float, float]]) -> None:
        kept = calm(times)
        self.ratios.append(median(head / base for base, head in kept))
        self.base_ns.append(median(base for base, _ in kept))


class PairedSchedule(Schedule):
    """Samples the pairs of one subject."""

    def __init__(self, pairs: Sequence[Pair], sampler: Sampler, cores: host.Placement) -> None:
        super().__init__([cell for p in pairs for cell in (p.base, p.head)], sampler, cores)
        self.pairs = pairs

    def restart(self, pairs: Sequence[Pair]) -> None:
        """Gives each pair one more ratio, from new processes and on the next core."""
        rng = self._sampler.rng
        times: dict[Pair, list[tuple[float, float]]] = {pair: [] for pair in pairs}
        with self._running():
            for pair in pairs:
                self._calibrate(pair)
            turns = [pair for pair in pairs if not pair.failed for _ in range(_rounds(pair))]
            for pair in rng.sample(turns, len(turns)):
                if taken := self._take(pair):
                    times[pair].append(taken)
        for pair in pairs:
            if not pair.failed:
                pair.record(times[pair])
        self._cpu = next(self._cpus)

    def _calibrate(self, pair: Pair) -> None:
        """Gives both sides the same count and the same warm-up."""
        for cell in self._sampler.rng.sample([pair.base, pair.head], 2):
            if not pair.failed:
                with self.attempt(cell):
                    worker = self._worker(cell)
                    if not cell.count:
                        self._sampler.calibrate(cell, worker)
        if not pair.failed:
            pair.base.count = pair.head.count = min(pair.base.count, pair.head.count)
            pair.base.call_ns = pair.head.call_ns = max(pair.base.call_ns, pair.head.call_ns)

    def _take(self, pair: Pair) -> tuple[float, float] | None:
        sampler, ns = self._sampler, {}
        stretch = sampler.stretch(pair.base)
        for cell in sampler.rng.sample([pair.base, pair.head], 2):
            if not pair.failed:
                with self.attempt(cell):
                    ns[cell] = sampler.run(cell, self._worker(cell), *stretch).ns
        return None if pair.failed else (ns[pair.base], ns[pair.head])


def _rounds(pair: Pair) -> int:
    return max(FEWEST_ROUNDS, round(SECONDS_PER_RESTART * 1e9 / (2 * cost_ns(pair.base))))
