"""Has our children killed when this process ends in a way that runs none of its code.

The guardian is a shell that reads a pipe from us. Each line lists the process groups that are
alive. The pipe closes however we end, even on SIGKILL, and the guardian then kills those of the
last line. The kernel's parent-death signal would not do, since it reaches no grandchild.
"""

import os
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

_SCRIPT = "trap '' HUP INT TERM; kill -s KILL -- $(command -p tail -n 1)"


@cache
def start() -> subprocess.Popen[bytes]:
    """Returns the guardian. It has a process group of its own, so that it survives ours."""
    return subprocess.Popen(
        ["/bin/sh", "-c", _SCRIPT],
        cwd="/",
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        process_group=0,
    )


def watch(groups: Iterable[int]) -> None:
    """Replaces the process groups that are to die with us."""
    pipe = start().stdin
    assert pipe
    with suppress(BrokenPipeError):  # Someone has killed the guardian, which need not end a run.
        pipe.write(" ".join(f"-{group}" for group in groups).encode() + b"\n")


os.register_at_fork(after_in_child=start.cache_clear)
