"""Rows as one HTML page, with its styles, script and plots inside it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from fieldbench.catalog.figures import Agenda
from fieldbench.report import names, plotting, remarks
from fieldbench.report.layouts import require_named
from fieldbench.report.page import growth, machine, rankings
from fieldbench.report.papers import claims, plots, tables
from fieldbench.report.papers.readings import Readings, machines
from fieldbench.report.quantities import has_figure
from fieldbench.report.sheet import Note, Report
from fieldbench.store.row import PASSED, Row


class Paper(NamedTuple):
    name: str
    report: Report
    plots: list[str]


@dataclass(frozen=True)
class Section:
    """A section holds all about one machine. Its times meet no other machine's."""

    name: str
    facts: list[tuple[str, str]]
    findings: list[Note]
    judgements: list[claims.Judgement]
    claims: Report | None
    papers: list[Paper]
    growth: list[str]
    subjects: dict[str, list[rankings.Ranking]]
    checked: list[Row]  # the rows that passed, but have no figure
    absences: list[Note]


def write(rows: Sequence[Row], agenda: Agenda, baseline: str | None = None) -> str:
    """Returns the page, with those tables and claims of the agenda that the rows say much about."""
    rows = names.as_shown(rows)
    if baseline:
        require_named(baseline, rows)
    sections = [_section(name, own, agenda, baseline) for name, own in machines(rows).items()]
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    template = environment.get_template("page.html.j2")
    return template.render(sections=sections, baseline=baseline, rule=claims.RULE)


def _section(name: str, rows: list[Row], agenda: Agenda, baseline: str | None) -> Section:
    readings = Readings(rows)
    judged = (claims.judge(claim, readings) for claim in agenda.claims)
    judgements = [j for j in judged if any(outcome.reading.value for outcome in j.outcomes)]
    return Section(
        name=name,
        facts=machine.facts(rows),
        findings=remarks.findings(rows),
        judgements=judgements,
        claims=claims.lay_out(judgements, readings) if judgements else None,
        papers=_papers(agenda, readings),
        growth=growth.plots(rows),
        subjects=rankings.by_subject(rows, baseline),
        checked=[row for row in rows if row.status in PASSED and not has_figure(row)],
        absences=remarks.absences(rows),
    )


def _papers(agenda: Agenda, readings: Readings) -> list[Paper]:
    papers = []
    for table in agenda.tables:
        needs = set(table.needs())
        if 2 * sum(bool(readings.candidates(need)) for need in needs) <= len(needs):
            continue
        pictures = []
        for block in (block for block in table.blocks if block.plot):
            with plots.drawn(table, block, readings) as figure:
                pictures += [plotting.svg(figure)] if figure else []
        papers.append(Paper(table.name, tables.lay_out(table, readings), pictures))
    return papers
