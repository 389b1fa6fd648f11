"""Finds the builds of a library in named prefixes, then in the standard ones and pkg-config."""

import os
import re
import shlex
import sys
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from fieldbench import paths
from fieldbench.catalog.manifest import MANIFEST, Adapter, Find, read_adapter
from fieldbench.catalog.names import unknown
from fieldbench.errors import InputError
from fieldbench.toolchain import process
from fieldbench.toolchain.compiler import Toolchain

# The last is where pip puts a package's headers and archives.
STANDARD_PREFIXES = tuple(
    map(Path, ("/usr/local", "/usr", "/opt/homebrew", "/opt/local", sys.prefix))
)

Prefixes = Mapping[str, tuple[Path, ...]]  # by library, from a config file


@dataclass(frozen=True)
class Install:
    """An install is one build of a library."""

    where: str = ""
    cflags: tuple[str, ...] = ()
    link: tuple[str, ...] = ()
    tag: str = ""  # tells its rows from another build's


def variable(library: str) -> str:
    return "FIELDBENCH_" + re.sub(r"\W", "_", library).upper()


def find_installs(adapter: Adapter, toolchain: Toolchain, configured: Prefixes) -> list[Install]:
    """Returns the library's builds, each with the flags of the libraries that it depends on."""
    installs = _own_installs(adapter, toolchain, configured)
    for name in adapter.find.depends if adapter.find else ():
        dependency, completed = _bundled(name, adapter), []
        for install in installs:
            if found := _own_installs(dependency, toolchain, configured, Path(install.where)):
                cflags, link = install.cflags + found[0].cflags, install.link + found[0].link
                completed.append(replace(install, cflags=tuple(dict.fromkeys(cflags)), link=link))
            else:
                advice = how_to_get(dependency, toolchain)
                warnings.warn(f"{adapter.library} needs {name}, which is {advice}", stacklevel=1)
        installs = completed
    return installs


def _bundled(name: str, dependent: Adapter) -> Adapter:
    """Returns the bundled adapter that `depends` names."""
    folders = {folder.name: folder for folder in paths.bundled_adapters()}
    if name not in folders:
        error = unknown("library", name, folders)
        raise InputError(f"{dependent.folder / MANIFEST}: find.depends: {error}")
    return read_adapter(folders[name])


def _own_installs(
    adapter: Adapter, toolchain: Toolchain, configured: Prefixes, *beside: Path
) -> list[Install]:
    """Returns the builds of this library alone. `beside` is tried before the standard prefixes."""
    if adapter.find is None:
        return [Install()]
    if toolchain.platform.sysroot or toolchain.is_foreign:
        return _in_sysroot(adapter.find, toolchain)
    listed = os.environ.get(variable(adapter.library), "").split(":")
    prefixes = [Path(p.strip()).expanduser() for p in listed if p.strip()]
    prefixes += configured.get(adapter.library, ())
    named = []
    for prefix in {p.resolve(): p.absolute() for p in prefixes}.values():
        if install := _in_prefix(adapter.find, prefix, toolchain):
            named.append(install)
        else:
            wanted = ", ".join(
                [*adapter.find.headers, *map("lib{}".format, adapter.find.libraries)]
            )
            warnings.warn(f"no {adapter.library} in {prefix}: it needs {wanted}", stacklevel=1)
    if named:
        return _tagged(named)
    standard = (
        _in_prefix(adapter.find, prefix, toolchain) for prefix in (*beside, *STANDARD_PREFIXES)
    )
    found = next(filter(None, standard), None) or _from_pkg_config(adapter.find)
    return [found] if found else []


def _in_sysroot(find: Find, toolchain: Toolchain) -> list[Install]:
    sysroot = toolchain.platform.sysroot
    prefixes = [Path(sysroot, part) for part in ("usr/local", "usr", "")] if sysroot else []
    return [found for prefix in prefixes if (found := _in_prefix(find, prefix, toolchain))][:1]


def how_to_get(adapter: Adapter, toolchain: Toolchain) -> str:
    find, platform = adapter.find or Find(), toolchain.platform
    if platform.sysroot and adapter.library in (platform.libraries or ()):
        return "not in the platform's sysroot; `bench doctor` says more"
    if platform.sysroot or toolchain.is_foreign:
        return "not built for this platform"
    if find.install:
        return f"not installed: {find.install}"
    return f"not found: build it and set {variable(adapter.library)}; `bench doctor` says more"


def _in_prefix(find: Find, prefix: Path, toolchain: Toolchain) -> Install | None:
    triplet = toolchain.triplet
    include_folders = [prefix / "include", prefix / "include" / triplet, prefix]
    include_folders.append(prefix / "include" / find.header_folder)
    library_folders = [prefix / "lib" / triplet, prefix / "lib", prefix / "lib64", prefix]
    includes = [next((f for f in include_folders if (f / h).is_file()), None) for h in find.headers]
    static = "-static" in toolchain.platform.link
    libraries = [next(_library_files(n, library_folders, static), None) for n in find.libraries]
    if None in includes or None in libraries:
        return None
    link = tuple(map(str, libraries))
    # Naming the compiler's own folders would upset their order.
    if prefix == Path("/usr") and set(includes) <= set(include_folders[:3]):
        return Install(str(prefix), (), link)
    cflags = tuple(f"-I{folder}" for folder in dict.fromkeys(includes))
    return Install(str(prefix), cflags, link)


def _library_files(names: str, folders: list[Path], static: bool) -> Iterator[Path]:
    for name in names.split("|"):
        for folder in folders:
            shared = () if static else (f"lib{name}.so", f"lib{name}.dylib")
            spellings = (*shared, f"lib{name}.a", f"{name}.a", f"{name}.o")
            yield from (folder / file for file in spellings if (folder / file).is_file())


def _from_pkg_config(find: Find) -> Install | None:
    if not find.pkg_config:
        return None
    cflags, link = (process.run(["pkg-config", q, find.pkg_config]) for q in ("--cflags", "--libs"))
    if cflags.returncode or link.returncode:
        return None
    return Install("pkg-config", tuple(shlex.split(cflags.stdout)), tuple(shlex.split(link.stdout)))


def _tagged(installs: list[Install]) -> list[Install]:
    if len(installs) == 1:
        return installs
    tags = [re.sub(r"[^\w.+-]", "_", Path(install.where).name) for install in installs]
    return [
        replace(install, tag=tag if tags.count(tag) == 1 else f"{tag}-{number}")
        for number, (install, tag) in enumerate(zip(installs, tags, strict=True), 1)
    ]
