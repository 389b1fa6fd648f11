"""Says what a platform lacks on this machine, and what it can do once it lacks nothing."""

import shutil
from collections.abc import Sequence

from fieldbench.catalog.manifest import Adapter
from fieldbench.catalog.platforms import Platform
from fieldbench.errors import InputError
from fieldbench.toolchain import cache, process
from fieldbench.toolchain.compiler import BuildError, Toolchain, UnavailableError
from fieldbench.toolchain.cuda import find_gpu, find_toolkit
from fieldbench.toolchain.discovery import find_installs
from fieldbench.toolchain.launch import Launcher

_TRIAL = "#include <stdlib.h>\nint main(void) { return EXIT_SUCCESS; }\n"


def lacks(platform: Platform) -> list[str]:
    """Returns what the platform lacks, which is nothing if a C program builds and runs."""
    programs = [platform.cc, *([platform.launcher[:1]] if platform.launcher else [])]
    if missing := [" or ".join(p) for p in programs if not any(map(shutil.which, p))]:
        return missing
    try:
        toolchain, source = Toolchain(platform), cache.text_file("trial.c", _TRIAL)
        objects = [toolchain.compile(source, [], source.parent)]
        trial = toolchain.link(objects, [], source.parent, cxx=False)
        command = [*Launcher(toolchain).prefix, str(trial)]
    except BuildError as error:
        return [f"a C library ({error.output.partition(chr(10))[0]})"]
    except InputError as error:
        return [f"working tools ({str(error).partition(chr(10))[0]})"]
    if platform.device:
        try:
            find_gpu(find_toolkit(), toolchain)
        except UnavailableError as error:
            return [f"a usable GPU ({error})"]
    done = process.run(command)
    cause = done.stderr.strip().partition("\n")[0] or f"status {done.returncode}"
    return [f"a way to run its programs ({cause})"] if done.returncode else []


def summary(platform: Platform, adapters: Sequence[Adapter]) -> str:
    toolchain = Toolchain(platform)
    if platform.device:
        gpu = find_gpu(toolkit := find_toolkit(), toolchain)
        return f"{toolkit.name}; {gpu.name}, {gpu.architecture}, driver {gpu.driver}; timed"
    parts = [f"{toolchain.name}, {toolchain.triplet}"]
    parts += ["timed"] * platform.is_timed + _counting(Launcher(toolchain))
    if platform.libraries is None and not toolchain.cxx:
        parts.append("no C++ compiler")
    for adapter in adapters:
        if adapter.find and platform.sysroot and adapter.library in (platform.libraries or ()):
            absent = f"no {adapter.library} in {platform.sysroot} (see docs/platforms.md)"
            found = find_installs(adapter, toolchain, {})
            parts.append(f"with {adapter.library}" if found else absent)
    return "; ".join(parts)


def of_board(platform: Platform) -> str:
    """Returns what the platform's board says of itself, or why it cannot be used."""
    try:
        toolchain = Toolchain(platform)
        (core, *_), cpu, kind = toolchain.placement
    except InputError as error:
        return str(error).partition("\n")[0]
    where = f"{platform.host}: {cpu.name}, core {core} ({kind})"
    return f"{toolchain.name}, {toolchain.triplet}; timed on {where}"


def _counting(launcher: Launcher) -> list[str]:
    """Returns phrases that name the counters which work here, and say why the others do not."""
    tried = {f"{c.name} {c.means}".strip(): launcher.why_not(c) for c in launcher.counters()}
    working = " or ".join(name for name, cause in tried.items() if not cause)
    failing = [f"not counted by {name} ({cause})" for name, cause in tried.items() if cause]
    return [f"counted by {working}"] * bool(working) + failing
