"""Writes a comparison as Markdown for a pull request, or as JSON."""

import json
import math
from collections import Counter

from pandas import DataFrame

from fieldbench.gate.change import EXCUSABLE, FAILING, Change, Comparison, Verdict
from fieldbench.report import digits, names
from fieldbench.report.formats.md import escape
from fieldbench.stats import Estimate

FORMAT_VERSION = 1
_FOLDED = (Verdict.UNCHANGED, Verdict.IDENTICAL)
_HEADINGS = ("Cell", "Verdict", "Base", "Head", "Change", "Interval", "Remark")


def markdown(comparison: Comparison) -> str:
    """Returns the summary, in which the cells that need no attention are folded away."""
    shown = [change for change in comparison.changes if change.verdict not in _FOLDED]
    folded = [change for change in comparison.changes if change.verdict in _FOLDED]
    tally = Counter(map(_kind, comparison.changes))
    counts = ", ".join(f"{number} {verdict}" for verdict, number in tally.items()) or "no cells"
    sides = f"From {comparison.base} to {comparison.head}: {counts}."
    parts = [f"### fieldbench: {_outcome(comparison)}", plain(sides), _table(shown)]
    if folded:
        summary = f"<summary>{len(folded)} without change</summary>"
        parts.append(f"<details>{summary}\n\n{_table(folded)}\n\n</details>")
    parts.append(plain(" ".join([*_rules(comparison), *comparison.notes])))
    return "\n\n".join(filter(None, parts)) + "\n"


def _kind(change: Change) -> str:
    return "already broken in the base" if change.already_broken else change.verdict


def _outcome(comparison: Comparison) -> str:
    total = len(comparison.changes)
    inherited = sum(change.already_broken for change in comparison.changes)
    if failing := sum(change.verdict in FAILING for change in comparison.changes) - inherited:
        rest = f", and {inherited} already broken in the base" * bool(inherited)
        return f"regression in {failing} of {total} cells{rest}"
    if inherited:
        return f"{inherited} of {total} cells already broken in the base"
    if comparison.only_new:
        return "every cell is new and passed the check; there is nothing to compare"
    if not comparison.judged:
        return "no cell could be judged"
    return f"no regression; {comparison.judged} of {total} cells judged"


def _rules(comparison: Comparison) -> list[str]:
    units, rules = {change.unit for change in comparison.changes}, comparison.rules
    sentences = []
    if units & {"ns", "cycles"}:
        sentences.append(
            f"A time fails if its whole interval lies above +{rules.percent(exact=False):g}%. "
            "The intervals hold together with 95% confidence."
        )
    if "instructions" in units:
        percent = rules.percent(exact=True)
        sentences.append(f"A count fails if it grows{f' by over {percent:g}%' * bool(percent)}.")
    if any(change.verdict in EXCUSABLE for change in comparison.changes):
        sentences.append("If a change is intended, name its cell with --accept.")
    return sentences


def plain(text: str) -> str:
    return escape(names.one_line(text))


def _table(changes: list[Change]) -> str:
    """Returns the table of the changes, without its empty columns."""
    lines = list(map(_line, changes))
    kept = [i for i in range(len(_HEADINGS)) if any(line[i] for line in lines)]
    if not kept:
        return ""
    return (
        DataFrame(lines, columns=_HEADINGS)
        .iloc[:, kept]
        .to_markdown(
            index=False,
            disable_numparse=True,
            colalign=["right" if 2 <= i <= 5 else "left" for i in kept],
        )
    )


def _line(change: Change) -> list[str]:
    verdict = f"**{change.verdict}**" if change.verdict in FAILING else change.verdict
    figures = [_figure(number, change) for number in (change.base, change.head)]
    cell = change.cell_as_typed or change.cell
    return [plain(cell), verdict, *figures, *difference(change), plain(change.remark)]


def _figure(number: float | None, change: Change) -> str:
    if number is None:
        return ""
    if change.unit == "instructions":
        return f"{digits.count(number)} instr."
    unit = digits.time_unit([change.base or number]) if change.unit == "ns" else None
    value = number / unit.ns if unit else number
    return f"{digits.rounded(Estimate(value, value, value))} {unit.name if unit else change.unit}"


def difference(change: Change) -> tuple[str, str]:
    if change.ratio is None or change.base is None or change.head is None:
        return "", ""
    value, low, high = (number - 1 for number in change.ratio)
    if change.unit == "instructions":
        return f"{change.head - change.base:+,.6g} ({value:+.2%})" if value else "0", ""
    return f"{value:+.1%}", f"{low:+.1%} to {high:+.1%}" if high < math.inf else "none"


def as_json(comparison: Comparison) -> str:
    document = {
        "format_version": FORMAT_VERSION,
        "base": comparison.base,
        "head": comparison.head,
        "failed": comparison.failed,
        "notes": comparison.notes,
        "cells": list(map(_record, comparison.changes)),
    }
    return json.dumps(document, indent=2, allow_nan=False) + "\n"


def _record(change: Change) -> dict[str, object]:
    ratio = [n if math.isfinite(n) else None for n in change.ratio or [math.nan] * 3]
    return vars(change) | dict(zip(("ratio", "ratio_low", "ratio_high"), ratio, strict=True))
