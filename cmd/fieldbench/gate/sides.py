"""Finds what each tree puts forward, and guards against measuring one tree twice."""

import os
import re
import shlex
from dataclasses import replace
from pathlib import Path

from msgspec.structs import replace as with_fields

from fieldbench.catalog.manifest import MANIFEST, Adapter, given_adapter, read_adapter, split_flags
from fieldbench.errors import InputError
from fieldbench.options import Options
from fieldbench.toolchain import cache
from fieldbench.toolchain.discovery import variable
from fieldbench.toolchain.implementations import require_distinct
from fieldbench.toolchain.trees import Tree, files_of

GENERATOR = Path("impls/fieldgen")
CODE = (".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".inc", ".s", ".S", ".asm", ".rs", ".go")
_RECIPES = re.compile(
    r"(GNU)?[Mm]akefile|CMakeLists\.txt|(adapter|Cargo)\.toml|go\.mod|.*\.(mk|cmake)"
)
_SEARCH_PATHS = (
    *("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"),
    *("LIBRARY_PATH", "LD_LIBRARY_PATH", "PKG_CONFIG_PATH"),
)
_PATH_FLAG = re.compile(r"(-I|-L|-isystem|-iquote|-idirafter|-include|@|(?!-))(.+)")
_SELF = "so both sides would be built from the working tree"


def _split(argument: str) -> tuple[str, Path]:
    """Returns `NAME=` or nothing, and the path."""
    name, named, rest = argument.partition("=")
    if not named or Path(argument).exists():
        return "", Path(argument).expanduser()
    return f"{name}=", Path(rest).expanduser()


def require_subjects(options: Options, base: Tree, head: Tree) -> None:
    """Raises InputError unless there is something to judge, of which each tree has its own."""
    if not options.with_ and not any(
        (t.copy / GENERATOR / MANIFEST).exists() for t in (base, head)
    ):
        raise InputError("nothing to judge. Name this repository's code with --with PATH.")
    for argument in options.with_:
        path = _split(argument)[1]
        if not head.holds(path) or not head.holds(path.resolve()):
            raise InputError(
                f"--with {argument} lies outside the repository {head.original}, so it has no base."
            )
        if not _has(head, path) and _is_adapter(path):
            raise InputError(f"--with {argument}: git ignores it, so it has no base. Commit it.")
        if not head.own(path).exists() and not base.own(path).exists():
            raise InputError(f"--with {argument} exists neither here nor in the base.")
        if not _has(head, path) and not _has(base, path):
            raise InputError(f"--with {argument} has no {MANIFEST}, here or in the base.")


def _is_adapter(path: Path) -> bool:
    """Returns whether the path is a file, or a folder that has a manifest."""
    return (path / MANIFEST if path.is_dir() else path).exists()


def _has(tree: Tree, path: Path) -> bool:
    return _is_adapter(tree.own(path))


def adapters_of(tree: Tree, options: Options) -> list[Adapter]:
    """Returns the generator, in a tree that has it, and the tree's adapters among --with."""
    generator = tree.copy / GENERATOR
    adapters = [read_adapter(generator)] if (generator / MANIFEST).exists() else []
    for argument in options.with_:
        name, path = _split(argument)
        if _has(tree, path):
            adapter = _placeless(given_adapter(f"{name}{tree.own(path)}"), tree)
            adapters.append(replace(adapter, given_as=argument))
    require_distinct(adapters)
    if options.with_:
        _require_no_way_back(tree, adapters)
    return adapters


def _placeless(adapter: Adapter, tree: Tree) -> Adapter:
    """Returns the adapter with a flag that keeps the copy's path out of `assert` and -g."""
    flag = f"-ffile-prefix-map={tree.copy}=."
    variants = {n: with_fields(r, cflags=(*r.cflags, flag)) for n, r in adapter.variants.items()}
    return replace(adapter, variants=variants)


def options_of(tree: Tree, options: Options) -> Options:
    """Returns the options with the paths in --cflags moved from the repository into the tree."""
    flags = [_moved(flag, tree) for flag in split_flags(options.cflags, "--cflags")]
    return replace(options, cflags=shlex.join(flags))


def start_of(tree: Tree) -> Path:
    """Returns the tree's counterpart of the current folder."""
    start = tree.own(Path.cwd())
    return start if start.is_dir() else tree.copy


def _moved(flag: str, tree: Tree) -> str:
    if found := _PATH_FLAG.fullmatch(flag):
        path = Path(found[2])
        if tree.holds(path) and (path.exists() or tree.own(path).exists()):
            return f"{found[1]}{tree.own(path)}"
        if path.exists():
            return f"{found[1]}{path.absolute()}"
    return _mention(tree.original).sub(lambda _: str(tree.copy), flag)


def _mention(root: Path) -> re.Pattern[str]:
    return re.compile(rf"(?:(?<![\w.)}}/-])|(?<=-[IL])){re.escape(str(root))}(?![\w.-])")


def _require_no_way_back(tree: Tree, adapters: list[Adapter]) -> None:
    """Raises InputError if a path could lead a build from its copy to the working tree."""
    mention = _mention(tree.original)
    for path in files_of(tree.copy):
        is_recipe = _RECIPES.fullmatch(path.name)
        if (is_recipe or path.suffix in CODE) and not path.is_symlink():
            text = path.read_text(errors="replace")
            lines = re.findall(r"(?m)^(?!\s*#).*" if is_recipe else r"[#.]\s*include.*", text)
            if any(map(mention.search, lines)):
                raise InputError(
                    f"{path.relative_to(tree.copy)} names {tree.original} by its absolute path, "
                    f"{_SELF}. Use a relative path."
                )
    for name in (*_SEARCH_PATHS, *(variable(a.library) for a in adapters if a.find)):
        for entry in filter(None, os.environ.get(name, "").split(":")):
            if Path(entry).is_absolute() and tree.holds(Path(entry)):
                raise InputError(
                    f"{name} holds {entry}, {_SELF}. Unset it, and name the folder in "
                    f"{MANIFEST} or --cflags."
                )


def changed_code(base: Tree, head: Tree) -> list[str]:
    """Returns the source files that differ between the trees."""

    def contents(top: Path) -> set[tuple[str, str]]:
        code = (path for path in files_of(top) if path.suffix in CODE and path.is_file())
        return {(str(path.relative_to(top)), cache.file_digest(path)) for path in code}

    return sorted({name for name, _ in contents(base.copy) ^ contents(head.copy)})
