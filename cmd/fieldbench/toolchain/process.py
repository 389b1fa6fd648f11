"""Starts and stops child processes, so that none outlives a run."""

import os
import signal
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

_lock = threading.RLock()
_running: set[subprocess.Popen[bytes]] = set()
_stopping = threading.Event()


def start(
    command: Sequence[str | Path],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stderr: int | IO[Any] = subprocess.PIPE,
) -> subprocess.Popen[bytes]:
    """Returns a child in a process group of its own, so that `stop` reaches its children too."""
    with _lock:
        if _stopping.is_set():
            raise KeyboardInterrupt
        child = subprocess.Popen(
            command,
            cwd=cwd,
            env={**os.environ, **env} if env else None,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            bufsize=0,
            process_group=0,  # a session of its own would escape `nice`
        )
        _running.add(child)
    return child


def _kill(child: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)


def stop(child: subprocess.Popen[bytes]) -> None:
    _kill(child)
    child.wait()
    for stream in (child.stdin, child.stdout, child.stderr):
        if stream:
            stream.close()
    with _lock:
        _running.discard(child)


def run(
    command: Sequence[str | Path],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
) -> subprocess.CompletedProcess[str]:
    """Returns the status and the output of a command.

    A program that cannot be started gets the shell's status for that, 127.
    """
    try:
        child = start(command, cwd=cwd, env=env)
    except OSError as error:
        return subprocess.CompletedProcess(command, 127, "", f"{command[0]}: {error.strerror}")
    try:
        streams = child.communicate(stdin)
    finally:
        stop(child)
    raise_if_stopping()
    out, err = (stream.decode(errors="replace") for stream in streams)
    return subprocess.CompletedProcess(command, child.returncode, out, err)


def raise_if_stopping() -> None:
    """Raises KeyboardInterrupt during a stop, so that no child is blamed for our killing it."""
    if _stopping.is_set():
        raise KeyboardInterrupt


@contextmanager
def everything_stopped() -> Iterator[None]:
    """Kills every child, and starts no other while the threads that wait for them wind up."""
    with _lock:
        _stopping.set()
        for child in _running:
            _kill(child)
    try:
        yield
    finally:
        _stopping.clear()
