"""What is committed under results/."""

import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from fieldbench import store
from fieldbench.catalog import figures
from fieldbench.catalog.config import Catalog
from fieldbench.report import page, papers
from fieldbench.report.papers.readings import Readings
from fieldbench.store.row import FINDINGS, PASSED
from support import ROOT

RESULTS = ROOT / "results"
STALE = "is not what the saved runs give: run `make tables`"

pytestmark = pytest.mark.skipif(not RESULTS.is_dir(), reason="results/ is absent")


@pytest.fixture(scope="module")
def rows():
    return store.to_rows(store.load(RESULTS / "reference.csv"))


@pytest.fixture(scope="module")
def claims_rows():
    return store.to_rows(store.load(RESULTS / "claims-run.csv"))


@pytest.fixture(scope="module")
def agenda():
    return figures.agenda(Catalog())


def committed(name):
    return (RESULTS / name).read_text(encoding="utf-8")


def test_the_tables_and_claims_follow_from_their_runs(agenda, rows, claims_rows):
    texts = dict(papers.texts(replace(agenda, claims=()), rows))
    texts |= papers.texts(replace(agenda, tables=()), claims_rows)
    assert [name for name, text in texts.items() if committed(name) != text] == [], STALE
    plots = [f"{t.name}-{block.plot}" for t in agenda.tables for block in t.blocks if block.plot]
    pictures = [f"{plot}.{ending}" for plot in plots for ending in ("svg", "png", "pdf")]
    runs = ("reference.csv", "claims-run.csv", "speed-run.csv")
    others = ("report.html", "surviving-mutants.md", "carry-survivors.md", "proofs.md")
    expected = {*texts, *pictures, *runs, *others}
    assert {path.name for path in RESULTS.glob("[!.]*")} == expected


def test_the_page_follows_from_both_runs(agenda, rows, claims_rows, monkeypatch):
    """But for the insides of its plots, which change with matplotlib's version."""
    monkeypatch.setattr(page.plotting, "svg", lambda _: "<svg/>")
    expected = re.sub(r"<svg .*?</svg>\n", "<svg/>", committed("report.html"), flags=re.S)
    same = page.write(rows + claims_rows, agenda) == expected  # a diff of this size takes minutes
    assert same, f"report.html {STALE}"


def test_the_reference_run_has_every_table(agenda, rows):
    readings, needs = Readings(rows), replace(agenda, claims=()).needs()
    lacking = {(need.field, need.impl) for need in needs if not readings.candidates(need)}
    assert lacking == set(), "a table has changed: run `make reference`"
    assert [row for row in rows if row.status == "unavailable"] == []
    assert [row for row in rows if row.status in FINDINGS and row.library == "fieldgen"] == []
    assert {"relic", "miracl"} <= {row.library for row in rows if row.status in PASSED}


def test_the_claims_run_is_sound_and_has_every_claim(agenda, claims_rows):
    assert [row for row in claims_rows if row.status not in PASSED] == []
    readings = Readings(claims_rows)
    for claim in agenda.claims:
        found = all(readings.candidates(need) for need in claim.needs())
        assert found, f"{claim.name} has changed: run `make claims-run`"


def test_the_results_hold_no_path_of_a_machine():
    for path in RESULTS.iterdir():
        if path.suffix not in (".png", ".pdf"):
            assert not re.search(r"/(home|root|tmp|opt|usr|work|Users)/", committed(path.name)), (
                path
            )


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles(tmp_path):
    if subprocess.run(["kpsewhich", "booktabs.sty"], capture_output=True, check=False).returncode:
        pytest.skip("LaTeX's booktabs is not installed")
    body = "\\clearpage\n".join(committed(path.name) for path in sorted(RESULTS.glob("*.tex")))
    preamble = "\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n"
    (tmp_path / "all.tex").write_text(preamble + body + "\\end{document}\n", encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0, log[-2000:]
    assert "Float too large" not in log
    labels = re.findall(r"\\label\{(.*?)\}", body)
    assert len(set(labels)) == body.count("\\begin{table}")
