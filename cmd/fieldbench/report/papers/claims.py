"""Published statements, held against the rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from fieldbench.catalog.figures import Case, Claim
from fieldbench.report import digits
from fieldbench.report.layouts.cells import RATIO_DIGITS
from fieldbench.report.papers import cells, tables
from fieldbench.report.papers.readings import Reading, Readings
from fieldbench.report.remarks import Footnotes
from fieldbench.report.sheet import Block, Column, Report, Sheet, SheetCell, Tone

HOLDS, FAILS, UNDECIDED = "holds", "does not hold", "cannot tell"
NOISE = 1.6  # how much a busy sibling thread slows some code, and so how far a noisy figure errs
RULE = (
    "A case holds if its whole 95% interval meets the test, and does not hold if none of it does. "
    f"A noisy figure's interval is first widened {NOISE} times each way. A claim holds if every "
    "case does, and does not hold if any case does not. The verdicts are about this machine and "
    "this code, not about the papers' own measurements."
)
_TONES = {HOLDS: Tone.PLAIN, FAILS: Tone.BAD, UNDECIDED: Tone.FAINT}


@dataclass(frozen=True)
class Outcome:
    case: Case
    reading: Reading
    verdict: str


@dataclass(frozen=True)
class Judgement:
    claim: Claim
    outcomes: tuple[Outcome, ...]

    @property
    def verdict(self) -> str:
        verdicts = {outcome.verdict for outcome in self.outcomes}
        return FAILS if FAILS in verdicts else UNDECIDED if UNDECIDED in verdicts else HOLDS


def judge(claim: Claim, readings: Readings) -> Judgement:
    pairs = ((case, readings.read(case.figure)) for case in claim.cases)
    return Judgement(claim, tuple(Outcome(c, r, _verdict(c, r)) for c, r in pairs))


def _verdict(case: Case, reading: Reading) -> str:
    timed_once = any(row.ns and row.ns_high is None for row in reading.rows)
    if reading.value is None or timed_once:
        return UNDECIDED
    slack = NOISE if reading.noisy else 1
    low, high = reading.value.low / slack, reading.value.high * slack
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
    notes = [*tables.findings(needs, readings), *footnotes.notes()]
    return Report(sheets, notes, [f"{RULE} {method}", *statements, *places])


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
        *_text_columns("published", "here", "cases that hold", "verdict"),
    ]
    return Sheet("claims: The papers' statements on this machine", columns, [Block("", lines)])


def _span(outcomes: Sequence[Outcome]) -> SheetCell:
    values = sorted(outcome.reading.value for outcome in outcomes if outcome.reading.value)
    ends = dict.fromkeys(digits.rounded(value, RATIO_DIGITS) for value in values[:1] + values[-1:])
    noisy = any(outcome.reading.noisy for outcome in outcomes)
    return SheetCell(" to ".join(ends) or "–", marks=("~",) * noisy)


def _cases(judgements: Sequence[Judgement], footnotes: Footnotes) -> Sheet:
    blocks = [
        Block(
            judgement.claim.name,
            [
                [
                    SheetCell(outcome.case.label),
                    SheetCell(criterion(outcome.case)),
                    _figure(outcome, footnotes),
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
        *_text_columns("verdict"),
    ]
    return Sheet("claims: Case by case", columns, blocks)


def _figure(outcome: Outcome, footnotes: Footnotes) -> SheetCell:
    figure, reading = outcome.case.figure, outcome.reading
    if figure.is_ratio or reading.value is None:
        return cells.measured(figure, reading, footnotes)
    cell = cells.measured(figure, replace(reading, cycles=None), footnotes)
    detail = f"{digits.spread(reading.value)} {cells.unit_of(figure)}"
    return replace(cell, detail=detail.strip())
