"""Controls a process under Linux's ptrace, on x86-64. It may itself be a 32-bit one."""

import ctypes
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fieldbench.machine.trace import FORBIDDEN, CannotFollowError

# These are places in the kernel's user_regs_struct. One more, which is always zero, follows it.
GENERAL = (10, 11, 12, 5, 19, 4, 13, 14, 9, 8, 7, 6, 3, 2, 1, 0)  # rax, rcx, rdx, rbx, rsp, ...
AX, CX, DX, _, SP, _, SI, DI = GENERAL[:8]
PC, CS, FLAGS, FS_BASE, GS_BASE, ZERO = 16, 17, 18, 21, 22, 27

_TRACEME, _CONT, _STEP, _GETREGS, _SETREGS, _DETACH = 0, 7, 9, 12, 13, 17
_SETOPTIONS, _SEIZE, _INTERRUPT, _EXITKILL = 0x4200, 0x4206, 0x4207, 1 << 20
_ANY_THREAD = 0x40000000  # __WALL
_CODE_SEGMENT_32 = 0x23
_BREAKPOINT = b"\xcc"
_HARMLESS = (signal.SIGURG, signal.SIGWINCH, signal.SIGCHLD, signal.SIGPROF)

_libc = ctypes.CDLL(None, use_errno=True)
_ptrace = _libc.ptrace
_ptrace.argtypes = [ctypes.c_long, ctypes.c_long, ctypes.c_void_p, ctypes.c_void_p]
_ptrace.restype = ctypes.c_long


class Mapping(NamedTuple):
    start: int
    end: int
    file: str
    executable: bool


