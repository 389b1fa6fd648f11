"""Records which bytes of the registers and of memory depend on a secret."""

from fieldbench.machine.trace import LeakKind
from fieldbench.machine.tracee import ZERO

# A general register's slot is its place among the tracee's registers. These slots come after them.
VECTORS = ZERO + 1
MASKS = VECTORS + 32
X87 = MASKS + 8  # All x87 and MMX registers share it, and once it is secret it stays so.

_LINE = 64


class Shadow:
    """Each number has a bit for every byte, or in the slot of the flags for every flag."""

    def __init__(self) -> None:
        self.registers = [0] * (X87 + 1)
        self._lines: dict[int, int] = {}
        self.leaks: dict[tuple[int, LeakKind], None] = {}  # by address, in the order found

    def clear(self) -> None:
        self.registers[:] = [0] * len(self.registers)
        self._lines.clear()
        self.leaks.clear()

    def load(self, address: int, size: int) -> int:
        offset = address & 63
        secret = self._lines.get(address - offset, 0) >> offset
        if offset + size > _LINE:
            for ahead in range(_LINE - offset, size, _LINE):
                secret |= self._lines.get(address + ahead, 0) << ahead
        return secret & ((1 << size) - 1)

    def store(self, address: int, size: int, secret: int) -> None:
        """Sets the bytes to `secret`, in which -1 stands for all of them."""
        lines, offset = self._lines, address & 63
        while offset + size > _LINE:
            part = _LINE - offset
            self.store(address, part, secret)
            address, size, secret, offset = address + part, size - part, secret >> part, 0
        span, line = ((1 << size) - 1) << offset, address - offset
        lines[line] = lines.get(line, 0) & ~span | secret << offset & span
