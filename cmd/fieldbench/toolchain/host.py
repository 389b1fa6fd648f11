"""Describes this machine and chooses a core to measure on. What needs Linux is kept here."""

import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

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


def described(cpuinfo: str) -> Cpu:
    """Returns the CPU, named with its numbers, since a virtual one's name may cover generations."""
    pairs = (line.partition(":") for line in cpuinfo.split("\n\n")[0].splitlines())
    info = {key.strip().lower(): value.strip() for key, _, value in pairs}
    if "cpu part" in info:
        name = f"Arm core (implementer {info.get('cpu implementer', '?')}, part {info['cpu part']})"
    else:
        name = info.get("model name") or platform.processor() or platform.machine()
    if "cpu family" in info and "model" in info:
        name += f" (family {info['cpu family']}, model {info['model']})"
    return Cpu(name, frozenset((info.get("flags") or info.get("features", "")).split()))


@cache
def _own_cpu() -> Cpu:
    return described(_read(Path("/proc/cpuinfo")))


def cpu_name() -> str:
    return _own_cpu().name


def architecture() -> str:
    machine = platform.machine().lower()
    return {"amd64": "x86_64", "arm64": "aarch64"}.get(machine, machine)


def features(cpu: Cpu | None = None) -> frozenset[str]:
    """Returns the CPU's features, by default this machine's, less those in FIELDBENCH_WITHOUT."""
    hidden = os.environ.get("FIELDBENCH_WITHOUT", "").replace(",", " ")
    return (cpu or _own_cpu()).features - frozenset(hidden.lower().split())


def usable_cpus() -> set[int]:
    return os.sched_getaffinity(0) if CAN_PIN else set(range(os.cpu_count() or 1))


def _cpu_list(text: str) -> set[int]:
    ranges = (part.partition("-") for part in text.split(",") if part)
    return {cpu for low, _, high in ranges for cpu in range(int(low), int(high or low) + 1)}


def _performance_cpus() -> set[int]:
    """Returns the performance cores of a hybrid CPU, and no cores of any other."""
    if intel := _cpu_list(_read(Path("/sys/devices/cpu_core/cpus"))):
        return intel
    capacities = {cpu: int(_read(_CPUS / f"cpu{cpu}/cpu_capacity") or 0) for cpu in usable_cpus()}
    best = {cpu for cpu, capacity in capacities.items() if capacity == max(capacities.values())}
    return best if len(best) < len(capacities) else set()


def core_type(cpu: int) -> str:
    fast = _performance_cpus()
    return "uniform" if not fast else "performance" if cpu in fast else "efficiency"


def choose_cpus(wanted: int | None) -> list[int]:
    """Returns the cores to measure on, best first. Interrupts favour the lowest numbers."""
    usable = usable_cpus()
    if wanted is None:
        return sorted(_performance_cpus() & usable or usable, reverse=True)
    if wanted not in usable:
        listed = ", ".join(map(str, sorted(usable)))
        raise InputError(
            f"--cpu {wanted} is no core that this process may use. Choose from {listed}."
        )
    return [wanted]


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
    return {
        "core": f"{cpu} of {count} ({core_type(cpu)})" if CAN_PIN else "cannot pin on this system",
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
