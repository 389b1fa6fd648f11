"""A run from end to end: select, then for each subject build, check and measure."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial

from fieldbench.catalog.config import Catalog
from fieldbench.catalog.manifest import Adapter, split_flags
from fieldbench.catalog.names import look_up, shorten
from fieldbench.catalog.ops import MODES, Op
from fieldbench.catalog.selection import select, with_suites
from fieldbench.checks.expectations import Expectations
from fieldbench.errors import InputError
from fieldbench.measure import instructions
from fieldbench.measure.sample import Cell
from fieldbench.options import Options
from fieldbench.runs.complaint import complaint
from fieldbench.runs.job import Job
from fieldbench.runs.meter import Meter, Slot
from fieldbench.store.row import FINDINGS, Row
from fieldbench.toolchain import host, process
from fieldbench.toolchain.build import Builder
from fieldbench.toolchain.compiler import Toolchain
from fieldbench.toolchain.implementations import Registry, load_adapters
from fieldbench.worker.problem import Problem


class Observer:
    """Is told how a run is going. This one keeps it to itself."""

    def progress(self, activity: str, done: float) -> None:
        """`done` is the share of the whole run."""

    def finding(self, text: str) -> None:
        """A wrong result, a crash or a hang."""


def in_parallel(jobs: Sequence[Job], work: Callable[[Job], None]) -> Iterator[float]:
    """Yields the share that is done. An error or an interruption leaves no process behind."""
    pool = ThreadPoolExecutor(min(16, len(host.usable_cpus())))
    try:
        futures = [pool.submit(work, job) for job in jobs]
        for done, future in enumerate(as_completed(futures), 1):
            future.result()
            yield done / len(futures)
    except BaseException:
        with process.everything_stopped():
            pool.shutdown(cancel_futures=True)
        raise
    pool.shutdown()


class Run:
    """Bad input is refused on construction, as far as it can be known without building."""

    def __init__(
        self,
        options: Options,
        checking: bool,
        observer: Observer | None = None,
        adapters: list[Adapter] | None = None,  # instead of the bundled ones and those of --with
        meter: Meter | None = None,
    ) -> None:
        catalog = Catalog(options.config)
        self.options = options = with_suites(options, catalog)
        self.absent: list[str] = []  # what was asked for by name and is not available
        self._observer = observer or Observer()
        self._meter = meter = meter or Meter(options)
        self._modes = _modes(options, checking, meter.metric != "time")
        tasks = select(options, catalog, checking)
        if not any(self._modes_of(op) for task in tasks for op in task.ops):
            ops = ", ".join(dict.fromkeys(op.name for task in tasks for op in task.ops))
            raise InputError(f"{ops}: only throughput is measured. Leave out --mode latency.")

        adapters = load_adapters(options.with_) if adapters is None else adapters
        cflags = split_flags(options.cflags, "--cflags")
        self.groups: list[list[Job]] = [[] for _ in tasks]  # by subject
        for platform in dict.fromkeys(map(catalog.platform, options.platform or ["native"])):
            toolchain = Toolchain(platform)
            builder = Builder(toolchain, cflags, meter.counts_operations)
            chosen = Registry(adapters, catalog, toolchain).choose(tasks, options.impl)
            for group, task, impls in zip(self.groups, tasks, chosen, strict=True):
                taken = (impl for impl in impls if impl.named or platform.takes(impl.library))
                group += [Job(impl, task, builder) for impl in taken]

    def _counts_instructions(self, job: Job) -> bool:
        return self._modes != [""] and self._meter.counts_instructions(job)

    def _modes_of(self, op: Op, job: Job | None = None) -> list[str]:
        if job and self._counts_instructions(job):
            return ["throughput"]
        return [mode for mode in self._modes if not mode or mode in op.modes]

    def rows(self) -> Iterator[list[Row]]:
        """A subject at a time. Nothing is built while anything is timed."""
        given = [job for group in self.groups for job in group if job.impl.adapter.given_as]
        for _ in in_parallel(given, self._prepare):  # so that a compiler error comes first
            self._observer.progress("building", 0)
        for number, group in enumerate(self.groups):
            if group:
                yield self._subject(group, number)

    def _prepare(self, job: Job) -> None:
        if not (job.built or job.problem):
            job.prepare(self.options.timeout)

    def _subject(self, jobs: list[Job], number: int) -> list[Row]:
        subject, options = jobs[0].task.subject, self.options

        def advance(stage: int, done: float) -> None:
            stages = ("building", "checking", "timing")[: 3 if self._modes != [""] else 2]
            share = (number + (stage + done) / len(stages)) / len(self.groups)
            self._observer.progress(f"{shorten(subject.name, 24)}: {stages[stage]}", share)

        advance(0, 0)
        for done in in_parallel(jobs, self._prepare):
            advance(0, done)
        jobs = _worth_showing(jobs, chosen=bool(options.impl))
        expectations = Expectations(subject, options.seed, options.effort)

        def check(job: Job) -> None:
            effort = options.effort * job.platform.effort
            job.check(Expectations(subject, options.seed, effort))

        threaded = [e for e in jobs if e.built and e.built.labels.threads]
        for done in in_parallel([e for e in jobs if e not in threaded], check):
            advance(1, done)
        for job in threaded:  # alone, since threads that wait for a core spin for milliseconds
            check(job)

        slots = [(e, op, mode) for e in jobs for op in e.ops() for mode in self._modes_of(op, e)]
        problems = {slot: self._obstacle(slot) for slot in slots}
        cells = {
            (job, op, mode): Cell(job.built, op.name, mode)
            for (job, op, mode), problem in problems.items()
            if job.built and mode and not problem
        }
        meter, budget = self._meter, options.budget and options.budget / len(self.groups)
        measured = meter.measure(cells, expectations, budget, partial(advance, 2)) if cells else {}
        problems |= {slot: cell.problem for slot, cell in cells.items()}
        self.report(problems)
        return [measured.get(slot) or meter.maker.row(*slot, problems[slot]) for slot in slots]

    def _obstacle(self, slot: Slot) -> Problem | None:
        job, op, mode = slot
        problem = job.obstacle(op, mode)
        if problem or not job.built:
            return problem
        if self._meter.counts_operations and not job.built.labels.counts:
            return Problem("unsupported", "does not count its field operations")
        if self._counts_instructions(job):
            return instructions.why_uncountable(job.built)
        return None

    def report(self, problems: dict[Slot, Problem | None]) -> None:
        texts = []
        for (job, op, _), problem in problems.items():
            if problem and problem.status in FINDINGS:
                name = op.checked_as or op.name if not problem.timed else op.name
                texts.append(complaint(job, None if job.problem else name, problem, self.options))
            if problem and problem.status == "unavailable" and job.impl.named:
                self.absent.append(f"{job.impl.library} is unavailable: {problem.reason}")
        for text in dict.fromkeys(texts):
            self._observer.finding(text)


def _modes(options: Options, checking: bool, counting: bool) -> list[str]:
    known = {**{mode: (mode,) for mode in MODES}, "both": MODES}
    advice = f"The modes are {' and '.join(MODES)}."
    named = {mode for name in options.mode for mode in look_up("mode", name, known, advice)}
    if checking or counting:
        return ["" if checking else "throughput"]
    return [mode for mode in MODES if mode in named or not named]


def _worth_showing(jobs: list[Job], chosen: bool) -> list[Job]:
    """Drops a build that refuses the subject if another serves it, or has already said so.

    Unless `--impl` has chosen them, a library's variants stand in for each other likewise.
    """

    def refuses(job: Job) -> bool:
        return job.problem is not None and job.problem.status == "unsupported"

    def kin(job: Job) -> object:
        impl = job.impl
        return job.builder, impl.untagged if chosen or impl.adapter.given_as else impl.library

    def is_shown(job: Job) -> bool:
        others = [other for other in jobs if kin(other) == kin(job)]
        return not refuses(job) or (job is others[0] and all(map(refuses, others)))

    return list(filter(is_shown, jobs))
