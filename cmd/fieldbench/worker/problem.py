"""What can go wrong with an implementation."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """Why a row has no figure."""

    status: str
    reason: str  # one line
    details: tuple[tuple[str, str], ...] = ()  # labelled lines: operands, expected, got
    log: str = ""  # the end of the worker's standard error
    timed: bool = False  # whether it showed only in the timed loop
