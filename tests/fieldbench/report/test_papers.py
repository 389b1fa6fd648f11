"""Tables and claims as functions of invented rows."""

from dataclasses import replace

import pytest

from fieldbench.errors import InputError
from fieldbench.report import papers
from fieldbench.report.papers.readings import of_one_machine
from support import csv_rows
from support.invented import plain, timed

TABLE = """
[tables.t]
title = "T"
field = "p192"
impl = "gmp"
op = "mul"
columns = [{ label = "A" }]
"""
CLAIM = """
[claims.c]
statement = "Inversion is slow."
source = "A paper"
published = "9"
measure = "I/M"
field = "p192"
impl = "gmp"
op = "inv"
over.op = "mul"
at_least = 8
at_most = 10
"""


def row(impl, ns, **columns):
    return timed(impl, ns, **{"mode": "throughput", "date": "2020-01-01"} | columns)


def cells(agenda, rows):
    return csv_rows(papers.render(agenda, rows, "csv"))


def test_a_cell_is_the_fastest_matching_row_that_passed(define):
    rows = [
        row("gmp/mpz", 50),
        row("gmp/mpn@new", 30),
        row("gmp/mpn@old", 10, mode="latency"),
        row("gmp/bad", 5, status="wrong", reason="3 of 9 operands"),
        row("gmp/mpn@far", 4, platform="i686"),
        row("gmp-fork/mpn", 3),
    ]
    agenda = define(TABLE + 'rows = [{}, { impl = "gmp/mpn" }, { impl = "gmp/bad" }]')
    library, variant, wrong = cells(agenda, rows)
    assert (library["value"], library["rows"]) == ("30", "native p192 mul gmp/mpn@new")
    assert variant["value"] == "30"
    assert (wrong["value"], wrong["status"]) == ("", "wrong")
    assert "gmp/bad, p192 mul: 3 of 9 operands" in papers.render(agenda, rows, "md")


def test_sums_ratios_and_units(define):
    rows = [
        row("gmp/a", 1500, op="inv"),
        row("gmp/a", 10, op="imul"),
        row("gmp/a", 20, op="reduce"),
    ]
    lines = """rows = [
        { op = "inv", over.op = "imul+reduce" },
        { op = "inv", unit = "us" },
        { op = "imul+reduce", unit = "cycles" },
    ]"""
    ratio, time, cycles = cells(define(TABLE + lines), rows)
    assert (ratio["value"], ratio["unit"]) == ("50", "ratio")
    assert float(ratio["low"]) < 50 < float(ratio["high"])
    assert (time["value"], time["cycles"], cycles["value"]) == ("1.5", "4500", "90")


def test_a_ratio_across_runs_compares_cycles_and_says_so(define):
    rows = [row("gmp/a", 20, cycles=60), row("gmp/a", 10, cycles=40, field="p256")]
    agenda = define(TABLE + 'rows = [{ over.field = "p256" }]')
    assert cells(agenda, rows)[0]["value"] == "1.5"
    assert "not timed side by side" in papers.render(agenda, rows, "md")


def test_the_later_of_two_runs_counts(define):
    rows = [row("gmp/a", 30, date="2021-01-01"), row("gmp/a", 20)]
    assert cells(define(TABLE + "rows = [{}]"), rows)[0]["value"] == "30"


def test_model_cycles_become_a_time_only_at_a_stated_clock(define):
    modelled = plain("gmp/a", mode="throughput", cycles=66_000, cycles_source="model")
    agenda = define(TABLE + 'rows = [{ unit = "ms", mhz = 33 }, { unit = "ms" }]')
    clocked, unclocked = cells(agenda, [modelled])
    assert (clocked["value"], clocked["origin"], unclocked["value"]) == ("2", "modelled", "")
    assert "modelled, not measured" in papers.render(agenda, [modelled], "md")


def test_published_figures_keep_their_digits_and_fill_no_gap(define):
    blocks = """rows = [{ label = "x" }, { label = "y" }, { label = "z" }]
        blocks = [{ unit = "us", mhz = 800, published = [["1.30"], ["2.5?"], [""]] }, {}]"""
    agenda = define(TABLE + blocks)
    assert [(c["origin"], c["value"], c["cycles"], c["status"]) for c in cells(agenda, [])] == [
        ("published", "1.30", "1040", "ok"),
        ("published", "2.5", "2000", "uncertain"),
        ("published", "", "", "absent"),
        *[("", "", "", "absent")] * 3,
    ]
    text = papers.render(agenda, [], "md")
    assert all(part in text for part in ("**Published**", "1.30 (1,040)", "uncertain"))


def test_every_dash_says_why(define):
    lines = 'rows = [{}, { impl = "ntl" }, { absent = "no such thing" }]'
    rows = [plain("gmp/a", mode="throughput", status="unavailable", reason="not installed")]
    text = papers.render(define(TABLE + lines), rows, "md")
    assert text.count("–<sup>") == 3
    assert all(why in text for why in ("not installed", "not in this run", "no such thing"))


def test_a_ranking_marks_the_fastest_and_what_is_constant_time(define):
    rows = [row("gmp/a", 10), row("ntl/b", 20, constant_time="yes")]
    agenda = define(TABLE + 'rows = [{}, { impl = "ntl" }]\nblocks = [{ rank = true }]')
    text = papers.render(agenda, rows, "md")
    assert "**10.00** (30.0) " in text
    assert " 20.00 (60.0)<sup>c</sup>" in text


def test_machines_are_never_pooled():
    rows = [row("gmp/a", 10), row("gmp/a", 20, machine="other")]
    with pytest.raises(InputError, match="--label: 'lab' or 'other'"):
        of_one_machine(rows)
    assert of_one_machine(rows, "other") == rows[1:]
    with pytest.raises(InputError, match="several machines"):
        of_one_machine([rows[0], replace(rows[0], cpu="Another CPU")])
    simulated = plain("gmp/a", cpu="simulated", cycles=9, cycles_source="model")
    assert of_one_machine([rows[0], simulated]) == [rows[0], simulated]


@pytest.mark.parametrize(
    ("inv", "columns", "verdict"),
    [
        (90, {}, "holds"),
        (110, {}, "does not hold"),
        (70, {}, "does not hold"),
        (100, {}, "cannot tell"),
        (90, {"wobble": 0.4}, "cannot tell"),
        (90, {"status": "noisy"}, "cannot tell"),
        (110, {"status": "noisy"}, "cannot tell"),
        (200, {"status": "noisy"}, "does not hold"),
        (90, {"status": "wrong"}, "cannot tell"),
        (90, {"samples": (90,), "ns_low": None, "ns_high": None}, "cannot tell"),
    ],
)
def test_a_verdict_follows_the_interval(define, inv, columns, verdict):
    rows = [row("gmp/a", 10), row("gmp/a", inv, op="inv", **columns)]
    assert cells(define(CLAIM), rows)[0]["verdict"] == verdict


@pytest.mark.parametrize(
    ("second", "verdict"),
    [
        ("{}", "holds"),
        ("{ field = 'p256' }", "cannot tell"),
        ("{ at_most = 8.5 }", "does not hold"),
    ],
)
def test_a_claim_needs_all_of_its_cases(define, second, verdict):
    rows = [row("gmp/a", 10), row("gmp/a", 90, op="inv")]
    first, _ = cells(define(CLAIM + f"cases = [{{}}, {second}]"), rows)
    assert (first["case_verdict"], first["verdict"]) == ("holds", verdict)
