"""Compiles and links, and does either again only when a file that it read has changed."""

import os
import re
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from fieldbench import paths
from fieldbench.catalog.manifest import CXX_ENDINGS
from fieldbench.catalog.platforms import Platform, depends_on_cpu
from fieldbench.errors import InputError
from fieldbench.toolchain import cache, host, process, shortages

if TYPE_CHECKING:
    from fieldbench.toolchain.board import Board

_ENVIRONMENT = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_RUN_PATH")

files_read: dict[str, cache.Stamp] = {}  # all that this process's products were made from


class BuildError(Exception):
    """A build has failed. The message is one line; `output` is what the tool printed."""

    def __init__(self, message: str, output: str = "") -> None:
        super().__init__(message)
        self.output = output.strip()


class BuildCommandError(BuildError):
    """An adapter's own `build` command has failed."""


class MissingToolError(BuildError):
    """A tool is missing, which is not the code's fault."""


class UnavailableError(Exception):
    """The platform cannot be had on this machine, whatever the code."""


@dataclass(frozen=True)
class Machine:
    """A machine is what code is generated for."""

    arch: str
    word_bits: int
    features: tuple[str, ...]
    portable: bool


class _Record(msgspec.Struct, frozen=True):
    inputs: list[cache.Stamp]
    product: cache.Stamp


