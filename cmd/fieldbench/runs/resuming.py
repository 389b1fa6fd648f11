"""Tells whether the rows of an interrupted run still hold, so that none of old code is resumed."""

import os
from functools import cache as once
from pathlib import Path
from typing import NamedTuple, Self

from fieldbench import paths
from fieldbench.catalog.config import USER_CONFIG
from fieldbench.catalog.manifest import MANIFEST, Adapter, given_adapter
from fieldbench.options import Options
from fieldbench.runs.rows import own_version
from fieldbench.toolchain import cache, compiler


class BuildInputs(NamedTuple):
    """Holds the files that a process's compilers and linkers have read, such as headers."""

    stamps: tuple[cache.Stamp, ...] = ()
    began_ns: int = 0

    @classmethod
    def so_far(cls, began_ns: int) -> Self:
        own = f"{cache.root()}/"  # Our products follow from the other files.
        stamps = compiler.files_read.values()
        return cls(tuple(stamp for stamp in stamps if not stamp[0].startswith(own)), began_ns)

    def changed(self) -> list[str]:
        """Returns the files that have changed since they were read.

        A node's system files are not this machine's, so one that only differs does not count.
        """
        present = cache.stamps(path for path, *_ in self.stamps)
        return [
            path
            for (path, *_, then), (*_, now) in zip(self.stamps, present, strict=True)
            if now > max(then, self.began_ns)
        ]


def circumstances(options: Options) -> str:
    """Returns a digest of what rows depend on, but for the CPU and the `BuildInputs`."""
    settings = sorted(
        item
        for item in os.environ.items()
        if item[0].startswith("FIELDBENCH_") and not item[0].startswith("FIELDBENCH_CACHE")
    )
    own = [file for text in options.with_ for file in _files_of(given_adapter(text))]
    own += [options.config or USER_CONFIG, *options.vectors]
    return cache.digest(options, settings, cache.stamps(own), _bundled_code())


def _files_of(adapter: Adapter) -> list[Path]:
    """Returns its manifest and sources or, if it runs commands, all that those may read nearby."""
    recipes, folder = adapter.variants.values(), adapter.folder
    files = [folder / MANIFEST, *(folder / name for recipe in recipes for name in recipe.sources)]
    if adapter.generator or any(recipe.build or recipe.command for recipe in recipes):
        # A CSV file is likely to be this very run's --out.
        files += sorted(p for p in folder.rglob("*") if p.is_file() and p.suffix != ".csv")
    return files


@once
def _bundled_code() -> str:
    folders = [paths.PACKAGE, paths.CONFIGS, paths.WORKER, *paths.bundled_adapters()]
    return cache.digest(own_version(), list(map(cache.tree_digest, folders)))
