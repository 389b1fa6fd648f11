"""Builds an implementation, for one subject, into a program that speaks the worker protocol."""

import json
import os
import random
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from msgspec.structs import replace

from fieldbench import paths
from fieldbench.catalog.manifest import BuildRecipe
from fieldbench.catalog.ops import OPS
from fieldbench.catalog.platforms import depends_on_cpu
from fieldbench.catalog.subjects import Subject
from fieldbench.toolchain import cache, host, process, shortages
from fieldbench.toolchain.compiler import (
    BuildCommandError,
    BuildError,
    Machine,
    MissingToolError,
    Toolchain,
    is_cxx,
)
from fieldbench.toolchain.discovery import Install
from fieldbench.toolchain.generator import GeneratorError, question
from fieldbench.toolchain.implementations import Implementation
from fieldbench.toolchain.launch import Launcher
from fieldbench.toolchain.subject_header import subject_header

if TYPE_CHECKING:
    from fieldbench.toolchain.board import Board

SLOW_BUILDS = "FIELDBENCH_SLOW_BUILDS"  # "no" turns off recipes with slow_build
MORE_TIME = "build_timeout in adapter.toml raises that limit"

_LONGEST_CAUSE = 500  # characters
_ALIGNED = "-falign-functions=64"  # placement alone moves a kernel by 2%
_LOOPS = paths.WORKER / "loops.c"
_PRODUCTS = (".o", ".a", ".so")


class UnsupportedError(Exception):
    """The implementation cannot serve this subject or machine."""


class Remote(NamedTuple):
    """Says how a board runs its copy of an executable."""

    board: "Board"
    command: tuple[str, ...]
    core: int | None  # None for all


@dataclass(frozen=True)
class Executable:
    command: tuple[str, ...]
    cwd: Path
    identity: str  # changes with the program's content; empty if that cannot be known
    compiler: str = ""
    flags: str = ""
    inline: bool = False
    launcher: tuple[str, ...] = ()  # goes before the command
    driver: str = ""  # of the GPU that runs it
    remote: Remote | None = None


class Builder(Protocol):
    """Turns implementations into executables for one platform."""

    @property
    def toolchain(self) -> Toolchain:
        """Returns the platform and its C compiler, with which libraries are looked for."""

    @property
    def machine(self) -> Machine:
        """Returns what generators are asked to write code for."""

    @property
    def processor(self) -> str:
        """Returns the name of what runs the arithmetic, for the column `cpu`."""

    def build(self, impl: Implementation, subject: Subject) -> Executable:
        """Returns the worker, or raises UnsupportedError, GeneratorError or BuildError."""


