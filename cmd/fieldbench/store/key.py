"""What identifies a cell from one run to the next."""

from typing import NamedTuple

from fieldbench.store.row import Row


class CellKey(NamedTuple):
    """A row's key without its machine."""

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
        """As in `p256/mul/latency/gmp/mpn`. A platform other than `native` comes first."""
        platform = "" if self.platform == "native" else self.platform
        parts = (platform, self.curve or self.field, self.op, self.mode, self.impl)
        return "/".join(filter(None, parts))
