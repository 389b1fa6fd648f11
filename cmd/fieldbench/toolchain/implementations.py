"""Chooses the implementations of a run from the adapters, their builds and `--impl`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from fieldbench import paths
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.manifest import MANIFEST, Adapter, BuildRecipe, given_adapter, read_adapter
from fieldbench.catalog.names import unknown
from fieldbench.catalog.selection import Task
from fieldbench.catalog.subjects import Subject
from fieldbench.errors import InputError
from fieldbench.toolchain.compiler import Machine, Toolchain
from fieldbench.toolchain.discovery import Install, find_installs
from fieldbench.toolchain.generator import Generator, GeneratorError

_EVERY_VARIANT = "*"  # stands for the presets of a generator that has not named them


class UnknownImplementationError(InputError):
    def __init__(self, pattern: str, message: str) -> None:
        super().__init__(message)
        self.pattern = pattern


@dataclass(frozen=True, eq=False)
class Implementation:
    adapter: Adapter
    variant: str
    recipe: BuildRecipe
    install: Install | None  # None if the library was not found
    generator: Generator | None = None
    named: bool = False  # asked for by name, so that its absence is an error
    serves: bool = True  # whether its manifest lists the subject
    failure: str = ""  # why its generator could not list its presets
    field: "Implementation | None" = None  # on a curve, what its manifest offers for the field

    @property
    def library(self) -> str:
        return self.adapter.row_library or self.adapter.library

    @property
    def untagged(self) -> str:
        return f"{self.library}/{self.variant}"

    @property
    def name(self) -> str:
        return self.untagged + (f"@{self.install.tag}" if self.install and self.install.tag else "")

    def for_field(self, subject: Subject, machine: Machine) -> "Implementation | None":
        """Returns the implementation of the field under this one's curve, if it may offer one."""
        if self.generator is None:
            return self.field
        source = self.generator.ask(subject, machine, self.variant).source
        return replace(self, variant=source.field) if source and source.field else None


def load_adapters(given: Sequence[str]) -> list[Adapter]:
    """Returns the bundled ones, then those of `--with`."""
    adapters = [*map(read_adapter, paths.bundled_adapters()), *map(given_adapter, given)]
    require_distinct(adapters)
    return adapters


def require_distinct(adapters: Sequence[Adapter]) -> None:
    owners: dict[str, Adapter] = {}
    for adapter in adapters:
        library = adapter.row_library or adapter.library
        for variant in adapter.variants or [_EVERY_VARIANT]:
            _claim(owners, f"{library}/{variant}", adapter)


def _claim(owners: dict[str, Adapter], name: str, adapter: Adapter) -> None:
    if (owner := owners.setdefault(name.casefold(), adapter)) is not adapter:
        raise InputError(
            f"--with {adapter.given_as}: {name} is already the name of "
            f"{owner.given_as or 'a bundled adapter'}. Give another with --with NAME=PATH."
        )


