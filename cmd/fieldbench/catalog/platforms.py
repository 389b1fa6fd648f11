"""Describes a platform, which says how code is compiled and how it is run."""

from pathlib import PurePath
from typing import Annotated, Literal

from msgspec import Meta

from fieldbench.catalog.toml import Schema


class Platform(Schema, frozen=True, kw_only=True):
    """A platform says how code is built and run. docs/platforms.md explains its keys."""

    name: str = ""  # its key in the config
    description: str = ""
    cc: Annotated[tuple[str, ...], Meta(min_length=1)]  # the first of these that is installed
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

    @property
    def under_qemu(self) -> bool:
        return bool(self.launcher) and PurePath(self.launcher[0]).name.startswith("qemu-")

    @property
    def is_timed(self) -> bool:
        """Returns whether code is timed here, which it is not under an emulator."""
        return not (self.emulated or self.under_qemu or self.simulator)

    @property
    def is_this_cpu(self) -> bool:
        return self.is_timed and not self.device

    @property
    def advice(self) -> str:
        return f"Install it: {self.install}" if self.install else "Install it."

    def takes(self, library: str) -> bool:
        return self.libraries is None or library.casefold() in map(str.casefold, self.libraries)
