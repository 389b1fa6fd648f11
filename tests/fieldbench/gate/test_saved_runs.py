"""bench compare, bench history and the exports, on invented figures."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from fieldbench.report import render
from fieldbench.store import to_frame
from support import ROOT, csv_rows
from support.invented import plain, timed

FORMAT_1 = ROOT / "tests/fieldbench/store/format-1.csv"


def save(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text(render(to_frame(rows), "csv"))
    return path


@pytest.fixture
def compare(command, tmp_path):
    def run(old, new, *options):
        files = save(tmp_path / "old.csv", old), save(tmp_path / "new.csv", new)
        return command("compare", *files, *options)

    return run


@pytest.fixture
def verdicts(compare):
    def run(old, new, *options):
        status, out, _ = compare(old, new, "--format=json", *options)
        return status, [
            (c["cell"].rpartition("/")[2], c["verdict"]) for c in json.loads(out)["cells"]
        ]

    return run


def test_every_verdict_worst_first(verdicts):
    old = [timed(f"x/{name}", 100) for name in "abcdefghi"]
    new = [timed("x/a", 100), timed("x/b", 80), timed("x/c", 106), timed("x/d", 150)]
    new += [timed("x/e", 150, status="noisy"), plain("x/f", status="unsupported")]
    new += [plain("x/g", status="wrong"), timed("x/i", 103), timed("x/j", 1)]
    expected = ["broken", "vanished", "vanished", "slower", "slower", "too noisy", "borderline"]
    expected += ["new", "faster", "unchanged"]
    assert verdicts(old, new) == (1, list(zip("gfhdceijba", expected, strict=True)))


def test_a_broken_cell_says_what_the_base_did(compare):
    old = [plain("x/a", status="crashed"), timed("x/b", 100)]
    new = [plain(f"x/{name}", status="wrong") for name in "abc"]
    status, out, _ = compare(old, new, "--format=json")
    assert status == 1
    assert [cell["remark"] for cell in json.loads(out)["cells"]] == [
        "broken by this change; wrong",
        "not in the base; wrong",
        "already broken in the base; wrong",
    ]
    assert "regression in 2 of 3 cells, and 1 already broken in the base" in compare(old, new)[1]


def test_threshold_and_accept(verdicts):
    old, new = [timed("x/a", 100)], [timed("x/a", 106)]
    assert verdicts(old, new, "--threshold=10") == (0, [("a", "unchanged")])
    assert verdicts(old, new, "--accept=P192/*") == (0, [("a", "accepted")])
    with pytest.warns(UserWarning, match="no cell matches"):
        assert verdicts(old, new, "--accept=p256/*")[0] == 1


def test_a_lower_clock_rate_is_no_regression(verdicts):
    assert verdicts([timed("x/a", 100)], [timed("x/a", 109, cycles=300)])[0] == 0
    assert verdicts([timed("x/a", 100)], [timed("x/a", 109, cycles=None)])[0] == 1


def test_across_cpus_only_counts_and_correctness_are_judged(compare):
    old = [timed("x/a", 100, instructions=50)]
    new = [timed("x/a", 200, instructions=51, cpu="Other CPU")]
    status, out, err = compare(old, new)
    assert (status, "slower" in out, "add --metric instructions" in err) == (2, False, True)
    status, out, _ = compare(old, new, "--metric=instructions")
    assert (status, "+1 (+2.00%)" in out) == (1, True)
    assert compare(old, [plain("x/a", status="wrong", cpu="Other CPU")])[0] == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (timed("x/a", 100), timed("x/a", 200, timer="hyperfine")),
        (timed("x/a", 100), timed("x/a", 200, core_type="efficiency")),
        (timed("x/a", 100), timed("x/a", 200, samples=())),
        (timed("x/a", 100), plain("x/a", instructions=5)),
        (plain("x/a", instructions=5, seed=1), plain("x/a", instructions=6, seed=2)),
        (plain("x/a"), plain("x/a")),
        (timed("x/a", 100), timed("x/b", 100)),
    ],
)
def test_nothing_to_judge_is_status_2(compare, old, new):
    assert compare([old], [new])[0] == 2


def test_the_summary_is_appended_and_its_text_is_inert(compare, tmp_path, monkeypatch):
    summary = tmp_path / "summary.md"
    summary.write_text("earlier\n")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    _, out, _ = compare([timed("x/a", 1)], [plain("x/a", status="wrong", reason="a|b <i>\x1b[1m")])
    assert summary.read_text() == f"earlier\n\n{out}"
    assert "wrong: a\\|b \\<i\\> " in out


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:-150], "line 5"),
        (lambda text: text.partition("\n")[0], "no rows"),
        (lambda text: "", "empty"),
        (lambda text: "name,time\nx,1\n", "format_version"),
        (lambda text: text.replace("\n1,", "\n2,"), "Upgrade"),
    ],
)
def test_bad_files_are_status_2(command, tmp_path, spoil, message):
    bad = tmp_path / "bad.csv"
    bad.write_text(spoil(FORMAT_1.read_text()))
    for arguments in (
        ("compare", FORMAT_1, bad),
        ("compare", bad, FORMAT_1),
        ("history", tmp_path),
    ):
        status, out, err = command(*arguments)
        assert (status, out, message in err, "bad.csv" in err) == (2, "", True, True), err


def test_a_format_1_file_can_still_be_compared(command):
    cells = json.loads(command("compare", FORMAT_1, FORMAT_1, "--format=json")[1])["cells"]
    assert [cell["verdict"] for cell in cells] == ["broken", *["unchanged"] * 3]


def test_two_runs_in_one_file_are_refused(compare):
    assert "2 times" in compare([timed("x/a", 1)] * 2, [timed("x/a", 1)])[2]


def test_history_follows_commits_and_keeps_machines_apart(command, project, tmp_path):
    commits = [project.commit() for _ in range(3)]
    figures = [timed("x/a", 100), plain("x/a", status="wrong"), timed("x/a", 120)]
    for day, commit, row in zip((3, 2, 1), commits, figures, strict=True):
        save(tmp_path / f"runs/{day}.csv", [replace(row, commit=commit, date=f"2026-01-0{day}")])
    save(tmp_path / "runs/other.csv", [timed("x/a", 7, cpu="Other CPU", commit=commits[0])])

    status, out, _ = command(
        "history", tmp_path / "runs", "--format=csv", "--out", tmp_path / "out"
    )
    assert status == 0
    assert [(row["machine"], row["commit"], row["verdict"]) for row in csv_rows(out)] == [
        ("lab, Example CPU", commits[0], ""),
        ("lab, Example CPU", commits[1], ""),
        ("lab, Example CPU", commits[2], "slower"),
        ("lab, Other CPU", commits[0], ""),
    ]
    page, plots = (tmp_path / "out/history.md").read_text(), list(tmp_path.glob("out/*.svg"))
    assert ("▁×█" in page, "+20.0%" in page, len(plots)) == (True, True, 2)
    for plot in plots:
        assert plot.name in page
        assert "p192/mul/latency/x/a" in "".join(ElementTree.parse(plot).getroot().itertext())


def test_a_prime_is_shown_as_typed_and_answers_to_both_spellings(command, compare, tmp_path):
    name, typed = "2^250+2^248-1", "5*2^248-1"
    old = [timed("x/a", 100, field=name)]
    new = [timed("x/a", 150, field=name, field_as_typed=typed)]
    shown = compare(old, new)[1].replace("\\", "")
    assert (typed in shown, name in shown) == (True, False)
    [cell] = json.loads(compare(old, new, "--format=json")[1])["cells"]
    assert [cell[key].partition("/")[0] for key in ("cell", "cell_as_typed")] == [name, typed]
    for spelling in (name, typed):
        assert compare(old, new, f"--accept={spelling}/*")[0] == 0
        shown = command("history", tmp_path, f"--cell={spelling}/*")[1]
        assert (shown.count(typed), name in shown, "%" in shown) == (1, False, True)  # one series


def test_history_without_runs(command, tmp_path):
    assert "no folder" in command("history", tmp_path / "absent")[2]
    assert "no *.csv" in command("history", tmp_path)[2]
    save(tmp_path / "a.csv", [timed("x/a", 1)])
    assert "matches nothing" in command("history", tmp_path, "--cell=b163/*")[2]


def exported(format):
    rows = [timed("x/a", 100, wobble=0.01), plain("x/b", status="wrong")]
    rows += [plain("x/a", platform="aarch64", mode="throughput", instructions=42)]
    return json.loads(render(to_frame(rows), format))


def test_google_benchmark_has_a_repetition_for_each_restart():
    *repetitions, middle = exported("google-benchmark")["benchmarks"]
    assert {(run["name"], run["time_unit"]) for run in repetitions} == {
        ("p192/mul/latency/x/a", "ns")
    }
    assert [run["real_time"] for run in repetitions][:3] == [99, 100.6, 100]
    assert (len(repetitions), middle["aggregate_name"], middle["cpu_time"]) == (10, "median", 100)


def test_github_benchmark_names_counts_apart():
    time, count = exported("github-benchmark")
    assert (time["name"], time["value"], time["range"][0]) == ("p192/mul/latency/x/a", 100, "±")
    assert (count["name"], count["value"]) == ("aarch64/p192/mul/throughput/x/a (instructions)", 42)


def test_both_bencher_formats():
    old, new = exported("bencher-v0"), exported("bencher")
    latency = old["p192/mul/latency/x/a"]["latency"]
    assert latency["lower_value"] < latency["value"] == 100 < latency["upper_value"]
    assert new["mul/throughput"] == [
        {
            "parameters": {"platform": "aarch64", "field": "p192", "impl": "x/a"},
            "measures": {"instructions": {"value": 42}},
        }
    ]


def test_an_empty_export_warns():
    with pytest.warns(UserWarning, match="export is empty"):
        assert render(to_frame([plain("x/a")]), "github-benchmark") == "[]\n"
