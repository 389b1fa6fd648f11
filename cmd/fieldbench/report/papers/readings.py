"""A figure, read off the rows."""

import math
import unicodedata
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

from fieldbench.catalog.figures import Figure, Need, Term
from fieldbench.errors import InputError
from fieldbench.report import digits, names
from fieldbench.report.quantities import (
    CYCLES,
    INSTRUCTIONS,
    MODEL_CYCLES,
    OPERATIONS,
    TIME,
    Quantity,
    fastest,
    interval,
    quotient,
)
from fieldbench.stats import Estimate
from fieldbench.store.row import FINDINGS, PASSED, Row

NANOSECONDS = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}
NOT_MEASURED = "not in this run"


@dataclass(frozen=True)
class Reading:
    top: tuple[Row, ...] = ()  # the fastest row of each term
    bottom: tuple[Row, ...] = ()
    value: Estimate | None = None  # in the figure's unit
    quantity: Quantity = TIME
    cycles: Estimate | None = None  # beside a time
    failure: str = ""  # the status of a finding that took the figure's place
    reason: str = ""  # why there is no value
    parts: tuple["Reading", ...] = ()  # those of which it is the mean

    @property
    def rows(self) -> tuple[Row, ...]:
        return self.top + self.bottom

    @property
    def noisy(self) -> bool:
        return self.quantity in (TIME, CYCLES) and any(row.status == "noisy" for row in self.rows)

    @property
    def interleaved(self) -> bool:
        """Returns whether its times were taken side by side. Counts do not depend on that."""
        timed = self.quantity in (TIME, CYCLES)
        return not timed or all(_one_run(part.rows) for part in self.parts or (self,))


def machines(rows: Sequence[Row]) -> dict[str, list[Row]]:
    """Returns the rows of each machine.

    One name may cover two CPUs, whose times must not meet either. Counts serve both.
    """
    found = {}
    for machine, own in names.grouped(rows, lambda row: row.machine).items():
        cpus = names.distinct(row.cpu for row in own if TIME.of(row))
        if len(cpus) < 2:
            found[machine] = own
            continue
        for cpu in cpus:
            found[f"{machine} ({cpu})"] = [r for r in own if r.cpu == cpu or r.cpu not in cpus]
    return found


def of_one_machine(rows: Sequence[Row], label: str = "") -> list[Row]:
    found, label = machines(rows), unicodedata.normalize("NFC", label)
    if label in found or (not label and len(found) == 1):
        return found[label or next(iter(found))]
    cause = f"no row is from {label!r}" if label else "the rows are from several machines"
    raise InputError(f"{cause}. Choose one with --label: {' or '.join(map(repr, found))}.")


def of_one_machine_and_boards(rows: Sequence[Row], boards: Container[str], label: str) -> list[Row]:
    """Returns one machine's rows, and those of each of these platforms, which are machines too."""
    groups = names.grouped(rows, lambda row: row.platform if row.platform in boards else "")
    own = groups.pop("", [])
    chosen = of_one_machine(own, label) if own else []
    for board in groups.values():
        # A gap bears the name of the machine that noted it.
        measured = [row for row in board if row.status in PASSED]
        is_alone = len(machines(measured)) < 2 and (own or not label)
        chosen += board if is_alone else of_one_machine(board, label)
    return chosen


class Readings:
    """Reads figures from one machine's rows.

    Of a cell that was measured twice, the later row counts.
    """

    def __init__(self, rows: Sequence[Row]) -> None:
        dated = sorted(map(names.printable, rows), key=lambda row: row.date)
        self._rows = names.grouped(dated, lambda r: (r.platform, r.curve or r.field, r.op))

    def candidates(self, need: Need) -> list[Row]:
        rows = self._rows.get((need.platform, need.curve or need.field, need.op), [])
        return list({row.impl: row for row in rows if _answers(row, need)}.values())

    def instructions(self, timed: Row) -> float | None:
        """Returns the instruction count of the code that a row timed, if it was counted.

        One name may mean other code after another commit, or with another compiler or flags.
        """
        rows = self._rows[timed.platform, timed.curve or timed.field, timed.op]
        counts = [INSTRUCTIONS.of(row) for row in rows if _build(row) == _build(timed)]
        return next(filter(None, reversed(counts)), None)

    def read(self, figure: Figure) -> Reading:
        if figure.absent:
            return Reading(reason=figure.absent)
        if figure.parts:
            return _mean(tuple(map(self.read, figure.parts)))
        terms = figure.top + figure.bottom
        pools = [[row for need in term for row in self.candidates(need)] for term in terms]
        quantity = _quantity(figure, pools[0])
        best = []
        for term, pool in zip(terms, pools, strict=True):
            singles = [row for row in pool if not names.is_batch(row)]
            if (row := fastest(singles or pool, quantity)) is None:
                return _without_figure(term, pool, quantity)
            best.append(row)
        reading = Reading(tuple(best[: len(figure.top)]), tuple(best[len(figure.top) :]))
        return (_ratio if figure.bottom else _amount)(replace(reading, quantity=quantity), figure)


