"""Gives `ci` and `compare` their common rules, summary and exit status."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fieldbench.cli import EXIT_FINDING
from fieldbench.errors import InputError

if TYPE_CHECKING:
    from fieldbench.gate.change import Comparison, Rules


threshold = click.option(
    "--threshold",
    metavar="PERCENT",
    help="The slowdown that counts.  [default: 3 for time, 0 for instructions]",
)


def judging(command: Any) -> Any:
    accept = click.option(
        "--accept",
        multiple=True,
        metavar="GLOB",
        help="Cells that may be slower or gone, as in 'p256/inv/*'.",
    )
    format_ = click.option(
        "--format",
        "format_",
        type=click.Choice(("md", "json"), case_sensitive=False),
        default="md",
        show_default=True,
    )
    return threshold(accept(format_(command)))


def rules_of(threshold: str | None, accept: tuple[str, ...]) -> "Rules":
    from fieldbench.gate.change import Rules

    try:
        percent = None if threshold is None else float(threshold.removesuffix("%"))
    except ValueError:
        raise InputError(f"--threshold {threshold!r} is no percentage, such as 5 or 5%.") from None
    return Rules(percent, tuple(p.strip() for text in accept for p in text.split(",") if p.strip()))


def conclude(comparison: "Comparison", format_: str) -> int:
    from fieldbench.report import changes

    summary = changes.markdown(comparison)
    click.echo(summary if format_ == "md" else changes.as_json(comparison), nl=False)
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(path).open("a", encoding="utf-8") as file:
                file.write(f"\n{summary}")
        except OSError as error:  # the verdict matters more
            click.echo(f"warning: cannot append to {path}: {error.strerror}", err=True)
    if comparison.failed:
        return EXIT_FINDING
    if not (comparison.judged or comparison.only_new):
        raise InputError(f"no cell could be judged. {comparison.advice}")
    return 0
