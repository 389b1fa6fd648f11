"""How readings and published figures are spelled in a table."""

import re
from collections.abc import Sequence

from fieldbench.catalog.figures import Figure
from fieldbench.report import digits, names
from fieldbench.report.layouts.cells import INTERVAL_LEGEND, RATIO_DIGITS
from fieldbench.report.papers.readings import NANOSECONDS, Reading
from fieldbench.report.quantities import CYCLES, MODEL_CYCLES, TIME
from fieldbench.report.remarks import Footnotes
from fieldbench.report.sheet import NOTHING, SheetCell, Tone
from fieldbench.stats import Estimate
from fieldbench.store.row import Row

UNCERTAIN = "?"  # ends a published figure that may have been misread
CONSTANT_TIME = "c"
_NUMBER = re.compile(r"(\d+|\d{1,3}(,\d{3})+)(\.\d+)?", re.ASCII)
_BRACKETS = "In brackets: cycles."
_SEPARATE = "the two sides were not timed side by side, so their cycles are compared"


def unit_of(figure: Figure) -> str:
    if figure.is_ratio or figure.unit == "operations":
        return ""
    return figure.unit.replace("us", "µs")


def published_value(figure: Figure) -> float | None:
    text = (figure.published or "").removesuffix(UNCERTAIN)
    return float(text.replace(",", "")) if _NUMBER.fullmatch(text) else None


def published_cycles(figure: Figure) -> float | None:
    value = published_value(figure)
    if value is None or figure.is_ratio or not figure.mhz or figure.unit not in NANOSECONDS:
        return None
    return value * NANOSECONDS[figure.unit] * figure.mhz / 1000


def published(figure: Figure, footnotes: Footnotes, brief: bool) -> SheetCell:
    text = (figure.published or "").removesuffix(UNCERTAIN)
    if not text:
        return _dash("no published figure is known", footnotes)
    marks: tuple[str, ...] = ()
    if text != figure.published:
        marks = (footnotes.mark("uncertain: the source leaves this figure in doubt"),)
    detail = ""
    if not brief and (cycles := published_cycles(figure)):
        footnotes.explain(_BRACKETS)
        printed = len(re.sub(r"\D", "", text).lstrip("0"))
        detail = f"({_cycles(Estimate(cycles, cycles, cycles), max(2, min(printed, 3)))})"
    return SheetCell(text, detail, marks)


def measured(
    figure: Figure, reading: Reading, footnotes: Footnotes, brief: bool = False
) -> SheetCell:
    """Returns the cell of a reading. A brief one has neither cycles nor an interval."""
    if reading.failure:
        return SheetCell(reading.failure.upper(), tone=Tone.BAD)
    if reading.value is None:
        return _dash(reading.reason, footnotes)
    if figure.unit == "operations":
        return SheetCell(formula(reading.top[0]))
    marks = _marks(reading, footnotes)
    if figure.is_ratio:
        if detail := "" if brief else digits.spread(reading.value, RATIO_DIGITS):
            footnotes.explain(INTERVAL_LEGEND)
        return SheetCell(digits.rounded(reading.value, RATIO_DIGITS), detail, marks)
    if reading.quantity not in (TIME, CYCLES) and figure.unit not in NANOSECONDS:
        return SheetCell(f"{reading.value.value:,.0f}", marks=marks)
    if brief or reading.cycles is None:
        return SheetCell(digits.rounded(reading.value), marks=marks)
    footnotes.explain(_BRACKETS)
    return SheetCell(digits.rounded(reading.value), f"({_cycles(reading.cycles, 3)})", marks)


def formula(row: Row) -> str:
    """Returns the row's operation counts, as in `I + 22M + 3S, 18R`."""
    counts = (("I", row.field_invs), ("M", row.field_muls), ("S", row.field_sqrs))
    terms = [f"{'' if n == 1 else digits.count(n)}{sign}" for sign, n in counts if n]
    reductions = f", {digits.count(row.reductions)}R" if row.reductions else ""
    return (" + ".join(terms) or "0") + reductions


def _cycles(figure: Estimate, most_digits: int) -> str:
    for sign, size in (("M", 1e6), ("k", 1e3)):
        if figure.value >= size * (10 if sign == "k" else 1):
            return digits.rounded(digits.scaled(figure, 1 / size), most_digits) + sign
    return digits.rounded(figure, most_digits)


def _marks(reading: Reading, footnotes: Footnotes) -> tuple[str, ...]:
    notes = [note for row in reading.rows for note in _notes(row)]
    notes += [_SEPARATE] * (reading.quantity is CYCLES and not reading.interleaved)
    notes += ["not timed side by side"] * (reading.quantity is TIME and not reading.interleaved)
    notes += ["modelled, not measured"] * (reading.quantity is MODEL_CYCLES)
    numbers = sorted({footnotes.mark(note) for note in notes}, key=int)
    timed = reading.quantity in (TIME, CYCLES)
    return (*numbers, *(footnotes.for_figure(*reading.rows) if timed else ()))


def _notes(row: Row) -> Sequence[str]:
    batch = [f"per value, in a batch of {row.lanes}"] * names.is_batch(row)
    return [*filter(None, row.note.split("; ")), *batch]


def _dash(reason: str, footnotes: Footnotes) -> SheetCell:
    return SheetCell(NOTHING.text, marks=(footnotes.mark(reason),), tone=Tone.FAINT)
