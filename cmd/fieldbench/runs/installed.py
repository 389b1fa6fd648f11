"""Asks each build of a library about itself, and which of the named subjects it serves."""

import shutil
from dataclasses import dataclass, replace

from fieldbench.catalog.manifest import Adapter
from fieldbench.catalog.selection import Task, named_subjects
from fieldbench.catalog.subjects import Subject
from fieldbench.options import DEFAULT_TIMEOUT
from fieldbench.runs.job import Job
from fieldbench.runs.parallel import in_parallel
from fieldbench.runs.rows import own_version
from fieldbench.toolchain.build import Builder
from fieldbench.toolchain.implementations import Implementation, Registry

_LOG_LINES = 6
_MOST_OPTIONS = 6


@dataclass(frozen=True)
class Build:
    where: str
    version: str
    options: str
    fields: list[str]
    curves: list[str]
    problems: list[str]


def installed_builds(adapter: Adapter, registry: Registry, builder: Builder) -> list[Build]:
    """Returns a summary of each build of the library that is found.

    Code that is compiled per field is tried on one subject, and believed for the rest. A slow
    build is not started, and is believed for all.
    """
    subjects, builds = named_subjects(registry.catalog), []
    for install in registry.installs(adapter):
        listed = [impl for impl in registry.listed(adapter, subjects[0]) if impl.install == install]
        if all(impl.recipe.slow_build for impl in listed):
            served = [s for s in subjects if any(registry.serves(impl, s) for impl in listed)]
            builds.append(_unbuilt(install.where, listed, served))
            continue
        jobs, declared = [], set[Subject]()
        for impl in listed[:1] if adapter.generator else listed:
            served = [subject for subject in subjects if registry.serves(impl, subject)]
            per_field = impl.recipe.per_field and not impl.recipe.command
            tried = served[:1] if per_field else served
            jobs += [Job(impl, Task(subject, (), True), builder) for subject in tried]
            declared.update(served[len(tried) :] if impl.recipe.fields or impl.generator else ())
        in_parallel(jobs, lambda job: job.try_to_prepare(DEFAULT_TIMEOUT))
        if accepted := {job.task.subject for job in jobs if job.built}:
            accepted |= declared
        build = _summary(install.where, jobs, [s for s in subjects if s in accepted])
        builds.append(replace(build, version=own_version()) if adapter.generator else build)
    return builds


def _unbuilt(where: str, listed: list[Implementation], served: list[Subject]) -> Build:
    needs = dict.fromkeys(program for impl in listed for program in impl.recipe.needs)
    missing = [f"needs {name}, which is not on PATH" for name in needs if not shutil.which(name)]
    when = "its build is slow, and waits for a run that needs it"
    return replace(_summary(where, [], served), options=when, problems=missing)


def _summary(where: str, jobs: list[Job], served: list[Subject]) -> Build:
    labels = [job.built.labels for job in jobs if job.built]
    problems = [job.problem for job in jobs if job.problem]
    serious = [p for p in problems if p.status != "unsupported"] or ([] if served else problems[:1])
    texts = {p.reason: "\n".join([p.reason, *p.log.splitlines()[:_LOG_LINES]]) for p in serious}
    options = list(dict.fromkeys(label.options for label in labels if label.options))
    return Build(
        where,
        next((label.version for label in labels if label.version), ""),
        "\n".join(options) if len(options) <= _MOST_OPTIONS else "differ by field or curve",
        [subject.name for subject in served if not subject.curve],
        [subject.name for subject in served if subject.curve],
        list(texts.values()),
    )
