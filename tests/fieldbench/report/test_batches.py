"""Code that works on many values at once is ranked apart from code that takes one at a time."""

import pytest

from fieldbench.report.exports import label
from fieldbench.report.layouts import lay_out
from fieldbench.report.page.rankings import by_subject
from fieldbench.report.sheet import Tone
from support.invented import run


def rows(ops=("mul",), **columns):
    return [
        *run({"x/wide": 2, "y/wide": 3}, ops, lanes=8, **columns),
        *run({"x/one": 10, "y/one": 20}, ops, lanes=1, **columns),
    ]


@pytest.mark.parametrize(
    "given",
    [rows(), rows(("mul", "sqr")), rows() + rows(platform="i686")],
    ids=["ranking", "paper", "places"],
)
def test_each_kind_has_its_own_block_and_leader(given):
    singles, batches = lay_out(given).sheets[0].blocks[:2]
    assert "in batches" in batches.heading and "in batches" not in singles.heading
    for block, names in (
        (singles, ["x/one", "y/one"]),
        (batches, ["x/wide (8 lanes)", "y/wide (8 lanes)"]),
    ):
        assert [cell.text for line in block.lines for cell in line if "/" in cell.text] == names
        leads = [any(cell.tone is Tone.BEST for cell in line) for line in block.lines]
        assert leads == [True, False]


@pytest.mark.parametrize(
    ("baseline", "ratios"),
    [(None, ["1.00", "2.00", "1.00", "1.50"]), ("x/one", ["1.00", "2.00", "0.200", "0.300"])],
)
def test_ratios_cross_the_line_only_to_a_baseline(baseline, ratios):
    [sheet] = lay_out(rows(), baseline).sheets
    assert [cell.text for cell in sheet.cells(0)] == ["1", "2", "1", "2"]
    column = [column.heading for column in sheet.columns].index("ratio")
    assert [cell.text for cell in sheet.cells(column)] == ratios


def test_the_page_ranks_them_apart_too():
    rankings = by_subject(rows(), None)["p192"]
    assert {frozenset(bar.row.lanes for bar in ranking.bars) for ranking in rankings} == {
        frozenset({1}),
        frozenset({8}),
    }


def test_an_exported_figure_says_that_it_is_of_a_batch():
    assert {row.impl for row in rows() if "8 lanes" in label(row)} == {"x/wide", "y/wide"}
