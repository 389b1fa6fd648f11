"""The first stage of a run: from options to jobs, before anything is built."""

from dataclasses import dataclass

from fieldbench.catalog.config import Catalog
from fieldbench.catalog.manifest import Adapter
from fieldbench.catalog.names import look_up
from fieldbench.catalog.ops import MODES
from fieldbench.catalog.selection import Task, select, with_suites
from fieldbench.errors import InputError
from fieldbench.options import Options
from fieldbench.runs.equipment import Equipment
from fieldbench.runs.job import Job
from fieldbench.toolchain.implementations import Registry, load_adapters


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
    for platform in dict.fromkeys(map(catalog.platform, options.platform or ["native"])):
        builder, timer = equipment.tools(platform)
        registry = Registry(adapters, catalog, builder.toolchain, builder.machine)
        chosen = registry.choose(tasks, options.impl)
        for jobs, task, impls in zip(by_subject, tasks, chosen, strict=True):
            jobs += [
                Job(impl, task, builder, None if check_only else timer, modes)
                for impl in impls
                if impl.named or platform.takes(impl.library)
            ]
    return Plan(options, list(filter(None, by_subject)))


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
