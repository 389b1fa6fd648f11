import json
import random
import shutil
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt  # comes with Rich
from rich.cells import cell_len
from rich.text import Text

from fieldbench.errors import InputError
from fieldbench.report import FORMATS, format_of, render
from fieldbench.report.formats import table
from fieldbench.report.layouts import lay_out
from fieldbench.store import to_frame
from fieldbench.store.row import STATUSES
from support.invented import FIELD_OPS, plain, run, timed

AWKWARD = r"u/[b]*a_b*|`c`<i>&amp;$x^2$~%#{\q}:x:"


def random_run(rng):
    """Any mixture of names, sizes, statuses, quantities and places."""

    def some(choices, most):
        return rng.sample(choices, rng.randint(1, most))

    rows = []
    impls = some(["a/x", "gmp/mpn-redc", "user/" + "w" * 55, "名前/" + "長" * 20], 3)
    ops = some([*FIELD_OPS, "pmul"], rng.choice([1, 3, 11]))
    machines = some(["lab", "m" * 64, "two words"], rng.choice([1, 1, 3]))
    for field in some(["p192", "7" * 1000, "7" * 500 + "1" + "7" * 499], rng.choice([1, 2])):
        for machine in machines:
            for impl, op in ((impl, op) for impl in impls for op in ops):
                curve = "C" + field if op == "pmul" else ""
                own = {"field": field, "curve": curve, "op": op, "machine": machine}
                rows += random_cell(rng, impl, own)
    return rows


def random_cell(rng, impl, own):
    own |= {"status": rng.choice(["ok"] * 20 + list(STATUSES)), "reason": "because " * 20}
    own |= {"note": rng.choice(["", "", "n" * 120]), "constant_time": rng.choice(["yes", "no"])}
    if rng.random() < 0.03:
        return [plain(impl, mode="", skipped=rng.choice([0, 123_456]), **own)]
    if own["machine"] == "two words":
        return [plain(impl, instructions=rng.randrange(10**9), **own)]
    ns, wobble = 10 ** rng.uniform(0, 9), rng.choice([0.001, 0.3])
    return [timed(impl, ns, wobble, mode=mode, **own) for mode in ("latency", "throughput")]


@pytest.mark.parametrize("seed", range(30))
def test_the_terminal_table_fits_100_columns_and_loses_no_figure(seed):
    rows = random_run(random.Random(seed))
    report = lay_out(rows, rows[0].impl if seed % 3 == 0 else None)
    text = table.write(report)
    assert max(map(cell_len, text.splitlines())) <= 100
    words = {word.rstrip("~†") for word in text.split()}
    for sheet in report.sheets:
        for index, column in enumerate(sheet.columns):
            for cell in sheet.cells(index) if column.numeric else []:
                assert cell.text == "–" or {cell.text, *cell.detail.split()} <= words


def test_the_usual_runs_make_one_table_with_whole_names():
    impls = {"fieldgen/tuned-var": 8.91, "openssl/bn-mont": 128.4}
    for ops in (["mul"], ["mul", "sqr", "inv"]):
        text = render(to_frame(run(impls, ops)), "table")
        assert "continued" not in text
        assert all(impl in text for impl in impls)


def test_long_fields_that_differ_in_the_middle_stay_apart():
    rows = [timed("a/x", 10, field=f"{'7' * 500}{digit}{'7' * 499}") for digit in "13"]
    assert len({block.heading for block in lay_out(rows).sheets[0].blocks}) == 2


def test_colour_adds_escape_codes_and_nothing_else():
    frame = to_frame([timed("a/x", 10), plain("b/x", status="wrong")])
    coloured = render(frame, "table", colour=True)
    assert "\x1b[1;31mWRONG" in coloured
    assert Text.from_ansi(coloured).plain.split() == render(frame, "table").split()


def test_names_stay_text_in_the_terminal():
    rows = [timed(AWKWARD, 10, note="\x1b[31mred\x1b]0;title\a\nline")]
    text = render(to_frame(rows), "table")
    assert AWKWARD in text
    assert r"red\x1b]0;title\x07 line" in text


def test_names_stay_text_in_markdown():
    rows = [timed(AWKWARD, 10, field=AWKWARD, note="1. " + AWKWARD, cpu="- " + AWKWARD)]
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(render(to_frame(rows), "md"))
    texts = [child.content for token in tokens for child in token.children or []]
    assert sum(AWKWARD in text for text in texts) == 4
    assert [token.type for token in tokens].count("list_item_open") == 1


def awkward_latex():
    rows = run({AWKWARD: 10, "[é--名]/\"'": 2e3}, FIELD_OPS, field="x^47+x^5+1", note=AWKWARD)
    rows += run({f"*/{n}": 1 + n for n in range(60)}, field="7" * 1000, status="noisy", floor_ns=1)
    rows += run({"a/x": 10}, ["pmul"], curve="P-192")
    rows.append(plain("b/x", status="wrong", reason="…"))
    return render(to_frame(rows), "latex")


def test_names_stay_text_in_latex():
    text = awkward_latex()
    assert "é-{}-(U+540D)" in text
    assert r"u/{[}b{]}{*}a\_b{*}\textbar{}" in text
    assert "$x^{47}+x^{5}+1$" in text
    assert text.count(r"\toprule") == text.count(r"\bottomrule") > 1


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles_and_fits_its_pages(tmp_path):
    noted = [timed(f"a/{n}", 10 + n, note=f"note {n}") for n in range(38)]
    tables = awkward_latex() + render(to_frame(noted), "latex")
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    document = preamble + tables + r"\end{document}"
    (tmp_path / "paper.tex").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-draftmode", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    if "booktabs.sty' not found" in result.stdout:
        pytest.skip("booktabs is not installed")
    assert result.returncode == 0, result.stdout
    assert "Float too large" not in result.stdout


def test_json_holds_numbers_arrays_and_nulls():
    [row] = json.loads(render(to_frame([plain("a/x", ns=1234567.1, samples=(1.5, 2.5))]), "json"))
    assert [row[key] for key in ("ns", "samples", "cycles", "cases")] == [
        1234567.1,
        [1.5, 2.5],
        None,
        40960,
    ]


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_prints_an_empty_run(format):
    assert render(to_frame([]), format).endswith("\n")


def test_a_format_follows_from_a_files_ending():
    found = tuple(format_of(f"a.b.{end}") for end in ("txt", "CSV", "md", "json", "tex"))
    assert found == ("table", "csv", "md", "json", "latex")
    with pytest.raises(InputError, match=r"\.csv"):
        format_of("run.xlsx")
    with pytest.raises(InputError, match="unknown format"):
        render(to_frame([]), "xml")


def test_importing_loads_nothing_slow():
    code = "import sys, fieldbench.report; print({'pandas', 'scipy', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
