"""Speaks to a worker on a board, through the board's steward."""

import os
import signal
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple

from fieldbench.toolchain.board import Reply
from fieldbench.toolchain.build import Executable
from fieldbench.toolchain.ssh import LostConnectionError
from fieldbench.worker.client import Answer, Worker, WorkerError, framed


class _State(IntEnum):
    """These are as in cmd/steward/workers.h."""

    RUNNING, EXITED, SIGNALLED, CLOSED, TIMED_OUT = range(5)


class _Request(NamedTuple):
    reply: Reply
    words: str
    size: int | None


class RemoteWorker(Worker):
    """The steward returns each answer whole, or else how the worker ended.

    Requests may be sent ahead, and their answers must then be taken in the same order.
    """

    def _start(self, executable: Executable) -> None:
        assert executable.remote
        self._board, command, core = executable.remote
        self._number, self._closed = next(self._board.worker_numbers), False
        self._requests: deque[_Request] = deque()
        self._state, self._code, self._last_words = _State.RUNNING, 0, ""
        arguments = b"".join(os.fsencode(word) + b"\0" for word in command)
        self._board.post(f"start {self._number} {-1 if core is None else core}", arguments)

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._board.post(f"stop {self._number}")
            with suppress(LostConnectionError):
                self._board.flush()

    def ask(self, words: str, payload: bytes = b"", size: int | None = None) -> Answer:
        return self.ask_ahead(words, payload, size)()

    def tell(self, words: str, payload: bytes = b"") -> None:
        self.ask_ahead(words, payload, 0)

    def ask_ahead(self, words: str, payload: bytes, size: int | None) -> Callable[[], Answer]:
        command = f"ask {self._number} {round(self._timeout * 1e9)}"
        request = _Request(self._board.post(command, framed(words, payload)), words, size)
        self._requests.append(request)

        def answer() -> Answer:
            while (earliest := self._requests.popleft()) is not request:
                self._answer_to(earliest)
            return self._answer_to(request)

        return answer

    def _answer_to(self, request: _Request) -> Answer:
        try:
            (state, self._code, self.answer_ns, size), text = self._board.wait(request.reply)
        except LostConnectionError:
            raise self._lost("unavailable", self._board.loss) from None
        self._state, self._last_words = _State(state), text[size:].decode(errors="replace")
        answer = self._parsed(bytearray(text[:size]), request.words, request.size, 0)
        if self._state != _State.RUNNING:  # It has answered, but too late.
            raise self._ending()
        return answer

    def _receive(self, deadline: float) -> bytes:
        raise self._ending()

    def _ending(self) -> WorkerError:
        match self._state:
            case _State.TIMED_OUT:
                return self._lost("timeout", f"no answer within {self._timeout:g} s")
            case _State.SIGNALLED:
                cause = signal.strsignal(self._code) if self._code < signal.NSIG else self._code
                return self._lost("crashed", f"died of a signal: {cause}")
            case _State.EXITED:
                return self._lost("crashed", f"exited with status {self._code}")
        return self._lost("crashed", "closed its standard output")

    def _let_it_end(self) -> None:
        """The steward has waited already."""

    def _read_log(self) -> str:
        return self._last_words
