"""Reads an adapter from its adapter.toml, or makes one of a lone source file."""

import re
import shlex
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from msgspec import structs

from fieldbench.catalog.labels import Labels
from fieldbench.catalog.names import require_name, unknown
from fieldbench.catalog.ops import op_named
from fieldbench.catalog.toml import Schema, convert, read_toml
from fieldbench.errors import InputError

MANIFEST = "adapter.toml"
C_ENDINGS = (".c", ".s", ".S")
CXX_ENDINGS = (".cc", ".cpp", ".cxx", ".c++", ".C")
CUDA_ENDING = ".cu"
DEFAULT_BUILD_SECONDS = 1800
_ENDINGS = (*C_ENDINGS, *CXX_ENDINGS, CUDA_ENDING)
_ADDITIVE = ("sources", "include", "cflags", "link", "requires")


class BuildRecipe(Labels, frozen=True, kw_only=True):
    """Describes one variant, with the keys at the top of its manifest folded in."""

    description: str = ""
    fields: tuple[str, ...] | None = None
    curves: tuple[str, ...] | None = None
    max_bits: int = 0  # A larger field is refused without a build.
    field_variant: str = ""  # the sibling that offers the field arithmetic under its curves
    sources: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    cflags: tuple[str, ...] = ()
    link: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    per_field: bool = True
    default: bool = True
    differs: tuple[str, ...] = ()
    inline: bool = False
    build: str = ""
    build_timeout: float = DEFAULT_BUILD_SECONDS  # for each command of its build
    slow_build: bool = False
    needs: tuple[str, ...] = ()
    command: tuple[str, ...] = ()

    @property
    def is_cuda(self) -> bool:
        return any(Path(source).suffix == CUDA_ENDING for source in self.sources)

    @property
    def served(self) -> list[str]:
        """Returns its `fields` and `curves` as a message lists them."""
        return [*(self.fields or ()), *(f"{name} curves" for name in self.curves or ())]


class Find(Schema, frozen=True, kw_only=True):
    headers: tuple[str, ...] = ()
    header_folder: str = ""  # a folder below `include` where the headers may lie
    libraries: tuple[str, ...] = ()
    depends: tuple[str, ...] = ()  # bundled adapters whose libraries this one is linked with
    pkg_config: str = ""
    install: str = ""
    homepage: str = ""
    expects: str = ""


class _Manifest(BuildRecipe, frozen=True, kw_only=True):
    library: str
    licence: str = ""
    generator: bool = False
    find: Find | None = None
    variants: dict[str, dict[str, Any]] = {}


@dataclass(frozen=True)
class Adapter:
    library: str
    folder: Path
    variants: dict[str, BuildRecipe]  # a generator lists its own
    description: str = ""
    licence: str = ""
    find: Find | None = None
    generator: bool = False
    given_as: str = ""  # the argument of --with; empty for a bundled adapter
    row_library: str = ""  # what its rows are named after, if not the library


def read_adapter(folder: Path, given_as: str = "") -> Adapter:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder} has no {MANIFEST}. `bench new` writes a folder to start from.")
    table = _with_lists(read_toml(path), path)
    top = convert(table, _Manifest, path)
    require_name(top.library, f"{path}: library")
    shared = {key: value for key, value in table.items() if key in BuildRecipe.__struct_fields__}
    variants = {}
    for name, own in ({} if top.generator else top.variants or {"default": {}}).items():
        key = f"variants.{name}"
        require_name(name, f"{path}: {key}")
        own = _with_lists(own, path)
        convert(own, BuildRecipe, path, key)
        joined = {k: [*shared.get(k, ()), *own.get(k, ())] for k in _ADDITIVE}
        variants[name] = convert(shared | own | joined, BuildRecipe, path, key)
        _validate(variants[name], folder, f"{path}: {key}" if top.variants else str(path))
    for name, recipe in variants.items():
        if recipe.field_variant and recipe.field_variant not in variants:
            error = unknown("variant", recipe.field_variant, variants)
            raise InputError(f"{path}: variants.{name}: field_variant: {error}")
    return Adapter(
        top.library, folder.resolve(), variants, top.description, top.licence, top.find,
        top.generator, given_as,
    )  # fmt: skip


