"""Defines what the tracer is asked, and what it reports of one `follow` request."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

FORBIDDEN = "cannot trace the worker"  # The tracer prints this where ptrace is not allowed.

LeakKind = Literal["branch", "address", "division"]


class Settings(Struct, frozen=True, kw_only=True):
    report: str  # the file that gets the trace of the latest request
    limit: int  # of work, in which an instruction counts 1 and a stop of the worker 25
    limit_after_a_leak: int  # of the further work that goes into looking for others
    public_results: tuple[str, ...] = ()
    listing: bool = False  # whether to list the instructions, and not to follow secrets


class Site(Struct, frozen=True):
    """One instruction of a program or a library."""

    file: str  # empty for code that was generated at run time
    address: int  # as the file's symbols count
    text: str


class Leak(Struct, frozen=True):
    kind: LeakKind
    site: Site


class Class(StrEnum):
    MULTIPLICATIONS = "multiplications"
    DIVISIONS = "divisions"
    CARRIES = "additions with carry"
    LOADS = "loads"
    STORES = "stores"
    STACK = "stack traffic"
    BRANCHES = "branches"
    CALLS = "calls"


class Executed(Struct, frozen=True):
    site: Site
    count: int
    classes: tuple[Class, ...]


class Trace(Struct, frozen=True, kw_only=True):
    leaks: tuple[Leak, ...] = ()
    gave_up: str = ""  # why the call was not followed to its end
    public_results: tuple[str, ...] = ()  # the functions whose secret result was made public
    executed: tuple[Executed, ...] = ()  # in the order of their first execution
    path: tuple[int, ...] = ()  # indices into those, as they were executed; empty for a long call


class CannotFollowError(Exception):
    """The secret could be lost from here on. The message completes "it is untested, since"."""
