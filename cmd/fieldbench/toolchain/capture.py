"""Collects what a child prints, in bounded memory."""

import os
from contextlib import suppress
from typing import IO

MAX_BYTES = 1 << 20

_GAP = b"\n...\n"
_READ_BYTES = 1 << 16


class Capture:
    """Holds what has come through a pipe. Past `most` bytes, it keeps the start and the end."""

    def __init__(self, pipe: IO[bytes], most: int | None = MAX_BYTES) -> None:
        self.descriptor, self.is_open = pipe.fileno(), True
        self._data, self._most = bytearray(), most
        os.set_blocking(self.descriptor, False)

    def read(self) -> None:
        """Takes in what is waiting, and returns even if the writer never pauses."""
        with suppress(BlockingIOError):
            for _ in range(MAX_BYTES // _READ_BYTES):
                if not (data := os.read(self.descriptor, _READ_BYTES)):
                    self.is_open = False
                    break
                self._data += data
        if self._most and len(self._data) > self._most:
            self._data[self._most // 2 : len(_GAP) - self._most // 2] = _GAP

    @property
    def text(self) -> str:
        return self._data.decode(errors="replace")
