"""Holds the outcome of the leak test for one operation."""

from typing import Literal

from msgspec import Struct

from fieldbench.machine.trace import Leak


class LeakVerdict(Struct, frozen=True):
    outcome: Literal["passed", "leaks", "untested"]
    reason: str = ""  # why it is untested
    leaks: tuple[Leak, ...] = ()
    public_results: tuple[str, ...] = ()  # the functions whose results were taken as public
    advice: str = ""  # what to do, if it is untested only for want of a tool


def untested(reason: str, advice: str = "") -> LeakVerdict:
    return LeakVerdict("untested", reason, advice=advice)
