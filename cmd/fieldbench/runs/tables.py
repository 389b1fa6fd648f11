"""Measures what tables and claims need: each cell once, and all of a subject side by side."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fieldbench.catalog.config import Catalog
from fieldbench.catalog.figures import Need
from fieldbench.catalog.ops import OPS
from fieldbench.errors import InputError
from fieldbench.options import Options
from fieldbench.runs.equipment import Equipment
from fieldbench.runs.job import Job
from fieldbench.runs.observer import Observer, Share
from fieldbench.runs.parallel import in_parallel
from fieldbench.runs.plan import Plan, make_plan
from fieldbench.runs.resuming import BuildInputs, circumstances
from fieldbench.runs.rows import own_version
from fieldbench.runs.run import run_plan
from fieldbench.store.row import FINDINGS, PASSED, Row
from fieldbench.toolchain import cache, host
from fieldbench.toolchain.compiler import Toolchain
from fieldbench.toolchain.launch import Launcher

_JOURNAL = "unfinished"
_ROUNDS = 4  # of retries

NeedGroup = tuple[Need, ...]  # of one subject and metric


def groups(needs: Sequence[Need]) -> list[NeedGroup]:
    grouped: dict[tuple[str, str, str], list[Need]] = {}
    for need in dict.fromkeys(needs):
        grouped.setdefault((need.field, need.curve, need.metric), []).append(need)
    return list(map(tuple, grouped.values()))


class TableRun:
    """Measures what tables need.

    Finished groups stay cached until `forget`, so that it can resume.
    """

    def __init__(self, needs: Sequence[Need], options: Options) -> None:
        self.groups, self._options = groups(needs), options
        self.results: dict[NeedGroup, list[Row]] = {}
        self._began_ns = time.time_ns()

    def finished(self, group: NeedGroup) -> list[Row] | None:
        kept = cache.recall(_JOURNAL, self._key(group), tuple[list[Row], BuildInputs])
        return kept[0] if kept and not kept[1].changed() else None

    def forget(self) -> None:
        for group in self.groups:
            (cache.folder(_JOURNAL) / self._key(group)).unlink(missing_ok=True)

    def steps(self, observer: Observer) -> Iterator[NeedGroup]:
        """Yields each group once it is in `results`."""
        total, done = sum(map(len, self.groups)), 0
        for group in self.groups:
            if (rows := self.finished(group)) is None:
                share = Share(observer, done / total, len(group) / total)
                self._keep(group, _measure(group, self._options, share))
            else:
                self.results[group] = rows
            done += len(group)
            yield group

    def retries(self, observer: Observer, seconds: float) -> Iterator[NeedGroup]:
        """Measures noisy groups again, the noisiest first, and starts none after `seconds`.

        An attempt is taken whole, so that its cells stay interleaved, and only for being less
        noisy, never for its figures. A finding is never lost.
        """
        started = time.monotonic()
        for _ in range(_ROUNDS):
            noise = {group: _noise(rows) for group, rows in self.results.items()}
            for group in sorted(noise, key=noise.__getitem__, reverse=True):
                spent = time.monotonic() - started
                if spent >= seconds or not noise[group] or _has_finding(self.results[group]):
                    continue
                rows = _measure(group, self._options, Share(observer, spent / seconds, 0))
                if _noise(rows) < noise[group] or _has_finding(rows):
                    self._keep(group, rows)
                yield group

    def rows(self) -> list[Row]:
        """Returns the results. A cell that was both timed and counted has one row."""
        rows = [(group[0].metric, row) for group, own in self.results.items() for row in own]
        counts = {_cell(row): row for metric, row in rows if metric == "instructions"}
        timed = {_cell(row) for metric, row in rows if metric == "time"}
        return [
            _with_count(row, counts.get(_cell(row))) if metric == "time" else row
            for metric, row in rows
            if metric != "instructions" or _cell(row) not in timed
        ]

    def _keep(self, group: NeedGroup, rows: list[Row]) -> None:
        self.results[group] = rows
        cache.store(_JOURNAL, self._key(group), (rows, BuildInputs.so_far(self._began_ns)))

    def _key(self, group: NeedGroup) -> str:
        return cache.digest(sorted(group), circumstances(self._options), host.fingerprint())


def _cell(row: Row) -> tuple[str, ...]:
    return row.platform, row.field, row.curve, row.op, row.mode, row.impl


def _with_count(timed: Row, counted: Row | None) -> Row:
    """Returns the timed row with its count, or with why it has none. A finding is never lost."""
    if counted is None or timed.status in FINDINGS:
        return timed
    if counted.status in FINDINGS:
        return counted
    if timed.status not in PASSED:
        return counted if counted.status in PASSED else timed
    note = counted.note if counted.status in PASSED else f"not counted: {counted.reason}"
    notes = dict.fromkeys(filter(None, [*timed.note.split("; "), *note.split("; ")]))
    if counted.status in PASSED:
        timed = replace(timed, instructions=counted.instructions, counted_by=counted.counted_by)
    return replace(timed, note="; ".join(notes))


def _noise(rows: Sequence[Row]) -> int:
    return sum(row.status == "noisy" for row in rows)


def _has_finding(rows: Sequence[Row]) -> bool:
    return any(row.status in FINDINGS for row in rows)


def _measure(group: NeedGroup, options: Options, observer: Observer) -> list[Row]:
    """Returns at least one row for every need, so that a table can say why it has a gap."""
    catalog = Catalog(options.config)
    lacks = {name: _lack(catalog, name) for name in {need.platform for need in group}}
    possible = tuple(need for need in group if not lacks[need.platform])
    rows = _run(possible, options, observer) if possible else []
    for need in group:
        own = (row for row in rows if (row.platform, row.op) == (need.platform, need.op))
        if not any(row.mode == need.mode and need.names(row.impl) for row in own):
            rows.append(_gap(need, lacks[need.platform], options))
    return rows


def _lack(catalog: Catalog, platform: str) -> str:
    """Returns what keeps a platform from being used, if anything does."""
    try:
        toolchain = Toolchain(catalog.platform(platform))
        _ = toolchain.machine, Launcher(toolchain)
    except InputError as error:
        if platform == "native":
            raise
        return str(error).partition("\n")[0].strip()
    return ""


def _run(group: NeedGroup, options: Options, observer: Observer) -> list[Row]:
    """Returns the rows of a plan that is cut down to the operations that are needed."""
    first = group[0]
    options = replace(
        options,
        field=() if first.curve else (first.field,),
        curve=(first.curve,) if first.curve else (),
        op=tuple(op for op in OPS if any(need.op == op for need in group)),
        mode=tuple({need.mode for need in group}),
        metric=first.metric,
    )
    observer.progress(f"{first.curve or first.field}: generating", 0)
    parts = [replace(options, platform=(p,), impl=impls) for p, impls in _shares(group)]
    equipment = Equipment(options)
    # Planning generates code, which is why it is shared out.
    plans = in_parallel(parts, lambda part: make_plan(part, equipment=equipment))
    jobs = _needed([job for plan in plans for job in plan.jobs], group)
    plan = Plan(options, [jobs] if jobs else [])
    return [row for rows in run_plan(plan, observer) for row in rows]


def _shares(group: NeedGroup) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yields each platform's patterns, dealt out to the CPUs."""
    for platform in dict.fromkeys(need.platform for need in group):
        impls = tuple(dict.fromkeys(need.impl for need in group if need.platform == platform))
        count = min(len(impls), len(host.usable_cpus()))
        yield from ((platform, impls[start::count]) for start in range(count))


def _needed(jobs: Sequence[Job], group: NeedGroup) -> list[Job]:
    needed: dict[tuple[str, str], Job] = {}
    for job in jobs:
        platform, name = job.platform.name, job.impl.name
        wanted = {need.op for need in group if need.platform == platform and need.names(name)}
        if ops := tuple(op for op in job.task.ops if op.name in wanted):
            needed[platform, name] = replace(job, task=replace(job.task, ops=ops))
    return list(needed.values())


def _gap(need: Need, lack: str, options: Options) -> Row:
    return Row(
        machine=options.label or host.cpu_name(),
        platform=need.platform,
        field=need.field,
        curve=need.curve,
        op=need.op,
        mode=need.mode,
        impl=need.impl,
        library=need.impl.partition("/")[0],
        status="unavailable" if lack else "unsupported",
        reason=lack or f"the library has no code for this {'curve' if need.curve else 'field'}",
        cpu=host.cpu_name(),
        fieldbench_version=own_version(),
    )
