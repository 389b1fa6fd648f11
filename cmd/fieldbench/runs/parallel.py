"""Runs work in threads that a signal can stop at once."""

import ctypes
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import TypeVar

from fieldbench.toolchain import host, process

T = TypeVar("T")
R = TypeVar("R")

_MOST_THREADS = 16
_TICK_SECONDS = 0.25


def in_parallel(
    items: Sequence[T],
    work: Callable[[T], R],
    tick: Callable[[float, T], None] = lambda done, item: None,
) -> list[R]:
    """Returns the result of `work` for each item.

    A few times a second, `tick` is told the share that is done and the first unfinished item. An
    error or an interruption leaves no thread and no process behind.
    """
    busy = _BusyThreads()
    with ThreadPoolExecutor(min(_MOST_THREADS, len(host.usable_cpus()))) as pool:
        try:
            futures = [pool.submit(busy.run, work, item) for item in items]
            waiting = dict(zip(futures, items, strict=True))
            while waiting:
                tick(1 - len(waiting) / len(items), next(iter(waiting.values())))
                for future in wait(waiting, _TICK_SECONDS, FIRST_EXCEPTION).done:
                    future.result()
                    del waiting[future]
        except BaseException:
            with process.everything_stopped():
                busy.interrupt()
                pool.shutdown(cancel_futures=True)
            raise
    return [future.result() for future in futures]


class _BusyThreads:
    """Knows which threads are inside the work, so that only the work is interrupted."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idents: set[int] = set()

    def run(self, work: Callable[[T], R], item: T) -> R:
        try:
            with self._lock:
                self._idents.add(threading.get_ident())
            process.raise_if_stopping()
            return work(item)
        finally:
            with self._lock:
                self._idents.discard(threading.get_ident())

    def interrupt(self) -> None:
        """Raises KeyboardInterrupt in each of them, since a signal reaches only the main thread.

        Killing the children is not enough for a thread that runs the oracle or waits for a lock.
        """
        with self._lock:
            for ident in self._idents:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(ident), ctypes.py_object(KeyboardInterrupt)
                )
