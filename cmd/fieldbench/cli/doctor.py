"""Defines `bench doctor`."""

import textwrap
from collections.abc import Iterator
from typing import Any

import click

from fieldbench.catalog.config import Catalog
from fieldbench.catalog.manifest import Adapter, split_flags
from fieldbench.catalog.names import look_up
from fieldbench.cli import shared
from fieldbench.cli.terminal import WIDTH
from fieldbench.options import Options
from fieldbench.runs.installed import Build, installed_builds
from fieldbench.toolchain import cache, host, readiness
from fieldbench.toolchain.build import CBuilder
from fieldbench.toolchain.compiler import Toolchain
from fieldbench.toolchain.cuda_build import CudaBuilder
from fieldbench.toolchain.discovery import variable
from fieldbench.toolchain.implementations import Registry, load_adapters

Facts = Iterator[tuple[str, str]]

_FEATURES = ("bmi2", "adx", "pclmulqdq", "avx2", "vpclmulqdq", "avx512f", "avx512ifma", "pmull")


def _section(title: str, facts: Facts) -> None:
    click.echo(title)
    for label, text in facts:
        for number, line in enumerate(text.splitlines()):
            opening = f"  {label if number == 0 else '':<15} "
            wrapper = textwrap.TextWrapper(
                WIDTH, opening, " " * len(opening), break_on_hyphens=False, break_long_words=False
            )
            click.echo(wrapper.fill(line))
    click.echo()


def _machine() -> Facts:
    yield "CPU", host.cpu_name()
    yield "features", " ".join(f for f in _FEATURES if f in host.features()) or "none that we use"
    yield from host.diagnosis(host.choose_cpus(None)[0]).items()
    yield "cache", str(cache.root())


def _platforms(catalog: Catalog, adapters: list[Adapter]) -> Facts:
    for entry in catalog.platforms.entries:
        platform = catalog.platform(entry.name)
        if platform.host:
            yield entry.name, readiness.of_board(platform)
        elif lacking := readiness.lacks(platform):
            yield entry.name, f"missing: {' and '.join(lacking)}. {platform.advice}"
        else:
            yield entry.name, readiness.summary(platform, adapters)
        if platform.device:
            yield "", "Our CUDA code and its worker have never run on a real GPU; see docs/gpu.md."


def _missing(adapter: Adapter) -> Facts:
    find = adapter.find
    yield "missing", "not found"
    if find:
        yield "install", find.install
        yield "instructions", find.homepage
        yield "expects", find.expects or ", ".join([*find.headers, *find.libraries])
        yield "prefixes", f"set {variable(adapter.library)}=PREFIX[:PREFIX...]"


def _found(build: Build) -> Facts:
    yield "found", " ".join(filter(None, [build.where, build.version])) or "bundled"
    yield "options", build.options
    yield "fields", ", ".join(build.fields)
    yield "curves", ", ".join(build.curves)
    for problem in build.problems:
        yield "problem", problem


def _library(adapter: Adapter, builds: list[Build]) -> Facts:
    yield "licence", adapter.licence
    if not builds:
        yield from _missing(adapter)
    for build in builds:
        yield from _found(build)


@click.command("doctor")
@click.option("--impl", multiple=True, metavar="LIBRARY,...", help="Only these libraries.")
@shared.with_
@click.option("--cflags", default="", metavar="FLAGS", help="Compiler flags for --with.")
@shared.config
@click.option("--clock", is_flag=True, help="Only set our clock beside hyperfine's.")
def command(clock: bool, **given: Any) -> None:
    """Show what is found, what is missing, and how to get it.

    Each library that is found is built and asked which of the named fields and curves it serves.
    """
    if clock:
        from fieldbench.cli.clock import facts

        _section("Clocks", facts())
        return
    options = Options.of(**given)
    catalog, adapters = Catalog(options.config), load_adapters(options.with_)
    known = {adapter.library: adapter.library for adapter in adapters}
    wanted = [look_up("library", name, known) for name in options.impl] or known
    _section("Machine", _machine())
    _section("Platforms", _platforms(catalog, adapters))
    toolchain = Toolchain(catalog.platform("native"))
    registry = Registry(adapters, catalog, toolchain)
    cflags = split_flags(options.cflags, "--cflags")
    on_cpu, on_gpu = (
        CBuilder(toolchain, cflags),
        CudaBuilder(Toolchain(catalog.platform("cuda")), cflags),
    )
    for adapter in adapters:
        if adapter.library in wanted:
            is_cuda = any(recipe.is_cuda for recipe in adapter.variants.values())
            builder = on_gpu if is_cuda else on_cpu
            title = f"{adapter.library}: {adapter.description}"
            _section(
                title.removesuffix(": "),
                _library(adapter, installed_builds(adapter, registry, builder)),
            )
