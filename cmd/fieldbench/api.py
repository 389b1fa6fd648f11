"""The Python API. Everything heavy is imported on first use, to keep the command's start quick."""

import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, Never

from fieldbench.errors import InputError
from fieldbench.options import DEFAULT_SEED, DEFAULT_TIMEOUT, Options

if TYPE_CHECKING:
    from pandas import DataFrame

Names = str | Iterable[str] | None
File = str | os.PathLike[str]
Files = File | Iterable[File] | None


def run(
    field: int | str | Iterable[int | str] | None = None,
    op: Names = None,
    *,
    curve: Files = None,
    suite: Names = None,
    impl: Names = None,
    with_: Files = None,
    cflags: Names = None,
    platform: Names = None,
    cc: Names = None,
    mode: Names = None,
    metric: Literal["time", "instructions", "operations"] = "time",
    timer: Literal["worker", "hyperfine"] = "worker",
    budget: float | None = None,
    cpu: int | None = None,
    vectors: Files = None,
    seed: int = DEFAULT_SEED,
    effort: float = 1.0,
    timeout: float = DEFAULT_TIMEOUT,
    label: str = "",
    config: File | None = None,
    constant_time: bool = False,
    prove: bool = False,
    **others: Never,
) -> "DataFrame":
    """Checks and times, like `bench run`, and returns one row per cell.

    A wrong, unsupported or unavailable implementation is a row with that status; counterexamples
    also go to standard error. Where an option of the command can be repeated, its keyword takes
    one value or a list.

    Args:
        field: A name, a prime or a polynomial, as in "p256", 2**127 - 1 or "x^47+x^5+1".
        op: By default mul, sqr and inv in a field, and pmul on a curve.
        curve: A name, or a file of parameters.
        suite: A named set of fields, curves and operations.
        impl: LIBRARY, LIBRARY/VARIANT, a glob, or "all".
        with_: A C or C++ file or an adapter folder to add, as PATH or NAME=PATH.
        cflags: The compiler flags for `with_`, as a list or as a shell would split them.
        platform: By default "native".
        cc: A compiler with its flags, as in "clang -Os". Each is a platform.
        mode: "latency" or "throughput"; by default both.
        metric: What is measured.
        timer: The clock that is read.
        budget: The total timing effort, in seconds.
        cpu: The core to run on; by default a quiet, fast one.
        vectors: A file of known answers to check as well.
        seed: Chooses the operands.
        effort: Scales the number of cases that are checked.
        timeout: The wait for one answer from a worker, in seconds.
        label: The machine's name in the rows; by default its CPU.
        config: A file of your own names; by default fieldbench.toml.
        constant_time: Also runs the leak test, and fills the column `leak_test`.
        prove: Also proves add, sub, mul and sqr, and fills the column `proof`.

    Raises:
        InputError: A keyword is unknown, or its value is bad.
    """
    return _rows(locals(), check_only=False)


def check(
    field: int | str | Iterable[int | str] | None = None,
    op: Names = None,
    *,
    curve: Files = None,
    suite: Names = None,
    impl: Names = None,
    with_: Files = None,
    cflags: Names = None,
    platform: Names = None,
    cc: Names = None,
    vectors: Files = None,
    seed: int = DEFAULT_SEED,
    effort: float = 1.0,
    timeout: float = DEFAULT_TIMEOUT,
    label: str = "",
    config: File | None = None,
    constant_time: bool = False,
    prove: bool = False,
    **others: Never,
) -> "DataFrame":
    """Checks like `run`, and returns rows without figures, by default of all that is offered.

    The keywords mean what they do for `run`. With `constant_time=True` it also runs the leak test,
    and fills the column `leak_test`. With `prove=True` it is `bench prove`.
    """
    return _rows(locals(), check_only=True)


def load(path: File) -> "DataFrame":
    """Returns the rows of a saved CSV file, as `run` returned them."""
    from fieldbench import store

    return store.load(path)


def save(rows: "DataFrame", path: File, *, format: str | None = None) -> None:
    """Writes the rows as `--out` does: in `format`, or else in the one that the ending names.

    A CSV file is what `load` and the commands read. Columns that were added to the frame are kept.
    """
    from fieldbench import files, report
    from fieldbench.store.frame import savable

    files.write_atomically(
        path, report.file_content(savable(rows), format or report.format_of(path))
    )


def _rows(keywords: dict[str, Any], check_only: bool) -> "DataFrame":
    from fieldbench.runs.observer import Observer
    from fieldbench.runs.plan import make_plan
    from fieldbench.runs.run import run_plan
    from fieldbench.store import to_frame

    class Printer(Observer):
        def finding(self, text: str) -> None:
            print(text, file=sys.stderr)

    given = {key: value for key, value in keywords.items() if key != "others"} | keywords["others"]
    _require_known(given)
    subjects = run_plan(make_plan(Options.of(**given), check_only=check_only), Printer())
    return to_frame([row for rows in subjects for row in rows])


def _require_known(keywords: Iterable[str]) -> None:
    from fieldbench.catalog.names import unknown

    for key in keywords:
        if key in ("out", "format", "baseline"):
            raise InputError(
                f"unknown keyword {key!r}. Give the rows to fieldbench.save, or to "
                "fieldbench.report.render, which takes a format and a baseline."
            )
        if key not in Options.__dataclass_fields__:
            raise unknown("keyword", key, Options.__dataclass_fields__, "See help(fieldbench.run).")
