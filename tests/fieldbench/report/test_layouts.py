import re

import pytest

from fieldbench.errors import InputError
from fieldbench.report import digits, names
from fieldbench.report.layouts import lay_out
from fieldbench.report.sheet import Tone
from fieldbench.stats import Estimate
from support.invented import plain, run, timed

PAPER_OPS = ("mul", "sqr", "inv")


def lines(sheet):
    """Each line as a dict from its columns' full headings to its cells."""
    keys = [" ".join(filter(None, [c.group, c.heading, c.unit])) for c in sheet.columns]
    return [dict(zip(keys, line, strict=True)) for block in sheet.blocks for line in block.lines]


def column(report, key, sheet=0):
    return [f"{line[key].text} {line[key].detail}".strip() for line in lines(report.sheets[sheet])]


def notes(report):
    return [" ".join(filter(None, [note.mark, note.lead, note.text])) for note in report.notes]


@pytest.mark.parametrize(
    ("figure", "text"),
    [
        ((28.437, 28.40, 28.47), "28.44 ±0.04"),
        ((28.437, 28.32, 28.47), "28.44 ±0.12"),
        ((28.437, 27.9, 28.9), "28.4 ±0.6"),
        ((34852, 34500, 35100), "34,900 ±400"),
        ((28.43712, 28.43711, 28.43713), "28.44 ±0.01"),
        ((9.99996, 9.9999, 10.0001), "10.00 ±0.01"),
        ((28.437, 3, 90), "28 ±62"),
        ((28.437, 28.437, 28.437), "28.4 "),
    ],
)
def test_digits_follow_the_uncertainty(figure, text):
    assert f"{digits.rounded(Estimate(*figure))} {digits.spread(Estimate(*figure))}" == text


@pytest.mark.parametrize(
    ("ns", "unit", "text"), [(999, "ns", "999"), (51_200, "µs", "51.2"), (7.5e6, "ms", "7.50")]
)
def test_units_suit_the_size(ns, unit, text):
    assert column(lay_out([plain("a/x", ns=ns)]), f"latency {unit}") == [text]


def test_a_ranking_has_the_fastest_first_with_ratios_in_both_modes():
    report = lay_out(run({"slow/x": 30, "fast/x": 10}, constant_time="yes"))
    assert column(report, "implementation") == ["fast/x", "slow/x"]
    assert column(report, "latency ns") == ["10.00 ±0.03", "30.00 ±0.09"]
    assert column(report, "throughput cycles") == ["15.0", "45.0"]
    assert column(report, "latency ratio") == column(report, "throughput ratio") == ["1.00", "3.00"]
    assert (column(report, "CT"), column(report, "canon")) == (["claimed", "claimed"], ["?", "?"])
    for fact in ("Example CPU at 3.00 GHz", "gcc 12.2.0", "Latency:", "cycles estimated"):
        assert fact in " ".join(report.caption)


def test_ties_come_from_a_small_gap_or_a_wide_interval():
    rows = [
        timed("a/best", 10, wobble=0.0001),
        timed("a/close", 10.08, wobble=0.0001),
        timed("a/vague", 10.3, wobble=0.1),
        timed("a/apart", 10.4, wobble=0.0001),
        timed("b/one", 20),
        timed("b/two", 20.02),
    ]
    report = lay_out(rows)
    assert column(report, "#") == ["1=", "1=", "1=", "4", "5=", "5="]
    assert column(report, "latency ratio") == ["1.00", "tie", "tie", "1.04", "2.00", "2.00"]


@pytest.mark.parametrize("baseline", ["gmp/mpn", "GMP"])
def test_ratios_refer_to_the_baseline(baseline):
    impls = {"a/x": 10, "gmp/mpn": 40, "gmp/mpz": 80}
    assert column(lay_out(run(impls), baseline), "latency ratio") == ["0.250", "1.00", "2.00"]
    assert column(lay_out(run(impls, PAPER_OPS), baseline), "latency mul ns")[0] == "10.00 (0.250)"


def test_a_baseline_must_be_there_and_is_no_use_without_a_figure():
    rows = [timed("a/x", 10), plain("gmp/mpz", status="crashed")]
    with pytest.raises(InputError, match="Did you mean gmp/mpz"):
        lay_out(rows, "gmp/mzp")
    assert any("has no figure" in note for note in notes(lay_out(rows, "gmp/mpz")))


