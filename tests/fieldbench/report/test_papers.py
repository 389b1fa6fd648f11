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


SIDES = 'sides = ["the inversion", "the product"]\n'


def counted(op, instructions, **columns):
    return plain("gmp/a", op=op, mode="throughput", instructions=instructions, **columns)


@pytest.mark.parametrize(
    ("inv", "instructions", "cause"),
    [
        (200, 900, "how fast this CPU"),
        (200, 500, "how fast this CPU"),
        (200, 1390, "how fast this CPU"),  # the limit is 10, and 14.1 is half of the way to 20
        (200, 1440, "how many instructions"),
        (200, 3000, "how many instructions"),
        (20, 390, "how many instructions"),  # the limit is 8, and 4 is half of the way to 2
        (20, 410, "how fast this CPU"),
        (20, 1200, "how fast this CPU"),
    ],
)
def test_the_cause_is_the_factor_that_accounts_for_more_of_the_miss(
    define, inv, instructions, cause
):
    rows = [row("gmp/a", 10), row("gmp/a", inv, op="inv")]
    rows += [counted("mul", 100), counted("inv", instructions)]
    [case] = cells(define(CLAIM + SIDES), rows)
    assert f"mostly because of {cause}" in case["cause"]
    assert float(case["instruction_ratio"]) == instructions / 100


def test_a_cause_quotes_the_counts_of_the_code_that_was_fastest(define):
    rows = [row("gmp/a", 10), row("gmp/b", 11), row("gmp/a", 200, op="inv")]
    rows += [counted("mul", 90), replace(counted("mul", 10), impl="gmp/b"), counted("inv", 810)]
    assert (
        "On this machine it misses in p192 mostly because of how fast this CPU runs the code: the "
        "inversion takes 9.00 times the instructions of the product, and runs 1.4 of them a cycle "
        "against 3.0."
    ) in papers.render(define(CLAIM + SIDES), rows, "md")


def test_only_a_claim_that_does_not_hold_has_a_cause_and_none_is_made_up(define):
    rows = [row("gmp/a", 10), counted("mul", 100), counted("inv", 5000)]
    agenda = define(CLAIM + SIDES)
    assert cells(agenda, [*rows, row("gmp/a", 90, op="inv")])[0]["cause"] == ""
    [case] = cells(agenda, [*rows[:2], row("gmp/a", 200, op="inv")])
    assert "lacks the instruction counts" in case["cause"]


@pytest.mark.parametrize(
    ("inv", "columns", "instructions", "cause"),
    [
        (200, {"wobble": 0.2}, 1420, "at least partly because of how many"),
        (200, {"status": "noisy"}, 1500, "at least partly because of how many"),
        (200, {"status": "noisy"}, 1300, "at least partly because of how many"),
        (200, {"status": "noisy"}, 1900, "mostly because of how many"),
        (200, {"status": "noisy"}, 1050, "mostly because of how fast"),
        (20, {"status": "noisy"}, 420, "at least partly because of how many"),
    ],
)
def test_a_cause_holds_over_the_whole_interval(define, inv, columns, instructions, cause):
    rows = [row("gmp/a", 10), row("gmp/a", inv, op="inv", **columns)]
    [case] = cells(
        define(CLAIM + SIDES), [*rows, counted("mul", 100), counted("inv", instructions)]
    )
    assert cause in case["cause"]
    assert ("from noisy times" in case["cause"]) == ("status" in columns)


@pytest.mark.parametrize("column", ["commit", "library_version", "compiler", "flags"])
def test_a_count_of_other_code_explains_nothing(define, column):
    rows = [row("gmp/a", 10), row("gmp/a", 200, op="inv"), counted("mul", 100)]
    [case] = cells(define(CLAIM + SIDES), [*rows, counted("inv", 900, **{column: "other"})])
    assert (case["instruction_ratio"], "lacks the" in case["cause"]) == ("", True)


@pytest.mark.parametrize(
    ("library", "counter", "doubted"),
    [("gmp", "qemu", True), ("gmp", "steps", False), ("fieldgen", "qemu", False)],
)
def test_a_cause_says_if_a_library_was_counted_on_another_cpu(define, library, counter, doubted):
    rows = [
        row(f"{library}/a", ns, op=op, instructions=10 * ns, counted_by=counter)
        for op, ns in (("mul", 10), ("inv", 200))
    ]
    [case] = cells(define(CLAIM.replace("gmp", library) + SIDES), rows)
    assert "mostly because of how many" in case["cause"]
    assert ("under QEMU" in case["cause"]) == doubted


def test_a_claim_that_does_not_hold_is_not_shown_as_an_error(define):
    text = papers.render(define(CLAIM), [row("gmp/a", 10), row("gmp/a", 200, op="inv")], "md")
    assert "| on this machine " in text
    assert "| does not hold " in text


def test_a_mean_over_sizes_is_geometric_and_needs_every_size(define):
    claim = CLAIM.replace('"p192"', '"p{size}"') + SIDES + "sizes = [192, 256]"
    rows = [
        made
        for field, ratio in (("p192", 3), ("p256", 27))
        for made in (
            *(row("gmp/a", 10, field=field), row("gmp/a", 10 * ratio, op="inv", field=field)),
            *(counted("mul", 30, field=field), counted("inv", 60 * ratio, field=field)),
        )
    ]
    [case] = cells(define(claim), rows)
    assert (case["value"], case["instruction_ratio"], case["verdict"]) == ("9", "18", "holds")
    assert "side by side" not in papers.render(define(claim), rows, "md")
    assert cells(define(claim), rows[:4])[0]["verdict"] == "cannot tell"


def test_a_brief_table_has_one_number_a_cell(define):
    agenda = define(TABLE + 'brief = true\nrows = [{}, { over.impl = "ntl" }]')
    rows = [row("gmp/a", 10), row("ntl/b", 20)]
    lines = [line for line in papers.render(agenda, rows, "md").splitlines() if line[:1] == "|"]
    assert [line.split("|")[-2].strip() for line in lines[2:]] == ["10.00", "0.500"]
    assert cells(agenda, rows)[0]["cycles"] == "30"


def test_a_batch_figure_says_so(define):
    text = papers.render(define(TABLE + "rows = [{}]"), [row("gmp/a", 10, lanes=8)], "md")
    assert "per value, in a batch of 8" in text
