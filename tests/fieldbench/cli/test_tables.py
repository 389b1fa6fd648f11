"""The commands on saved runs, and the HTML page."""

import re

import pytest
from click.testing import CliRunner

from fieldbench import report, store
from fieldbench.cli import bench
from fieldbench.errors import InputError
from support.invented import plain, run

GUIDE = "fieldgen/comba+nist+binary+asm+w32"


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """An invented run with all of hmv-5.5, in run.csv of the current folder."""
    ops = ("add", "reduce", "mul", "sqr", "inv")
    rows = [
        row
        for bits in (192, 224, 256, 384, 521)
        for row in run(
            {GUIDE: bits, "fieldgen/tuned": bits / 4, "user/<i>": bits},
            ops,
            field=f"p{bits}",
            modulus=hex(2**bits - 1),
        )
    ]
    rows.append(plain("user/bad", status="wrong", reason="<script>", machine="other"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "run.csv").write_text(report.render(store.to_frame(rows), "csv"), encoding="utf-8")
    return tmp_path


def invoke(arguments):
    return CliRunner().invoke(bench, arguments, catch_exceptions=False, standalone_mode=False)


def test_the_page_is_whole_and_escapes_what_the_rows_say(saved):
    invoke("report run.csv --out page.html")
    page = (saved / "page.html").read_text(encoding="utf-8")
    assert re.findall(r"<h2>(.*)</h2>", page) == ["lab", "other"]
    assert re.findall(r'id="m1-table-(.*?)"', page) == ["hmv-5.5"]
    assert "prime-inversion-ratio" in page
    assert page.count("<svg") == 3
    assert all(link.startswith("#") for link in re.findall(r'(?:src|href)="(.*?)"', page))
    assert "<i>" not in page
    assert page.count("<script>") == 1


def test_a_claim_that_does_not_hold_is_no_failure(saved):
    done = invoke("claims prime-inversion-ratio --from run.csv --label lab")
    assert re.search(
        r"prime-inversion-ratio +54.7 to 70.6 +160 +0 of 5 +does not hold", done.stdout
    )
    assert done.return_value == 0


def test_a_report_prints_the_tables_of_a_run(saved):
    frame = store.load("run.csv")
    assert invoke("report run.csv --format md").stdout == report.render(frame, "md")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tables hmv-5.9 --from run.csv", "unknown table"),
        ("tables hmv-5.5 --from run.csv", "several machines"),
        ("tables hmv-5.4 --from run.csv --label lab", "none of the figures"),
        ("tables hmv-5.5 --from run.csv --seed 2", "--seed has no use"),
        ("tables hmv-5.5 --out run.csv", "is a file"),
        ("tables hmv-5.5 --save run.json", "End the name in .csv"),
        ("claims barret --from run.csv", "Did you mean barrett?"),
        ("report run.csv --out run.csv", "would overwrite"),
        ("report run.csv --out page.docx", ".html"),
        ("report run.csv --format html --baseline gnp", "not among the rows"),
    ],
)
def test_bad_usage_names_its_cause(saved, arguments, message):
    with pytest.raises(InputError) as error:
        invoke(arguments)
    assert message in str(error.value)
