"""Tells a lack of disk space, descriptors or memory from a fault in the code that is built."""

import errno
import os
import re
import shutil
from pathlib import Path

_ADVICE = {
    errno.ENOSPC: "Make room there; `bench cache clean` empties the cache.",
    errno.EDQUOT: "Make room there; `bench cache clean` empties the cache.",
    errno.EMFILE: "Raise the limit with `ulimit -n 1024`.",
    errno.ENFILE: "The whole system is at its limit: close other programs.",
    errno.ENOMEM: "Close other programs, or raise `ulimit -v`.",
    errno.EAGAIN: "There may be too many processes: see `ulimit -u`.",
}
_OF_SPACE = (errno.ENOSPC, errno.EDQUOT)


def advice(error: OSError) -> str:
    """Returns what to do about a shortage, or "" if the error is none."""
    return _ADVICE.get(error.errno or 0, "")


def raise_if_reported(output: str, written_in: Path) -> None:
    """Raises OSError if a failed tool's output blames a shortage.

    Tools seldom say which disk is full, so it is the fuller of their output's and the temporary
    folder's.
    """
    for number in (*_OF_SPACE, errno.EMFILE, errno.ENFILE):
        cause = os.strerror(number)
        # The assembler quotes the cause, Go writes it in lower case, and Rust adds its number.
        if re.search(rf"(?im): '?{cause}['.]?( \(os error \d+\))?$", output):
            folders = str(written_in), os.environ.get("TMPDIR") or "/tmp"
            fuller = min(filter(os.path.isdir, folders), key=lambda f: shutil.disk_usage(f).free)
            raise OSError(number, cause, str(fuller) if number in _OF_SPACE else None)
