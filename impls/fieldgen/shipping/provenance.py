"""Quotes a command so that a shell reads it back, and a C compiler sees only a comment."""

import os
import re
import shlex
from collections.abc import Sequence

# The places inside /*, */ and the ?? of a trigraph. The shell's quoting always encloses them.
_SEAM = re.compile(r"(?<=/)(?=\*)|(?<=\*)(?=/)|(?<=\?)(?=\?)")


def _visible(character: str) -> str:
    if character.isprintable():
        return character
    escapes = "".join(f"\\x{byte:02x}" for byte in os.fsencode(character))
    return f"'$'{escapes}''"


def quoted(command: Sequence[str]) -> str:
    """Returns one line, in which an empty quotation splits whatever C would act on."""
    return _SEAM.sub("''", "".join(map(_visible, shlex.join(command))))
