"""Measures what tables and claims need: each cell once, and all of a subject side by side."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache as once

from fieldbench import paths
from fieldbench.catalog.figures import Need
from fieldbench.catalog.ops import OPS
from fieldbench.measure.entry import Entry
from fieldbench.measure.rows import own_version
from fieldbench.measure.run import Observer, Run
from fieldbench.options import Options
from fieldbench.store.row import Row
from fieldbench.toolchain import cache, host
from fieldbench.toolchain.build import Builder

_JOURNAL = "unfinished"

Batch = tuple[Need, ...]  # of one subject and metric


def batches(needs: Sequence[Need]) -> list[Batch]:
    grouped: dict[tuple[str, str, str], list[Need]] = {}
    for need in dict.fromkeys(needs):
        grouped.setdefault((need.field, need.curve, need.metric), []).append(need)
    return list(map(tuple, grouped.values()))


class Plan:
    """Finished batches wait in the cache until `forget`, so an interrupted plan resumes."""

    def __init__(self, needs: Sequence[Need], options: Options) -> None:
        self.batches, self._options = batches(needs), options

    def finished(self, batch: Batch) -> list[Row] | None:
        return cache.recall(_JOURNAL, self._key(batch), list[Row])

    def forget(self) -> None:
        for batch in self.batches:
            (cache.folder(_JOURNAL) / self._key(batch)).unlink(missing_ok=True)

    def rows(self, observer: Observer) -> Iterator[tuple[Batch, list[Row]]]:
        total, done = sum(map(len, self.batches)), 0
        for batch in self.batches:
            if (rows := self.finished(batch)) is None:
                share = _Share(observer, done / total, len(batch) / total)
                rows = _measure(batch, self._options, share)
                cache.store(_JOURNAL, self._key(batch), rows)
            done += len(batch)
            yield batch, rows

    def _key(self, batch: Batch) -> str:
        """All that a batch's rows depend on, so that a change of code is measured afresh."""
        options = self._options
        settings = sorted(
            item
            for item in os.environ.items()
            if item[0].startswith("FIELDBENCH_") and item[0] != "FIELDBENCH_CACHE"
        )
        own = [path.partition("=")[2] or path for path in options.with_]
        own.append(str(options.config or "fieldbench.toml"))
        return cache.digest(
            sorted(batch), options, settings, cache.stamps(own), host.cpu_name(), _bundled_code()
        )


@once
def _bundled_code() -> str:
    folders = [paths.WORKER, *paths.bundled_adapters()]
    return cache.digest(own_version(), list(map(cache.tree_digest, folders)))


class _Share(Observer):
    """One batch's part of the whole progress."""

    def __init__(self, whole: Observer, start: float, length: float) -> None:
        self._whole, self._start, self._length = whole, start, length

    def progress(self, activity: str, done: float) -> None:
        self._whole.progress(activity, self._start + done * self._length)

    def finding(self, text: str) -> None:
        self._whole.finding(text)


def _measure(batch: Batch, options: Options, observer: Observer) -> list[Row]:
    """A run takes every operation of every implementation, so it is cut down to the needs."""
    first = batch[0]
    options = replace(
        options,
        field=() if first.curve else (first.field,),
        curve=(first.curve,) if first.curve else (),
        op=tuple(op for op in OPS if any(need.op == op for need in batch)),
        mode=tuple({need.mode for need in batch}),
        metric=first.metric,
    )
    observer.progress(f"{first.curve or first.field}: generating", 0)
    parts = [replace(options, platform=(p,), impl=impls) for p, impls in _shares(batch)]
    with ThreadPoolExecutor(len(host.usable_cpus())) as pool:  # making a run generates its code
        runs = list(pool.map(lambda part: Run(part, False, observer), parts))
    run = runs[0]
    run.groups = [_needed([entry for own in runs for entry in own.groups[0]], batch)]
    rows = [row for subject in run.rows() for row in subject]
    return rows + _unserved(batch, rows, options)


def _shares(batch: Batch) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each platform's patterns, dealt out to the CPUs."""
    for platform in dict.fromkeys(need.platform for need in batch):
        impls = tuple(dict.fromkeys(need.impl for need in batch if need.platform == platform))
        count = min(len(impls), len(host.usable_cpus()))
        yield from ((platform, impls[start::count]) for start in range(count))


def _needed(entries: Sequence[Entry], batch: Batch) -> list[Entry]:
    builders: dict[str, Builder] = {}
    needed: dict[tuple[str, str], Entry] = {}
    for entry in entries:
        platform, name = entry.builder.toolchain.platform.name, entry.impl.name
        wanted = {need.op for need in batch if need.platform == platform and need.names(name)}
        if ops := tuple(op for op in entry.task.ops if op.name in wanted):
            builder = builders.setdefault(platform, entry.builder)
            needed[platform, name] = Entry(entry.impl, replace(entry.task, ops=ops), builder)
    return list(needed.values())


def _unserved(batch: Batch, rows: Sequence[Row], options: Options) -> list[Row]:
    """A row for each pattern that named nothing here, so that a table can say why it has a gap."""
    return [
        Row(
            machine=options.label or host.cpu_name(),
            platform=need.platform,
            field=need.field,
            curve=need.curve,
            op=need.op,
            mode=need.mode,
            impl=need.impl,
            library=need.impl.partition("/")[0],
            status="unsupported",
            reason=f"has no code for this {'curve' if need.curve else 'field'}",
            cpu=host.cpu_name(),
            fieldbench_version=own_version(),
        )
        for need in batch
        if not any(
            (row.platform, row.op) == (need.platform, need.op) and need.names(row.impl)
            for row in rows
        )
    ]
