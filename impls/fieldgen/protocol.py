"""Defines the generator's answers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Preset:
    """A preset is a variant that is listed by name.

    It is left out of runs that have none of the operations in `differs`; empty means all.
    """

    name: str
    description: str
    default: bool = False
    differs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Source:
    """A source is one C file that fulfils fieldbench.h, with its labels in `bench_labels`.

    On a curve, `field` names the variant that generates the same field alone.
    """

    text: str
    cflags: tuple[str, ...] = ()
    link: tuple[str, ...] = ()
    inline: bool = False
    field: str = ""
