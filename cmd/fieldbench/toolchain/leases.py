"""Records which of the cache's entries running commands use, so that none of them is removed.

A process lists each entry in a file of its own, its lease, before it touches the entry. It holds a
lock on that file, which the kernel drops however the process ends. Entries are listed under a
shared lock on the whole cache and removed under an exclusive one. So an entry is either listed in
time and stays, or is gone before it is looked for and is made again.

A network file system shows the locks at once, but may hold back what another machine has written.
So a lease's name tells its machine, and nothing is removed while one of another machine runs.
"""

import fcntl
import os
import secrets
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

FOLDER = "leases"


class Lease(NamedTuple):
    file: Path
    is_running: bool
    began_ns: int
    entries: list[str]  # each is KIND/NAME

    @property
    def is_from_elsewhere(self) -> bool:
        return not self.file.stem.endswith(_machine())


def _machine() -> str:
    return f"{zlib.crc32(os.fsencode(os.uname().nodename)):08x}"


class _OwnLease:
    def __init__(self, root: Path) -> None:
        (root / FOLDER).mkdir(parents=True, exist_ok=True)
        file = root / FOLDER / f"{time.time_ns()}-{secrets.token_hex(8)}-{_machine()}.lease"
        self.entries: set[str] = set()
        with _gate(root, fcntl.LOCK_SH):
            self.descriptor = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666)
            fcntl.flock(self.descriptor, fcntl.LOCK_EX)


_lock = threading.Lock()
_own: dict[Path, _OwnLease] = {}


@contextmanager
def _gate(root: Path, mode: int) -> Iterator[None]:
    descriptor = os.open(f"{root}/{FOLDER}/gate", os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.flock(descriptor, mode)
        yield
    finally:
        os.close(descriptor)


def take(root: Path, entry: str) -> None:
    """Keeps the entry, which need not exist yet, from being removed while this process lives."""
    with _lock:
        if root in _own and not os.fstat(_own[root].descriptor).st_nlink:  # deleted by hand
            os.close(_own.pop(root).descriptor)
        if root not in _own:
            _own[root] = _OwnLease(root)
        lease = _own[root]
        if entry not in lease.entries:
            line = f"{entry}\n".encode()
            with _gate(root, fcntl.LOCK_SH):
                while line:
                    line = line[os.write(lease.descriptor, line) :]
            lease.entries.add(entry)


def end_own() -> list[Path]:
    """Ends this process's leases, and returns the caches that they were on."""
    with _lock:
        roots = list(_own)
        for root in roots:
            os.close(_own.pop(root).descriptor)
    return roots


@contextmanager
def frozen(root: Path) -> Iterator[list[Lease]]:
    """Yields the leases of running and of ended processes. None can grow until the block ends."""
    (root / FOLDER).mkdir(exist_ok=True)
    with _gate(root, fcntl.LOCK_EX):
        yield list(map(_read, (root / FOLDER).glob("*-*.lease")))


def _read(file: Path) -> Lease:
    with file.open(errors="replace") as opened:
        is_running = True
        with suppress(BlockingIOError):
            fcntl.flock(opened, fcntl.LOCK_SH | fcntl.LOCK_NB)
            is_running = False
        return Lease(file, is_running, int(file.name.partition("-")[0]), opened.read().split())
