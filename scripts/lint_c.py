"""Runs clang-format, clang-tidy and the compiler's warnings on all hand-written C and C++.

An adapter is compiled as its manifest says, for a subject that it serves. One whose library is not
found can only have its format checked, and is listed.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fieldbench import paths
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.manifest import Adapter
from fieldbench.catalog.ops import OPS
from fieldbench.catalog.selection import named_subjects
from fieldbench.catalog.subjects import Subject
from fieldbench.toolchain.compiler import Toolchain, is_cxx
from fieldbench.toolchain.implementations import Registry, load_adapters
from fieldbench.toolchain.subject_header import subject_header

LLVM = 19  # Releases disagree on format and findings, and Debian 12 and 13 both have this one.
WARNINGS = ["-Wall", "-Wextra", "-Werror"]
PATTERNS = ["*.c", "*.h", "*.cpp", "*.hpp", "*.cu", "*.cuh"]
FAKE_CUDA = paths.ROOT / "tests" / "support" / "fake_cuda"

Units = dict[Path, list[str]]  # each source file, with its flags


def tracked() -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *PATTERNS]
    names = subprocess.check_output(command, cwd=paths.ROOT, text=True).split("\0")
    return [paths.ROOT / name for name in names if name]


def subject_flags(subject: Subject) -> list[str]:
    return ["-DBENCH_HAS_SUBJECT", f"-I{subject_header(subject).parent}"]


def adapter_units(adapter: Adapter, registry: Registry) -> Iterator[tuple[Path, list[str]]]:
    subjects = named_subjects(registry.catalog)
    for impl in registry.listed(adapter, subjects[0]):
        recipe = impl.recipe
        if recipe.is_cuda:  # This release of clang-tidy cannot read NVIDIA's headers.
            continue
        if impl.install is None or recipe.build:  # its sources may need what `build` writes
            continue
        flags = [flag.replace("-I", "-isystem", 1) for flag in impl.install.cflags]
        flags += [*recipe.cflags, *(f"-I{adapter.folder / path}" for path in recipe.include)]
        if recipe.per_field:
            flags += subject_flags(next(s for s in subjects if registry.serves(impl, s)))
        yield from ((adapter.folder / source, flags) for source in recipe.sources)


def includes_generated_code(file: Path) -> bool:
    """Such a file is a test's, which compiles it with the same warnings."""
    names = re.findall(r'#include "(.+)"', file.read_text())
    folders = (file.parent, paths.WORKER, paths.CUDA_WORKER)
    return not all(any((folder / name).exists() for folder in folders) for name in names)


def units(files: list[Path]) -> Units:
    catalog = Catalog()
    registry = Registry(load_adapters([]), catalog, Toolchain(catalog.platform("native")))
    offered = [f"-DHAS_{name.replace('-', '_')}" for name in OPS]
    plain = [*offered, *subject_flags(Subject(catalog.field("p25519")))]
    plain += [f"-I{paths.CUDA_WORKER}", f"-I{FAKE_CUDA}"]
    found = {
        file: plain
        for file in files
        if file.suffix in (".c", ".cpp")
        and not file.is_relative_to(paths.ROOT / "adapters")
        and not includes_generated_code(file)
    }
    # The kernels are read as plain C++, behind a sample that is read with them.
    sample = [FAKE_CUDA / "device_code.h", paths.ROOT / "tests" / "cuda" / "carry.cu"]
    as_cxx = ["-xc++", "-std=c++17", "-Wno-unknown-pragmas", "-DFAULT=0", "-DBENCH_ON_CURVE=0"]
    found[paths.CUDA_WORKER / "kernels.cu"] = [*as_cxx, *(f"-include{file}" for file in sample)]
    for adapter in registry.adapters:
        found.update(() if adapter.generator else adapter_units(adapter, registry))
    return found


def commands(files: list[Path], sources: Units) -> Iterator[list[str]]:
    yield [f"clang-format-{LLVM}", "--dry-run", "--Werror", *map(str, files)]
    for source, own in sources.items():
        flags = [f"-I{paths.WORKER}", *WARNINGS, *own]
        yield [
            "g++" if is_cxx(source) else "gcc",
            "-O2",
            *flags,
            "-c",
            str(source),
            "-o",
            "/dev/null",
        ]
        yield [f"clang-tidy-{LLVM}", "--quiet", str(source), "--", *flags]


def passes(command: list[str]) -> bool:
    done = subprocess.run(command, cwd=paths.ROOT, capture_output=True, text=True, check=False)
    if done.returncode:
        print(done.stdout + done.stderr, file=sys.stderr)
    return done.returncode == 0


def main(wanted: list[str]) -> int:
    """Arguments narrow it to the files below those paths."""
    tops = [Path(path).resolve() for path in wanted] or [paths.ROOT]
    files = [file for file in tracked() if any(map(file.is_relative_to, tops))]
    sources = {source: flags for source, flags in units(files).items() if source in files}
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(passes, commands(files, sources)))
    unbuilt = {
        f.parent.name for f in files if f.suffix in (".c", ".cpp", ".cu") and f not in sources
    }
    print(
        f"C: {len(files)} files formatted, {len(sources)} analysed, {results.count(False)} failures"
    )
    if unbuilt:
        print(
            f"format only, for want of a library or a generated file: {', '.join(sorted(unbuilt))}"
        )
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
