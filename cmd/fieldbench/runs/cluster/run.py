"""Follows the jobs of all partitions, and merges what they send back."""

import shutil
import time
import warnings
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

from fieldbench.errors import InputError
from fieldbench.options import Options
from fieldbench.runs.cluster.partition import Partition
from fieldbench.runs.cluster.parts import Outcome, Part
from fieldbench.runs.observer import Observer
from fieldbench.runs.shortfalls import Shortfalls
from fieldbench.store.row import Row, tally

# Slurm's controller serves everyone, so it is asked less often as the run grows older.
_LEAST_PAUSE, _MOST_PAUSE, _PAUSE_PER_AGE = 1, 30, 0.05
_LOOKS_PER_PAUSE = 5  # at the folders


@dataclass(frozen=True)
class Cluster:
    """Holds what the user has said of the cluster."""

    partitions: tuple[str, ...]
    flags: tuple[str, ...] = ()  # for sbatch
    share_nodes: bool = False
    fresh: bool = False


class ClusterRun:
    """Finished parts stay in the cache until `forget`, so that it can resume."""

    def __init__(self, cluster: Cluster, parts: Sequence[Part], options: Options) -> None:
        if missing := [name for name in ("sbatch", "squeue", "scancel") if not shutil.which(name)]:
            raise InputError(
                f"--slurm needs {missing[0]}, which is not on PATH. "
                "Run this on the cluster's login node."
            )
        self._cluster = cluster
        whole_nodes = any(part.is_timed for part in parts) and not cluster.share_nodes
        self._partitions = [
            Partition(
                name, parts, replace(options, label=self._machine(name, options)), whole_nodes
            )
            for name in cluster.partitions
        ]
        self._total = len(parts) * len(self._partitions)

    def _machine(self, partition: str, options: Options) -> str:
        if options.label and len(self._cluster.partitions) > 1:
            return f"{options.label}/{partition}"
        return options.label or partition

    def steps(self, observer: Observer) -> Generator[str, None, None]:
        """Yields a line for each event, until every part is settled.

        Leaving it early, as on a signal, cancels the jobs.
        """
        with ExitStack() as stack:
            for partition in self._partitions:
                stack.enter_context(partition.opened(self._cluster.fresh))
            if kept := len(list(self._arrivals(observer))):
                yield f"resuming after {kept} of {self._total} jobs; --fresh starts again"
            started, shown = time.monotonic(), ""
            while self._settled < self._total:
                for partition in filter(lambda each: each.unsettled, self._partitions):
                    yield from partition.attend(self._cluster.flags)
                if (activity := self._activity()) != shown and "waiting (" in activity:
                    yield (shown := activity)
                age = time.monotonic() - started
                pause = max(_LEAST_PAUSE, min(_MOST_PAUSE, _PAUSE_PER_AGE * age))
                for _ in range(_LOOKS_PER_PAUSE):
                    if self._settled < self._total:
                        observer.progress(self._activity(), self._settled / self._total)
                        time.sleep(pause / _LOOKS_PER_PAUSE)
                        yield from self._arrivals(observer)
        self._warn_of_mixed_nodes()
        self._warn_of_mixed_code()

    def _arrivals(self, observer: Observer) -> Iterator[str]:
        for partition in self._partitions:
            arrived = partition.collect()
            for done, task in enumerate(arrived, self._settled - len(arrived) + 1):
                outcome = partition.outcomes[task]
                for text in outcome.warnings:
                    warnings.warn(text, stacklevel=1)
                for text in outcome.findings:
                    observer.finding(f"In {partition.name}, {text}")
                yield f"[{done}/{self._total}] {partition.title(task)}: {tally(outcome.rows)}"

    @property
    def _settled(self) -> int:
        return self._total - sum(len(partition.unsettled) for partition in self._partitions)

    def _activity(self) -> str:
        live = [job for each in self._partitions for job in each.live if job.task in each.unsettled]
        waiting = [job for job in live if job.state == "PENDING"]
        reasons = ", ".join(sorted({job.reason for job in waiting} - {"None"}))
        counts = f"{self._settled} of {self._total} jobs done, {len(live) - len(waiting)} running"
        return f"{counts}, {len(waiting)} waiting" + (f" ({reasons})" if reasons else "")

    def _warn_of_mixed_nodes(self) -> None:
        for partition in self._partitions:
            rows = (row for outcome in partition.outcomes.values() for row in outcome.rows)
            timed = {(row.platform, row.cpu) for row in rows if row.ns is not None}
            if len(timed) > len({platform for platform, _ in timed}):
                warnings.warn(
                    f"the nodes of {partition.name} have different CPUs, whose times are kept "
                    "apart. To choose one kind: --sbatch=--constraint=FEATURE",
                    stacklevel=1,
                )

    def _warn_of_mixed_code(self) -> None:
        if changed := [path for each in self._outcomes() for path in each.inputs.changed()]:
            warnings.warn(
                f"{changed[0]} changed while the jobs ran, so the rows may be of different code",
                stacklevel=1,
            )

    def _outcomes(self) -> list[Outcome]:
        return [each.outcomes[task] for each in self._partitions for task in sorted(each.outcomes)]

    def rows(self) -> list[Row]:
        """Returns the rows so far, in the order of the partitions and then of the subjects."""
        return [row for outcome in self._outcomes() for row in outcome.rows]

    def shortfalls(self) -> Shortfalls:
        every = [outcome.shortfalls for outcome in self._outcomes()]
        unbuilt = tuple(text for each in every for text in each.unbuilt)
        return Shortfalls(unbuilt, tuple(text for each in every for text in each.absent))

    def failures(self) -> list[str]:
        """Returns a message for each part that has no rows, without repeating one."""
        texts = (text for each in self._partitions for _, text in sorted(each.failures.items()))
        return list(dict.fromkeys(texts))

    def forget(self) -> None:
        for partition in self._partitions:
            partition.forget()
