"""The genus suite's tables, from invented rows."""

from fieldbench.report import render
from fieldbench.report.layouts import lay_out
from fieldbench.store import to_frame
from support.invented import plain, timed

MICROSECONDS = {
    1: {"fieldgen/tuned-var": 5, "fieldgen/jacobian+wnaf": 12, "fieldgen/modified+wnaf": 10},
    2: {
        "fieldgen/tuned-var": 10,
        "fieldgen/weighted+wnaf": 15,
        "fieldgen/weighted+wnaf+lazy": 12,
        "ntl/cantor": 250,
    },
}
PMUL = {"op": "pmul", "mode": "throughput"}


def rows():
    return [
        timed(impl, 1000 * time * size / 128, curve=f"g{genus}-{size}", **PMUL)
        for size in (256, 128)
        for genus, times in MICROSECONDS.items()
        for impl, time in times.items()
    ]


def texts(sheet):
    return {
        (block.heading, line[0].text): [cell.text for cell in line[1:3]]
        for block in sheet.blocks
        for line in block.lines
    }


def test_times_gaps_gains_and_leads():
    times, gaps, gains, leads = lay_out(rows()).sheets
    assert [column.heading for column in times.columns[1:3]] == ["128", "256"]
    assert list(map(float, texts(times)["genus 2", "ntl/cantor"])) == [250, 500]
    assert texts(gaps) == {
        ("genus 2", "fieldgen/tuned-var"): ["+100", "+100"],
        ("genus 2", "fieldgen/weighted+wnaf"): ["+50", "+50"],
        ("genus 2", "fieldgen/weighted+wnaf+lazy"): ["+20", "+20"],
    }
    assert texts(gains) == {("genus 2", "fieldgen/weighted+wnaf+lazy"): ["+20", "+20"]}
    assert texts(leads) == {("genus 2", "fieldgen/tuned-var"): ["25.0", "25.0"]}


def test_a_wrong_row_has_no_figure_and_no_gap():
    wrong = plain("fieldgen/affine+wnaf", curve="g2-128", status="wrong", **PMUL)
    times, gaps, *_ = lay_out([*rows(), wrong]).sheets
    assert texts(times)["genus 2", wrong.impl] == ["WRONG", "–"]
    assert ("genus 2", wrong.impl) not in texts(gaps)


def test_other_rows_keep_the_usual_layout():
    other = timed("fieldgen/tuned", 50_000, curve="P-256", **PMUL)
    assert [sheet.title for sheet in lay_out([*rows(), other]).sheets] == ["Curve operations"]


def test_every_format_has_the_gap():
    for name in ("table", "md", "latex"):
        assert "The gap to genus 1" in render(to_frame(rows()), name)