class CBuilder:
    """Builds C and C++ for one run, in which an adapter's own `build` command runs once."""

    def __init__(
        self,
        toolchain: Toolchain,
        given_cflags: Sequence[str],
        counting: bool = False,
        start: Path | None = None,
    ) -> None:
        self.toolchain, self._given_cflags = toolchain, tuple(given_cflags)
        self.launcher = Launcher(toolchain)
        self._extra_flags: tuple[str, ...] = ("-DBENCH_COUNTING",) if counting else ()
        self._start = start or Path.cwd()  # of relative paths in --cflags
        self._built: dict[str, Path | BuildCommandError] = {}

    @property
    def machine(self) -> Machine:
        return self.toolchain.machine

    @property
    def processor(self) -> str:
        return self.toolchain.cpu.name

    @cached_property
    def with_line_tables(self) -> "CBuilder":
        """Returns a builder like this one, whose programs also say where their source lines are."""
        twin = copy(self)
        twin._extra_flags += ("-gdwarf-4", "-g1")  # addr2line 2.40 mistakes the files of DWARF 5.
        return twin

    def build(self, impl: Implementation, subject: Subject) -> Executable:
        if impl.recipe.is_cuda:
            raise UnsupportedError("it is CUDA code: add --platform cuda")
        recipe = with_generated_source(impl, subject, self.machine, "generated.c")
        self._require_tools(recipe)
        if self.toolchain.is_foreign and (
            recipe.command or (recipe.build and not impl.adapter.given_as)
        ):
            raise UnsupportedError("not built for this platform")
        install, folder = impl.install or Install(), impl.adapter.folder
        given = self._given_cflags if impl.adapter.given_as else ()
        own = [*recipe.cflags, *self._extra_flags, *given]
        flags = [_ALIGNED, *contract_flags(recipe, subject), *install.cflags]
        flags += [*(f"-I{folder / path}" for path in recipe.include)]
        flags += [flag for flag in own if not flag.startswith(("-l", "-L", "-Wl,"))]

        if self.toolchain.board:
            self._require_portable(impl, recipe, own)
        out = self._run_build(impl, recipe, subject, flags) if recipe.build else None
        if recipe.command:
            return _foreign(impl, recipe, out)
        flags += [f"-I{out}"] if out else []
        products = sorted(p for p in out.iterdir() if p.suffix in _PRODUCTS) if out else []
        link = [*map(str, products), *install.link, *recipe.link, *own]
        # Relative paths in --cflags are the user's, and so start where they stand.
        cwd = self._start if given else folder
        link = [_anchored(flag, folder) if flag in recipe.link else flag for flag in link]
        binary = self._link([folder / s for s in recipe.sources], recipe.inline, flags, link, cwd)
        shown = [*self.toolchain.platform.cflags, *(f for f in own if "/" not in f)]
        identity, launcher = cache.file_digest(binary), self.launcher.prefix
        remote, (cores, cpu, _) = None, self.toolchain.placement
        if board := self.toolchain.board:
            remote = Remote(board, board.copy(binary), cores[0])
            identity = cache.digest(remote.command, cpu.name, sorted(cpu.features))
        elif launcher:
            identity = cache.digest(
                identity, self.launcher.identity, cpu.name, sorted(cpu.features)
            )
        name, command = self.toolchain.name, (str(binary),)
        return Executable(
            command,
            folder,
            identity,
            name,
            shlex.join(shown),
            recipe.inline,
            launcher,
            remote=remote,
        )

    def _require_portable(
        self, impl: Implementation, recipe: BuildRecipe, flags: list[str]
    ) -> None:
        """Refuses what cannot be built here to run on the board."""
        if recipe.command:
            raise UnsupportedError("is a program of its own, which cannot be copied to a board")
        for_this_cpu = depends_on_cpu(flags) or (recipe.build and not impl.adapter.given_as)
        if for_this_cpu and self.toolchain.placement.cpu != host.placement().cpu:
            raise UnsupportedError("would be built for this machine's CPU, and not for the board's")

    def _require_tools(self, recipe: BuildRecipe) -> None:
        if lacking := [f for f in recipe.requires if f not in self.toolchain.machine.features]:
            raise UnsupportedError(f"needs a CPU with {', '.join(lacking)}")
        if missing := [program for program in recipe.needs if not shutil.which(program)]:
            raise MissingToolError(f"needs {' and '.join(missing)}, which is not on PATH")
        if recipe.slow_build and os.environ.get(SLOW_BUILDS) == "no":
            raise MissingToolError(f"its build is slow, and {SLOW_BUILDS} is no")

    def _run_build(
        self, impl: Implementation, recipe: BuildRecipe, subject: Subject, flags: list[str]
    ) -> Path:
        """Returns a snapshot of what it produced, which no later build disturbs."""
        toolchain, named = self.toolchain, recipe.per_field
        env = {
            "CC": toolchain.cc,
            "CXX": toolchain.cxx or "",
            "CFLAGS": shlex.join([*toolchain.platform.cflags, *flags]),
            "FIELD": subject.field.name if named else "",
            "CURVE": subject.curve.name if named and subject.curve else "",
            "MODULUS": f"{subject.field.modulus:x}" if named else "",
            "VARIANT": impl.variant,
            "SHARED": str(cache.folder(f"builds/{cache.digest(str(impl.adapter.folder))}.shared")),
            "WORKERS": str(paths.WORKER.parent),
            "PYTHON": sys.executable,
            "QUESTION": json.dumps(question(subject, toolchain.machine, None)) if named else "",
            "LIBRARIES": " ".join((impl.install or Install()).link),
        }
        key = cache.digest(str(impl.adapter.folder), recipe.build, env, host.fingerprint())
        # One build at a time in a folder, since a Makefile may leave its objects beside it.
        with cache.locked(cache.folder("builds") / cache.digest(str(impl.adapter.folder))):
            if key not in self._built:
                out = cache.folder(f"builds/{key}")
                try:
                    _run_command(recipe.build, impl.adapter.folder, env, out)
                    self._built[key] = out if recipe.command else _snapshot(out)
                except BuildCommandError as error:  # kept, so that a hang is waited for only once
                    self._built[key] = error
            if isinstance(outcome := self._built[key], BuildCommandError):
                raise outcome
            return outcome

    def _link(
        self, sources: list[Path], inline: bool, flags: list[str], link: list[str], cwd: Path
    ) -> Path:
        toolchain = self.toolchain
        objects = [toolchain.compile(source, flags, cwd) for source in sources]
        libraries = list(_libraries(link, cwd))
        symbols = frozenset().union(*map(toolchain.symbols, [*objects, *libraries]))
        _require_contract(symbols)

        loop_flags = [_ALIGNED, *(f"-DHAS_{symbol}" for symbol in sorted(symbols))]
        if inline:
            objects = [
                toolchain.compile(_LOOPS, [*flags, *loop_flags, "-include", str(sources[0])], cwd)
            ]
        else:
            objects.insert(0, toolchain.compile(_LOOPS, loop_flags, paths.WORKER))
        core = [source for source in sorted(paths.WORKER.glob("*.c")) if source != _LOOPS]
        # In the same order, builds that run side by side would all wait for the same file.
        compiled = {
            s: toolchain.compile(s, [], paths.WORKER) for s in random.sample(core, len(core))
        }
        objects[:0] = [compiled[source] for source in core]

        shared = dict.fromkeys(p.parent for p in libraries if p.suffix != ".a" and p.suffix != ".o")
        search = [f for p in shared if not p.is_relative_to("/usr/lib") for f in _rpath(p)]
        return toolchain.link(objects, [*link, *search, "-lm"], cwd, any(map(is_cxx, sources)))


