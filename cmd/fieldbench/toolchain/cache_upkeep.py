"""Measures the cache, empties it and keeps it under its limit, beside running commands."""

import math
import os
import re
import secrets
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fieldbench.errors import InputError
from fieldbench.toolchain import leases

LIMIT = "FIELDBENCH_CACHE_MB"
DEFAULT_LIMIT_MB = 2000
MB = 10**6

# Only entries with our names in these folders are ever removed, since FIELDBENCH_CACHE may name a
# folder that holds other things too.
_RESULTS = "results of checks and runs"
KINDS = {
    **dict.fromkeys(("builds", "built"), "adapters' own builds"),
    **dict.fromkeys(("objects", "workers", "symbols", "includes", "digests"), "compiled code"),
    **dict.fromkeys(("generated", "sources"), "generated code"),
    "cases": "cases for the check",
    **dict.fromkeys(("trees", "copied"), "copies of repositories"),
    **dict.fromkeys(("verdicts", "leaks", "proofs", "figures", "canary", "unfinished"), _RESULTS),
}
_MEASURED = ("figures", "canary", "unfinished")  # These are small, and no build brings them back.
_NAME = re.compile(r"(?:product-|draft-)?([0-9a-f]{32}|[0-9a-f]{16})(?:[-.].*)?")
_TRIMMED_TO = 0.75  # of the limit, so that trimming is rare
_CLOCK_SLACK_NS = 2 * 10**9  # Files bear coarser times than the clock gives.


class Entry(NamedTuple):
    """An entry is a file or a folder. Those of one kind and digest, such as a lock, go together."""

    path: Path
    size: int  # in bytes of disk space
    used: float  # when a file of it was last read or written, as far as the file system records

    @property
    def kind(self) -> str:
        return self.path.parent.name

    @property
    def family(self) -> str:
        return _family(f"{self.kind}/{self.path.name}")


def _family(entry: str) -> str:
    kind, _, name = entry.partition("/")
    return f"{kind}/{found[1]}" if (found := _NAME.fullmatch(name)) else entry


def limit() -> int:
    """Returns the most bytes that the cache should hold."""
    text = os.environ.get(LIMIT, "").strip() or str(DEFAULT_LIMIT_MB)
    with suppress(ValueError):
        if 0 < (megabytes := float(text)) < math.inf:
            return int(megabytes * MB)
    raise InputError(f"{LIMIT} is {text!r}. Give a number of megabytes above 0, such as 5000.")


def entries(root: Path) -> list[Entry]:
    folders = (root / kind for kind in KINDS if (root / kind).is_dir())
    paths = (path for folder in folders for path in folder.iterdir())
    return [_measured(path) for path in paths if _NAME.fullmatch(path.name)]


def size_of(some: Iterable[Entry]) -> int:
    return sum(entry.size for entry in some)


def _measured(path: Path) -> Entry:
    found = {status.st_ino: status for status in _statuses(path)}.values()  # cargo links its files.
    times = (max(s.st_atime, s.st_mtime) for s in found if not stat.S_ISDIR(s.st_mode))
    return Entry(path, 512 * sum(status.st_blocks for status in found), max(times, default=0))


def _statuses(path: Path) -> Iterator[os.stat_result]:
    with suppress(OSError):  # Other commands remove files meanwhile.
        yield (status := path.lstat())
        if stat.S_ISDIR(status.st_mode):
            for child in path.iterdir():
                yield from _statuses(child)


def clean(root: Path) -> tuple[int, int]:
    """Removes all that no running command uses, and returns the bytes removed and kept."""
    found = entries(root)
    kept = _remove(root, found, size_of(found), goal=-1) if found else 0
    return size_of(found) - kept, kept


def keep_to_limit(root: Path) -> None:
    """Removes the entries that were used longest ago, if the cache has passed its limit.

    Measuring the whole cache is slow. So a file holds an upper estimate of its size, which grows by
    what ended commands may have written, and the cache is measured only if that passes the limit.
    """
    with leases.frozen(root) as held:
        ended = [lease for lease in held if not lease.is_running]
        estimate = _estimate(root) + sum(_growth(root, lease) for lease in ended)
        for lease in ended:
            lease.file.unlink()
        _estimate_file(root).write_text(str(estimate))
    if estimate > (most := limit()) and not _is_used_elsewhere(held):
        found = entries(root)
        latest = {_family(entry) for lease in ended for entry in lease.entries}
        spare = [entry for entry in found if entry.kind not in _MEASURED]
        spare.sort(key=lambda entry: (entry.family in latest, entry.used))
        size = size_of(found)
        _remove(root, spare, size, goal=int(most * _TRIMMED_TO) if size > most else size)


def _is_used_elsewhere(held: list[leases.Lease]) -> bool:
    return any(lease.is_running and lease.is_from_elsewhere for lease in held)


def _estimate_file(root: Path) -> Path:
    return root / leases.FOLDER / "size"


def _estimate(root: Path) -> float:
    try:
        return float(_estimate_file(root).read_text())
    except (OSError, ValueError):
        return math.inf


def _growth(root: Path, lease: leases.Lease) -> int:
    """Returns the size of the lease's folders, and of its files that changed during its life."""
    total = 0
    for path in (root / entry for entry in lease.entries):
        with suppress(OSError):
            status = path.lstat()
            if stat.S_ISDIR(status.st_mode):
                total += _measured(path).size
            elif status.st_ctime_ns > lease.began_ns - _CLOCK_SLACK_NS:
                total += 512 * status.st_blocks
    return total


def _remove(root: Path, candidates: list[Entry], size: int, goal: int) -> int:
    """Removes unused candidates in turn until `size` is down to `goal`, and returns what it is.

    A folder leaves its place in one step, so that no command finds half of one.
    """
    with leases.frozen(root) as held:
        if _is_used_elsewhere(held):
            candidates = []
        in_use = {_family(entry) for lease in held if lease.is_running for entry in lease.entries}
        folders = []
        for entry in candidates:
            if size > goal and entry.family not in in_use:
                size -= entry.size
                if entry.path.is_dir() and not entry.path.is_symlink():
                    folders.append(entry.path)
                else:
                    entry.path.unlink(missing_ok=True)
        for lease in held:
            if goal < 0 and not lease.is_running:
                lease.file.unlink()
        _estimate_file(root).write_text(str(size))
        if not folders:
            return size
        # Its name is an entry's, so that it is removed later if we are killed now.
        trash = tempfile.TemporaryDirectory(
            prefix=f"draft-{secrets.token_hex(16)}-",
            dir=folders[0].parent,
            ignore_cleanup_errors=True,
        )
        for number, folder in enumerate(folders):
            with suppress(FileNotFoundError):
                folder.rename(Path(trash.name, str(number)))
    trash.cleanup()  # Unlike shutil.rmtree, this copes with the read-only folders that Go makes.
    return size
