"""Scalars named by their distance from a multiple of the order n, as in `1,n-1,n-2`."""

import re
from typing import NamedTuple

from fieldbench.catalog.names import shorten
from fieldbench.errors import InputError
from fieldbench.oracle.subgroup import CLEARANCE

MOST_NAMED = 32

_NUMBER = "0x[0-9a-f]{1,99}|[0-9]{1,99}"
_NAME = re.compile(
    rf"(?P<plain>{_NUMBER})"
    rf"|((?P<times>[1-9][0-9]?)( ?\* ?)?)?n ?((?P<sign>[+-]) ?(?P<gap>{_NUMBER}))?"
)


class NamedScalar(NamedTuple):
    """The scalar `times` n + `offset`."""

    times: int
    offset: int

    def value(self, order: int) -> int | None:
        """Returns None if it takes an order that is unknown, which is given as 0."""
        return None if self.times and not order else self.times * order + self.offset

    def __str__(self) -> str:
        multiple = f"{self.times}n" if self.times > 1 else "n"
        return multiple + f"{self.offset:+}" * bool(self.offset) if self.times else f"{self.offset}"


def name_of(k: int, order: int) -> NamedScalar | None:
    """Returns the name of a scalar, if it is near enough to a multiple of the order to have one."""
    times = (k + order // 2) // order if order else 0
    named = NamedScalar(times, k - times * order)
    return named if abs(named.offset) < CLEARANCE and times < 100 else None


def parse_scalar_names(text: str) -> list[NamedScalar]:
    """Returns the distinct scalars of a list that commas separate."""
    # A minus sign or a dash may have been pasted from a paper.
    words = (" ".join(word.split()) for word in re.sub("[−–]", "-", text).lower().split(","))
    named = list(dict.fromkeys(_parse(word) for word in words if word))
    if len(named) > MOST_NAMED:
        raise InputError(f"excluded_scalars names {len(named)} scalars; the limit is {MOST_NAMED}.")
    return named


def _parse(word: str) -> NamedScalar:
    if not (match := _NAME.fullmatch(word)):
        raise InputError(
            f"excluded_scalars: cannot read {shorten(word)!r}. Write whole numbers, or distances "
            "from the order n, with commas between them: 1,n-1,n-2."
        )
    digits = match["plain"] or match["gap"] or "0"
    offset = int(digits, 16 if "x" in digits else 10)
    if offset >= CLEARANCE:
        raise InputError(
            f"excluded_scalars: {shorten(word)} is 2^32 or more from 0 and from the order. "
            "Write a scalar next to the order n as n-1 or n+1; others cannot be excluded."
        )
    times = 0 if match["plain"] else int(match["times"] or 1)
    return NamedScalar(times, -offset if match["sign"] == "-" else offset)
