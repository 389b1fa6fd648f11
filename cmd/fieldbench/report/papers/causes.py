"""Says why a ratio of times misses its test, from the instructions and cycles of its two sides.

A ratio of times is the ratio of the instruction counts, multiplied by the inverse ratio of the
sides' paces in instructions a cycle. Of these two factors, the cause is the one that accounts for
more of the way from the test's limit to the figure, wherever in its interval the figure lies.
"""

from collections.abc import Iterable, Sequence
from statistics import geometric_mean
from typing import NamedTuple

from fieldbench.catalog.figures import Case
from fieldbench.report import digits, names
from fieldbench.report.papers.readings import Reading, Readings
from fieldbench.stats import Estimate
from fieldbench.store.row import Row

METHOD = (
    "A ratio of times is a ratio of instruction counts multiplied by one of paces, in instructions "
    "a cycle. The cause that is named is the factor that accounts for more of the miss, "
    "starting from equal paces. It does not say which factor was different on the paper's machine. "
    "The cycles include the call and the counts do not, which lowers the pace of short code."
)
_UNCOUNTED = "this run lacks the instruction counts or the cycles that could show why"
_WORK = "mostly because of how many instructions the code takes"
_PACE = "mostly because of how fast this CPU runs the code"
_PARTLY_WORK = "at least partly because of how many instructions the code takes"
_NOISY = "from noisy times"
_EMULATED = "a library was counted under QEMU, where it may choose other code than was timed"


class Breakdown(NamedTuple):
    """A breakdown holds the factors of a ratio of times."""

    instructions: float  # the dividend's over the divisor's
    top_pace: float  # the dividend's instructions a cycle
    bottom_pace: float


class Miss(NamedTuple):
    """A miss is a case that does not hold."""

    case: Case
    reading: Reading
    bounds: tuple[float, float]  # the interval that the verdict rests on
    breakdown: Breakdown | None


def break_down(reading: Reading, readings: Readings) -> Breakdown | None:
    """Returns the factors of a ratio, or None unless all of its rows have cycles and counts."""
    factors = []
    for part in reading.parts or (reading,):
        top, bottom = _totals(part.top, readings), _totals(part.bottom, readings)
        if not top or not bottom:
            return None
        factors.append((top[0] / bottom[0], top[0] / top[1], bottom[0] / bottom[1]))
    return Breakdown(*map(geometric_mean, zip(*factors, strict=True)))


def _totals(rows: Sequence[Row], readings: Readings) -> tuple[float, float] | None:
    """Returns the instructions and the cycles of one side, or None if any are unknown."""
    instructions = [readings.instructions(row) or 0 for row in rows]
    cycles = [row.cycles or 0 for row in rows]
    return (sum(instructions), sum(cycles)) if rows and all(instructions + cycles) else None


def sentence(misses: Sequence[Miss]) -> str:
    """Returns the cause of the misses in one sentence, or "" if their sides have no names."""
    named = [miss for miss in misses if miss.case.sides]
    groups = names.grouped(named, lambda miss: (_cause(miss), miss.case.sides))
    clauses = [_clause(cause, own) for (cause, _), own in groups.items()]
    return f"On this machine it misses {'; and '.join(clauses)}." if clauses else ""


def _cause(miss: Miss) -> str:
    if miss.breakdown is None:
        return _UNCOUNTED
    least, most = miss.case.at_least, miss.case.at_most
    too_low = bool(least and miss.bounds[1] < least)
    limit = least if too_low else most
    assert limit is not None
    # On a logarithmic scale, the count is half of the way from the limit to this figure.
    even = miss.breakdown.instructions**2 / limit
    by_work = [even <= end if too_low else even >= end for end in miss.bounds]
    return _WORK if all(by_work) else _PARTLY_WORK if any(by_work) else _PACE


def _clause(cause: str, misses: Sequence[Miss]) -> str:
    where = _places([miss.case.label for miss in misses])
    factors = [miss.breakdown for miss in misses if miss.breakdown]
    if not factors:
        return f"{where}, and {cause}"
    assert misses[0].case.sides
    top, bottom = misses[0].case.sides
    return (
        f"{where} {cause}: {top} takes {_span(f.instructions for f in factors)} times the "
        f"instructions of {bottom}, and runs {_span((f.top_pace for f in factors), 2)} of them a "
        f"cycle against {_span((f.bottom_pace for f in factors), 2)}{_doubts(misses)}"
    )


def _doubts(misses: Sequence[Miss]) -> str:
    """Returns what weakens the factors, in brackets, or "" if nothing does."""
    rows = (row for miss in misses for row in miss.reading.rows)
    emulated = any(row.library != "fieldgen" and row.counted_by == "qemu" for row in rows)
    doubts = [_NOISY] * any(miss.reading.noisy for miss in misses) + [_EMULATED] * emulated
    return f" ({'; '.join(doubts)})" if doubts else ""


def _places(labels: Sequence[str]) -> str:
    """Returns the cases as words. Labels that are more than one word are quoted."""
    *others, last = (f'"{label}"' if " " in label else label for label in labels)
    return f"in {', '.join(others)} and {last}" if others else f"in {last}"


def spelled(number: float, most_digits: int = 3) -> str:
    """Returns a factor to so many significant digits."""
    return digits.rounded(Estimate(number, number, number), most_digits)


def _span(numbers: Iterable[float], most_digits: int = 3) -> str:
    ordered = sorted(numbers)
    return " to ".join(names.distinct(spelled(n, most_digits) for n in (ordered[0], ordered[-1])))
