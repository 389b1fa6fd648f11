"""Defines the key that identifies a row from one run to the next."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from fieldbench.store.row import Row


class CellKey(NamedTuple):
    """This is a row's key without its machine."""

    platform: str
    field: str
    curve: str
    op: str
    mode: str
    impl: str

    @classmethod
    def of(cls, row: Row) -> "CellKey":
        return cls(row.platform, row.field, row.curve, row.op, row.mode, row.impl)

    @property
    def name(self) -> str:
        """Returns a name such as `p256/mul/latency/gmp/mpn`, led by any platform but `native`."""
        platform = "" if self.platform == "native" else self.platform
        parts = (platform, self.curve or self.field, self.op, self.mode, self.impl)
        return "/".join(filter(None, parts))


def typed_fields(rows: Iterable[Row]) -> dict[str, str]:
    """Returns how each field was first typed, where that is not its name."""
    return {row.field: row.field_as_typed for row in reversed(list(rows)) if row.field_as_typed}


def as_typed(cell: str, typed: Mapping[str, str]) -> str:
    """Returns a cell's name with its field spelt as `typed_fields` has it."""
    return "/".join(typed.get(part, part) for part in cell.split("/"))