@pytest.mark.parametrize("ops", [("mul",), PAPER_OPS])
@pytest.mark.parametrize("other_platform", ["native", "i686"])
@pytest.mark.parametrize("status", ["wrong", "crashed", "timeout"])
def test_a_finding_stands_out_and_shows_no_figure(status, other_platform, ops):
    rows = run({"user/bad": 1}, ops, status=status, reason="why")
    report = lay_out(rows + run({"a/good": 50}, ops, platform=other_platform))
    bad = [line for line in lines(report.sheets[0]) if line["implementation"].text == "user/bad"]
    cells = [cell for line in bad for cell in line.values()]
    assert not any(re.search(r"\d", cell.text + cell.detail) for cell in cells)
    assert any(cell.text == status.upper() and cell.tone is Tone.BAD for cell in cells)
    assert re.fullmatch(rf"{status.upper()} user/bad, p192 mul.*: why", notes(report)[0])


def test_a_wrong_result_in_one_mode_takes_the_other_figure_too():
    rows = [timed("user/x", 1), plain("user/x", mode="throughput", status="wrong"), timed("a/x", 9)]
    assert column(lay_out(rows), "latency ns") == ["9.00 ±0.03", "WRONG"]


def test_marks_and_footnotes():
    report = lay_out(
        [
            timed("a/tiny", 2.5, floor_ns=1.7),
            timed("a/noisy", 10, floor_ns=1.7, status="noisy", reason="few quiet samples"),
            timed("b/x", 20, note="no PCLMUL; inlined", skipped=12),
            timed("b/y", 30, note="no PCLMUL"),
        ]
    )
    table = lines(report.sheets[0])
    assert [line["latency ns"].marks for line in table] == [("†",), ("~",), (), ()]
    assert [line["implementation"].marks for line in table] == [(), (), ("1", "2", "3"), ("1",)]
    assert notes(report)[:2] == ["1 no PCLMUL", "2 inlined"]
    assert "12 skipped" in notes(report)[2]
    assert notes(report)[3] == "~ noisy: few quiet samples"
    assert "1.7 ns" in notes(report)[4]


def test_what_could_not_run_folds_into_a_line_for_each_library():
    rows = run({"a/x": 10}, PAPER_OPS) + run({"a/x": 10}, PAPER_OPS, field="b163")
    rows += run({"relic/a": 1, "relic/b": 1}, PAPER_OPS, status="unavailable", reason="not found")
    rows += [plain("a/x", op="sqrt", status="unsupported", reason="no root")]
    report = lay_out(rows)
    assert column(report, "implementation") == ["a/x", "a/x"]
    assert notes(report) == [
        "unsupported a (p192; sqrt): no root",
        "unavailable relic: not found",
    ]


def test_libraries_that_differ_only_in_their_variable_share_a_line():
    rows = [
        timed("a/x", 10),
        plain("s2n-bignum/x", status="unavailable", reason="set FIELDBENCH_S2N_BIGNUM"),
        plain("mcl/x", status="unavailable", reason="set FIELDBENCH_MCL"),
    ]
    assert notes(lay_out(rows)) == ["unavailable mcl, s2n-bignum: set FIELDBENCH_<LIBRARY>"]
    assert notes(lay_out(rows[:2])) == ["unavailable s2n-bignum: set FIELDBENCH_S2N_BIGNUM"]


def test_a_paper_table_takes_i_over_m_from_throughput_and_puts_curves_last():
    rows = run({"a/x": 10}, ("pmul-base", "pmul"), curve="P-192")
    rows += run({"b/x": 40, "a/x": 10}, ("inv", "sqr", "mul")) + run(
        {"a/x": 20}, PAPER_OPS, field="b163"
    )
    report = lay_out(rows)
    fields, side_by_side, curves = report.sheets
    assert [block.heading for block in fields.blocks] == ["p192", "b163"]
    assert list(lines(fields)[0])[1:7] == [
        "latency mul ns",
        "latency sqr ns",
        "throughput mul ns",
        "throughput sqr ns",
        "throughput inv ns",
        "throughput I/M",
    ]
    assert column(report, "implementation") == ["a/x", "b/x", "a/x"]
    assert column(report, "throughput I/M") == ["160 ±1"] * 3
    assert [lines(side_by_side)[0][field].text for field in ("p192", "b163")] == ["10.00", "20.00"]
    assert lines(curves)[0]["throughput pmul (variable-base) µs"].text == "30.00"
    assert lines(curves)[0]["throughput pmul-base (fixed-base) µs"].text == "9.00"


