"""Defines `bench prove`."""

from pathlib import Path
from typing import Any

import click

from fieldbench.cli import shared
from fieldbench.cli.results import carry_out
from fieldbench.options import Options


@click.command("prove")
@shared.selection
@shared.checking
@shared.output
def command(format_: str, out: Path | None, **given: Any) -> int:
    """Prove add, sub, mul and sqr right, from their x86-64 machine code.

    Each is checked first, and is then proved, refuted or open. The exit status is 0 only if all of
    those that were chosen are proved. Other operations are out of scope, and only checked.
    """
    return carry_out(Options.of(**given, prove=True), True, format_, out)
