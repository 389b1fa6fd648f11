"""Looks for work that an operation does outside the timed loop.

Code may put its work off until `encode`, or remember its results for the pool. Either way it is
right, and its time misleads. So a new worker also runs the operation on operands that it has never
seen, with every result encoded, beside a run that only decodes and encodes. That is timed from
outside the worker and includes the check's guards, so it shows only a gross difference.
"""

import math
from collections.abc import Iterator
from itertools import islice
from random import Random
from typing import Any

from fieldbench.catalog.ops import OPS, Kind, Signature
from fieldbench.measure.sample import Cell
from fieldbench.measure.workload import Workload
from fieldbench.worker.client import Worker, WorkerError

_FACTOR = 5  # Fresh operands may cost this many times the timed figure, as branches are missed.
_LEAST_SLACK_NS = 500
_CODING_SLACK = 3  # The guards may repeat decoding and encoding this often around a step.
_ATTEMPTS = 12  # All of them must be too slow, since disturbance only adds time.
_REQUEST_NS, _FEWEST_CASES, _MOST_CASES = 500_000, 2, 128
_MOST_PRODUCTS = 16  # These outweigh the request itself, and end in time even if they are slow.


def hidden_work_note(cell: Cell, ns: float, workload: Workload[Any], rng: Random) -> str:
    """Returns a note if an operation that was timed at `ns` a value really takes far longer.

    Raises WorkerError if the operation fails.
    """
    signature, lanes = OPS[cell.op].signature, cell.built.lanes
    if cell.chained or not _must_finish(signature):
        return ""
    most = _MOST_PRODUCTS if signature.takes_scalar else _MOST_CASES
    cases = max(_FEWEST_CASES, min(most, int(_REQUEST_NS / (ns * lanes))))
    registers = max(1, signature.arity)
    head = f"eval {cases} {registers} {int(signature.takes_scalar)}"
    step = f"{cell.op} 2 0 {registers - 1}"
    values, operands = cases * lanes, workload.fresh_operands(cell.op, rng)
    size = values * cell.built.subject.value_size
    coding = whole = math.inf
    with cell.built.start() as worker:
        for attempt in range(_ATTEMPTS):
            payload = b"".join(_next_case(operands, lanes) for _ in range(cases))
            whole = min(whole, _wall_ns(worker, f"{head} {step}", payload, size) / values)
            try:
                coding = min(coding, _wall_ns(worker, head, payload, size) / values)
            except WorkerError:  # Nothing else needs an `eval` without steps, so one may lack it.
                return "not tried for deferred work, since it cannot evaluate an empty chain"
            slack = max(_LEAST_SLACK_NS, _CODING_SLACK * coding)
            if attempt and whole - coding <= _FACTOR * ns + slack:  # The first attempt is cold.
                return ""
    return (
        f"about {float(f'{whole - coding:.2g}'):,.0f} ns on fresh operands with the result "
        "encoded, so it defers work or remembers results"
    )


def _must_finish(signature: Signature) -> bool:
    """Returns whether a result should be as cheap to encode as a decoded value is.

    A sum of points is not, since it may stay projective. A multiple of a point is affine.
    """
    return signature.takes_scalar or {*signature.operands, signature.result} == {Kind.ELEMENT}


def _next_case(operands: Iterator[tuple[bytes, ...]], lanes: int) -> bytes:
    """Returns the bytes of one case: the first operand of every lane, and then the second."""
    return b"".join(b"".join(column) for column in zip(*islice(operands, lanes), strict=True))


def _wall_ns(worker: Worker, words: str, payload: bytes, size: int) -> int:
    worker.ask(words, payload, size)
    return worker.answer_ns
