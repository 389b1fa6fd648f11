"""Has a worker run one operation under the tracer, or under another tool that follows secrets."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from random import Random
from typing import Self

import msgspec

from fieldbench.catalog.ops import Op
from fieldbench.catalog.subjects import Subject
from fieldbench.machine.trace import Settings, Trace
from fieldbench.toolchain.launch import Counter
from fieldbench.worker.built import BuiltWorker
from fieldbench.worker.client import Worker, WorkerError

_ENTRIES = 4  # of each operand, as in cmd/worker/follow.c
_PATIENCE = 360  # times --timeout; it is the tracer's limit of work that ends a long call
_SHORT_SEARCH = 1_000_000  # for more leaks, in code that does not claim constant time
_START_TRACER = (
    "import sys; sys.path.insert(0, sys.argv.pop(1)); "
    "from fieldbench.machine.tracer import main; main()"
)


def follow(worker: Worker, subject: Subject, op: Op, words: Sequence[object]) -> None:
    """Sends a `follow` request. Raises WorkerError if being watched changes the result."""
    size = subject.value_size * worker.lanes
    payload = b"".join(_operands(subject, op, worker.lanes))
    _, results = worker.ask(" ".join(map(str, ["follow", op.name, *words])), payload, 2 * size)
    if results[:size] != results[size:]:
        raise WorkerError("crashed", "gave another result while it was watched")


def _operands(subject: Subject, op: Op, lanes: int) -> Iterator[bytes]:
    """Yields ordinary operands. They need no seed: a secret is followed whatever its value."""
    rng, count = Random(0), 2 * _ENTRIES * lanes
    if subject.curve is None:
        field = subject.field.oracle
        yield from (field.encode(field.sqr(field.random_unit(rng))) for _ in range(count))
        return
    curve = subject.curve.oracle
    yield from map(curve.group.encode, islice(curve.random_points(rng), count))
    if op.signature.takes_scalar:
        for scalar, _, _ in islice(curve.usual_products(rng, True), lanes):
            yield scalar.to_bytes(curve.scalar_size)


class Tracer:
    """Keeps one worker under the tracer, which starts with the first call or after a failure."""

    def __init__(self, built: BuiltWorker, limit: int, listing: bool = False) -> None:
        self._built, self._stack = built, ExitStack()
        self._report = Path(self._stack.enter_context(tempfile.TemporaryDirectory()), "trace")
        settings = Settings(
            report=str(self._report),
            limit=limit,
            limit_after_a_leak=limit if built.labels.constant_time else _SHORT_SEARCH,
            public_results=built.labels.public_results,
            listing=listing,
        )
        packages = str(Path(__file__).parents[2])
        command = (sys.executable, "-P", "-c", _START_TRACER, packages)
        self._tool = Counter(
            "tracer", (*command, msgspec.json.encode(settings).decode()), _PATIENCE
        )
        self._worker: Worker | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def trace(self, op: Op, calls: int = 1, loops: bool = False) -> Trace:
        """Returns the trace of so many calls and, with `loops`, of the timing loops as well."""
        worker = self._worker or self._stack.enter_context(self._built.start(self._tool))
        self._worker = None
        self._report.unlink(missing_ok=True)
        follow(worker, self._built.subject, op, ["tracer", calls, int(loops)])
        self._worker = worker
        return msgspec.msgpack.decode(self._report.read_bytes(), type=Trace)
