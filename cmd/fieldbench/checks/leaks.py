"""Tests whether a branch, an address or a division depends on a secret.

The tracer goes first, since it watches the real CPU. Where it cannot run, valgrind stands in.
"""

import platform
import sys
from collections.abc import Sequence
from functools import cache as once
from pathlib import Path

from fieldbench.catalog.ops import Op
from fieldbench.checks import leaks_valgrind
from fieldbench.checks.leak_verdict import LeakVerdict, untested
from fieldbench.machine.trace import FORBIDDEN, Trace
from fieldbench.toolchain import cache
from fieldbench.toolchain.compiler import Toolchain
from fieldbench.worker.built import BuiltWorker
from fieldbench.worker.client import WorkerError
from fieldbench.worker.following import Tracer

# These limit the tracer's work on one operation, to some minutes and to some seconds.
THOROUGH, QUICK = 200_000_000, 3_000_000

ALLOW_TRACING = (
    "Allow ptrace (in a container, --cap-add SYS_PTRACE; otherwise kernel.yama.ptrace_scope "
    "of at most 1)"
)
_INSTALL_VALGRIND = "valgrind: sudo apt install valgrind"


def why_unobservable(built: BuiltWorker, toolchain: Toolchain) -> str:
    """Returns why no tool can watch this worker's instructions, or "" if one may."""
    if toolchain.platform.device:
        return "code on a GPU cannot be followed"
    if toolchain.board:
        return "code on a board cannot be followed"
    if not toolchain.platform.is_timed or built.executable.launcher:
        return "code behind an emulator or a launcher cannot be followed"
    if not built.executable.compiler:
        return "it is a program of its own, in which the secrets cannot be marked"
    return "" if sys.platform == "linux" else "following code needs Linux"


def has_tracer(toolchain: Toolchain) -> bool:
    return platform.machine() == "x86_64" and toolchain.arch in ("x86_64", "i686")


def recalled(built: BuiltWorker, op: Op) -> LeakVerdict | None:
    """Returns the verdict of an earlier test of the same binary, libraries and CPU."""
    return cache.recall("leaks", _key(built, op), LeakVerdict) if built.identity else None


def verdicts(
    built: BuiltWorker, toolchain: Toolchain, ops: Sequence[Op], limit: int = THOROUGH
) -> dict[str, LeakVerdict]:
    """Returns a verdict for each operation. What passes or leaks is kept in the cache."""
    if reason := why_unobservable(built, toolchain):
        return {op.name: untested(reason) for op in ops}
    found = {}
    with Tracer(built, limit) as tracer:
        for op in ops:
            if (verdict := recalled(built, op)) is None:
                verdict = _tested(built, toolchain, op, tracer)
                if verdict.outcome != "untested" and built.identity:
                    cache.store("leaks", _key(built, op), verdict)
            found[op.name] = verdict
    return found


def _tested(built: BuiltWorker, toolchain: Toolchain, op: Op, tracer: Tracer) -> LeakVerdict:
    # A second call shows what the first has left behind. Only short operations can afford it.
    calls, loops = 1 + op.chained, built.executable.inline
    if built.labels.threads:
        obstacle, advice = "the tracer cannot follow threads", f"Install {_INSTALL_VALGRIND}"
    elif not has_tracer(toolchain):
        obstacle, advice = "the tracer is for x86 only", f"Install {_INSTALL_VALGRIND}"
    else:
        try:
            return _judged(tracer.trace(op, calls, loops))
        except WorkerError as error:
            if FORBIDDEN not in error.log:
                return untested(f"under the tracer, the worker {error.reason}")
        obstacle = "this system forbids tracing"
        advice = f"{ALLOW_TRACING}, or install {_INSTALL_VALGRIND}"
    if not leaks_valgrind.is_installed():
        return untested(f"{obstacle}, and valgrind is not installed", advice)
    verdict = leaks_valgrind.verdict(built, toolchain, op, calls, loops)
    if verdict.outcome != "untested":
        return verdict
    advice = ALLOW_TRACING if advice.startswith(ALLOW_TRACING) else ""
    return untested(f"{obstacle}, and {verdict.reason}", advice)


def _judged(trace: Trace) -> LeakVerdict:
    if trace.leaks:
        return LeakVerdict("leaks", leaks=trace.leaks, public_results=trace.public_results)
    if trace.gave_up:
        return untested(trace.gave_up)
    return LeakVerdict("passed", public_results=trace.public_results)


def _key(built: BuiltWorker, op: Op) -> str:
    return cache.digest(_judges(), built.identity, built.subject.description(), op.name)


@once
def _judges() -> str:
    """Returns a digest that changes with the code that passes these verdicts."""
    here = Path(__file__).parent
    own = [*sorted(here.glob("leak*.py")), here.parent / "worker" / "following.py"]
    return cache.digest(
        cache.tree_digest(here.parent / "machine"), list(map(cache.file_digest, own))
    )
