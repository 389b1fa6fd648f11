"""Says what became of one cell between a base and a head, and what that means for the whole."""

import math
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from fnmatch import fnmatchcase

from fieldbench.errors import InputError
from fieldbench.stats import Estimate
from fieldbench.store.key import CellKey, as_typed, typed_fields
from fieldbench.store.row import FINDINGS, PASSED, Row

METRICS = ("time", "instructions")
TIME_THRESHOLD = 3.0  # This is in per cent; code placement alone moves a kernel by 2%.
RISK = 0.05  # This is the chance that any interval of a comparison misses its true value.


class Verdict(StrEnum):
    """The verdicts are listed from the worst to the best."""

    BROKEN = "broken"
    LEAKS = "leaks"
    UNPROVED = "proof lost"
    VANISHED = "vanished"
    SLOWER = "slower"
    ACCEPTED = "accepted"
    NOISY = "too noisy"
    BORDERLINE = "borderline"
    INCOMPARABLE = "not comparable"
    NEW = "new"
    FASTER = "faster"
    UNCHANGED = "unchanged"
    IDENTICAL = "identical"


EXCUSABLE = (Verdict.LEAKS, Verdict.UNPROVED, Verdict.VANISHED, Verdict.SLOWER)
FAILING = (Verdict.BROKEN, *EXCUSABLE)
UNJUDGED = (Verdict.NOISY, Verdict.INCOMPARABLE, Verdict.NEW)


@dataclass(frozen=True)
class Change:
    cell: str
    verdict: Verdict
    remark: str = ""
    unit: str = ""  # ns, cycles or instructions
    base: float | None = None
    head: float | None = None
    ratio: Estimate | None = None  # head over base
    already_broken: bool = False  # whether the base is broken too
    cell_as_typed: str = ""  # what tables call the cell, if not by its name

    def answers_to(self, pattern: str) -> bool:
        return matches(pattern, self.cell) or matches(pattern, self.cell_as_typed or self.cell)


def with_typed_fields(changes: Iterable[Change], rows: Iterable[Row]) -> list[Change]:
    """Returns the changes, which also name their cells as the rows' fields were typed."""
    typed = typed_fields(rows)
    named = ((change, as_typed(change.cell, typed)) for change in changes)
    return [c if name == c.cell else replace(c, cell_as_typed=name) for c, name in named]


@dataclass(frozen=True)
class Rules:
    threshold: float | None = None  # per cent
    accept: tuple[str, ...] = ()  # globs of cells that may be slower or gone

    def __post_init__(self) -> None:
        if self.threshold is not None and not 0 <= self.threshold < math.inf:
            raise InputError(f"--threshold must be 0 or more per cent, not {self.threshold}.")

    def percent(self, exact: bool) -> float:
        default = 0.0 if exact else TIME_THRESHOLD
        return default if self.threshold is None else self.threshold

    def verdict(self, ratio: Estimate, exact: bool = False) -> Verdict:
        """Returns the ratio's verdict, which is slower or not only if its whole interval is."""
        limit = 1 + self.percent(exact) / 100
        if ratio.low > limit:
            return Verdict.SLOWER
        if ratio.high <= limit:
            return Verdict.FASTER if ratio.high < 1 / limit else Verdict.UNCHANGED
        narrow = ratio.high - ratio.low <= max(limit - 1, TIME_THRESHOLD / 100)
        return Verdict.BORDERLINE if narrow else Verdict.NOISY

    def applied(self, changes: Sequence[Change]) -> list[Change]:
        """Returns the changes, worst first, with the accepted ones marked. No broken one is."""
        for pattern in self.accept:
            if not any(change.answers_to(pattern) for change in changes):
                warnings.warn(f"no cell matches the accepted pattern {pattern}", stacklevel=1)
        return sorted(map(self._excused, changes), key=_badness)

    def _excused(self, change: Change) -> Change:
        excusable = change.verdict in EXCUSABLE
        if not excusable or not any(change.answers_to(pattern) for pattern in self.accept):
            return change
        remark = ": ".join(filter(None, (change.verdict, change.remark)))
        return replace(change, verdict=Verdict.ACCEPTED, remark=remark)


def matches(pattern: str, cell: str) -> bool:
    name, pattern = cell.casefold(), pattern.casefold()
    return name == pattern or fnmatchcase(name, pattern)


def _badness(change: Change) -> tuple[int, bool, float]:
    rank = list(Verdict).index(change.verdict)
    return rank, change.already_broken, -change.ratio.value if change.ratio else 0


@dataclass(frozen=True)
class Comparison:
    base: str  # what to call each side
    head: str
    rules: Rules
    changes: list[Change]
    notes: list[str] = field(default_factory=list)
    advice: str = ""  # for when no cell is judged
    only_new: bool = False  # whether an adapter was added and all cells are new, which is a pass

    @property
    def failed(self) -> bool:
        return any(change.verdict in FAILING for change in self.changes)

    @property
    def judged(self) -> int:
        return sum(change.verdict not in UNJUDGED for change in self.changes)


def confidence(intervals: int) -> float:
    """Returns each interval's confidence level, such that all hold together at 95% (Bonferroni)."""
    return 1 - RISK / max(1, intervals)


def passed(row: Row | None) -> bool:
    return row is not None and row.status in PASSED


def has_finding(row: Row | None) -> bool:
    """Returns whether the row is wrong, crashed or hung."""
    return row is not None and row.status in FINDINGS


def by_status(key: CellKey, base: Row | None, head: Row | None) -> Change | None:
    """Returns the change of a cell that did not pass on both sides, or None if neither has it."""
    if head and has_finding(head):
        already = has_finding(base)
        whose = "already broken in the base" if already else "broken by this change"
        return Change(key.name, Verdict.BROKEN, f"{whose}; {why(head)}", already_broken=already)
    if passed(head):
        return Change(key.name, Verdict.NEW, f"the base was {why(base)}" if base else "")
    if passed(base):
        return Change(key.name, Verdict.VANISHED, why(head) if head else "")
    return None


def why(row: Row) -> str:
    """Returns the row's status and its reason."""
    return ": ".join(filter(None, (row.status, row.reason)))


def by_count(key: CellKey, base: float, head: float, rules: Rules) -> Change:
    quotient = head / base if base else math.inf if head else 1.0
    ratio = Estimate(quotient, quotient, quotient)
    return Change(key.name, rules.verdict(ratio, exact=True), "", "instructions", base, head, ratio)