class Toolchain:
    """`core` is the one of this machine that was asked for, if any was."""

    def __init__(self, platform: Platform, core: int | None = None) -> None:
        self.board: Board | None = None
        if platform.host:
            from fieldbench.toolchain import board

            self.board = board.reach(platform)
            platform = board.with_compilers(platform, self.board.architecture)
        self.platform, self._core = platform, core
        cc = _first_installed(platform.cc)
        if cc is None:
            raise InputError(
                f"no C compiler for the platform {platform.name}: "
                f"{' or '.join(platform.cc)} is not on PATH. {platform.advice}"
            )
        self.cc = cc
        self.cxx = _first_installed(platform.cxx)
        if self.board and self.is_foreign and "-static" not in platform.link:
            self.platform = msgspec.structs.replace(platform, link=(*platform.link, "-static"))

    @cached_property
    def _macros(self) -> dict[str, str]:
        done = process.run([self.cc, *self.platform.cflags, "-dM", "-E", "-x", "c", os.devnull])
        if done.returncode or "__SIZEOF_POINTER__" not in done.stdout:
            raise InputError(
                f"the compiler {self.cc} of the platform {self.platform.name} does not work. "
                f"{self.platform.advice}\n{done.stderr}".strip()
            )
        return dict(re.findall(r"#define (\w+) (.*)", done.stdout))

    @cached_property
    def triplet(self) -> str:
        flags = self.platform.cflags
        multiarch = process.run([self.cc, *flags, "-print-multiarch"]).stdout.strip()
        return multiarch or process.run([self.cc, *flags, "-dumpmachine"]).stdout.strip()

    @cached_property
    def arch(self) -> str:
        known = {"__x86_64__": "x86_64", "__i386__": "i686", "__aarch64__": "aarch64"}
        return next((known[m] for m in known if m in self._macros), self.triplet.partition("-")[0])

    @cached_property
    def placement(self) -> host.Placement:
        """Returns the cores that run the code, as they describe themselves."""
        platform = self.platform
        if self.board:
            return self.board.placement(platform, lambda: self._steward("-static"))
        if not platform.is_timed:
            return host.Placement((), self._unreported_cpu(), "uniform")
        own = host.placement(self._core)
        if platform.device or not platform.launcher:
            return own
        with suppress(BuildError, KeyError):
            command = [*platform.launcher, str(self._steward())]
            with host.pinned({own.numbers[0]}):  # as a timed worker's launcher is
                return host.Cores.reported(process.run(command).stdout).placement()
        return host.Placement((), self._unreported_cpu(), "uniform") if self.is_foreign else own

    @cached_property
    def cpu(self) -> host.Cpu:
        """Returns the CPU that runs the code, with the features that the code may use."""
        return host.Cpu(self.placement.cpu.name, host.features(self.placement.cpu))

    def _steward(self, *link: str) -> Path:
        flags = ["-fno-sanitize=all"]
        sources = sorted(paths.STEWARD.glob("*.c"))
        objects = [self.compile(source, flags, paths.STEWARD) for source in sources]
        return self.link(objects, [*flags, *link], paths.STEWARD, cxx=False)

    def _unreported_cpu(self) -> host.Cpu:
        """Returns a CPU that has no /proc of its own. Only an AArch64 core can then be asked."""
        platform = self.platform
        found = self._probe() if self.arch == "aarch64" else None
        how = "simulated" if platform.simulator else "emulated"
        names = [found.name if found else self.arch, *[how] * (not platform.is_timed)]
        return host.Cpu(", ".join(names), found.features if found else frozenset())

    def _probe(self) -> host.Cpu | None:
        source = paths.WORKER / "cpu" / "aarch64.c"
        try:
            probe = self.link([self.compile(source, [], source.parent)], [], source.parent, False)
        except BuildError:  # building a worker will say why
            return None
        done = process.run([*self.platform.launcher, probe])
        return None if done.returncode else host.described(done.stdout)

    @cached_property
    def machine(self) -> Machine:
        platform, widest = self.platform, 8 * int(self._macros["__SIZEOF_POINTER__"])
        if (platform.word_bits or widest) > widest:
            raise InputError(
                f"the platform {platform.name} has word_bits = {platform.word_bits}, but its "
                f"compiler makes {widest}-bit code. Leave word_bits out."
            )
        features = sorted(self.cpu.features if platform.features is None else platform.features)
        return Machine(self.arch, platform.word_bits or widest, tuple(features), platform.portable)

    @property
    def is_foreign(self) -> bool:
        """Returns whether this machine's own libraries and programs are of no use to it."""
        return not self.platform.is_timed or self.arch != host.architecture()

    @property
    def name(self) -> str:
        macros = self._macros
        if "__clang__" in macros:
            family, parts = "clang", ("__clang_major__", "__clang_minor__", "__clang_patchlevel__")
        else:
            family, parts = "gcc", ("__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__")
        return f"{family} {'.'.join(macros.get(part, '?') for part in parts)}"

    def _driver(self, cxx: bool) -> str:
        if cxx and self.cxx is None:
            raise MissingToolError(f"no C++ compiler. {self.platform.advice}")
        return self.cxx if cxx and self.cxx else self.cc

    def compile(self, source: Path, flags: Sequence[str], cwd: Path, cxx: bool = False) -> Path:
        driver = self._driver(cxx or is_cxx(source))
        return self.compile_with([driver, *self.platform.cflags, *flags], source, cwd, source.name)

    def compile_with(self, compiler: Sequence[str], source: Path, cwd: Path, name: str) -> Path:
        """Returns the object that a compiler, given with its flags, makes. Errors use `name`."""
        command = [*compiler, "-c", str(cwd / source)]

        def make(product: Path) -> list[str]:
            listing = product.with_suffix(".d")
            try:
                done = process.run([*command, "-MD", "-MF", listing, "-o", product], cwd=cwd)
                if done.returncode:
                    shortages.raise_if_reported(done.stderr, product.parent)
                    raise BuildError(f"{name} does not compile", done.stderr)
                return [str(cwd / source), *_dependencies(listing)]
            finally:
                listing.unlink(missing_ok=True)

        return self._made("objects", ".o", command, cwd, make)

    def link(self, objects: Sequence[Path], flags: Sequence[str], cwd: Path, cxx: bool) -> Path:
        platform = self.platform
        command = [self._driver(cxx), *platform.cflags, *map(str, objects), *flags, *platform.link]

        def make(product: Path) -> list[str]:
            done = process.run([*command, "-Wl,-t", "-o", product], cwd=cwd)
            if done.returncode:
                shortages.raise_if_reported(done.stderr, product.parent)
                raise BuildError("it does not link", done.stderr)
            traced = (re.sub(r"\([^/]*\)$", "", line) for line in done.stdout.splitlines())
            return [*map(str, objects), *(path for path in traced if (cwd / path).is_file())]

        return self._made("workers", "", command, cwd, make)

    def _made(
        self,
        kind: str,
        ending: str,
        command: list[str],
        cwd: Path,
        make: Callable[[Path], list[str]],
    ) -> Path:
        """Returns the product.

        If it is out of date, `make` writes it and returns the files that it read.

        A product is named by its content, so one that another run is using never changes.
        """
        environment = [os.environ.get(name) for name in _ENVIRONMENT]
        if depends_on_cpu(command):  # Machines with different CPUs may share the cache.
            environment.append(host.fingerprint())
        key = cache.digest(command, str(cwd), cache.stamps(command[:1]), environment, self._macros)
        folder = cache.folder(kind)
        with cache.locked(folder / key):
            record = cache.recall(kind, key, _Record)
            if record:
                product = cache.keep(Path(record.product[0]))
                if _unchanged([*record.inputs, record.product]):
                    files_read.update((stamp[0], stamp) for stamp in record.inputs)
                    return product
            started = time.time_ns()
            with cache.draft_of(folder / f"{key}-new{ending}") as draft:
                inputs = cache.stamps(dict.fromkeys(cwd / path for path in make(draft)))
            files_read.update((stamp[0], stamp) for stamp in inputs)
            product = _named_by_content(folder / f"{key}-new{ending}", ending)
            if all(changed < started for *_, changed in inputs):  # else it was edited meanwhile
                cache.store(kind, key, _Record(inputs, cache.stamps([product])[0]))
            return product

    @cached_property
    def _nm(self) -> list[str]:
        """Returns the command that lists symbols.

        Unless it is given gcc's plugin, it loads every compiler's, which takes most of its time.
        """
        nm = process.run([self.cc, "-print-prog-name=nm"]).stdout.strip()
        plugin = process.run([self.cc, "-print-file-name=liblto_plugin.so"]).stdout.strip()
        is_own = "__clang__" not in self._macros and Path(plugin).is_absolute()
        return [nm, "--plugin", plugin] if is_own else [nm]

    def symbols(self, file: Path) -> frozenset[str]:
        """Returns the `bench_` symbols that an object, an archive or a shared library defines."""

        def read() -> frozenset[str]:
            done = process.run([*self._nm, "-D" if ".so" in file.suffixes else "-g", "-P", file])
            if done.returncode == 127:
                raise MissingToolError("nm is missing. Install it: sudo apt install binutils")
            return frozenset(
                re.findall(r"^_?bench_(\w+)\S* [A-TV-Ziu] ", done.stdout, re.MULTILINE)
            )

        return cache.remembered("symbols", cache.digest(cache.stamps([file])), frozenset[str], read)


def is_cxx(source: Path) -> bool:
    return source.suffix in CXX_ENDINGS


def _first_installed(programs: Sequence[str]) -> str | None:
    found = next(filter(None, map(shutil.which, programs)), None)
    return str(Path(found).absolute()) if found else None


def _unchanged(recorded: list[cache.Stamp]) -> bool:
    return cache.stamps(path for path, *_ in recorded) == recorded


def _named_by_content(fresh: Path, ending: str) -> Path:
    content = cache.file_digest(fresh)
    product = cache.keep(fresh.with_name(f"product-{content}{ending}"))
    if product.is_file() and cache.file_digest(product) == content:
        fresh.unlink()
    else:
        fresh.replace(product)
    return product


def _dependencies(listing: Path) -> list[str]:
    """Returns the files of a make rule that the compiler wrote. Plain assembly gets no rule."""
    if not listing.exists():
        return []
    rule = os.fsdecode(listing.read_bytes()).replace("\\\n", " ").partition(": ")[2]
    words = re.findall(r"(?:\\[ #]|\S)+", rule)
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words]
