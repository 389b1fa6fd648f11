"""The keywords of the Python API, and saving its frames."""

import inspect

import numpy as np
import pandas as pd
import pytest

import fieldbench
from fieldbench import InputError
from fieldbench.catalog.manifest import split_flags
from fieldbench.options import Options
from fieldbench.store import to_frame
from support.invented import plain, timed

ROWS = to_frame([timed("a/x", 10, flags="-O2"), plain("b/y", samples=(1.5,)), plain("c/z")])


def test_every_option_is_a_documented_keyword():
    parameters = inspect.signature(fieldbench.run).parameters
    assert set(parameters) - {"others"} == set(Options.__dataclass_fields__)
    assert [key for key in parameters if f" {key}: " not in fieldbench.run.__doc__] == ["others"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"feild": "p192"}, "unknown keyword 'feild'. Did you mean field?"),
        ({"with": "mine.c"}, "Did you mean with_?"),
        ({"out": "run.csv"}, "fieldbench.save"),
        ({"seed": "7"}, "seed must be a whole number"),
        ({"effort": [1]}, "effort must be a number"),
        ({"config": 3}, "config must be a path"),
    ],
)
@pytest.mark.parametrize("function", [fieldbench.run, fieldbench.check])
def test_a_bad_keyword_is_an_input_error(function, given, message):
    with pytest.raises(InputError) as error:
        function(**given)
    assert message in str(error.value)


def test_values_are_taken_as_a_notebook_has_them():
    flags = ["-DNAME=two words", "-O3"]
    options = Options.of(cflags=flags, seed=np.int64(7), field=[2**31 - 1, "p192"], label=None)
    assert split_flags(options.cflags, "") == flags
    assert (type(options.seed), options.field) == (int, ("2147483647", "p192"))


@pytest.mark.parametrize(
    "write",
    [
        fieldbench.save,
        lambda rows, path: fieldbench.save(rows.set_index(["field", "impl"]), path),
        lambda rows, path: rows.to_csv(path),
        lambda rows, path: rows.assign(**{"": rows.index}).to_csv(path, index=False),
        lambda rows, path: rows.to_csv(path, index=False, sep=";", decimal=","),
    ],
)
def test_a_saved_frame_loads_as_it_was(tmp_path, write):
    write(ROWS, tmp_path / "run.csv")
    pd.testing.assert_frame_equal(fieldbench.load(tmp_path / "run.csv"), ROWS)


@pytest.mark.parametrize(
    ("rows", "message"),
    [(ROWS[["impl", "ns"]], "lack the columns"), (ROWS[:0], "no rows"), ("run.csv", "DataFrame")],
)
def test_what_could_not_be_loaded_is_not_saved(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        fieldbench.save(rows, tmp_path / "run.csv")
    assert list(tmp_path.iterdir()) == []


def test_a_date_that_pandas_has_parsed_loads_as_it_was(tmp_path):
    rows = to_frame([plain("a/x", date="2026-01-02T23:04:05Z")])
    local = pd.to_datetime(rows.date).dt.tz_convert("+05:30")
    fieldbench.save(rows.assign(date=local), tmp_path / "run.csv")
    assert fieldbench.load(tmp_path / "run.csv").date.item() == "2026-01-02T23:04:05Z"
