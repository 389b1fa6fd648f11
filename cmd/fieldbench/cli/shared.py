"""The options that several subcommands take."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from fieldbench.options import DEFAULT_SEED, DEFAULT_TIMEOUT
from fieldbench.report import FORMATS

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
    _names("--curve", "NAME,...", "See `bench list curves`."),
    _names("--op", "NAME,...", "See `bench list ops`."),
    _names("--suite", "NAME,...", "A named set of fields, curves and operations."),
    _names("--impl", "PATTERN,...", "LIBRARY, LIBRARY/VARIANT, a glob, or all."),
    _names("--platform", "NAME,...", "See `bench list platforms`.  [default: native]"),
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
    _names("--vectors", "FILE", "Also check the known answers in this CSV file."), effort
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
    click.option(
        "--out",
        type=click.Path(path_type=Path, readable=False),
        metavar="FILE",
        help="Also write the result here, in the format that its ending names.",
    ),
)
