"""Measures pairs until each is decided, and a slower one a second time."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import median

from fieldbench import stats
from fieldbench.gate.change import Change, Rules, Verdict, confidence
from fieldbench.measure.paired import Pair

LOOKS = (16, 32, 64)  # A cell may be decided after this many restarts.
SECONDS_PER_CELL = 1.25  # After this long, no look but the first is finished.
LEAST_SECONDS = 10.0
_OPEN = (Verdict.NOISY, Verdict.BORDERLINE)


class SequentialTest:
    """`restart` gives each of the pairs one more ratio, and is told the share that is done."""

    def __init__(
        self,
        names: dict[Pair, str],
        rules: Rules,
        restart: Callable[[Sequence[Pair], float], None],
        budget: float | None,
    ) -> None:
        self._names, self._rules, self._restart = names, rules, restart
        self._seconds = budget or max(LEAST_SECONDS, SECONDS_PER_CELL * len(names))

    def changes(self) -> dict[Pair, Change]:
        """Returns the change of each pair that did not fail."""
        changes = self._decide(list(self._names), self._seconds)
        suspects = [pair for pair, change in changes.items() if change.verdict is Verdict.SLOWER]
        for pair, again in self._decide(suspects, self._seconds / 3).items():
            changes[pair] = _confirmed(changes[pair], again)
        return {pair: change for pair, change in changes.items() if not pair.failed}

    def _decide(self, pairs: list[Pair], seconds: float) -> dict[Pair, Change]:
        """Returns changes from fresh samples. The risk is shared among all cells and all looks."""
        level, deadline = confidence(len(pairs) * len(LOOKS)), time.monotonic() + seconds
        for pair in pairs:
            pair.ratios, pair.base_ns = [], []
        changes: dict[Pair, Change] = {}
        done = 0
        for look in LOOKS:
            while pairs and done < look and (done < LOOKS[0] or time.monotonic() < deadline):
                self._restart(pairs, done / look)
                pairs, done = [pair for pair in pairs if not pair.failed], done + 1
            changes |= {pair: self._change(pair, level) for pair in pairs}
            pairs = [pair for pair in pairs if changes[pair].verdict in _OPEN]
        return changes

    def _change(self, pair: Pair, level: float) -> Change:
        ratio, base = stats.estimate(pair.ratios, level), median(pair.base_ns)
        verdict = self._rules.verdict(ratio)
        return Change(self._names[pair], verdict, "", "ns", base, base * ratio.value, ratio)


def _confirmed(first: Change, again: Change) -> Change:
    """Returns the second measurement with a remark, since the first was picked for being high."""
    assert first.ratio
    outcome = "confirmed" if again.verdict is Verdict.SLOWER else "not confirmed"
    return replace(again, remark=f"{outcome}; {first.ratio.value - 1:+.1%} at first")
