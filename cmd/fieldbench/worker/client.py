"""Speaks the client side of docs/protocol.md to one running worker."""

import os
import re
import select
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from fieldbench.catalog.labels import Labels, updated
from fieldbench.catalog.subjects import Subject
from fieldbench.errors import InputError
from fieldbench.toolchain import process, shortages
from fieldbench.toolchain.build import Executable
from fieldbench.toolchain.capture import Capture
from fieldbench.toolchain.launch import COUNT_REPORT

PROTOCOL = 1
MAX_LANES = 64
MAX_TEXT = 1 << 16  # of a handshake or a reason

_REPORTED_LOG = 4000  # characters, from the end of standard error

_REPLY = re.compile(rb"(ok|unsupported|unavailable|wrong|fail)((?: [0-9]{1,20})+)\r?\n")
_REPLY_SO_FAR = re.compile(rb"[a-z]{0,11}( [0-9 ]{0,300})?\r?")
_CASE = re.compile(r"^fieldbench-case ([0-9]+)$", re.MULTILINE)
_REFUSAL = re.compile(r"^fieldbench-unsupported (.+)$", re.MULTILINE)

Answer = tuple[list[int], bytes]


def framed(words: str, payload: bytes) -> bytes:
    return f"{words} {len(payload)}\n".encode() + payload


class WorkerError(Exception):
    """The worker is gone. `case` counts from 0 within the request, where it could tell."""

    def __init__(self, status: str, reason: str, case: int | None = None, log: str = "") -> None:
        super().__init__(reason)
        self.status, self.reason, self.case, self.log = status, reason, case, log


