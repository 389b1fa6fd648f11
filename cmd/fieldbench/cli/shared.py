"""The options that several subcommands take."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from fieldbench.options import DEFAULT_SEED, DEFAULT_TIMEOUT
from fieldbench.report import EXPORTS, FORMATS, format_of

F = TypeVar("F", bound=Callable[..., Any])
Decorator = Callable[[F], F]


def together(*decorators: Decorator[Any]) -> Decorator[Any]:
    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def _names(flag: str, metavar: str, help: str) -> Decorator[Any]:
    return click.option(flag, multiple=True, metavar=metavar, help=help)


def out(metavar: str, help: str) -> Decorator[Any]:
    """Returns the option --out, where `-` means standard output, as leaving it out does."""

    def unless_dash(_: click.Context, __: click.Parameter, text: str | None) -> Path | None:
        return None if text in (None, "-") else Path(str(text))

    path = click.Path(readable=False)
    return click.option("--out", type=path, callback=unless_dash, metavar=metavar, help=help)


def format_of_file(out: Path, format_: str | None) -> str:
    """Returns the format that the file's ending names, or else the one that --format asks for."""
    context = click.get_current_context(silent=True)
    source = context.get_parameter_source("format_") if context else None
    asked = format_ if source is click.core.ParameterSource.COMMANDLINE else None
    chosen = format_of(out, asked)
    if chosen == "json" and asked in EXPORTS:
        advice = f"For {asked} in the file, redirect standard output, or choose another ending."
        click.echo(f"warning: {out} gets the rows as json, by its ending. {advice}", err=True)
    return chosen


config = click.option(
    "--config",
    metavar="FILE",
    help="Your own fields, curves and so on.  [default: fieldbench.toml]",
)

with_ = click.option(
    "--with",
    "with_",
    multiple=True,
    metavar="[NAME=]PATH",
    help="Add a C or C++ file, or an adapter folder.",
)

selection = together(
    _names("--field", "NAME,...", "A name, a prime (2^127-735) or a polynomial (x^47+x^5+1)."),
    _names("--curve", "NAME,...", "See `bench list curves`; or a PEM, DER or JSON file."),
    _names("--op", "NAME,...", "See `bench list ops`."),
    _names("--suite", "NAME,...", "A named set of fields, curves and operations."),
    _names("--impl", "PATTERN,...", "LIBRARY, LIBRARY/VARIANT, a glob, or all."),
    _names("--platform", "NAME,...", "See `bench list platforms`.  [default: native]"),
    _names("--cc", "'CC FLAGS'", "A compiler with its flags, as a platform. Repeatable."),
    with_,
    click.option("--cflags", default="", metavar="FLAGS", help="Compiler flags for --with."),
    config,
)

effort = together(
    click.option("--seed", default=DEFAULT_SEED, show_default=True, help="Chooses the operands."),
    click.option("--effort", default=1.0, show_default=True, help="Scales the number of cases."),
    click.option(
        "--timeout",
        default=DEFAULT_TIMEOUT,
        show_default=True,
        metavar="SECONDS",
        help="The wait for one answer from a worker.",
    ),
    click.option("--label", default="", help="The machine's name in the rows.  [default: its CPU]"),
)

checking = together(
    _names("--vectors", "FILE", "Also check these known answers: CSV, CAVP, or Wycheproof's JSON."),
    effort,
)

timing = together(
    _names("--mode", "NAME,...", "latency or throughput.  [default: both]"),
    click.option(
        "--metric",
        default="time",
        show_default=True,
        help="time or instructions; for run, also operations.",
    ),
    click.option("--budget", type=float, metavar="SECONDS", help="Total timing effort."),
    click.option("--cpu", type=int, help="The core to run on.  [default: a quiet, fast one]"),
)

output = together(
    click.option(
        "--format",
        "format_",
        type=click.Choice(FORMATS, case_sensitive=False),
        default="table",
        show_default=True,
    ),
    out("FILE", "Also write the result here, in the format of its ending, or else of --format."),
)
