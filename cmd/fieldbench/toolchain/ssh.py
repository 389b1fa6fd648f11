"""Keeps one connection to a board, through the user's own `ssh` and its configuration.

The remote command is always `sh`, whatever the login shell. That shell is told to start the
steward, with which frames are then exchanged (cmd/steward/link.h).
"""

from __future__ import annotations

import os
import select
import shlex
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO

from fieldbench.toolchain import cache, process

SILENCE_SECONDS = 30  # after which either end gives the other up
KEPT_DAYS = 7  # A file on the board that has not been used for so long is removed.

_BEATS_PER_SILENCE = 6
_LONGEST_GREETING = 1 << 20  # of all that the board's login scripts print
_OPTIONS = (
    "BatchMode=yes",  # An unknown host or a missing key is then a failure, and never a question.
    "ClearAllForwardings=yes",
    "ControlMaster=no",  # A shared connection is used if there is one, but ours is never shared.
    "ForwardAgent=no",
    "ForwardX11=no",
    "RemoteCommand=none",
)
# A jump host is reached by another ssh, which inherits these but not the options.
_NO_QUESTIONS = {"SSH_ASKPASS_REQUIRE": "force", "SSH_ASKPASS": "false"}

# The shell reads the whole block before it runs any, so `head` gets the program and nothing else.
_START = """{{
umask 077 && mkdir -p -- {folder}/workers && cd -- {folder}/workers || exit
find . -maxdepth 1 -name 'kept-*' -mtime +{days} -exec rm -rf {{}} + 2>/dev/null
if [ -s {steward} ]; then
    touch {steward}
    echo fieldbench-steward kept
else
    echo fieldbench-steward wanted
    head -c {size} >kept-$$ && [ $(wc -c <kept-$$) = {size} ] || exit
    chmod +x kept-$$ && mv kept-$$ {steward} || exit
fi
exec ./{steward} {silence}
}}
"""


class LostConnectionError(Exception):
    """The connection has ended, or never began. The message is the cause, on one line."""