class Tracee:
    """The methods work while the process is stopped. If it ends, this process ends likewise."""

    def __init__(self, command: Sequence[str]) -> None:
        self.pid = os.fork()
        if self.pid == 0:
            _become(command)
        self._await()
        _ptrace(_SETOPTIONS, self.pid, None, _EXITKILL)
        self._buffer = (ctypes.c_uint64 * (ZERO + 1))()
        self.registers = memoryview(self._buffer).cast("B").cast("Q")
        self._memory = -1
        self._replaced: dict[int, bytes] = {}
        self._frozen: list[int] = []
        self._cpus = os.sched_getaffinity(0)

    @property
    def bits(self) -> int:
        return 32 if self.registers[CS] == _CODE_SEGMENT_32 else 64

    def _await(self) -> int:
        status = os.waitpid(self.pid, 0)[1]
        if os.WIFSTOPPED(status):
            return os.WSTOPSIG(status)
        if os.WIFSIGNALED(status):
            with suppress(OSError):
                signal.signal(os.WTERMSIG(status), signal.SIG_DFL)
            signal.raise_signal(os.WTERMSIG(status))
        sys.exit(os.waitstatus_to_exitcode(status))

    def run_freely(self) -> None:
        """Runs up to the next trap, and passes other signals on."""
        stop = 0
        if self._memory >= 0:
            _ptrace(_SETREGS, self.pid, None, self._buffer)
        while stop != signal.SIGTRAP:
            _ptrace(_CONT, self.pid, None, stop)
            stop = self._await()
        _ptrace(_GETREGS, self.pid, None, self._buffer)
        if self._memory < 0:
            self._memory = os.open(f"/proc/{self.pid}/mem", os.O_RDWR)

    def _resume(self, how: int) -> None:
        _ptrace(_SETREGS, self.pid, None, self._buffer)
        while True:
            _ptrace(how, self.pid, None, None)
            if (stop := self._await()) not in _HARMLESS:
                break
        _ptrace(_GETREGS, self.pid, None, self._buffer)
        if stop != signal.SIGTRAP:
            raise CannotFollowError(f"it gets a signal: {signal.strsignal(stop)}")

    def step(self) -> None:
        self._resume(_STEP)

    def run_to(self, address: int, keep_breakpoint: bool) -> None:
        """Runs straight-line code up to, but not including, the instruction at this address."""
        if address not in self._replaced:
            self._replaced[address] = self.read(address, 1)
            self.write(address, _BREAKPOINT)
        self._resume(_CONT)
        if self.registers[PC] != address + 1:
            raise CannotFollowError("it left the path that its instructions describe")
        self.registers[PC] = address
        if not keep_breakpoint:
            self.write(address, self._replaced.pop(address))

    def read(self, address: int, size: int) -> bytes:
        """Returns fewer bytes where the mapped memory ends."""
        try:
            return os.pread(self._memory, size, address)
        except (OSError, OverflowError):
            return b""

    def write(self, address: int, data: bytes) -> None:
        try:
            os.pwrite(self._memory, data, address)
        except OSError:
            raise CannotFollowError("a breakpoint cannot be set in its code") from None

    def code(self, address: int, size: int) -> bytes:
        """Returns the bytes as they are without breakpoints."""
        code = bytearray(self.read(address, size))
        offset = code.find(_BREAKPOINT)
        while offset >= 0:
            code[offset : offset + 1] = self._replaced.get(address + offset, _BREAKPOINT)
            offset = code.find(_BREAKPOINT, offset + 1)
        return bytes(code)

    def mask_register(self, number: int) -> int:
        """Returns an AVX-512 mask, by having the process move it to rax in passing."""
        saved = self.registers.tobytes()
        address = self.registers[PC]
        kmovq_or_kmovd = b"\xc4\xe1\xfb\x93" + bytes([0xC0 + number])
        original = self.read(address, len(kmovq_or_kmovd))
        self.write(address, kmovq_or_kmovd)
        try:
            self.step()
            return self.registers[AX]
        finally:
            self.write(address, original)
            self.registers[:] = memoryview(saved).cast("Q")

    def mappings(self) -> list[Mapping]:
        """Returns the memory that the process can read, from the lowest address up."""
        found = []
        for line in os.fsdecode(Path(f"/proc/{self.pid}/maps").read_bytes()).splitlines():
            span, rights, _, _, _, *name = line.split(maxsplit=5)
            start, end = (int(bound, 16) for bound in span.split("-"))
            if "r" in rights:
                file = name[0] if name and Path(name[0]).is_file() else ""
                found.append(Mapping(start, end, file, "x" in rights))
        return found

    def isolate(self) -> None:
        """Stops all other threads, so that whatever gets done is done by the one that is followed.

        It also shares one core with the tracer from here on, which makes each stop much cheaper.
        """
        while others := set(self._threads()) - {self.pid, *self._frozen}:
            for thread in others:
                if _ptrace(_SEIZE, thread, None, None) == 0:
                    _ptrace(_INTERRUPT, thread, None, None)
                    os.waitpid(thread, _ANY_THREAD)
                    self._frozen.append(thread)
                elif thread in self._threads():
                    raise CannotFollowError("it has threads that cannot be stopped")
        self._pin({_libc.sched_getcpu()})

    def release(self) -> None:
        """Undoes `isolate`, and takes all breakpoints out."""
        while self._replaced:
            self.write(*self._replaced.popitem())
        while self._frozen:
            _ptrace(_DETACH, self._frozen.pop(), None, None)
        self._pin(self._cpus)

    def _threads(self) -> list[int]:
        return [int(path.name) for path in Path(f"/proc/{self.pid}/task").iterdir()]

    def _pin(self, cpus: set[int]) -> None:
        with suppress(OSError):
            for pid in (0, self.pid):
                os.sched_setaffinity(pid, cpus)


def _become(command: Sequence[str]) -> None:
    try:
        if _ptrace(_TRACEME, 0, None, None) == 0:
            os.execvp(command[0], list(command))
        print(f"{FORBIDDEN}: {os.strerror(ctypes.get_errno())}", file=sys.stderr, flush=True)
    finally:
        os._exit(126)
