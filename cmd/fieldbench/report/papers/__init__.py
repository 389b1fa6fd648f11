"""The tables and claims that configs define, as pure functions of rows."""

from collections.abc import Iterator, Sequence

from fieldbench.catalog.figures import Agenda
from fieldbench.catalog.papers import CLAIMS
from fieldbench.report.formats import latex, md, table
from fieldbench.report.papers import claims, records, tables
from fieldbench.report.papers.readings import Readings
from fieldbench.report.sheet import Report
from fieldbench.store.row import Row


def _each(agenda: Agenda, readings: Readings) -> Iterator[tuple[str, Report, str]]:
    """Yields the ID, the layout and the CSV of each table."""
    for own in agenda.tables:
        yield own.name, tables.lay_out(own, readings), records.of_table(own, readings)
    if judgements := [claims.judge(claim, readings) for claim in agenda.claims]:
        yield CLAIMS, claims.lay_out(judgements, readings), records.of_claims(judgements)


def render(agenda: Agenda, rows: Sequence[Row], format: str, colour: bool = False) -> str:
    """Returns every table, one after the other, as `table`, `md`, `latex` or `csv`."""
    laid_out = list(_each(agenda, Readings(rows)))
    if format == "csv":
        return _one_csv([text for _, _, text in laid_out])
    if format == "table":
        return "\n".join(table.write(report, colour) for _, report, _ in laid_out)
    return "\n".join((md if format == "md" else latex).write(report) for _, report, _ in laid_out)


def _one_csv(texts: Sequence[str]) -> str:
    """Returns the tables as one CSV text.

    A header is not repeated. That of the claims differs, and follows a blank line.
    """
    parts, last = [], ""
    for header, _, body in (text.partition("\n") for text in texts):
        parts.append(body if header == last else "\n" * bool(last) + f"{header}\n{body}")
        last = header
    return "".join(parts)


def texts(agenda: Agenda, rows: Sequence[Row]) -> Iterator[tuple[str, str]]:
    """Yields the name and the content of each text file."""
    for name, report, csv in _each(agenda, Readings(rows)):
        yield f"{name}.md", md.write(report)
        yield f"{name}.csv", csv
        yield f"{name}.tex", latex.write(report)


def pictures(agenda: Agenda, rows: Sequence[Row]) -> Iterator[tuple[str, str | bytes]]:
    """Yields the name and the content of each plot that the rows have a figure for."""
    from fieldbench.report import plotting
    from fieldbench.report.papers import plots

    readings = Readings(rows)
    for own in agenda.tables:
        for block in (block for block in own.blocks if block.plot):
            with plots.drawn(own, block, readings) as figure:
                if figure:
                    for ending, write in plotting.WRITERS.items():
                        yield f"{own.name}-{block.plot}.{ending}", write(figure)
