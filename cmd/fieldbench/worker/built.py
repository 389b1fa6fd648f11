"""Describes an implementation that has been built for a subject, and starts its workers."""

from dataclasses import replace

from fieldbench.catalog.curves import CurveOnX
from fieldbench.catalog.labels import Labels
from fieldbench.catalog.subjects import Subject
from fieldbench.toolchain import cache, host
from fieldbench.toolchain.build import Executable
from fieldbench.toolchain.launch import Counter
from fieldbench.worker.client import Worker


class BuiltWorker:
    """A built worker has passed its handshake. Making one raises WorkerError if that fails."""

    def __init__(
        self, executable: Executable, subject: Subject, labels: Labels, timeout: float
    ) -> None:
        self.executable, self.subject, self.labels, self.timeout = (
            executable,
            subject,
            labels,
            timeout,
        )
        with self.start() as worker:
            self.labels, self.ops, self.lanes = worker.labels, worker.ops, worker.lanes
            mapped = [] if executable.remote else host.loaded_files(worker.pid)
        loaded = [path for path in mapped if path not in executable.command]
        # The same binary on another CPU, or with other shared libraries, may take other paths.
        self.surroundings = (cache.stamps(loaded), host.cpu_name(), sorted(host.features()))
        self.identity = executable.identity and cache.digest(
            executable.identity, self.surroundings, self.labels
        )

    def start(self, counter: Counter | None = None, core: int | None = None) -> Worker:
        """Returns a new worker. On a board it is pinned, to `core` if that is given."""
        if remote := self.executable.remote:
            from fieldbench.worker.remote import RemoteWorker

            core = remote.core if core is None else core
            remote = remote._replace(core=None if self.labels.threads else core)
            executable = replace(self.executable, remote=remote)
            return RemoteWorker(executable, self.subject, self.labels, self.timeout)
        executable = (
            replace(self.executable, launcher=counter.prefix) if counter else self.executable
        )
        timeout = self.timeout * (counter.patience if counter else 1)
        return Worker(executable, self.subject, self.labels, timeout)

    def comparable(self, encoded: bytes, only_x: bool = False) -> bytes:
        """Returns an encoded value, without what this implementation or this case does not know."""
        curve = self.subject.curve
        encoded = curve.oracle.group.standard_encoding(encoded) if curve else encoded
        if curve is None or curve.form == "kummer" or not (only_x or self.labels.x_only):
            return encoded
        end = 1 + self.subject.field.oracle.size
        is_on_x = curve.form == "montgomery" or isinstance(curve, CurveOnX)
        conflated = self.labels.x_only and is_on_x and encoded[0] in (0, 1)
        return encoded[1:end] if conflated else encoded[:end]
