"""What each build of a library says of itself, and which of the named subjects it serves."""

from dataclasses import dataclass, field

from fieldbench.catalog.manifest import Adapter
from fieldbench.catalog.selection import Task
from fieldbench.catalog.subjects import Subject
from fieldbench.errors import InputError
from fieldbench.measure.entry import Entry
from fieldbench.measure.rows import own_version
from fieldbench.measure.run import in_parallel
from fieldbench.options import DEFAULT_TIMEOUT
from fieldbench.toolchain.build import Builder
from fieldbench.toolchain.implementations import Registry

_LOG_LINES = 6


@dataclass
class Build:
    where: str
    version: str = ""
    options: str = ""
    fields: list[str] = field(default_factory=list)
    curves: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def survey(adapter: Adapter, registry: Registry, builder: Builder) -> list[Build]:
    catalog = registry.catalog
    subjects = [Subject(catalog.field(entry.name)) for entry in catalog.fields.entries]
    subjects += [
        Subject(c.field, c) for c in (catalog.curve(e.name) for e in catalog.curves.entries)
    ]
    # Code that is compiled per field would take minutes to try on all, and one says enough.
    per_field = adapter.generator or any(
        recipe.per_field and recipe.fields is None and recipe.curves is None
        for recipe in adapter.variants.values()
    )
    entries = [
        Entry(impl, Task(subject, (), True), builder)
        for subject in (subjects[:1] if per_field else subjects)
        for impl in registry.listed(adapter, subject)
        if impl.install
        and registry.serves(impl, subject)
        and (impl.recipe.default or not impl.generator)
    ]
    errors: list[str] = []

    def prepare(entry: Entry) -> None:
        try:
            entry.prepare(DEFAULT_TIMEOUT)
        except InputError as error:
            errors.append(str(error))

    for _ in in_parallel(entries, prepare):
        pass
    builds = [
        _summary(install.where, [entry for entry in entries if entry.impl.install == install])
        for install in registry.installs(adapter)
    ]
    for build in builds:
        build.problems += dict.fromkeys(errors)
        if per_field:
            build.fields = [f"tried on {subjects[0].name} only"] if build.fields else []
        if adapter.generator:
            build.version = own_version()
    return builds


def _summary(where: str, entries: list[Entry]) -> Build:
    served = {entry.task.subject: entry.entrant for entry in entries if entry.entrant}
    labels = [entrant.labels for entrant in served.values()]
    problems = [entry.problem for entry in entries if entry.problem]
    serious = [p for p in problems if p.status != "unsupported"] or ([] if served else problems[:1])
    texts = {p.reason: "\n".join([p.reason, *p.log.splitlines()[:_LOG_LINES]]) for p in serious}
    return Build(
        where,
        next((label.version for label in labels if label.version), ""),
        "\n".join(dict.fromkeys(label.options for label in labels if label.options)),
        [subject.name for subject in served if not subject.curve],
        [subject.name for subject in served if subject.curve],
        list(texts.values()),
    )
