"""Finds the source lines of a worker's instructions."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from fieldbench.machine import symbols
from fieldbench.machine.symbols import SourceLine
from fieldbench.machine.trace import Site
from fieldbench.runs.job import Job
from fieldbench.toolchain.build import CBuilder
from fieldbench.toolchain.compiler import BuildError


def source_lines(job: Job, sites: Iterable[Site]) -> dict[Site, SourceLine]:
    """Returns the line of each site for which one is known."""
    by_file: dict[str, list[Site]] = {}
    for site in sites:
        by_file.setdefault(site.file, []).append(site)
    found: dict[Site, SourceLine] = {}
    for file, own in by_file.items():
        if file:
            lines = symbols.source_lines(_annotated(job, file), [site.address for site in own])
            found |= {site: lines[site.address] for site in own if site.address in lines}
    return found


def _annotated(job: Job, file: str) -> str:
    """Returns a twin of the worker with debugging information, if it has the very same code.

    The worker itself has none, so that an edited comment or another folder leaves it identical.
    """
    is_worker = job.built and Path(job.built.executable.command[0]).name == Path(file).name
    if is_worker and isinstance(job.builder, CBuilder) and not job.impl.recipe.slow_build:
        with suppress(BuildError):
            twin = job.builder.with_line_tables.build(job.impl, job.task.subject).command[0]
            if symbols.same_code(file, twin):
                return twin
    return file