class Registry:
    """A registry knows the implementations of one platform."""

    def __init__(
        self,
        adapters: list[Adapter],
        catalog: Catalog,
        toolchain: Toolchain,
        machine: Machine | None = None,
    ) -> None:
        self._machine = machine or toolchain.machine  # what generators write code for
        self.adapters, self.catalog, self.toolchain = adapters, catalog, toolchain
        self._generators = {a.folder: Generator(a.folder) for a in adapters if a.generator}
        self._installs: dict[int, list[Install]] = {}

    def installs(self, adapter: Adapter) -> list[Install]:
        if id(adapter) not in self._installs:
            found = find_installs(adapter, self.toolchain, self.catalog.prefixes)
            self._installs[id(adapter)] = found
        return self._installs[id(adapter)]

    def listed(self, adapter: Adapter, subject: Subject) -> Iterator[Implementation]:
        """Yields a manifest's variants for each build, or a generator's presets."""
        if not adapter.generator:
            installs: list[Install | None] = [*self.installs(adapter)]
            for install in installs or [None]:
                yield from (Implementation(adapter, *v, install) for v in adapter.variants.items())
            return
        try:
            presets = self._generators[adapter.folder].ask(subject, self._machine).presets
        except GeneratorError as error:
            yield replace(
                self._generated(adapter, _EVERY_VARIANT, BuildRecipe()), failure=str(error)
            )
            return
        for p in presets:
            recipe = BuildRecipe(description=p.description, default=p.default, differs=p.differs)
            yield self._generated(adapter, p.name, recipe)

    def _generated(self, adapter: Adapter, variant: str, recipe: BuildRecipe) -> Implementation:
        return Implementation(adapter, variant, recipe, Install(), self._generators[adapter.folder])

    def serves(self, impl: Implementation, subject: Subject) -> bool:
        """Returns whether its manifest's `fields` and `curves` take in the subject."""
        recipe = impl.recipe
        if recipe.fields is None and recipe.curves is None:
            return True
        words = recipe.curves if subject.curve else recipe.fields
        bundled = not impl.adapter.given_as
        try:
            return any(self.catalog.takes_in(word, subject, bundled) for word in words or ())
        except InputError as error:
            key = "curves" if subject.curve else "fields"
            raise InputError(f"{impl.adapter.folder / MANIFEST}: {key}: {error}") from None

    def choose(self, tasks: list[Task], patterns: Sequence[str]) -> list[list[Implementation]]:
        """Returns the implementations of each task.

        A pattern that matches none anywhere is an error.
        """
        unmatched = dict.fromkeys(patterns)
        chosen, known = [], []
        for task in tasks:
            wanted = [a for a in self.adapters if a.given_as or _concerns(patterns, a)]
            listed = [impl for adapter in wanted for impl in self.listed(adapter, task.subject)]
            known += [impl.name for impl in listed]
            owners: dict[str, Adapter] = {}
            for impl in listed:  # Only now are the names of a generator's presets known.
                _claim(owners, impl.untagged, impl.adapter)
            found: dict[str, Implementation] = {}
            for pattern in patterns or [""]:
                for impl in self._matches(pattern, listed, task):
                    unmatched.pop(pattern, None)
                    if self._belongs(impl, pattern, task):
                        named = impl.named or (impl.name in found and found[impl.name].named)
                        found[impl.name] = replace(impl, named=named)
            impls = [*found.values(), *self._added(listed, found, task)]
            chosen.append([self._placed(impl, task.subject) for impl in impls])
        for pattern in unmatched:
            libraries = [adapter.library for adapter in self.adapters]
            error = unknown("implementation", pattern, libraries + known, "See `bench list impls`.")
            raise UnknownImplementationError(pattern, str(error))
        return chosen

    def _placed(self, impl: Implementation, subject: Subject) -> Implementation:
        """Returns the implementation with what its manifest says of the subject and its field."""
        field = None
        if subject.curve and not impl.generator:
            variant = impl.recipe.field_variant or impl.variant
            sibling = replace(impl, variant=variant, recipe=impl.adapter.variants[variant])
            field = sibling if self.serves(sibling, Subject(subject.field)) else None
        return replace(impl, serves=self.serves(impl, subject), field=field)

    def _added(
        self, listed: list[Implementation], found: dict[str, Implementation], task: Task
    ) -> list[Implementation]:
        """Returns what `--with` gives, which runs too unless `--impl` has chosen among it."""
        if any(impl.adapter.given_as for impl in found.values()):
            return []
        given = [impl for impl in listed if impl.adapter.given_as and impl.recipe.default]
        serving = [impl.adapter for impl in given if self.serves(impl, task.subject)]
        return [
            replace(impl, named=True)
            for impl in given
            if self.serves(impl, task.subject) or impl.adapter not in serving
        ]

    def _belongs(self, impl: Implementation, pattern: str, task: Task) -> bool:
        if pattern.casefold() in (impl.name.casefold(), impl.untagged.casefold()):
            return True
        differs = impl.recipe.differs
        relevant = not differs or any(op.name in differs for op in task.ops)
        return relevant and (bool(impl.adapter.given_as) or self.serves(impl, task.subject))

    def _matches(
        self, pattern: str, listed: list[Implementation], task: Task
    ) -> list[Implementation]:
        folded = pattern.casefold()
        if not pattern or folded == "all":
            taken = [impl for impl in listed if pattern or impl.recipe.default]
            return [replace(impl, named=bool(impl.adapter.given_as)) for impl in taken]
        exact = [i for i in listed if folded in (i.name.casefold(), i.untagged.casefold())]
        library = [i for i in listed if folded == i.library.casefold()]
        library = [i for i in library if i.recipe.default or not i.generator]
        if named := exact or library or self._combination(pattern, task):
            return [replace(impl, named=True) for impl in named]
        libraries = folded.partition("/")[0]
        return [
            i
            for i in listed
            if fnmatchcase(i.name.casefold(), folded)
            or (i.failure and fnmatchcase(i.library.casefold(), libraries))
        ]

    def _combination(self, pattern: str, task: Task) -> list[Implementation]:
        """Returns a generator's variant that is no preset."""
        library, _, variant = pattern.casefold().partition("/")
        adapter = next((a for a in self.adapters if a.generator and a.library == library), None)
        if adapter is None or not variant or set(variant) & set("*?["):
            return []
        try:
            answer = self._generators[adapter.folder].ask(task.subject, self._machine, variant)
        except GeneratorError:  # building it will say why
            return [self._generated(adapter, variant, BuildRecipe())]
        if answer.unknown:
            raise UnknownImplementationError(pattern, f"--impl {pattern}: {answer.unknown}")
        return [self._generated(adapter, variant, BuildRecipe())]


def _concerns(patterns: Sequence[str], adapter: Adapter) -> bool:
    """Returns whether any pattern could match one of its rows, so that it is worth finding."""
    openings = [pattern.casefold().partition("/")[0] for pattern in patterns or ["all"]]
    return any(o in ("all", adapter.library.casefold()) or set(o) & set("*?[") for o in openings)
