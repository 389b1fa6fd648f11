"""Defines the types of a function's parameters."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Type:
    """A `number` holds the words of one number, and a `record` several numbers or other records.

    These two and an `array` are passed by address. `members` are the field elements of a record
    that a formula reads or writes, in their order.
    """

    name: str
    members: tuple[str, ...] = ()
    kind: Literal["number", "record", "array", "scalar"] = "record"


ELEMENT = Type("fe", kind="number")
WIDE_VALUE = Type("wide", kind="number")  # an unreduced product, or a sum of such
WORDS = Type("word", kind="array")
BYTES = Type("byte", kind="array")
ONE_WORD = Type("word", kind="scalar")
FLAG = Type("flag", kind="scalar")  # 0 or 1
COUNT = Type("count", kind="scalar")
UINT32 = Type("uint32", kind="scalar")
