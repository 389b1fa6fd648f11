"""Sets up standard output and error so that a reader who leaves does not end or fail a run."""

import io
import os
import sys
from typing import Any, TextIO


class _Stream(io.FileIO):
    """Discards what is written once a write has failed. Only a closed pipe is no error."""

    _is_lost = False

    def write(self, data: Any, /) -> int:
        if not self._is_lost:
            try:
                return super().write(data)
            except OSError as error:
                self._is_lost = True
                if not isinstance(error, BrokenPipeError):
                    raise OSError(error.errno, error.strerror, self.name) from None
        return len(data)


def _reopened(stream: TextIO | None, name: str, encoding: str, errors: str) -> TextIO:
    """Returns the stream as a `_Stream`. One that was closed, as by `>&-`, discards everything."""
    raw = _Stream(stream.fileno(), "w", closefd=False) if stream else _Stream(os.devnull, "w")
    raw.name = name
    return io.TextIOWrapper(io.BufferedWriter(raw), encoding, errors, line_buffering=True)


def set_up() -> None:
    encoding = sys.stderr.encoding if sys.stderr else "utf-8"
    # Tables hold ± and µ, whatever the locale.
    sys.stdout = _reopened(sys.stdout, "standard output", "utf-8", "replace")
    sys.stderr = _reopened(sys.stderr, "standard error", encoding, "backslashreplace")
