"""Describes a platform, which says how code is compiled and how it is run."""

import re
import shlex
from collections.abc import Sequence
from pathlib import PurePath
from typing import Annotated, Literal

from msgspec import Meta

from fieldbench.catalog.toml import Schema
from fieldbench.errors import InputError

_COMPILER = re.compile(r"(?<![a-z])(gcc|clang|cc|icx)(?=(-[0-9.]+)?$)")
_FOR_CXX = {"gcc": "g++", "clang": "clang++", "cc": "c++", "icx": "icpx"}

# ssh hands a destination to the commands of its config, so nothing here may mean more to a shell.
_DESTINATION = re.compile(r"\w[\w.@:/%+\[\]-]*")


class Platform(Schema, frozen=True, kw_only=True):
    """A platform says how code is built and run. docs/platforms.md explains its keys."""

    name: str = ""  # its key in the config
    description: str = ""
    cc: tuple[str, ...] = ()  # the first of these that is installed
    cxx: tuple[str, ...] = ()
    cflags: tuple[str, ...] = ("-O2",)
    link: tuple[str, ...] = ()
    portable: bool = False  # whether generated code does without assembly and intrinsics
    word_bits: Literal[32, 64] | None = None  # of generated code; by default a pointer's
    features: tuple[str, ...] | None = None  # by default those that the CPU reports
    launcher: tuple[str, ...] = ()  # goes before the worker's command
    emulated: bool = False  # for an emulator other than QEMU
    simulator: Literal["", "mips32", "mips32-ise"] = ""
    single_step: bool = False  # whether to count on this CPU even if QEMU could
    qemu_log: bool = False  # whether to count from QEMU's log even if it loads our plugin
    sysroot: str = ""  # where its libraries are
    libraries: tuple[str, ...] | None = None  # those that run without being named; by default all
    effort: Annotated[float, Meta(gt=0, le=1)] = 1.0  # scales the check
    device: Literal["", "cuda"] = ""  # with one, cc and cxx compile only the host's side
    device_flags: tuple[str, ...] = ()
    install: str = ""  # the command that installs its tools
    host: str = ""  # the ssh destination of a board that runs the code
    core: Annotated[int, Meta(ge=0)] | None = None  # on the board; by default a fast one
    folder: str = ""  # on the board, for its copies of the workers

    def __post_init__(self) -> None:
        if not self.host:
            if not self.cc:
                raise ValueError("lacks `cc`")
            if self.core is not None or self.folder:
                raise ValueError("`core` and `folder` are for a board. Give it a `host`")
        elif not _DESTINATION.fullmatch(self.host) or "@-" in self.host or "/-" in self.host:
            raise ValueError(
                f'host = {self.host!r} is no ssh destination, such as "me@pi.local". '
                "Put options and unusual names in ~/.ssh/config"
            )
        elif self.launcher or self.emulated or self.simulator or self.device:
            raise ValueError("`host` goes with none of launcher, emulated, simulator and device")
        elif depends_on_cpu([*self.cflags, *self.link]):
            raise ValueError("`=native` in a flag means this machine's CPU. Name the board's")
        elif "\0" in self.folder:
            raise ValueError("`folder` holds a null character")

    @property
    def under_qemu(self) -> bool:
        return bool(self.launcher) and PurePath(self.launcher[0]).name.startswith("qemu-")

    @property
    def is_timed(self) -> bool:
        """Returns whether code is timed here, which it is not under an emulator."""
        return not (self.emulated or self.under_qemu or self.simulator)

    @property
    def is_this_cpu(self) -> bool:
        return self.is_timed and not (self.device or self.host)

    @property
    def advice(self) -> str:
        if not self.install and self.name.split()[:1] == list(self.cc):  # as given to --cc
            return "Check the compiler's name and its flags."
        return f"Install it: {self.install}" if self.install else "Install it."

    def takes(self, library: str) -> bool:
        return self.libraries is None or library.casefold() in map(str.casefold, self.libraries)


def depends_on_cpu(flags: Sequence[str]) -> bool:
    """Returns whether the compiler is told to look at the CPU that it runs on."""
    return any(flag.endswith("=native") or "=native+" in flag for flag in flags)


def starts_with_compiler(text: str) -> bool:
    """Returns whether the text opens like `gcc-13` or `/opt/bin/clang`, not `native-gcc`."""
    return any(_COMPILER.match(PurePath(word).name) for word in text.split()[:1])


def compiler_platform(command: str) -> Platform:
    """Returns this machine with a compiler and its flags, which are also the platform's name.

    Libraries come already compiled, so they run there only if they are named.
    """
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"--cc {command}: {str(error).lower()}.") from None
    if not words or words[0].startswith("-"):
        raise InputError(f"--cc {command!r} names no compiler. Write it like --cc 'clang -O3'.")
    cc, *flags = words
    if flags and not flags[0].startswith(("-", "@")):
        raise InputError(
            f"--cc {command!r} must be one program and its flags. Repeat --cc for each compiler, "
            "and leave out a launcher such as ccache, or put it in a script."
        )
    cxx, is_known = _COMPILER.subn(lambda match: _FOR_CXX[match[1]], cc)
    optimises = any(flag.startswith("-O") for flag in flags)
    return Platform(
        name=shlex.join(words),
        cc=(cc,),
        cxx=(cxx,) if is_known else (),
        cflags=tuple(flags) if optimises else (*flags, "-O2"),
        libraries=("fieldgen",),
    )