def test_a_label_that_holds_for_some_operations_only_says_which():
    rows = run({"a/x": 10}, constant_time="yes") + run({"a/x": 10}, ["inv"], constant_time="no")
    report = lay_out(rows)
    assert column(report, "CT") == ["part"]
    assert notes(report) == ["1 constant time: claimed for mul; no for inv"]


@pytest.mark.parametrize(
    ("declared", "tested", "shown"),
    [
        ("yes", "passed", "yes"),
        ("yes", "untested", "claimed"),
        ("yes", "leaks", "LEAKS"),
        ("unknown", "passed", "yes"),
        ("unknown", "untested", "?"),
        ("no", "passed", "no"),
        ("no", "leaks", "no"),
    ],
)
def test_only_what_passed_the_leak_test_is_called_constant_time(declared, tested, shown):
    report = lay_out(run({"a/x": 10}, constant_time=declared, leak_test=tested))
    assert column(report, "CT") == [shown]


@pytest.mark.parametrize(
    ("other", "note"),
    [
        ({"platform": "sparc64"}, "claimed for native; no for sparc64"),
        ({"machine": "arm"}, "claimed for lab; no for arm"),
    ],
)
def test_a_label_that_holds_in_some_places_only_says_where(other, note):
    rows = run({"a/x": 10}, constant_time="yes") + run({"a/x": 10}, constant_time="no", **other)
    assert notes(lay_out(rows)) == [f"1 constant time: {note}"]


def test_a_label_is_told_apart_by_as_much_as_decides_it():
    fields = [plain("a/x", canonical="yes"), plain("a/x", field="p521", canonical="no")]
    both = [*fields, plain("a/x", op="inv", field="p521", canonical="yes")]
    assert names.told_apart(fields, lambda row: row.canonical) == {"yes": ["p192"], "no": ["p521"]}
    assert names.told_apart(both, lambda row: row.canonical) == {
        "yes": ["mul on p192", "inv on p521"],
        "no": ["mul on p521"],
    }


@pytest.mark.parametrize(
    ("first", "second", "headings"),
    [
        ({}, {"platform": "i686"}, ["native", "i686"]),
        ({}, {"machine": "arm"}, ["lab", "arm"]),
        ({"cpu": "A"}, {"cpu": "B"}, ["native, A", "native, B"]),
        ({"date": "May"}, {"date": "June"}, ["native, May", "native, June"]),
        ({}, {}, ["native, run 1", "native, run 2"]),
    ],
)
def test_times_from_different_places_are_never_pooled(first, second, headings):
    report = lay_out([timed("a/x", 10, **first), timed("a/x", 30, **second)])
    figures = [column(report, f"{heading} ns") for heading in headings]
    assert figures == [["10.00 ±0.03"], ["30.00 ±0.09"]]


def test_counts_are_exact_and_tie_only_when_equal():
    counts = {"a/x": 100_000, "a/y": 100_000, "a/z": 100_001}
    report = lay_out([plain(impl, instructions=count) for impl, count in counts.items()])
    assert column(report, "latency instructions") == ["100,000", "100,000", "100,001"]
    assert column(report, "#") == ["1=", "1=", "3"]


def test_model_cycles_are_called_so_beside_times():
    model = plain("a/x", platform="mips32", cycles=1_178_123, cycles_source="model")
    report = lay_out([timed("a/x", 10), model])
    assert column(report, "mips32 model cycles") == ["1,178,123"]
    assert "simulator" in report.caption[0]


def test_operation_counts_get_a_column_each():
    row = plain("a/x", curve="P-256", op="pdbl", field_muls=3, field_sqrs=5, field_invs=0)
    assert [column(lay_out([row]), key) for key in "MSI"] == [["3"], ["5"], ["0"]]


def test_a_check_shows_a_status_and_the_cases_for_each_operation():
    rows = [
        plain("a/x", mode="", skipped=12),
        plain("a/x", mode="", op="inv", cases=500),
        plain("b/x", mode="", status="wrong"),
    ]
    report = lay_out(rows)
    assert column(report, "mul") == ["ok 40,960 (12 skipped)", "WRONG"]
    assert column(report, "inv") == ["ok 500", "–"]
    assert notes(report)[-1] == "FAILED 1 of 3 checks"
    assert notes(lay_out(rows[:2])) == ["passed 2 checks, 41,460 cases"]


def test_a_run_of_nothing_says_so():
    assert notes(lay_out([plain("a/x", status="unavailable")]))[0] == "Nothing was run."
