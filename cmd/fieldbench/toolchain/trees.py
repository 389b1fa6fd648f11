"""Copies a commit and the working tree into the cache, where builds may write anywhere."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from fieldbench.toolchain import cache
from fieldbench.toolchain.git import Repository

KEPT_COPIES = 6  # The cache keeps this many copies of one repository.


@dataclass(frozen=True)
class Tree:
    original: Path  # the root of the working tree
    copy: Path

    def holds(self, path: Path) -> bool:
        return _located(path).is_relative_to(self.original)

    def own(self, path: Path) -> Path:
        """Returns this tree's counterpart of a path in the working tree."""
        return self.copy / _located(path).relative_to(self.original)


def _located(path: Path) -> Path:
    """Returns the absolute path. A link that is named last stays, since each tree has its own."""
    return path.resolve() if path.name in ("", "..") else path.parent.resolve() / path.name


@contextmanager
def copies(repository: Repository, commit: str) -> Iterator[tuple[Tree, Tree]]:
    """Yields copies of the commit and the working tree.

    Other runs on this repository wait meanwhile.
    """
    home = cache.folder(f"trees/{cache.digest(repository.root)}").resolve()
    ours = cache.root().resolve()
    files = [path for path in repository.working_files() if not path.is_relative_to(ours)]
    base_key = cache.digest(commit, repository.submodules(commit))
    head_key = cache.digest([(path, _content(path)) for path in files])
    with cache.locked(home):
        base = Tree(repository.root, home / f"base-{base_key}")
        head = Tree(repository.root, home / f"head-{head_key}")
        _provide(base, lambda: repository.export(commit, base.copy))
        _provide(head, lambda: _copy(files, head))
        for stale in sorted(home.iterdir(), key=lambda p: -p.stat().st_mtime)[KEPT_COPIES:]:
            shutil.rmtree(stale, ignore_errors=True)
        yield base, head


def _content(path: Path) -> object:
    return path.readlink() if path.is_symlink() else (cache.file_digest(path), path.stat().st_mode)


def _provide(tree: Tree, fill: Callable[[], None]) -> None:
    """Has `fill` make the tree's copy, unless it is there already.

    A copy is used again only if no build has left anything in it.
    """
    key = cache.digest(tree.copy)
    if not tree.copy.is_dir() or cache.recall("copied", key, str) != _state(tree.copy):
        shutil.rmtree(tree.copy, ignore_errors=True)
        fill()
        _keep_links_inside(tree)
        cache.store("copied", key, _state(tree.copy))
    os.utime(tree.copy)


def files_of(top: Path) -> list[Path]:
    paths = (path for path in top.rglob("*") if "__pycache__" not in path.parts)
    return sorted(path for path in paths if path.is_symlink() or path.is_file())


def _state(top: Path) -> str:
    return cache.digest(cache.stamps(path for path in files_of(top) if not path.is_symlink()))


def _copy(files: list[Path], tree: Tree) -> None:
    tree.copy.mkdir()
    for path in files:
        target = tree.copy / path.relative_to(tree.original)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, target, follow_symlinks=False)


def _keep_links_inside(tree: Tree) -> None:
    """Redirects the copy's symbolic links.

    A link into the working tree leads into the copy, and one out of it to where it led.
    """
    for link in filter(Path.is_symlink, files_of(tree.copy)):
        meant = tree.original / link.parent.relative_to(tree.copy) / link.readlink()
        meant = Path(os.path.normpath(meant))
        inside = meant.is_relative_to(tree.original)
        link.unlink()
        link.symlink_to(tree.copy / meant.relative_to(tree.original) if inside else meant)
