"""Holds published statements against the rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from fieldbench.catalog.figures import Case, Claim
from fieldbench.catalog.papers import CLAIMS
from fieldbench.report import digits
from fieldbench.report.layouts.cells import RATIO_DIGITS
from fieldbench.report.papers import causes, cells, tables
from fieldbench.report.papers.readings import Reading, Readings
from fieldbench.report.remarks import Footnotes
from fieldbench.report.sheet import Block, Column, Note, Report, Sheet, SheetCell, Tone

HOLDS, FAILS, UNDECIDED = "holds", "does not hold", "cannot tell"
NOISE = 1.6  # how much a busy sibling thread slows some code, and so how far a noisy figure errs
RULE = (
    "A case holds if its whole 95% interval meets the test, and does not hold if none of it does. "
    f"A noisy figure's interval is first widened {NOISE} times each way. A claim holds if every "
    "case does, and does not hold if any case does not. The verdicts are about this machine and "
    "this code, not about the papers' own measurements."
)
# Red is kept for wrong results: a claim that does not hold here is nobody's error.
_TONES = {HOLDS: Tone.PLAIN, FAILS: Tone.PLAIN, UNDECIDED: Tone.FAINT}
_VERDICT = "on this machine"


@dataclass(frozen=True)
class Outcome:
    case: Case
    reading: Reading
    verdict: str
    breakdown: causes.Breakdown | None


@dataclass(frozen=True)
class Judgement:
    claim: Claim
    outcomes: tuple[Outcome, ...]

    @property
    def verdict(self) -> str:
        verdicts = {outcome.verdict for outcome in self.outcomes}
        return FAILS if FAILS in verdicts else UNDECIDED if UNDECIDED in verdicts else HOLDS

    @property
    def cause(self) -> str:
        """Returns a sentence on why the claim does not hold, or "" if there is none."""
        return causes.sentence(
            [
                causes.Miss(own.case, own.reading, _bounds(own.reading), own.breakdown)
                for own in self.outcomes
                if own.verdict == FAILS
            ]
        )


def judge(claim: Claim, readings: Readings) -> Judgement:
    outcomes = []
    for case in claim.cases:
        reading = readings.read(case.figure)
        breakdown = causes.break_down(reading, readings) if case.sides else None
        outcomes.append(Outcome(case, reading, _verdict(case, reading), breakdown))
    return Judgement(claim, tuple(outcomes))


def _bounds(reading: Reading) -> tuple[float, float]:
    """Returns the interval of a figure, widened if the figure is noisy."""
    assert reading.value is not None
    slack = NOISE if reading.noisy else 1
    return reading.value.low / slack, reading.value.high * slack


def _verdict(case: Case, reading: Reading) -> str:
    timed_once = any(row.ns and row.ns_high is None for row in reading.rows)
    if reading.value is None or timed_once:
        return UNDECIDED
    low, high = _bounds(reading)
    least, most = case.at_least or 0, case.at_most or math.inf
    if least <= low and high <= most:
        return HOLDS
    return FAILS if high < least or low > most else UNDECIDED


def criterion(case: Case) -> str:
    if case.at_least and case.at_most:
        return f"{case.at_least:g} to {case.at_most:g}"
    return f"at least {case.at_least:g}" if case.at_least else f"at most {case.at_most:g}"


def lay_out(judgements: Sequence[Judgement], readings: Readings) -> Report:
    footnotes = Footnotes([])
    sheets = [_verdicts(judgements), _cases(judgements, footnotes)]
    needs = [need for judgement in judgements for need in judgement.claim.needs()]
    shown = [outcome.reading for judgement in judgements for outcome in judgement.outcomes]
    method, *places = tables.small_print(shown, footnotes)
    statements = [
        f"{c.name}: {c.statement} Source: {c.source}. Our figure: {c.measure}."
        for c in (judgement.claim for judgement in judgements)
    ]
    why = [Note(own.cause, lead=f"{own.claim.name}:") for own in judgements if own.cause]
    notes = [*tables.findings(needs, readings), *why, *footnotes.notes()]
    rules = [RULE, *[causes.METHOD] * _any_counted(judgements), method]
    return Report(sheets, notes, [" ".join(rules), *statements, *places], CLAIMS)


def _any_counted(judgements: Sequence[Judgement]) -> bool:
    return any(outcome.breakdown for judgement in judgements for outcome in judgement.outcomes)


def _text_columns(*headings: str) -> list[Column]:
    return [Column(heading, numeric=False) for heading in headings]


def _name_column(heading: str) -> Column:
    return Column(heading, numeric=False, pinned=True, elastic=True)


def _verdicts(judgements: Sequence[Judgement]) -> Sheet:
    lines = []
    for judgement in judgements:
        held = sum(outcome.verdict == HOLDS for outcome in judgement.outcomes)
        lines.append(
            [
                SheetCell(judgement.claim.name),
                SheetCell(judgement.claim.published),
                _span(judgement.outcomes),
                SheetCell(f"{held} of {len(judgement.outcomes)}"),
                SheetCell(judgement.verdict, tone=_TONES[judgement.verdict]),
            ]
        )
    columns = [
        _name_column("claim"),
        *_text_columns("published", "here", "cases that hold", _VERDICT),
    ]
    return Sheet(
        tables.titled(CLAIMS, "The papers' statements on this machine"), columns, [Block("", lines)]
    )


def _span(outcomes: Sequence[Outcome]) -> SheetCell:
    values = sorted(outcome.reading.value for outcome in outcomes if outcome.reading.value)
    ends = dict.fromkeys(digits.rounded(value, RATIO_DIGITS) for value in values[:1] + values[-1:])
    noisy = any(outcome.reading.noisy for outcome in outcomes)
    return SheetCell(" to ".join(ends) or "–", marks=("~",) * noisy)


def _cases(judgements: Sequence[Judgement], footnotes: Footnotes) -> Sheet:
    counted = _any_counted(judgements)
    blocks = [
        Block(
            judgement.claim.name,
            [
                [
                    SheetCell(outcome.case.label),
                    SheetCell(criterion(outcome.case)),
                    _figure(outcome, footnotes),
                    *[_in_instructions(outcome)] * counted,
                    SheetCell(outcome.verdict, tone=_TONES[outcome.verdict]),
                ]
                for outcome in judgement.outcomes
            ],
        )
        for judgement in judgements
    ]
    columns = [
        _name_column("case"),
        *_text_columns("test"),
        Column("here"),
        *[Column("in instructions")] * counted,
        *_text_columns(_VERDICT),
    ]
    return Sheet(tables.titled(CLAIMS, "Case by case"), columns, blocks)


def _in_instructions(outcome: Outcome) -> SheetCell:
    return SheetCell(causes.spelled(outcome.breakdown.instructions) if outcome.breakdown else "")


def _figure(outcome: Outcome, footnotes: Footnotes) -> SheetCell:
    figure, reading = outcome.case.figure, outcome.reading
    if figure.is_ratio or reading.value is None:
        return cells.measured(figure, reading, footnotes)
    cell = cells.measured(figure, reading, footnotes, brief=True)
    detail = f"{digits.spread(reading.value)} {cells.unit_of(figure)}"
    return replace(cell, detail=detail.strip())
