"""Holds the outcome of an attempt to prove one operation."""

import time
from typing import Literal

from msgspec import Struct

from fieldbench.machine.trace import Site

SCOPE = ("add", "sub", "mul", "sqr")
HERE = "{here}"  # In an obligation, this stands for the instruction's place.


class ProofVerdict(Struct, frozen=True):
    outcome: Literal["proved", "refuted", "open"]
    reason: str = ""  # what was proved, or the obligation that is left
    site: Site | None = None
    witness: tuple[tuple[str, str], ...] = ()  # labelled lines: the operands, expected, got


class OpenError(Exception):
    """The proof ends here. `address` is that of the instruction at fault, or 0."""

    def __init__(self, obligation: str, address: int = 0) -> None:
        super().__init__(obligation)
        self.address = address


class OutOfTimeError(Exception):
    pass


class Deadline:
    """Counts this thread's CPU time, so that a busy machine loses no proof."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._end = seconds, time.thread_time() + seconds

    def check(self) -> None:
        if time.thread_time() > self._end:
            raise OutOfTimeError(f"the proof was not finished in {self._seconds:g} s")