def _build(row: Row) -> tuple[str, ...]:
    return row.impl, row.commit, row.library_version, row.compiler, row.flags


def _answers(row: Row, need: Need) -> bool:
    """Returns whether the row is one that the need asks for.

    A row's key has no metric, so its figures must tell. A wrong result stands for any mode.
    """
    if not need.names(row.impl):
        return False
    if row.status not in PASSED:
        return row.status == "wrong" or row.mode in ("", need.mode)
    own = {"operations": OPERATIONS[:1], "instructions": (INSTRUCTIONS,)}
    quantities = own.get(need.metric, (TIME, MODEL_CYCLES))
    return row.mode == need.mode and any(each.of(row) is not None for each in quantities)


def _quantity(figure: Figure, pool: Sequence[Row]) -> Quantity:
    if figure.unit in ("instructions", "operations"):
        return INSTRUCTIONS if figure.unit == "instructions" else OPERATIONS[0]
    modelled = any(MODEL_CYCLES.of(row) for row in pool)
    if modelled and (figure.unit == "cycles" or figure.mhz or figure.is_ratio):
        return MODEL_CYCLES
    return CYCLES if figure.unit == "cycles" else TIME


def _without_figure(term: Term, pool: Sequence[Row], quantity: Quantity) -> Reading:
    for row in pool:
        if row.status in FINDINGS:
            return Reading(failure=row.status, reason=f"{row.impl}: {row.reason}")
    if any(row.status in PASSED for row in pool):
        return Reading(reason=f"{term[0].platform} gives no {quantity.name}")
    if not pool:
        return Reading(reason=NOT_MEASURED)
    row = pool[0]
    who = f"{row.library}: " if row.date else ""  # a row without a date was never tried
    return Reading(reason=f"{who}{row.reason or row.status}")


def _total(rows: Sequence[Row], quantity: Quantity) -> Estimate:
    """Returns the sum of the figures.

    The ends of the intervals add up, which errs on the wide side.
    """
    return Estimate(*map(sum, zip(*(interval(row, quantity) for row in rows), strict=True)))


def _amount(reading: Reading, figure: Figure) -> Reading:
    value = _total(reading.top, reading.quantity)
    if figure.unit not in NANOSECONDS:
        return replace(reading, value=value)
    if reading.quantity is MODEL_CYCLES and figure.mhz:
        value = digits.scaled(value, 1000 / figure.mhz)
    cycles = _total(reading.top, CYCLES) if all(map(CYCLES.of, reading.top)) else None
    return replace(reading, value=digits.scaled(value, 1 / NANOSECONDS[figure.unit]), cycles=cycles)


def _ratio(reading: Reading, _: Figure) -> Reading:
    """Returns the quotient of two readings.

    Times from separate runs are compared in cycles, since the clock drifts between runs.
    """
    quantity = reading.quantity
    if quantity is TIME and not _one_run(reading.rows) and all(map(CYCLES.of, reading.rows)):
        quantity = CYCLES
    top, bottom = _total(reading.top, quantity), _total(reading.bottom, quantity)
    if not top.value or not bottom.value:
        return Reading(reason="a figure of zero has no ratio")
    if len(reading.rows) == 2:
        value = quotient(reading.top[0], reading.bottom[0], quantity)
    else:
        high = top.high / bottom.low if bottom.low else math.inf
        value = Estimate(top.value / bottom.value, top.low / bottom.high, high)
    return replace(reading, value=value, quantity=quantity)


def _mean(parts: tuple[Reading, ...]) -> Reading:
    """Returns the geometric mean of ratios, or the first of them that has no value.

    The ends of the intervals are averaged too, which errs on the wide side.
    """
    values = []
    for part in parts:
        if part.value is None:
            return part
        values.append(part.value)
    ends = zip(*values, strict=True)
    return Reading(
        top=tuple(row for part in parts for row in part.top),
        bottom=tuple(row for part in parts for row in part.bottom),
        value=Estimate(*(math.prod(max(end, 0) ** (1 / len(own)) for end in own) for own in ends)),
        quantity=parts[0].quantity,
        parts=parts,
    )


def _one_run(rows: Sequence[Row]) -> bool:
    return len({(row.field, row.curve, row.date) for row in rows}) <= 1