class Worker:
    """A worker is a running process that has passed its handshake."""

    def __init__(
        self, executable: Executable, subject: Subject, labels: Labels, timeout: float
    ) -> None:
        self._timeout = timeout
        self.answer_ns = 0  # what the last request took, without any network
        self._start(executable)
        try:
            self._greet(subject, labels)
        except BaseException:
            self.close()
            raise

    def _start(self, executable: Executable) -> None:
        command = (*executable.launcher, *executable.command)
        try:
            self._child = process.start(command, cwd=executable.cwd)
        except OSError as error:
            if shortages.advice(error):
                raise
            raise WorkerError("crashed", f"cannot be started: {error.strerror}") from None
        assert self._child.stdin and self._child.stdout and self._child.stderr
        self._log, self._closed = Capture(self._child.stderr), False
        self._in, self._out = self._child.stdin.fileno(), self._child.stdout.fileno()
        os.set_blocking(self._in, False)
        self._poll = select.poll()
        self._poll.register(self._out, select.POLLIN)
        self._poll.register(self._log.descriptor, select.POLLIN)

    @property
    def pid(self) -> int:
        return self._child.pid

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if not self._closed:
            process.stop(self._child)
            self._closed = True

    def _greet(self, subject: Subject, labels: Labels) -> None:
        description = "".join(f"{key}={value}\n" for key, value in subject.description().items())
        numbers, text = self.ask(f"hello {PROTOCOL}", description.encode())
        if numbers != [PROTOCOL]:
            spoken = f"version {numbers[0]}" if numbers else "no version"
            raise self._lost("crashed", f"speaks {spoken} of the protocol, not version {PROTOCOL}")
        lines = (line.partition("=") for line in text.decode(errors="replace").splitlines())
        pairs = {key.strip(): value.strip() for key, _, value in lines if key.strip()}
        self.ops = frozenset(op.strip() for op in pairs.pop("ops", "").split(",") if op.strip())
        lanes = pairs.pop("lanes", "1")
        if lanes not in map(str, range(1, MAX_LANES + 1)):
            raise self._lost("crashed", f"lanes must be from 1 to {MAX_LANES}, not {lanes!r}")
        self.lanes = int(lanes)
        try:
            self.labels = updated(labels, pairs)
        except InputError as error:
            raise self._lost("crashed", str(error)) from None

    def ask(self, words: str, payload: bytes = b"", size: int | None = None) -> Answer:
        """Returns the reply's numbers and bytes, of which there must be `size` if that is given."""
        started, deadline = time.perf_counter_ns(), time.monotonic() + self._timeout
        answer = self._parsed(self._send(framed(words, payload), deadline), words, size, deadline)
        self.answer_ns = time.perf_counter_ns() - started
        return answer

    def ask_ahead(self, words: str, payload: bytes, size: int | None) -> Callable[[], Answer]:
        """Returns a function that gives the answer. A distant worker may be asked before then."""
        return lambda: self.ask(words, payload, size)

    def tell(self, words: str, payload: bytes = b"") -> None:
        """Sends a request whose reply is empty. A distant worker's failure shows at the next."""
        self.ask(words, payload, 0)

    def _parsed(self, received: bytearray, words: str, size: int | None, deadline: float) -> Answer:
        while not (line := _REPLY.match(received)):
            if not _REPLY_SO_FAR.fullmatch(received):
                raise self._rubbish(received)
            received += self._receive(deadline)
        word, (*numbers, length) = line[1], map(int, line[2].split())
        if length > MAX_TEXT if word != b"ok" or size is None else length != size:
            raise self._lost("crashed", f"answered with {length} bytes, against the protocol")
        received = received[line.end() :]
        while len(received) < length:
            received += self._receive(deadline)
        if len(received) > length:
            raise self._rubbish(received[length:])
        if word == b"ok":
            return numbers, bytes(received)
        failed = word == b"fail" or (word == b"unsupported" and not words.startswith("hello"))
        reason = " ".join(received.decode(errors="replace").split()) or "no reason given"
        self._let_it_end()
        raise self._lost("crashed" if failed else word.decode(), reason)

    def counts(self) -> list[tuple[int, int]]:
        """Returns the instructions and cycles that a counter reported for each pair of marks."""
        return [(int(a), int(b)) for a, b in COUNT_REPORT.findall(self._read_log())]

    def _read_log(self) -> str:
        if not self._closed:
            self._log.read()
        return self._log.text

    def _send(self, request: bytes, deadline: float) -> bytearray:
        """Returns what has arrived meanwhile: a worker may answer as it reads."""
        rest, received = memoryview(request), bytearray()
        while True:
            try:
                rest = rest[os.write(self._in, rest) :]
            except BlockingIOError:
                pass
            except BrokenPipeError:
                return received
            if not rest:
                return received
            self._poll.register(self._in, select.POLLOUT)
            ready = self._wait(deadline)
            self._poll.unregister(self._in)
            if self._out in ready:
                received += self._receive(deadline)
                if not (_REPLY.match(received) or _REPLY_SO_FAR.fullmatch(received)):
                    raise self._rubbish(received)

    def _wait(self, deadline: float) -> list[int]:
        """Returns the protocol's pipes that are ready, and empties standard error meanwhile."""
        while True:
            left = max(0, deadline - time.monotonic())
            ready = [descriptor for descriptor, _ in self._poll.poll(left * 1000)]
            if self._log.descriptor in ready:
                ready.remove(self._log.descriptor)
                self._log.read()
                if not self._log.is_open:
                    self._poll.unregister(self._log.descriptor)
            if ready:
                return ready
            if not left:
                self._child.terminate()  # which makes it say where it was
                self._let_it_end()
                raise self._lost("timeout", f"no answer within {self._timeout:g} s")

    def _receive(self, deadline: float) -> bytes:
        self._wait(deadline)
        if data := os.read(self._out, 1 << 16):
            return data
        self._let_it_end()
        status = self._child.returncode
        if status is None:
            raise self._lost("crashed", "closed its standard output")
        if status < 0:
            raise self._lost("crashed", f"died of a signal: {signal.strsignal(-status)}")
        raise self._lost("crashed", f"exited with status {status}")

    def _let_it_end(self) -> None:
        """Waits for half a second at most. The worker's last words may need room in the pipe."""
        for _ in range(25):
            self._log.read()
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(0.02)
                return

    def _rubbish(self, received: bytearray) -> WorkerError:
        shown = ascii(received[:60].decode(errors="replace").split("\n")[0])
        return self._lost("crashed", f"printed {shown} outside the protocol; use standard error")

    def _lost(self, status: str, reason: str) -> WorkerError:
        process.raise_if_stopping()
        log = COUNT_REPORT.sub("", self._read_log()[-_REPORTED_LOG:])
        self.close()
        if refusal := _REFUSAL.search(log):  # from the simulator
            return WorkerError("unsupported", refusal[1])
        cases = _CASE.findall(log)
        case = int(cases[-1]) - 1 if cases else None
        return WorkerError(status, reason, case, _CASE.sub("", log).strip())