def _with_lists(table: dict[str, Any], path: Path) -> dict[str, Any]:
    """Takes `cflags = "-O3 -g"` for the list that it means, and `build = ["make"]` for a line."""
    lists = dict(table)
    for key, value in table.items():
        if isinstance(value, str) and key in ("cflags", "link", "command"):
            lists[key] = split_flags(value, f"{path}: {key}")
        elif isinstance(value, str) and key in (
            *_ADDITIVE,
            "fields",
            "curves",
            "needs",
            "public_results",
        ):
            lists[key] = [value]
        elif key == "build" and isinstance(value, list):
            lists[key] = shlex.join(map(str, value))
    return lists


def split_flags(text: str, where: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise InputError(f"{where}: {str(error).lower()}.") from None


def _validate(recipe: BuildRecipe, folder: Path, where: str) -> None:
    if not (recipe.sources or recipe.build or recipe.command or recipe.link):
        raise InputError(f"{where}: there is nothing to run. Give sources, build or command.")
    if not recipe.build_timeout > 0:
        raise InputError(f"{where}: build_timeout must be a number of seconds above 0.")
    if recipe.inline and len(recipe.sources) != 1:
        raise InputError(f"{where}: inline needs exactly one file under sources.")
    if recipe.is_cuda and (len(recipe.sources) > 1 or recipe.build or recipe.command):
        raise InputError(
            f"{where}: CUDA code is one file under sources, which may include others, and has no "
            "build or command."
        )
    for source in recipe.sources:
        if Path(source).suffix not in _ENDINGS:
            raise InputError(f"{where}: sources: {source} is no C, C++, CUDA or assembly file.")
        if not recipe.build and not (folder / source).is_file():
            raise InputError(f"{where}: sources: {folder / source} does not exist.")
    for op in (*recipe.variable_time, *recipe.differs, *recipe.unsupported):
        try:
            if op_named(op).name != op:
                raise InputError(f"write {op_named(op).name}, not {op}.")
        except InputError as error:
            raise InputError(f"{where}: {error}") from None


def given_adapter(argument: str) -> Adapter:
    """Returns the adapter that `--with [NAME=]PATH` gives."""
    name, named, rest = argument.partition("=")
    if not named or Path(argument).exists():
        name, rest = "", argument
    path = Path(rest).expanduser()
    if not rest or not path.exists():
        raise InputError(f"--with: {rest!r} does not exist. Name a source file or a folder.")
    if name:
        require_name(name, "--with")
    if path.is_dir() or path.name == MANIFEST:
        return _renamed(read_adapter(path if path.is_dir() else path.parent, argument), name)
    if path.suffix not in _ENDINGS:
        raise InputError(
            f"--with: {path} is no C, C++ or CUDA file. Its name must end in .c, .cpp or .cu."
        )
    stem = re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", "_", path.stem)
    recipe = BuildRecipe(sources=(path.name,))
    return Adapter("user", path.absolute().parent, {name or stem: recipe}, given_as=argument)


def _renamed(adapter: Adapter, name: str) -> Adapter:
    """Returns the adapter with rows named `user/NAME`, or `user/NAME-VARIANT` if it has several."""
    if not name:
        return adapter
    if adapter.generator:
        return replace(adapter, library=name)
    alone = len(adapter.variants) == 1
    renamed = {own: name if alone else f"{name}-{own}" for own in adapter.variants}
    variants = {
        renamed[own]: structs.replace(recipe, field_variant=renamed.get(recipe.field_variant, ""))
        for own, recipe in adapter.variants.items()
    }
    return replace(adapter, variants=variants, row_library="user")
