"""Chooses the emulator, simulator or instruction counter that a worker is started under."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fieldbench import paths
from fieldbench.catalog.platforms import Platform
from fieldbench.errors import InputError
from fieldbench.toolchain import cache, process
from fieldbench.toolchain.compiler import BuildError, Toolchain

_COUNTERS = paths.ROOT / "cmd" / "counters"
_SIMULATOR = paths.ROOT / "cmd" / "mips32"
_HOST = Platform(name="native", cc=("gcc", "cc", "clang"), install="sudo apt install gcc")
_QEMU_FOR = {"x86_64": "qemu-x86_64", "i686": "qemu-i386", "aarch64": "qemu-aarch64"}
_TRIAL_SECONDS = 60.0

COUNT_REPORT = re.compile(r"^fieldbench-count ([0-9]+) ([0-9]+)$", re.MULTILINE)


@dataclass(frozen=True)
class Counter:
    name: str  # qemu, steps or simulator
    prefix: tuple[str, ...]
    patience: int  # by how much the wait for an answer grows
    means: str = ""  # how it counts, where there is more than one way


class Launcher:
    """Builds its tools when they are first needed."""

    def __init__(self, toolchain: Toolchain) -> None:
        self._toolchain, self._platform = toolchain, toolchain.platform
        self._by_qemu: dict[tuple[str, ...], Counter] = {}
        if (given := self._platform.launcher) and not shutil.which(given[0]):
            raise InputError(
                f"nothing to run the platform {self._platform.name} with: {given[0]} is not on "
                f"PATH. {self._platform.advice}"
            )

    @cached_property
    def prefix(self) -> tuple[str, ...]:
        if given := self._platform.launcher:
            return str(Path(shutil.which(given[0]) or given[0]).absolute()), *given[1:]
        return self._simulator if self._platform.simulator else ()

    @property
    def identity(self) -> str:
        return cache.digest(self.prefix, cache.stamps(self.prefix[:1]))

    def counters(self) -> Iterator[Counter]:
        """Yields the counters, the quickest first.

        A later one is for code that the earlier cannot run.
        """
        platform = self._platform
        if platform.simulator:
            yield Counter("simulator", self._simulator, 30)
        elif platform.under_qemu:
            yield self._under_qemu(self.prefix)
        elif not (platform.launcher or platform.emulated):
            qemu = shutil.which(_QEMU_FOR.get(self._toolchain.arch, ""))
            if qemu and not platform.single_step:
                yield self._under_qemu((qemu, "-cpu", "max"))
            yield Counter("steps", (_tool([_COUNTERS / "stepper.c"]),), 360)

    def why_not(self, counter: Counter) -> str:
        """Tries the counter on two loops. Returns why it failed, or nothing if it counted them."""
        objects = [self._toolchain.compile(_COUNTERS / "trial.c", [], _COUNTERS)]
        trial = self._toolchain.link(objects, [], _COUNTERS, cxx=False)
        try:
            child = process.start([*counter.prefix, trial])
        except OSError as error:
            return f"{counter.prefix[0]}: {error.strerror}"
        try:  # This waits for the pipes to close, since the reader of a log outlives QEMU.
            log = child.communicate(timeout=_TRIAL_SECONDS)[1].decode(errors="replace")
        except subprocess.TimeoutExpired:
            return f"no end within {_TRIAL_SECONDS:g} s"
        finally:
            process.stop(child)
        process.raise_if_stopping()
        counts = [int(count) for count, _ in COUNT_REPORT.findall(log)]
        if child.returncode:
            return log.strip().partition("\n")[0] or f"status {child.returncode}"
        return "" if len(counts) == 2 and 0 < counts[0] < counts[1] else "it gave no true count"

    def _under_qemu(self, command: tuple[str, ...]) -> Counter:
        if command not in self._by_qemu:
            plugin = _by_plugin(command)
            by_log = self._platform.qemu_log or self.why_not(plugin)
            self._by_qemu[command] = _by_log(command) if by_log else plugin
        return self._by_qemu[command]

    @cached_property
    def _simulator(self) -> tuple[str, ...]:
        extensions = ["--ise"] if self._platform.simulator == "mips32-ise" else []
        return _tool(sorted(_SIMULATOR.glob("*.c"))), *extensions


def _by_plugin(command: tuple[str, ...]) -> Counter:
    release = re.search(r"version (\d+)", process.run([command[0], "--version"]).stdout)
    api = 2 if release and int(release[1]) >= 9 else 1
    plugin = _tool([_COUNTERS / "qemu_plugin.c"], "-fPIC", "-shared", f"-DAPI_VERSION={api}")
    return Counter("qemu", (command[0], "-plugin", plugin.replace(",", ",,"), *command[1:]), 30)


def _by_log(command: tuple[str, ...]) -> Counter:
    return Counter("qemu", (_tool([_COUNTERS / "qemu_log.c"]), *command), 360, "from its log")


def _tool(sources: list[Path], *flags: str) -> str:
    """Returns the path of a tool, which is built for this machine whatever the platform."""
    toolchain, folder = Toolchain(_HOST), sources[0].parent
    try:
        objects = [toolchain.compile(source, flags, folder) for source in sources]
        return str(toolchain.link(objects, flags, folder, cxx=False))
    except BuildError as error:
        raise InputError(
            f"the tools in {folder} need Linux and a C compiler: {error}.\n{error.output}".strip()
        ) from None
