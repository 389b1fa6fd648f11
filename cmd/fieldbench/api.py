"""The Python API. Everything heavy is imported on first use, to keep the command's start quick."""

import os
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pandas import DataFrame


def run(field: Any = None, op: Any = None, **options: Any) -> "DataFrame":
    """Checks and times, like `bench run`, and returns one row per cell.

    The keywords are the command's options: `curve`, `impl`, `with_`, `suite`, `platform`, `mode`,
    `metric`, `timer`, `vectors`, `cflags`, `config`, `cpu`, `label`, `seed`, `budget`, `timeout`
    and `effort`. Those that can be repeated take a list too. Bad input raises InputError. A wrong,
    unsupported or unavailable implementation is a row with that status; counterexamples also go to
    standard error.
    """
    return _rows(False, field=field, op=op, **options)


def check(field: Any = None, op: Any = None, **options: Any) -> "DataFrame":
    """Checks like `run`, and returns rows without figures, by default of all that is offered.

    With `constant_time=True` it also runs the leak test, and fills the column `leak_test`.
    """
    return _rows(True, field=field, op=op, **options)


def load(path: str | os.PathLike[str]) -> "DataFrame":
    """Returns the rows of a saved CSV file, as `run` returned them."""
    from fieldbench import store

    return store.load(path)


def _rows(check_only: bool, **options: Any) -> "DataFrame":
    from fieldbench.options import Options
    from fieldbench.runs.observer import Observer
    from fieldbench.runs.plan import make_plan
    from fieldbench.runs.run import run_plan
    from fieldbench.store import to_frame

    class Printer(Observer):
        def finding(self, text: str) -> None:
            print(text, file=sys.stderr)

    subjects = run_plan(make_plan(Options.of(**options), check_only=check_only), Printer())
    return to_frame([row for rows in subjects for row in rows])
