"""The command. Each subcommand is a module with a click command named `command`."""

import gc
import math
import os
import signal
import sys
import time
import warnings
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from fieldbench.cli import streams
from fieldbench.errors import InputError
from fieldbench.toolchain import shortages

SUBCOMMANDS = (
    "run",
    "check",
    "prove",
    "inspect",
    "list",
    "doctor",
    "new",
    "gen",
    "tables",
    "claims",
    "report",
    "compare",
    "ci",
    "history",
    "cache",
)
EXIT_FINDING, EXIT_INPUT, EXIT_INTERRUPTED = 1, 2, 130
_GRACE_SECONDS = 2


class _Bench(click.Group):
    """Loads a subcommand only when it is used, and takes bare options as those of `run`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUBCOMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in SUBCOMMANDS:
            from fieldbench.catalog.names import unknown

            raise unknown("command", cmd_name, SUBCOMMANDS, "See `bench --help`.")
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0].startswith("-") and args[0] not in ("-h", "--help", "--version"):
            args = ["run", *args]
        return super().parse_args(ctx, args or ["--help"])


@click.group(
    cls=_Bench,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit status: 0 all is well; 1 a wrong result, crash, hang or regression; 2 bad input.",
)
@click.version_option(package_name="fieldbench", prog_name="fieldbench")
def bench() -> None:
    """Checks and times finite-field and curve arithmetic: ours, other libraries' and yours.

    \b
      bench --field p192 --op mul
      bench --field p192,b163 --op mul,sqr,inv
      bench --curve P-256 --op pmul
      bench --field p256 --with mine.c

    `run` is the default command; `bench run --help` lists its options.
    """


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    click.echo(f"warning: {message}", err=True)


class _Interrupter:
    """Raises KeyboardInterrupt on a signal, but not while the last one's rows are being saved.

    A closing terminal and `timeout` each send their signal twice.
    """

    def __init__(self) -> None:
        self._last = -math.inf

    def __call__(self, *_: object) -> None:
        if time.monotonic() - self._last > _GRACE_SECONDS:
            self._last = time.monotonic()
            raise KeyboardInterrupt


def main() -> None:
    gc.set_threshold(100_000)  # Imports and cases make many objects, and hardly any garbage.
    warnings.showwarning = _show_warning
    streams.set_up()
    interrupt = _Interrupter()
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) != signal.SIG_IGN:  # as under nohup
            signal.signal(ending, interrupt)
    sys.exit(_status())


def _status() -> int:
    try:
        return int(bench.main(prog_name="bench", standalone_mode=False) or 0)
    except InputError as error:
        message = str(error)
    except click.ClickException as error:
        message = error.format_message()
    except (click.Abort, KeyboardInterrupt):
        return EXIT_INTERRUPTED
    except OSError as error:  # a full disk, too many open files
        place = f"{Path(os.fsdecode(error.filename))}: " if error.filename else ""
        message = f"{place}{error.strerror or error}. {shortages.advice(error)}".strip()
    with suppress(OSError):  # The status must not depend on whether this can be said.
        click.echo(f"error: {message}", err=True)
    return EXIT_INPUT
