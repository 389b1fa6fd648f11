"""Finds the CUDA toolkit, and asks the GPU what it is."""

import shutil
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, files
from pathlib import Path

from fieldbench import paths
from fieldbench.toolchain import process
from fieldbench.toolchain.compiler import BuildError, Toolchain, UnavailableError

_PROBE = paths.CUDA_WORKER / "probe" / "probe.c"
_GET_NVCC = "put it on PATH, or run `pip install '.[cuda]'` in a clone of fieldbench"


@dataclass(frozen=True)
class Toolkit:
    """An installation of nvcc. Debian's keeps its headers and libraries in the standard places."""

    nvcc: Path

    @property
    def cflags(self) -> list[str]:
        """The flags with which a C compiler finds the runtime's headers."""
        return ["-idirafter", str(self.nvcc.parents[1] / "include")]

    @property
    def link(self) -> list[str]:
        """The flags that link the runtime, which loads the driver only when it is first called."""
        folders = [f"-L{self.nvcc.parents[1] / name}" for name in ("lib64", "lib")]
        return [*folders, "-lcudart_static", "-ldl", "-lrt", "-lpthread"]

    @property
    def name(self) -> str:
        release = process.run([self.nvcc, "--version"]).stdout.partition(", V")[2].split()
        return " ".join(["nvcc", *release[:1]])


@dataclass(frozen=True)
class Gpu:
    name: str
    architecture: str  # as in sm_90
    driver: str


def find_toolkit() -> Toolkit:
    """Returns the toolkit on PATH or else the one from PyPI, or raises UnavailableError."""
    if on_path := shutil.which("nvcc"):
        return Toolkit(Path(on_path).resolve())
    try:
        packaged = next(file for file in files("nvidia-cuda-nvcc") or () if file.name == "nvcc")
    except (PackageNotFoundError, StopIteration):
        raise UnavailableError(f"nvcc is missing: {_GET_NVCC}") from None
    return Toolkit(Path(packaged.locate()).resolve())


def find_gpu(toolkit: Toolkit, host: Toolchain) -> Gpu:
    """Returns the first GPU that CUDA sees, or raises UnavailableError with the cause."""
    try:
        objects = [host.compile(_PROBE, toolkit.cflags, _PROBE.parent)]
        probe = host.link(objects, toolkit.link, _PROBE.parent, cxx=True)
    except BuildError as error:
        cause = error.output.partition("\n")[0] or error
        raise UnavailableError(f"the toolkit of {toolkit.nvcc} does not work: {cause}") from None
    done = process.run([probe])
    if done.returncode:
        raise UnavailableError(f"no GPU: {done.stderr.strip() or 'asking for one crashed'}")
    name, architecture, version = done.stdout.splitlines()
    # Only the management tool knows the driver's own release.
    asked = process.run(["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"])
    release = [] if asked.returncode else asked.stdout.split()[:1]
    return Gpu(name, architecture, " for ".join([*release, f"CUDA {version}"]))