def _run_command(command: str, folder: Path, env: dict[str, str], out: Path) -> None:
    """Runs an adapter's `build`, and raises BuildCommandError if that fails or takes too long."""
    try:
        done = process.run(
            ["sh", "-c", command], cwd=folder, env=env | {"OUT": str(out)}, chatty=True
        )
    except process.TimeLimitError as error:
        raise BuildCommandError(
            f"its build command did not finish within {error.seconds:g} s; {MORE_TIME}",
            error.output,
        ) from None
    if done.returncode:
        shortages.raise_if_reported(done.stderr, out)
        last = done.stderr.strip().rpartition("\n")[2][-_LONGEST_CAUSE:].strip()
        cause = last or f"status {done.returncode}"
        raise BuildCommandError(f"its build command failed ({cause})", done.stdout + done.stderr)


def with_generated_source(
    impl: Implementation, subject: Subject, machine: Machine, file_name: str
) -> BuildRecipe:
    """Returns the implementation's recipe. A generator's gets its one source under this name."""
    if impl.generator is None:
        return impl.recipe
    if impl.failure:
        raise GeneratorError(impl.failure)
    answer = impl.generator.ask(subject, machine, impl.variant)
    if (source := answer.source) is None:
        raise UnsupportedError(answer.unsupported or answer.unknown)
    return replace(
        impl.recipe,
        sources=(str(cache.text_file(file_name, source.text)),),
        cflags=source.cflags,
        link=source.link,
        inline=source.inline,
    )


def contract_flags(recipe: BuildRecipe, subject: Subject) -> list[str]:
    """Returns the flags with which code finds fieldbench.h, and in it the subject's macros."""
    flags = [f"-I{_contract().parent}"]
    if recipe.per_field:
        flags += ["-DBENCH_HAS_SUBJECT", f"-I{subject_header(subject).parent}"]
    return flags


