"""Turns options into jobs. This is the first stage of a run, before anything is built."""

from collections.abc import Iterable
from dataclasses import dataclass

from fieldbench.catalog.config import Catalog
from fieldbench.catalog.manifest import Adapter
from fieldbench.catalog.names import look_up
from fieldbench.catalog.ops import MODES
from fieldbench.catalog.platforms import Platform, compiler_platform
from fieldbench.catalog.selection import Task, select, with_suites
from fieldbench.errors import InputError
from fieldbench.options import Options
from fieldbench.runs.equipment import Equipment
from fieldbench.runs.job import Job
from fieldbench.toolchain.implementations import Implementation, Registry, load_adapters


@dataclass(frozen=True)
class Plan:
    options: Options
    by_subject: list[list[Job]]  # no list is empty

    @property
    def jobs(self) -> list[Job]:
        return [job for jobs in self.by_subject for job in jobs]


def make_plan(
    options: Options,
    *,
    check_only: bool = False,
    adapters: list[Adapter] | None = None,
    equipment: Equipment | None = None,
) -> Plan:
    """Returns the jobs that the options ask for, and refuses what is known to be bad input.

    `adapters` replaces the bundled ones and those of --with. Plans whose jobs are to be measured
    together must share their `equipment`.
    """
    catalog = Catalog(options.config)
    options = with_suites(options, catalog)
    equipment, modes = equipment or Equipment(options), _modes(options)
    tasks = select(options, catalog, check_only)
    if not check_only and equipment.metric == "time":
        _require_mode(tasks, modes)

    adapters = load_adapters(options.with_) if adapters is None else adapters
    by_subject: list[list[Job]] = [[] for _ in tasks]
    names = options.platform or ([] if options.cc else _default_platforms(adapters))
    platforms = dict.fromkeys([*map(catalog.platform, names), *map(compiler_platform, options.cc)])
    for platform in platforms:
        builder, timer = equipment.tools(platform)
        registry = Registry(adapters, catalog, builder.toolchain, builder.machine)
        chosen = registry.choose(tasks, options.impl)
        for jobs, task, impls in zip(by_subject, tasks, chosen, strict=True):
            jobs += [
                Job(impl, task, builder, None if check_only else timer, modes)
                for impl in impls
                if _has_rows(impl, platform, platforms)
            ]
    return Plan(options, list(filter(None, by_subject)))


def _default_platforms(adapters: list[Adapter]) -> list[str]:
    """Returns this machine's CPU, and its GPU too if --with gives CUDA code."""
    given = (r for adapter in adapters if adapter.given_as for r in adapter.variants.values())
    return ["native", "cuda"] if any(recipe.is_cuda for recipe in given) else ["native"]


def _has_rows(impl: Implementation, platform: Platform, every: Iterable[Platform]) -> bool:
    """Returns whether it gets rows here. Named code that suits no platform gets a refusal."""

    def suits(one: Platform) -> bool:
        return impl.generator is not None or impl.recipe.is_cuda == bool(one.device)

    if suits(platform):
        return impl.named or platform.takes(impl.library)
    return impl.named and not any(map(suits, every))


def _modes(options: Options) -> tuple[str, ...]:
    known = {**{mode: (mode,) for mode in MODES}, "both": MODES}
    advice = f"The modes are {' and '.join(MODES)}."
    named = {mode for name in options.mode for mode in look_up("mode", name, known, advice)}
    return tuple(mode for mode in MODES if mode in named or not named)


def _require_mode(tasks: list[Task], modes: tuple[str, ...]) -> None:
    ops = dict.fromkeys(op for task in tasks for op in task.ops)
    if not any(mode in op.modes for op in ops for mode in modes):
        names = ", ".join(op.name for op in ops)
        raise InputError(f"{names}: only throughput is measured. Leave out --mode latency.")
