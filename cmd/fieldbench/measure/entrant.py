"""An implementation that has been built for a subject, and what can go wrong with it."""

from dataclasses import dataclass, replace

from fieldbench.catalog.labels import Labels
from fieldbench.catalog.subjects import Subject
from fieldbench.measure.worker import Worker
from fieldbench.toolchain import cache, host
from fieldbench.toolchain.build import Program
from fieldbench.toolchain.launch import Counter


@dataclass(frozen=True)
class Problem:
    """Why a row has no figure."""

    status: str
    reason: str  # one line
    details: tuple[tuple[str, str], ...] = ()  # labelled lines: operands, expected, got
    log: str = ""  # the end of the worker's standard error
    timed: bool = False  # whether it showed only in the timed loop


class Entrant:
    """Raises WorkerError if the handshake fails."""

    def __init__(self, program: Program, subject: Subject, labels: Labels, timeout: float) -> None:
        self.program, self.subject, self.labels, self.timeout = program, subject, labels, timeout
        with self.start() as worker:
            self.labels, self.ops, self.lanes = worker.labels, worker.ops, worker.lanes
            loaded = [path for path in host.loaded_files(worker.pid) if path not in program.command]
        # The same binary on another CPU, or with other shared libraries, may take other paths.
        self.surroundings = (cache.stamps(loaded), host.cpu_name(), sorted(host.features()))
        self.identity = program.identity and cache.digest(
            program.identity, self.surroundings, self.labels
        )

    def start(self, counter: Counter | None = None) -> Worker:
        program = replace(self.program, launcher=counter.prefix) if counter else self.program
        timeout = self.timeout * (counter.patience if counter else 1)
        return Worker(program, self.subject, self.labels, timeout)

    def comparable(self, encoded: bytes, only_x: bool = False) -> bytes:
        """An encoded value, without what this implementation or this case does not know."""
        curve = self.subject.curve
        if curve is None or not (only_x or self.labels.x_only):
            return encoded
        end = 1 + self.subject.field.oracle.size
        conflated = self.labels.x_only and curve.form == "montgomery" and encoded[0] in (0, 1)
        return encoded[1:end] if conflated else encoded[:end]
