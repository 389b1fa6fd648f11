import csv
import io
import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from fieldbench.errors import InputError
from fieldbench.report import render
from fieldbench.store import load, to_frame, to_rows
from fieldbench.store.cells import protect, unprotect
from support.invented import plain, timed

FORMAT_1 = Path(__file__).with_name("format-1.csv")
HEADER = "format_version,machine,platform,field,curve,op,mode,impl,status"


@pytest.fixture
def loaded(tmp_path):
    def load_text(text, encoding="utf-8"):
        path = tmp_path / "run.csv"
        path.write_bytes(text.encode(encoding))
        return load(path)

    return load_text


def saved_again(delimiter=",", number=str, heading=str, word=str):
    """The committed file, as a spreadsheet might save it."""
    header, *lines = csv.reader(io.StringIO(FORMAT_1.read_text(encoding="utf-8")))
    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter)
    writer.writerow(map(heading, header))
    for line in lines:
        writer.writerow(
            number(cell) if re.fullmatch(r"\d+(\.\d+)?", cell) else word(cell) for cell in line
        )
    return out.getvalue()


def one_row(delimiter, **cells):
    lines = [
        [*HEADER.split(","), *cells],
        [*["1", "m", "p", "f", "", "mul", "latency", "a/b", "ok"], *cells.values()],
    ]
    return "\n".join(delimiter.join(f'"{cell}"' for cell in line) for line in lines)


def test_the_committed_format_1_file_still_loads():
    tuned, mpz, mine, modelled = to_rows(load(FORMAT_1))
    assert (tuned.impl, tuned.ns, tuned.flags) == ("fieldgen/tuned", 8.912, "-O2 -madx")
    assert (len(tuned.samples), tuned.samples[0], tuned.cases) == (10, 8.8764, 40960)
    assert (mpz.ns, mpz.note) == (1234.5, "invented figures, for a test; café")
    assert (mine.status, mine.ns, mine.samples) == ("wrong", None, ())
    assert (modelled.instructions, modelled.cycles_source) == (412, "model")


def test_a_saved_run_equals_the_fresh_one(loaded):
    frame = to_frame(
        [
            timed("a/b", 1234567.123456, seed=2**63 - 1, note='x, "y"; z\nw', commit="12e4567"),
            plain("a/c", field="9" * 1000, machine="NA", library_version="1.10", seed=-3),
            plain("a/d", ns=0.0123, ns_high=float("inf"), instructions=123456789.0, cases=None),
        ]
    )
    assert_frame_equal(loaded(render(frame, "csv")), frame, check_exact=True)
    assert_frame_equal(to_frame(to_rows(frame)), frame, check_exact=True)
    assert to_frame([]).dtypes.equals(frame.dtypes)


def test_formulas_stay_text_and_read_back_unchanged(loaded):
    notes = ["=1+1", "+x", "-O2", "@SUM(A1)", "'=1", "''-", "'plain"]
    text = render(to_frame([plain(f"a/{n}", note=note) for n, note in enumerate(notes)]), "csv")
    assert not any(
        cell[:1] in set("=+-@") for line in csv.reader(text.splitlines()) for cell in line
    )
    assert list(loaded(text).note) == notes


@settings(derandomize=True, database=None, max_examples=150)
@given(st.text("'=+-@ \ta", max_size=5))
def test_protection_is_undone_exactly(text):
    assert unprotect(protect(text)) == text


def german(number):
    return f"{float(number):,.4f}".translate(str.maketrans(",.", ".,"))


@pytest.mark.parametrize(
    ("how", "encoding"),
    [
        ({}, "utf-8-sig"),
        ({"delimiter": ";", "number": lambda cell: cell.replace(".", ",")}, "cp1252"),
        ({"delimiter": ";", "number": german}, "utf-8"),
        ({"delimiter": ";"}, "utf-8"),
        ({"delimiter": "\t"}, "utf-16"),
        ({"number": lambda cell: f"{float(cell):,}".removesuffix(".0")}, "utf-8"),
        ({"number": lambda cell: f"{float(cell):,}".replace(",", "\u202f")}, "utf-8"),
        ({"number": lambda cell: f"{float(cell):.9E}"}, "utf-8"),
        ({"heading": lambda name: name.replace("_", " ").title()}, "utf-8"),
        ({"word": lambda cell: cell.upper() if cell in ("ok", "wrong", "yes") else cell}, "utf-8"),
    ],
)
def test_a_spreadsheets_copy_reads_the_same(loaded, how, encoding):
    assert_frame_equal(loaded(saved_again(**how), encoding), load(FORMAT_1))


def test_unknown_columns_and_values_are_kept(loaded):
    frame = loaded(f"{HEADER},joules\n1,m,p,f,,fft,Burst,lib/x,Melted,007\n")
    assert list(frame.loc[0, ["joules", "mode", "status"]]) == ["007", "Burst", "Melted"]
    assert list(frame.loc[0, ["library", "constant_time"]]) == ["lib", "unknown"]
    assert_frame_equal(loaded(render(frame, "csv")), frame)
    assert json.loads(render(frame, "json"))[0]["joules"] == "007"
    assert "Melted" in render(frame, "table")


@pytest.mark.parametrize(("other", "ns"), [("2,5", 1234), ("2.5", 1.234)])
def test_other_cells_settle_an_ambiguous_number(loaded, other, ns):
    assert loaded(one_row(";", ns="1.234", cycles=other)).ns[0] == ns


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("name,real_time\nx,1\n", "no header line"),
        (HEADER + "\n", "no rows"),
        ("format_version,what\n2,x\n", "format is 2.*Upgrade"),
        ("format_version,what\n1,x\n", "lacks the columns machine"),
        (HEADER + "\n1,m,p,f,,mul,latency,,ok\n", "line 2: impl is empty"),
        (FORMAT_1.read_text(encoding="utf-8")[:-60], "line 5.*cut short"),
        (one_row(",", ns="fast"), "line 2: ns 'fast' is not a number"),
        (one_row(",", ns="-1"), "not a number"),
        (one_row(",", samples="1.5 x"), "samples"),
        (one_row(",", cases="1.5"), "whole number"),
        (one_row(",", seed="1.23457E+17"), "lost digits"),
        (one_row(";", ns="1.234"), "could be 1.234 or 1234"),
        (one_row(";", ns="8912", samples="8.911 8.912 8.913"), "misread the decimal point"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_bad_file_gets_a_clear_error(loaded, text, message):
    with pytest.raises(InputError, match=message):
        loaded(text)
