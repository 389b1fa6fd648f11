"""Describes a machine's cores and chooses those to measure on. What needs Linux is kept here."""

import os
import platform
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple, Self

from fieldbench.errors import InputError

_CPUS = Path("/sys/devices/system/cpu")
_EVENT_SOURCES = Path("/sys/bus/event_source/devices")
_PARANOIA = Path("/proc/sys/kernel/perf_event_paranoid")
CAN_PIN = hasattr(os, "sched_setaffinity")


def _read(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""


class Cpu(NamedTuple):
    name: str
    features: frozenset[str]


def described(cpuinfo: str, unnamed: str = "") -> Cpu:
    """Returns the CPU, named with its numbers, since a virtual one's name may cover generations."""
    pairs = (line.partition(":") for line in cpuinfo.split("\n\n")[0].splitlines())
    info = {key.strip().lower(): value.strip() for key, _, value in pairs}
    if "cpu part" in info:
        name = f"Arm core (implementer {info.get('cpu implementer', '?')}, part {info['cpu part']})"
    else:
        given = (
            info.get("model name") or info.get("cpu model") or info.get("uarch") or info.get("cpu")
        )
        name = given or unnamed or platform.processor() or platform.machine()
    if "cpu family" in info and "model" in info:
        name += f" (family {info['cpu family']}, model {info['model']})"
    return Cpu(name, frozenset((info.get("flags") or info.get("features", "")).split()))


class Placement(NamedTuple):
    """A placement holds the cores to measure on, which are all of one kind, and that kind."""

    numbers: tuple[int, ...]  # the best first
    cpu: Cpu
    core_type: str  # uniform, performance or efficiency


class Cores:
    """Tells the cores of a machine apart, by the files of its /proc and /sys."""

    def __init__(
        self, read: Callable[[str], str], usable: Iterable[int], unnamed: str = ""
    ) -> None:
        self._read, self.usable, self._unnamed = read, set(usable), unnamed

    @classmethod
    def reported(cls, description: str) -> Self:
        """Returns the cores that a steward has described. Raises KeyError on any other text."""
        parts = description.split("\0")
        texts = dict(zip(parts[::2], map(str.strip, parts[1::2]), strict=False))
        usable = _cpu_list(texts["usable"])
        return cls(lambda path: texts.get(path, ""), usable, texts["architecture"])

    @cached_property
    def _paragraphs(self) -> dict[int, str]:
        """Returns what /proc/cpuinfo says of each core."""
        paragraphs = self._read("/proc/cpuinfo").split("\n\n")
        found = ((re.search(r"^processor\s*: (\d+)$", text, re.M), text) for text in paragraphs)
        return {int(number[1]): text for number, text in found if number}

    def _cpu(self, core: int) -> Cpu:
        return described(self._paragraphs.get(core) or self._read("/proc/cpuinfo"), self._unnamed)

    def _performance_cores(self) -> set[int]:
        """Returns the performance cores of a hybrid CPU, and no cores of any other."""
        if intel := _cpu_list(self._read("/sys/devices/cpu_core/cpus")):
            return intel
        capacities = {
            core: int(self._read(f"{_CPUS}/cpu{core}/cpu_capacity") or 0)
            for core in self._paragraphs
        }
        most = max(capacities.values(), default=0)
        best = {core for core, capacity in capacities.items() if capacity == most}
        return best if len(best) < len(capacities) else set()

    def placement(self, wanted: int | None = None, option: str = "--cpu") -> Placement:
        """Returns the wanted core, or else the best ones. Interrupts favour the lowest numbers."""
        if wanted is not None and wanted not in self.usable:
            listed = ", ".join(map(str, sorted(self.usable)))
            raise InputError(
                f"{option} {wanted} is no core that this process may use. Choose from {listed}."
            )
        fast = self._performance_cores()
        chosen = (fast & self.usable or self.usable) if wanted is None else {wanted}
        cpu = self._cpu(first := max(chosen))
        alike = (core for core in sorted(chosen, reverse=True) if self._cpu(core).name == cpu.name)
        kind = "uniform" if not fast else "performance" if first in fast else "efficiency"
        return Placement(tuple(alike), cpu, kind)


@cache
def _own_file(path: str) -> str:
    return _read(Path(path))


def placement(wanted: int | None = None) -> Placement:
    """Returns the cores of this machine to measure on."""
    return Cores(_own_file, usable_cpus()).placement(wanted)


@cache
def _own_cpu() -> Cpu:
    return placement().cpu


def cpu_name() -> str:
    return _own_cpu().name


def architecture(machine: str = "") -> str:
    """Returns our name for what `uname -m` prints, by default on this machine."""
    machine = (machine or platform.machine()).lower()
    return {"amd64": "x86_64", "arm64": "aarch64"}.get(machine, machine)


def features(cpu: Cpu | None = None) -> frozenset[str]:
    """Returns the CPU's features, by default this machine's, less those in FIELDBENCH_WITHOUT."""
    hidden = os.environ.get("FIELDBENCH_WITHOUT", "").replace(",", " ")
    return (cpu or _own_cpu()).features - frozenset(hidden.lower().split())


def fingerprint() -> str:
    """Returns a text that differs between any two CPUs for which a build might."""
    return " ".join([cpu_name(), *sorted(_own_cpu().features)])


def usable_cpus() -> set[int]:
    return os.sched_getaffinity(0) if CAN_PIN else set(range(os.cpu_count() or 1))


def _cpu_list(text: str) -> set[int]:
    ranges = (part.partition("-") for part in text.split(",") if part)
    return {cpu for low, _, high in ranges for cpu in range(int(low), int(high or low) + 1)}


def choose_cpus(wanted: int | None) -> list[int]:
    return list(placement(wanted).numbers)


@contextmanager
def pinned(cpus: set[int]) -> Iterator[None]:
    """Pins this thread, and the processes that it starts meanwhile, to these cores."""
    if not CAN_PIN:
        yield
        return
    before = usable_cpus()
    os.sched_setaffinity(0, cpus)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def loaded_files(pid: int) -> list[str]:
    """Returns the programs and libraries that a process has really mapped."""
    lines = (line.split(maxsplit=5) for line in _read(Path(f"/proc/{pid}/maps")).splitlines())
    return sorted({parts[5] for parts in lines if "x" in parts[1] and parts[-1].startswith("/")})


def diagnosis(cpu: int) -> dict[str, str]:
    """Returns what may disturb a measurement on this core. Nothing is ever changed."""
    governor = _read(_CPUS / f"cpu{cpu}/cpufreq/scaling_governor")
    siblings = _cpu_list(_read(_CPUS / f"cpu{cpu}/topology/thread_siblings_list")) - {cpu}
    load, count = os.getloadavg()[0], len(usable_cpus())
    shared = f"shares a core with CPU {', '.join(map(str, sorted(siblings)))}; keep that one idle"
    kind = placement(cpu).core_type
    return {
        "core": f"{cpu} of {count} ({kind})" if CAN_PIN else "cannot pin on this system",
        "governor": governor or "not visible",
        "SMT": shared if siblings else "no sibling visible",
        "load": f"{load:.1f}" + ("; other work will slow a run down" if load > count / 2 else ""),
        "virtual": "yes; the host may share the core" if "hypervisor" in features() else "no",
        "cycle counter": _cycle_counter(),
    }


def _cycle_counter() -> str:
    """Returns whether workers may read the hardware's cycle counter, and what to do if not."""
    level = _read(_PARANOIA)
    if not (level and any(_EVENT_SOURCES.glob("*/events/cpu[-_]cycles"))):
        return "none is visible, as in most virtual machines, so cycles are estimated"
    if int(level) <= 2:
        return f"allowed by perf_event_paranoid = {level}, though a container may still forbid it"
    return (
        f"perf_event_paranoid = {level} keeps it from ordinary users, so their cycles are "
        "estimated. To allow it: sudo sysctl kernel.perf_event_paranoid=2"
    )
