"""Starts and stops child processes, so that none outlives a run."""

import math
import os
import select
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO, Any

from fieldbench.toolchain import capture, guardian, shortages
from fieldbench.toolchain.capture import Capture

_GLANCE_SECONDS = 0.5

_time_limit = ContextVar("time_limit", default=math.inf)
_lock = threading.RLock()
_running: set[subprocess.Popen[bytes]] = set()
_stopping = threading.Event()
os.register_at_fork(after_in_child=_running.clear)


class TimeLimitError(Exception):
    """A command was killed at its `time_limit`. `output` is what it had printed."""

    def __init__(self, program: str, seconds: float, output: str) -> None:
        super().__init__(f"{program} did not finish within {seconds:g} s")
        self.seconds, self.output = seconds, output


def start(
    command: Sequence[str | Path],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stderr: int | IO[Any] = subprocess.PIPE,
) -> subprocess.Popen[bytes]:
    """Returns a child in a process group of its own, so that `stop` reaches its children too.

    The group is killed when this process ends, in whatever way.
    """
    with _lock:
        if _stopping.is_set():
            raise KeyboardInterrupt
        guardian.start()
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
        guardian.watch(running.pid for running in _running)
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
        guardian.watch(running.pid for running in _running)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Gives each command that this thread runs meanwhile so long to finish."""
    token = _time_limit.set(seconds)
    try:
        yield
    finally:
        _time_limit.reset(token)


def run(
    command: Sequence[str | Path],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    chatty: bool = False,
) -> subprocess.CompletedProcess[str]:
    """Returns the status and the output of a command, or raises TimeLimitError.

    Standard error is capped, and so is the standard output of a `chatty` command. A program that
    cannot be started gets the shell's status for that, 127, unless the machine is to blame.
    """
    try:
        child = start(command, cwd=cwd, env=env)
    except OSError as error:
        if shortages.advice(error):
            raise
        return subprocess.CompletedProcess(command, 127, "", f"{command[0]}: {error.strerror}")
    try:
        assert child.stdout and child.stderr
        out = Capture(child.stdout, capture.MAX_BYTES if chatty else None)
        err = Capture(child.stderr)
        finished = _converse(child, stdin, [out, err], time.monotonic() + _time_limit.get())
    finally:
        stop(child)
    raise_if_stopping()
    if not finished:
        raise TimeLimitError(Path(command[0]).name, _time_limit.get(), out.text + err.text)
    return subprocess.CompletedProcess(command, child.returncode, out.text, err.text)


def _converse(
    child: subprocess.Popen[bytes], stdin: bytes, outputs: list[Capture], deadline: float
) -> bool:
    """Returns whether the child has ended in time, after feeding it and reading its output.

    It does not wait for what the child left in the background, though that may hold the pipes.
    """
    assert child.stdin
    os.set_blocking(child.stdin.fileno(), False)
    rest = memoryview(stdin)
    while time.monotonic() < deadline:
        try:
            rest = rest[child.stdin.write(rest) or 0 :] if rest else rest
        except BrokenPipeError:
            rest = rest[:0]
        poll = select.poll()
        if rest:
            poll.register(child.stdin, select.POLLOUT)
        else:
            child.stdin.close()
        pipes = [output.descriptor for output in outputs if output.is_open]
        for pipe in pipes:
            poll.register(pipe, select.POLLIN)
        if pipes or rest:
            poll.poll(_GLANCE_SECONDS * 1000)
        else:
            with suppress(subprocess.TimeoutExpired):
                child.wait(_GLANCE_SECONDS)
        has_ended = child.poll() is not None
        for output in outputs:
            output.read()
        if has_ended:
            return True
    return False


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
