"""Looks for work that an operation does outside the timed loop.

Code may put its work off until `encode`, or remember its results for the pool. Either way it is
right, and its time misleads. So the operation is also run on operands that it has never seen, with
every result encoded, beside a run that only decodes and encodes. That is timed from outside the
worker and includes the check's guards, so it shows only a gross difference.
"""

import math
import time
from random import Random

from fieldbench.catalog.ops import OPS, Kind
from fieldbench.measure.sample import Cell
from fieldbench.worker.client import Worker, WorkerError

_FACTOR = 5  # Fresh operands may cost this many times the timed figure, as branches are missed.
_LEAST_SLACK_NS = 500
_CODING_SLACK = 3  # times decoding and encoding, which the guards may repeat around a step
_ATTEMPTS = 12  # all of which must be too slow, since disturbance only adds time
_REQUEST_NS, _FEWEST_CASES, _MOST_CASES = 500_000, 2, 128


def hidden_work_note(cell: Cell, ns: float, rng: Random) -> str:
    """Returns a note if a field operation, timed at `ns` a value, really takes far longer."""
    signature = OPS[cell.op].signature
    if cell.chained or {*signature.operands, signature.result} != {Kind.ELEMENT}:
        return ""
    lanes, field = cell.built.lanes, cell.built.subject.field.oracle
    cases = max(_FEWEST_CASES, min(_MOST_CASES, int(_REQUEST_NS / (ns * lanes))))
    head, step = f"eval {cases} {signature.arity} 0", f"{cell.op} 2 0 1"
    values, size = cases * lanes, cases * lanes * field.size
    coding = whole = math.inf
    try:
        with cell.built.start() as worker:
            for attempt in range(_ATTEMPTS):
                squares = (
                    field.sqr(field.random_unit(rng)) for _ in range(values * signature.arity)
                )
                payload = b"".join(map(field.encode, squares))  # Squares suit `sqrt` too.
                coding = min(coding, _wall_ns(worker, head, payload, size) / values)
                whole = min(whole, _wall_ns(worker, f"{head} {step}", payload, size) / values)
                slack = max(_LEAST_SLACK_NS, _CODING_SLACK * coding)
                if attempt and whole - coding <= _FACTOR * ns + slack:  # The first attempt is cold.
                    return ""
    except WorkerError as error:
        return f"it failed on fresh operands after it was timed ({error.reason})"
    return (
        f"about {float(f'{whole - coding:.2g}'):,.0f} ns on fresh operands with the result "
        "encoded, so it defers work or remembers results"
    )


def _wall_ns(worker: Worker, words: str, payload: bytes, size: int) -> int:
    started = time.perf_counter_ns()
    worker.ask(words, payload, size)
    return time.perf_counter_ns() - started
