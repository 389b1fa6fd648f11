"""Keeps a job in one partition for each part, until the part has an outcome or has failed twice."""

import time
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from fieldbench.catalog.names import shorten
from fieldbench.errors import InputError
from fieldbench.options import Options
from fieldbench.runs.cluster.parts import Outcome, Part
from fieldbench.runs.cluster.spool import Spool
from fieldbench.runs.resuming import circumstances
from fieldbench.toolchain import cache
from fieldbench.toolchain.slurm import COMPLETED, Array, Job, SlurmError

ATTEMPTS = 2
_ARRIVAL_SECONDS = 60  # A file from another machine may take so long to show in a network folder.
_OUTAGE_SECONDS = 600  # for which Slurm's controller may fail to answer


class Partition:
    """The same command finds the same folder and the same jobs, and so resumes."""

    def __init__(
        self, name: str, parts: Sequence[Part], options: Options, whole_nodes: bool
    ) -> None:
        self.name, self.parts, self._options, self._whole_nodes = name, parts, options, whole_nodes
        key = cache.digest(name, parts, whole_nodes, circumstances(options))
        self._spool = Spool(cache.folder(f"unfinished/{key}"))
        self._array = Array(f"fieldbench-{key[:12]}", name)
        self.outcomes: dict[int, Outcome] = {}
        self.failures: dict[int, str] = {}
        self.live: list[Job] = []
        self._attempts: Counter[int] = Counter()
        self._missed_since: dict[int, float] = {}
        self._answered = time.monotonic()

    @property
    def unsettled(self) -> list[int]:
        settled = self.outcomes.keys() | self.failures.keys()
        return [task for task in range(len(self.parts)) if task not in settled]

    @property
    def _has_jobs(self) -> bool:
        return bool(self._attempts or self.live)

    @contextmanager
    def opened(self, fresh: bool) -> Iterator[None]:
        """Keeps a second run of the same command out, and cancels the jobs if left early."""
        with ExitStack() as stack:
            try:
                stack.enter_context(cache.locked(self._spool.folder, wait=False))
            except TimeoutError:
                raise InputError(f"the same command is already running in {self.name}.") from None
            for task in self._spool.delivered():
                outcome = self._spool.outcome(task)
                if fresh or outcome is None or not outcome.still_holds:
                    self._spool.forget(task)
            self._spool.order(self._options, self.parts)
            stack.callback(self._cancel_unsettled)
            yield

    def _cancel_unsettled(self) -> None:
        if self.unsettled and self._has_jobs:
            try:
                self._array.cancel()
            except SlurmError as error:
                advice = f"Run: scancel --name={self._array.name}"
                warnings.warn(f"cannot cancel the jobs ({error}). {advice}", stacklevel=1)

    def forget(self) -> None:
        for task in range(len(self.parts)):
            self._spool.forget(task)

    def collect(self) -> list[int]:
        """Returns the tasks whose outcome has arrived since the last call."""
        arrived = []
        for task in sorted(self._spool.delivered().intersection(self.unsettled)):
            if outcome := self._spool.outcome(task):
                if not outcome.refusal:
                    self.outcomes[task] = outcome
                    arrived.append(task)
                elif outcome.has_begun:
                    self.failures[task] = outcome.refusal
                else:  # The other jobs would only say the same.
                    self._cancel_unsettled()
                    self.failures |= dict.fromkeys(self.unsettled, outcome.refusal)
                    break
        return arrived

    def attend(self, flags: Sequence[str]) -> list[str]:
        """Submits the parts that have no job, and returns a line on each that is tried again."""
        try:
            jobs = self._array.jobs()
        except SlurmError as error:
            if self._has_jobs and time.monotonic() - self._answered < _OUTAGE_SECONDS:
                return []
            raise InputError(f"--slurm {self.name}: {error}.") from None
        self._answered, waiting = time.monotonic(), self.unsettled
        self.live = [job for job in jobs.values() if job.task in waiting and not job.has_ended]
        delivered, due, news = self._spool.delivered(), [], []
        for task in waiting:
            job = jobs.get(task)
            if (job and not job.has_ended) or (task in delivered and self._spool.outcome(task)):
                continue
            if self._attempts[task] and self._may_yet_arrive(task, job):
                continue
            ending = f"job {job.array}_{task} ended as {job.state}" if job else "its job is gone"
            if self._attempts[task] >= ATTEMPTS:
                self._fail(task, f"{ending}, at the second attempt. {self._spool.last_words(task)}")
                continue
            if self._attempts[task]:
                news.append(f"{self.title(task)}: {ending}; trying again")
            due.append(task)
        if due:
            self._submit(due, flags)
        return news

    def title(self, task: int) -> str:
        return f"{shorten(self.parts[task].subject)} in {self.name}"

    def _fail(self, task: int, cause: str) -> None:
        self.failures[task] = f"{self.title(task)} has no rows: {cause}"

    def _may_yet_arrive(self, task: int, job: Job | None) -> bool:
        if job and job.state != COMPLETED:
            return False
        now = time.monotonic()
        return now - self._missed_since.setdefault(task, now) < _ARRIVAL_SECONDS

    def _submit(self, tasks: list[int], flags: Sequence[str]) -> None:
        is_first = not self._attempts
        for task in tasks:
            self._attempts[task] += 1
            self._missed_since.pop(task, None)
        try:
            whole = ["--exclusive"] * self._whole_nodes
            self._array.submit(self._spool.script(), tasks, [*whole, *flags])
        except SlurmError as error:
            if is_first:
                raise InputError(f"--slurm {self.name}: {error}.") from None
            for task in tasks:
                self._fail(task, f"its job could not be submitted again ({error}).")
