"""From CUDA source and a subject to a worker that runs it on the GPU."""

import shlex
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from fieldbench import paths
from fieldbench.catalog.subjects import Subject
from fieldbench.toolchain import cache
from fieldbench.toolchain.build import (
    Executable,
    UnsupportedError,
    contract_flags,
    with_generated_source,
)
from fieldbench.toolchain.compiler import BuildError, Machine, Toolchain, UnavailableError
from fieldbench.toolchain.cuda import Gpu, Toolkit, find_gpu, find_toolkit
from fieldbench.toolchain.discovery import Install
from fieldbench.toolchain.implementations import Implementation
from fieldbench.toolchain.launch import Launcher

CUDA_MACHINE = Machine("cuda", 32, (), portable=False)
_KERNELS = paths.CUDA_WORKER / "kernels.cu"
_SHARED_WITH_CPU = ("subject.c", "system.c", "wire.c")


class CudaBuilder:
    """Compiles an implementation into the worker's kernels, for the GPU that is present."""

    machine = CUDA_MACHINE

    def __init__(
        self, toolchain: Toolchain, given_cflags: Sequence[str], start: Path | None = None
    ) -> None:
        self.toolchain, self._given_cflags = toolchain, tuple(given_cflags)
        self._launcher = Launcher(toolchain)
        self._start = start or Path.cwd()  # Relative paths in --cflags start here.

    @cached_property
    def _found(self) -> tuple[Toolkit, Gpu] | str:
        """The toolkit and the GPU, or else why they cannot be had."""
        try:
            toolkit = find_toolkit()
            return toolkit, find_gpu(toolkit, self.toolchain)
        except UnavailableError as error:
            return str(error)

    @property
    def processor(self) -> str:
        return "" if isinstance(self._found, str) else self._found[1].name

    def build(self, impl: Implementation, subject: Subject) -> Executable:
        if not (impl.generator or impl.recipe.is_cuda):
            raise UnsupportedError("a GPU runs only CUDA source, in a .cu file")
        if isinstance(self._found, str):
            raise UnavailableError(self._found)
        toolkit, gpu = self._found
        binary, flags = self.build_for(impl, subject, toolkit, gpu.architecture)
        launcher = self._launcher
        identity = cache.digest(cache.file_digest(binary), gpu, launcher.identity)
        return Executable(
            (str(binary),),
            impl.adapter.folder,
            identity,
            toolkit.name,
            flags,
            launcher=launcher.prefix,
            driver=gpu.driver,
        )

    def build_for(
        self, impl: Implementation, subject: Subject, toolkit: Toolkit, architecture: str
    ) -> tuple[Path, str]:
        """Returns the worker for an architecture, and the flags to show. It needs no GPU."""
        recipe = with_generated_source(impl, subject, self.machine, "generated.cu")
        host, folder, install = self.toolchain, impl.adapter.folder, impl.install or Install()
        given = self._given_cflags if impl.adapter.given_as else ()
        cwd = self._start if given else folder
        own = [f"-arch={architecture}", *host.platform.device_flags, *recipe.cflags, *given]
        flags = [*contract_flags(recipe, subject), *install.cflags, f"-I{paths.CUDA_WORKER}"]
        flags += [*(f"-I{folder / path}" for path in recipe.include), *own]
        flags = [_with_plain_folder(flag, cwd) for flag in flags]

        source = folder / recipe.sources[0]
        unit = _kernels_for(source, subject)
        objects = [host.compile_with([str(toolkit.nvcc), *flags], unit, cwd, source.name)]
        serving = [*sorted(paths.CUDA_WORKER.glob("*.c"))]
        serving += [paths.WORKER / name for name in _SHARED_WITH_CPU]
        includes = [f"-I{paths.WORKER}", *toolkit.cflags]
        objects += [host.compile(file, includes, paths.CUDA_WORKER) for file in serving]
        binary = host.link(objects, [*install.link, *recipe.link, *toolkit.link], folder, cxx=True)
        return binary, shlex.join(flag for flag in own if "/" not in flag)


def _kernels_for(source: Path, subject: Subject) -> Path:
    """Returns a file that joins the implementation and the kernels, so that it is inlined."""
    if set(str(source)) & set('"\n'):
        raise BuildError("C cannot include a file whose path has a quotation mark or a line break")
    lines = [
        f"#define BENCH_ON_CURVE {int(subject.curve is not None)}",
        f'#include "{source}"',
        f'#include "{_KERNELS}"',
    ]
    return cache.text_file("worker.cu", "\n".join(lines) + "\n")


def _with_plain_folder(flag: str, cwd: Path) -> str:
    """Returns -I through a link, since nvcc cuts a path at commas and gives it to a shell."""
    if not flag.startswith("-I") or flag == "-I":
        return flag
    folder = cwd / flag[2:]
    link = cache.keep(cache.folder("includes") / cache.digest(str(folder)))
    with suppress(FileExistsError):
        link.symlink_to(folder)
    return f"-I{link}"
