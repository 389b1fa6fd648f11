"""The cache folder. Entries are named by a digest of all that affects them, and appear whole.

An entry that is reached through this module is safe from removal until the process ends.
"""

import atexit
import errno
import hashlib
import os
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache as once
from pathlib import Path
from typing import TypeVar

import msgspec
from filelock import FileLock
from platformdirs import user_cache_path

from fieldbench.errors import InputError
from fieldbench.toolchain import cache_upkeep, leases, shortages

T = TypeVar("T")

Stamp = tuple[str, int, int, int]


def root() -> Path:
    return _root(os.environ.get("FIELDBENCH_CACHE"))


@once
def _root(given: str | None) -> Path:
    return Path(given).expanduser().absolute() if given else user_cache_path("fieldbench")


def folder(kind: str) -> Path:
    """Returns the folder of a kind of entry or, given `KIND/DIGEST`, an entry that is a folder."""
    path = root() / kind
    cache_upkeep.limit()  # A mistake in it is better reported now than at the end.
    with _usable():
        if "/" in kind:
            leases.take(root(), kind)
        path.mkdir(parents=True, exist_ok=True)
        if not os.access(path, os.W_OK):
            raise PermissionError(0, "Permission denied")
    return path


def keep(entry: Path) -> Path:
    """Returns the entry, which from now on is not removed while this process lives."""
    top = root()
    depth = len(top.parts)  # Path.relative_to is too slow for the thousand calls of a run.
    # Copies of repositories go by their real paths, and `folder` has kept them already.
    if entry.parts[:depth] == top.parts:
        with _usable():
            leases.take(top, "/".join(entry.parts[depth : depth + 2]))
    return entry


@contextmanager
def _usable() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = (
            shortages.advice(error) or "Set FIELDBENCH_CACHE to a folder that you can write to."
        )
        raise InputError(
            f"cannot use the cache folder {root()}: {error.strerror}. {advice}"
        ) from None


@atexit.register
def _tidy() -> None:
    for used in leases.end_own():
        with suppress(OSError, InputError, KeyboardInterrupt):  # The next command tries again.
            cache_upkeep.keep_to_limit(used)


def digest(*parts: object) -> str:
    """Returns a digest of the values, whose repr must say all about them."""
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:32]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def tree_digest(top: Path) -> str:
    files = (path for path in sorted(top.rglob("*")) if "__pycache__" not in path.parts)
    return digest([(str(p.relative_to(top)), file_digest(p)) for p in files if p.is_file()])


def stamps(paths: Iterable[str | Path]) -> list[Stamp]:
    """Returns what changes whenever a file does.

    Even a restored modification time moves the ctime.
    """
    found = []
    for path in paths:
        try:
            status = os.stat(path)  # noqa: PTH116 - hundreds of headers; Path objects are slow
            found.append((str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns))
        except OSError:
            found.append((str(path), -1, 0, 0))
    return found


@contextmanager
def locked(entry: Path, wait: bool = True) -> Iterator[None]:
    """Holds the entry's lock against other threads and other runs.

    Without `wait`, it raises TimeoutError if one of them has it.
    """
    with FileLock(f"{keep(entry)}.lock", timeout=-1 if wait else 0):
        yield


@contextmanager
def draft_of(entry: Path) -> Iterator[Path]:
    """Yields a path to write to, which becomes the entry if nothing goes wrong."""
    draft = keep(keep(entry).with_name(f"draft-{secrets.token_hex(16)}{entry.suffix}"))
    try:
        yield draft
        draft.replace(entry)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):  # A failed write names no file.
            error.filename = error.filename or str(entry.parent)
        raise
    finally:
        draft.unlink(missing_ok=True)


def recall(kind: str, key: str, shape: type[T]) -> T | None:
    """Returns the stored value, or None if it was never stored or is damaged."""
    try:
        return msgspec.msgpack.decode(keep(folder(kind) / key).read_bytes(), type=shape)
    except (OSError, msgspec.DecodeError):
        return None


def store(kind: str, key: str, value: object) -> None:
    with draft_of(folder(kind) / key) as draft:
        draft.write_bytes(msgspec.msgpack.encode(value))


def remembered(kind: str, key: str, shape: type[T], make: Callable[[], T]) -> T:
    """Returns the stored value, which is made once however many ask for it at a time."""
    if (value := recall(kind, key, shape)) is None:
        with locked(folder(kind) / key):
            if (value := recall(kind, key, shape)) is None:
                store(kind, key, value := make())
    return value


def text_file(name: str, text: str) -> Path:
    """Returns a file of this name and content, alone in its folder."""
    path = folder(f"sources/{digest(name, text)}") / name
    data = text.encode()
    if not path.is_file() or path.read_bytes() != data:
        with locked(path.parent):
            if not path.is_file() or path.read_bytes() != data:
                with draft_of(path) as draft:
                    draft.write_bytes(data)
    return path