def _contract() -> Path:
    """Returns a copy of fieldbench.h alone, so that no other header of ours hides a user's."""
    return cache.text_file("fieldbench.h", (paths.WORKER / "fieldbench.h").read_text())


def _anchored(flag: str, folder: Path) -> str:
    """Returns the linker flag, with a relative path starting at the manifest's folder."""
    if flag.startswith("-L") and flag != "-L":
        return f"-L{folder / flag[2:]}"
    return str(folder / flag) if not flag.startswith("-") and (folder / flag).exists() else flag


def _rpath(folder: Path) -> list[str]:
    """Returns the flags with which a worker finds shared libraries in the folder.

    It is an RPATH, which LD_LIBRARY_PATH cannot override; -Xlinker keeps commas in the path.
    """
    return ["-Xlinker", "-rpath", "-Xlinker", str(folder), "-Wl,--disable-new-dtags"]


def _libraries(link: list[str], cwd: Path) -> Iterator[Path]:
    """Yields the files among the linker's arguments, and those that -l finds through -L."""
    joined = [b if a != "-L" else a + b for a, b in zip(["", *link], link, strict=False)]
    folders = [cwd / flag[2:] for flag in joined if flag.startswith("-L") and flag != "-L"]
    for flag in link:
        if flag.startswith("-l"):
            names = [flag[3:]] if flag[2:3] == ":" else [f"lib{flag[2:]}.so", f"lib{flag[2:]}.a"]
            yield from [f / name for f in folders for name in names if (f / name).is_file()][:1]
        elif set(Path(flag).suffixes) & set(_PRODUCTS) and (cwd / flag).is_file():
            yield cwd / flag


def _snapshot(out: Path) -> Path:
    endings = {*_PRODUCTS, ".h"}
    products = sorted(p for p in out.iterdir() if set(p.suffixes) & endings and p.is_file())
    key = cache.digest([(p.name, cache.file_digest(p)) for p in products])
    snapshot = cache.folder(f"built/{key}")
    for product in products:
        if not (snapshot / product.name).exists():
            with cache.draft_of(snapshot / product.name) as draft:
                shutil.copy(product, draft)
    return snapshot


def _foreign(impl: Implementation, recipe: BuildRecipe, out: Path | None) -> Executable:
    folder = impl.adapter.folder
    places = {"{python}": sys.executable, "{folder}": str(folder), "{out}": str(out or "")}
    command = recipe.command
    for placeholder, value in places.items():
        command = tuple(word.replace(placeholder, value) for word in command)
    if not (shutil.which(command[0]) or shutil.which(folder / command[0])):
        raise MissingToolError(f"its command {recipe.command[0]} is not found, or not executable")
    # What a user's program reads as it runs is unknown, so its verdicts are never cached.
    known = not (impl.adapter.given_as or out)
    return Executable(
        command, folder, cache.digest(command, cache.tree_digest(folder)) if known else ""
    )


def _require_contract(symbols: frozenset[str]) -> None:
    offered = [op for op in OPS.values() if op.name.replace("-", "_") in symbols]
    if not offered and "init" not in symbols:  # which may be there only to refuse
        raise BuildError(
            "it defines no operation, such as bench_mul. Include <fieldbench.h>, and do not make "
            "the functions static; `bench new` writes a file to start from"
        )
    needed = set()
    if any(not op.on_curve for op in offered):
        needed |= {"element_size", "decode", "encode"}
    if any(op.on_curve for op in offered):
        needed |= {"point_size", "point_decode", "point_encode"}
    if symbols & {"imul", "reduce"}:
        needed |= {"wide_size", "imul", "reduce"}
    if "init" in symbols:  # which may set the sizes
        needed -= {"element_size", "point_size", "wide_size"}
    if missing := sorted(needed - symbols):
        raise BuildError(f"it does not define {', '.join(f'bench_{name}' for name in missing)}")
