"""Tables and claims as CSV: a line for each cell or case, with its interval and its origin."""

import math
from collections.abc import Sequence

from pandas import DataFrame

from fieldbench.catalog.figures import Figure, Table
from fieldbench.report.formats import csv
from fieldbench.report.papers import cells
from fieldbench.report.papers.claims import Judgement
from fieldbench.report.papers.readings import Reading, Readings
from fieldbench.report.quantities import CYCLES, MODEL_CYCLES, TIME
from fieldbench.store.row import Row

Record = dict[str, object]

_FIGURE = ("origin", "value", "low", "high", "unit", "cycles", "status", "reason", "rows", "over")
_TABLE = ("table", "block", "row", "column", *_FIGURE)
_FACTORS = ("instruction_ratio", "instructions_per_cycle", "over_instructions_per_cycle")
_CLAIM = (
    *("claim", "statement", "source", "published", "verdict"),
    *("case", "at_least", "at_most", "case_verdict", *_FIGURE),
    *(*_FACTORS, "cause"),
)


def of_table(table: Table, readings: Readings) -> str:
    records = []
    for block in table.blocks:
        for row, line in zip(block.rows, block.figures, strict=True):
            for column, figure in zip(block.columns, line, strict=True):
                place: Record = {"table": table.name, "block": block.heading}
                place |= {"row": row.name, "column": column.name}
                if block.published:
                    records.append(place | _published(figure))
                else:
                    records.append(place | _measured(figure, readings.read(figure)))
    return _write(records, _TABLE)


def of_claims(judgements: Sequence[Judgement]) -> str:
    records = []
    for judgement in judgements:
        claim = judgement.claim
        for outcome in judgement.outcomes:
            record: Record = {
                "claim": claim.name,
                "statement": claim.statement,
                "source": claim.source,
                "published": claim.published,
                "verdict": judgement.verdict,
                "case": outcome.case.label,
                "at_least": outcome.case.at_least,
                "at_most": outcome.case.at_most,
                "case_verdict": outcome.verdict,
                "cause": judgement.cause,
            }
            if outcome.breakdown:
                record |= zip(_FACTORS, map(_tidy, outcome.breakdown), strict=True)
            records.append(record | _measured(outcome.case.figure, outcome.reading))
    return _write(records, _CLAIM)


def _write(records: Sequence[Record], columns: Sequence[str]) -> str:
    return csv.write(DataFrame(records, columns=list(columns), dtype=object))


def _unit(figure: Figure) -> str:
    return "ratio" if figure.is_ratio else figure.unit


def _published(figure: Figure) -> Record:
    text = (figure.published or "").removesuffix(cells.UNCERTAIN)
    return {
        "origin": "published",
        "value": text if cells.published_value(figure) is None else text.replace(",", ""),
        "unit": _unit(figure),
        "cycles": _tidy(cells.published_cycles(figure)),
        "status": "absent" if not text else "ok" if text == figure.published else "uncertain",
    }


def _measured(figure: Figure, reading: Reading) -> Record:
    if reading.value is None:
        status = reading.failure or "absent"
        return {"unit": _unit(figure), "status": status, "reason": reading.reason}
    timed = reading.quantity in (TIME, CYCLES)
    origin = "measured" if timed else "modelled" if reading.quantity is MODEL_CYCLES else "counted"
    counts = figure.unit == "operations"
    return {
        "origin": origin,
        "value": cells.formula(reading.top[0]) if counts else _tidy(reading.value.value),
        "low": _tidy(reading.value.low) if timed else None,
        "high": _tidy(reading.value.high) if timed else None,
        "unit": _unit(figure),
        "cycles": _tidy(reading.cycles.value) if reading.cycles else None,
        "status": "noisy" if reading.noisy else "ok",
        "rows": "; ".join(map(_key, reading.top)),
        "over": "; ".join(map(_key, reading.bottom)),
    }


def _key(row: Row) -> str:
    return f"{row.platform} {row.curve or row.field} {row.op} {row.impl}"


def _tidy(number: float | None) -> float | None:
    """Returns five digits or a whole number, since more would only record noise."""
    if number is None or not math.isfinite(number):
        return None
    return round(number) if number >= 1e5 else float(f"{number:.5g}")
