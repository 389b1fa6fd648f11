"""Runs hyperfine, and reads its JSON in the layout of 1.x or the schema of 2.0."""

import json
import shlex
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from fieldbench.errors import InputError
from fieldbench.toolchain import process

SCHEMA_VERSION = 2


class CommandFailedError(Exception):
    """A command that hyperfine ran did not exit with 0."""


def require() -> None:
    if not shutil.which("hyperfine"):
        raise InputError("hyperfine is not on PATH. Install it: sudo apt install hyperfine")


def wall_times(commands: Sequence[Sequence[str]], runs: int, cwd: Path) -> list[list[float]]:
    """Returns the seconds of each run of each command."""
    with tempfile.TemporaryDirectory() as scratch:
        export = Path(scratch) / "times.json"
        options = ["--shell=none", "--style=none", "--ignore-failure", f"--runs={runs}"]
        options += [f"--export-json={export}"]
        done = process.run(["hyperfine", *options, *map(shlex.join, commands)], cwd=cwd)
        if done.returncode or not export.exists():
            raise InputError(f"hyperfine failed; it must be 1.15 or later.\n{done.stderr}".strip())
        return read_export(export.read_text())


def read_export(text: str) -> list[list[float]]:
    try:
        document = json.loads(text)
        version = document.get("schema_version")
        if version not in (None, SCHEMA_VERSION):
            raise InputError(f"hyperfine wrote schema {version}, which is new. Upgrade fieldbench.")
        results = document["results"]
        if version is None:
            times = [list(map(float, result["times"])) for result in results]
            codes = [code for result in results for code in result["exit_codes"]]
        else:
            runs = [result["measurements"] for result in results]
            times = [[_seconds(**run["time_wall_clock"]) for run in own] for own in runs]
            codes = [run["exit_code"] for own in runs for run in own]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(
            f"hyperfine's export cannot be read ({error!r}). Use 1.15 to 2.0."
        ) from None
    if any(code != 0 for code in codes):
        raise CommandFailedError
    return times


def _seconds(value: float, unit: str, **_: object) -> float:
    if unit != "second":
        raise ValueError(f"a time in {unit}")
    return float(value)
