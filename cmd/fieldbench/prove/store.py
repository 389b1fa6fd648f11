"""Gives the verdicts on a built worker, and keeps them in the cache."""

import platform
import sys
from collections.abc import Iterator, Sequence
from functools import cache as once
from pathlib import Path

from fieldbench.prove.verdict import SCOPE, Deadline, OutOfTimeError, ProofVerdict
from fieldbench.toolchain import cache
from fieldbench.toolchain.compiler import Toolchain
from fieldbench.worker.built import BuiltWorker
from fieldbench.worker.client import WorkerError

# One operation gets so much CPU time in a field of up to 256 bits, and in a larger one.
SECONDS, SECONDS_IF_LARGE = 15, 150


def why_out_of_scope(built: BuiltWorker, op: str) -> str:
    if built.subject.curve or op not in SCOPE:
        return "only add, sub, mul and sqr are proved; inversions and point formulas are not"
    if built.subject.field.family not in ("prime", "binary"):
        return "only prime and binary fields are proved"
    return ""


def _obstacle(built: BuiltWorker, toolchain: Toolchain) -> str:
    executable, native = built.executable, (sys.platform, platform.machine()) == ("linux", "x86_64")
    if not (native and toolchain.arch == "x86_64" and toolchain.platform.is_this_cpu):
        return "only x86-64 code on this machine's CPU is proved, and only under Linux"
    if executable.launcher or not executable.compiler:
        return "it is a program of its own, whose code cannot be read"
    if executable.inline:
        return "it is inlined, so the timing loops have code of their own"
    if built.labels.max_additions is not None:
        return "it declares max_additions, so no one bound holds before and after its operations"
    return ""


def recalled(built: BuiltWorker, op: str) -> ProofVerdict | None:
    """Returns the verdict of an earlier attempt on the same binary, libraries and CPU."""
    if why_out_of_scope(built, op) or not built.identity:
        return None
    return cache.recall("proofs", _key(built, op), ProofVerdict)


def verdicts(
    built: BuiltWorker, toolchain: Toolchain, ops: Sequence[str]
) -> dict[str, ProofVerdict]:
    """Returns a verdict for each operation, all of which must be in scope and offered."""
    if obstacle := _obstacle(built, toolchain):
        return dict.fromkeys(ops, ProofVerdict("open", obstacle))
    found = {op: verdict for op in ops if (verdict := recalled(built, op))}
    return found | dict(attempted(built, [op for op in ops if op not in found]))


def attempted(built: BuiltWorker, ops: Sequence[str]) -> Iterator[tuple[str, ProofVerdict]]:
    """Yields a new verdict on each operation, and stores those that are no accident of this run."""
    if not ops:
        return
    from fieldbench.prove.prover import Prover  # slow to import

    seconds = SECONDS if built.subject.field.bits <= 256 else SECONDS_IF_LARGE
    left = list(ops)
    try:
        with built.start() as worker:
            prover = Prover(built, worker)
            while left:
                try:
                    verdict = prover.verdict(left[0], Deadline(seconds))
                    if built.identity:
                        cache.store("proofs", _key(built, left[0]), verdict)
                except OutOfTimeError as error:
                    verdict = ProofVerdict("open", str(error))
                yield left.pop(0), verdict
    except WorkerError as error:
        lost = ProofVerdict("open", f"given stored values directly, the worker {error.reason}")
        yield from ((op, lost) for op in left)


def _key(built: BuiltWorker, op: str) -> str:
    return cache.digest(_judges(), built.identity, built.subject.description(), op)


@once
def _judges() -> str:
    """Returns a digest that changes with the code that passes these verdicts."""
    here = Path(__file__).parent
    decoder = here.parent / "machine" / "instruction.py"
    return cache.digest(cache.tree_digest(here), cache.file_digest(decoder))
