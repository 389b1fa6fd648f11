"""Platforms: how code is compiled, and how it is run."""

from fieldbench.catalog.toml import Schema


class Platform(Schema, frozen=True, kw_only=True):
    name: str = ""  # its key in the config
    description: str = ""
    cc: tuple[str, ...]  # the first of these that is installed
    cxx: tuple[str, ...] = ()
    cflags: tuple[str, ...] = ("-O2",)
    link: tuple[str, ...] = ()
    portable: bool = False  # whether generated code does without assembly and intrinsics
    install: str = ""  # the command that installs its tools