class Connection:
    """One thread may send while another receives. It closes when nothing refers to it."""

    def __init__(self, destination: str) -> None:
        self.lost = ""  # why
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 - closed with the connection
        options = (word for option in _OPTIONS for word in ("-o", option))
        command = ["ssh", "-T", *options, "--", destination, "sh"]
        try:
            self._ssh = process.start(command, env=_NO_QUESTIONS, stderr=self._errors)
        except OSError as error:
            self._errors.close()
            raise LostConnectionError(f"ssh: {error.strerror}") from None
        assert self._ssh.stdin and self._ssh.stdout
        self._in, self._out = self._ssh.stdin.fileno(), self._ssh.stdout.fileno()
        os.set_blocking(self._in, False)
        self._heard, self._writing = bytearray(), threading.Lock()
        self._keeper = _Keeper(self._ssh, self._errors, self._writing)
        weakref.finalize(self, self._keeper.dismissals.put, None)
        self._keeper.start()
        with self._unbroken():
            self._write(b"echo; echo fieldbench-architecture $(uname -m)\n")
            self.architecture = self._word_after(b"fieldbench-architecture ")

    def start(self, steward: Path, folder: str) -> None:
        """Has the steward replace the shell, after copying it if the board lacks it."""
        program = steward.read_bytes()
        # A login starts in the home folder.
        own = shlex.quote(f".{folder[1:]}" if folder.partition("/")[0] == "~" else folder)
        script = _START.format(
            folder=own if folder else '"${XDG_CACHE_HOME:-$HOME/.cache}"/fieldbench-board',
            days=KEPT_DAYS,
            steward=f"kept-{cache.file_digest(steward)}",
            size=len(program),
            silence=SILENCE_SECONDS,
        )
        with self._unbroken():
            self._write(script.encode())
            if self._word_after(b"fieldbench-steward ") == "wanted":
                self._write(program)
        self.receive()
        self._keeper.is_heard = True

    def send(self, frame: bytes) -> None:
        with self._writing, self._unbroken():
            self._write(b"%d\n%b" % (len(frame), frame))

    def receive(self) -> bytes:
        with self._unbroken():
            while not (line := self._line()):
                pass
            if not line.isdigit():
                raise self._lose(f"it printed {line[:60].decode(errors='replace')!a}")
            while len(self._heard) < int(line):
                self._listen()
            frame = bytes(self._heard[: int(line)])
            del self._heard[: len(frame)]
            return frame

    @contextmanager
    def _unbroken(self) -> Iterator[None]:
        """Gives the connection up if the exchange within is cut short, since it cannot resume."""
        if self.lost:
            raise LostConnectionError(self.lost)
        try:
            yield
        except BaseException:
            self.lost = self.lost or "it was interrupted"
            self._ssh.kill()
            process.raise_if_stopping()
            raise

    def _word_after(self, opening: bytes) -> str:
        """Returns the rest of the line that opens so. A login script may print others first."""
        passed = 0
        while not (line := self._line()).startswith(opening):
            if (passed := passed + len(line) + 1) > _LONGEST_GREETING:
                raise self._lose("it prints without end, and runs no shell")
        return line.removeprefix(opening).decode(errors="replace").strip()

    def _line(self) -> bytes:
        while (end := self._heard.find(b"\n", 0, _LONGEST_GREETING)) < 0:
            if len(self._heard) >= _LONGEST_GREETING:
                raise self._lose("it prints without end, and runs no shell")
            self._listen()
        line = bytes(self._heard[:end])
        del self._heard[: end + 1]
        return line

    def _listen(self) -> None:
        self._wait(self._out, select.POLLIN)
        if not (data := os.read(self._out, 1 << 20)):
            raise self._ended()
        self._heard += data

    def _write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            try:
                rest = rest[os.write(self._in, rest) :]
            except BlockingIOError:
                self._wait(self._in, select.POLLOUT)
            except BrokenPipeError:
                raise self._ended() from None

    def _wait(self, descriptor: int, event: int) -> None:
        poll = select.poll()
        poll.register(descriptor, event)
        if not poll.poll(SILENCE_SECONDS * 1000):
            raise self._lose(f"no answer within {SILENCE_SECONDS} s")

    def _ended(self) -> LostConnectionError:
        """Returns the error, with the last words of ssh or of the board as its cause."""
        with suppress(subprocess.TimeoutExpired):
            self._ssh.wait(1)
        size = os.fstat(descriptor := self._errors.fileno()).st_size
        text = os.pread(descriptor, 2000, max(0, size - 2000)).decode(errors="replace")
        words = " ".join(" ".join(text.strip().splitlines()[-2:]).split()).removesuffix(".")
        return self._lose("".join(filter(str.isprintable, words)) or "ssh has ended")

    def _lose(self, cause: str) -> LostConnectionError:
        self.lost = self.lost or cause
        return LostConnectionError(self.lost)


class _Keeper(threading.Thread):
    """Shows the steward that we are still here, and stops ssh when it is dismissed."""

    def __init__(
        self, ssh: subprocess.Popen[bytes], errors: IO[bytes], writing: threading.Lock
    ) -> None:
        super().__init__(daemon=True)
        self._ssh, self._errors, self._writing = ssh, errors, writing
        self.is_heard = False  # whether the steward has started
        self.dismissals: SimpleQueue[None] = SimpleQueue()  # safe within the garbage collector

    def run(self) -> None:
        while not self._is_dismissed():
            with self._writing, suppress(OSError):  # Whoever waits for a frame finds the cause.
                if self.is_heard and self._ssh.stdin:
                    self._ssh.stdin.write(b"\n")
        process.stop(self._ssh)
        self._errors.close()

    def _is_dismissed(self) -> bool:
        with suppress(Empty):
            self.dismissals.get(timeout=SILENCE_SECONDS / _BEATS_PER_SILENCE)
            return True
        return False
