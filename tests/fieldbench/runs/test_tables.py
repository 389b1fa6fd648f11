"""Measuring what tables need, for real, in tiny fields."""

import pytest

from fieldbench.options import Options
from fieldbench.runs import tables
from fieldbench.runs.observer import Observer
from support import bench, csv_rows
from support.invented import plain, timed

CONFIG = """
[platforms.lost]
cc = ["no-such-compiler"]

[tables.t]
title = "T"
impl = "gmp/mpz"
columns = [{ field = "m31", size = 31 }, { field = "m127", size = 127 }]
blocks = [{ plot = "all" }]
rows = [
    { op = "mul" },
    { op = "inv", over.op = "mul" },
    { op = "mul", impl = "gmp/mp[z]" },
    { op = "sqr", impl = "gmp/mpn" },
    { op = "mul", platform = "lost" },
    { op = "mul", impl = "python" },
]
"""
QUICK = ("--effort", 0.01, "--budget", 0.05)


def test_a_table_measures_each_cell_once_and_can_be_made_again_without_a_compiler(tmp_path):
    (tmp_path / "fieldbench.toml").write_text(CONFIG)
    done = bench("tables", "t", "--out", "first", *QUICK, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "[2/2, " in done.stderr
    rows = csv_rows((tmp_path / "first" / "run.csv").read_text())
    timed = [
        (r["impl"].partition("@")[0], r["op"]) for r in rows if r["ns"] and r["field"] == "m31"
    ]
    assert sorted(timed) == [("gmp/mpn", "sqr"), ("gmp/mpz", "inv"), ("gmp/mpz", "mul")]
    text = (tmp_path / "first" / "t.md").read_text(encoding="utf-8")
    assert "no-such-compiler is not on PATH" in text
    assert "no code for this field" in text

    again = ("tables", "t", "--from", "first/run.csv", "--out", "second")
    done = bench(*again, cwd=tmp_path, env={"PATH": ""})
    assert done.returncode == 0, done.stderr
    names = sorted(path.name for path in (tmp_path / "second").iterdir())
    assert names == ["t-all.pdf", "t-all.png", "t-all.svg", "t.csv", "t.md", "t.tex"]
    for name in names:
        assert (tmp_path / "second" / name).read_bytes() == (tmp_path / "first" / name).read_bytes()


def test_an_interrupted_run_resumes(define, tmp_path, monkeypatch):
    needs = define(CONFIG).needs()
    options = Options(config=tmp_path / "fieldbench.toml", effort=0.01, budget=0.05)
    measured, measure = [], tables._measure

    def interrupted_once(batch, *rest):
        measured.append(batch[0].field)
        if len(measured) == 2:
            raise KeyboardInterrupt
        return measure(batch, *rest)

    monkeypatch.setattr(tables, "_measure", interrupted_once)
    steps = tables.TableRun(needs, options).steps(Observer())
    first = next(steps)
    rows = tables.TableRun(needs, options).finished(first)
    with pytest.raises(KeyboardInterrupt):
        next(steps)
    resumed = tables.TableRun(needs, options)
    assert list(resumed.steps(Observer())) == resumed.groups
    assert resumed.results[first] == rows
    assert measured == ["m31", "m127", "m127"]

    batch = resumed.groups[0]
    assert tables.TableRun(needs, Options(**vars(options) | {"seed": 2})).finished(batch) is None
    resumed.forget()
    assert resumed.finished(batch) is None


@pytest.mark.parametrize(
    ("attempts", "seconds", "kept"),
    [
        (["noisy ok"], 0, 0),
        (["noisy noisy", "noisy noisy", "ok noisy", "noisy ok", "noisy noisy"], 60, 2),
        (["noisy ok", "ok ok"], 60, 1),
        (["noisy wrong"], 60, 0),
        (["noisy ok", "noisy wrong"], 60, 1),
    ],
)
def test_a_retry_keeps_the_least_noisy_attempt_and_any_finding(
    define, monkeypatch, attempts, seconds, kept
):
    made = [
        [timed("gmp/mpz", 10 + number, status=status) for status in statuses.split()]
        for number, statuses in enumerate(attempts)
    ]
    left = list(made)
    monkeypatch.setattr(tables, "_measure", lambda *_: left.pop(0))
    own = tables.TableRun(define(CONFIG).needs()[:1], Options())
    [batch] = own.steps(Observer())
    list(own.retries(Observer(), seconds))
    own.forget()
    assert (own.results[batch], left) == (made[kept], [])


@pytest.mark.parametrize(
    ("time_status", "count", "expected"),
    [
        ("noisy", {"instructions": 40}, ("noisy", 10, 40, "")),
        ("ok", {"status": "unavailable", "reason": "why"}, ("ok", 10, None, "not counted: why")),
        ("ok", {"status": "crashed"}, ("crashed", None, None, "")),
        ("wrong", {"instructions": 40}, ("wrong", 10, None, "")),
        ("unavailable", {"status": "unavailable"}, ("unavailable", 10, None, "")),
    ],
)
def test_a_cell_that_is_timed_and_counted_has_one_row(
    define, monkeypatch, time_status, count, expected
):
    made = [[timed("gmp/mpz", 10, status=time_status)], [plain("gmp/mpz", **count)]]
    monkeypatch.setattr(tables, "_measure", lambda *_: made.pop(0))
    need = define(CONFIG).needs()[0]
    own = tables.TableRun([need, need.counted()], Options())
    list(own.steps(Observer()))
    own.forget()
    assert [(row.status, row.ns, row.instructions, row.note) for row in own.rows()] == [expected]


def test_a_wrong_implementation_gets_no_figure_and_fails_the_command(tmp_path):
    (tmp_path / "fieldbench.toml").write_text("""
        [tables.t]
        title = "T"
        columns = [{ field = "m31" }]
        rows = [{ op = "mul", impl = "user" }]
    """)
    (tmp_path / "copy.c").write_text("""
        #include <fieldbench.h>
        #include <string.h>
        const size_t bench_element_size = 4;
        void bench_decode(void *r, const uint8_t *bytes) { memcpy(r, bytes, 4); }
        void bench_encode(uint8_t *bytes, const void *a) { memcpy(bytes, a, 4); }
        void bench_mul(void *r, const void *a, const void *b) { (void)b; memcpy(r, a, 4); }
    """)
    done = bench("tables", "t", "--with", "copy.c", "--format", "csv", *QUICK, cwd=tmp_path)
    assert done.returncode == 1
    assert [(cell["value"], cell["status"]) for cell in csv_rows(done.stdout)] == [("", "wrong")]
