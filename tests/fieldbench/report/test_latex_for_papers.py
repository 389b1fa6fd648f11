"""What lets a table and its plot go into a paper unedited."""

import shutil
import subprocess

import pytest

from fieldbench.errors import InputError
from fieldbench.report import papers, render
from fieldbench.store import to_frame
from support.invented import timed

TABLE = r"""
[tables.t]
title = "5% of $x_1$"
source_latex = '\cite{sqisign}'
notes = ["Plain & simple"]
notes_latex = ['Plain \& \emph{simple}']
impl = "a"
op = "mul"
plot = "mul"
rows = [{ field = "5*2^248-1" }]
columns = [
    { platform = "gcc -O3", group_latex = '$\mathbb{F}_p$' },
    { platform = "clang -O3", label = "LLVM", label_latex = '\textsc{A long name for llvm}' },
]
"""
ROWS = [
    timed("a/x", ns, field="2^250+2^248-1", mode="throughput", platform=f"{cc} -O3", compiler=cc)
    for cc, ns in (("gcc", 10), ("clang", 12))
]


def test_only_the_keys_that_say_so_hold_latex(define):
    agenda = define(TABLE)
    latex, md = (papers.render(agenda, ROWS, format) for format in ("latex", "md"))
    assert r"\caption{5\% of \$x\_1\$}\label{tab:t}" in latex
    for piece in (r"Source: \cite{sqisign}.", r"\emph{simple}", r"$5\cdot 2^{248}-1$ &"):
        assert piece in latex
    assert r"\textsc{A long name for llvm}\\(ns)" in latex
    assert all(text in md for text in ("**t: 5% of", "LLVM", r"Plain \& simple"))
    titled = define(TABLE + r"title_latex = 'Cost in $\mathbb{F}_p$'")
    assert r"\caption{Cost in $\mathbb{F}_p$}" in papers.render(titled, ROWS, "latex")


def test_an_accent_is_printed_however_it_was_stored(define):
    agenda = define(TABLE.replace("5% of", "Ke\u0301rs"))
    assert "\\caption{K\u00e9rs" in papers.render(agenda, ROWS, "latex")


def test_one_machine_has_one_line_that_tells_its_compilers_apart():
    [line] = [line for line in render(to_frame(ROWS), "md").splitlines() if "Example CPU" in line]
    assert "gcc (gcc -O3), clang (clang -O3)" in line
    elsewhere = timed("a/x", 9, machine="desk")
    assert render(to_frame([*ROWS, elsewhere]), "md").count("Example CPU") == 2


def test_a_run_is_labelled_by_its_subjects_and_operations():
    rows = [timed(f"a/{n}", 10 + n) for n in range(50)]
    latex = render(to_frame(rows), "latex")
    assert r"\label{tab:p192-mul}" in latex
    assert r"\label{tab:p192-mul:2}" in latex


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (r'title_latex = "2 \times 3"', "tables.t.title_latex: TOML has read a macro"),
        (r'title_latex = "\cite{x}"', "in single quotation marks"),
        ("title_latex = '5% faster'", "starts a comment"),
        ("title_latex = '$x^{2$'", "is not closed"),
        ("blocks = [{}]", "plot and rank belong to a block"),
    ],
)
def test_what_would_break_the_paper_is_refused(define, line, message):
    with pytest.raises(InputError, match=message):
        define(TABLE + line)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_table_and_its_plot_compile(define, tmp_path):
    agenda = define(TABLE)
    plot = dict(papers.pictures(agenda, ROWS))["t-mul.pdf"]
    assert b"/Type3" not in plot
    (tmp_path / "t-mul.pdf").write_bytes(plot)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{amssymb,booktabs,graphicx}\begin{document}"
        + papers.render(agenda, ROWS, "latex")
        + r"\includegraphics[width=\linewidth]{t-mul}\end{document}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    if ".sty' not found" in done.stdout:
        pytest.skip("a LaTeX package is not installed")
    assert done.returncode == 0, done.stdout
    assert r"\newlabel{tab:t}" in (tmp_path / "paper.aux").read_text()
