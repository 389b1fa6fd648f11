"""Makes cases on the spare cores, in other processes, before the check asks for them.

The cases pass through the cache, whose locks keep two processes from making the same ones. Nothing
depends on a helper: the check itself makes whatever it does not find.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fieldbench.catalog.labels import Labels
from fieldbench.catalog.subjects import Subject
from fieldbench.checks.expectations import Expectations
from fieldbench.toolchain import host, process

_MOST_HELPERS = 3  # Each takes about 100 MB.
# With less effort, or in a smaller field, starting a process takes about as long as the cases.
_LEAST_EFFORT = 0.5
_LEAST_BITS = 65


class Order(NamedTuple):
    """Asks for the cases of one operation, made to fit the labels."""

    expectations: Expectations
    op: str
    labels: Labels


@contextmanager
def made_ahead(orders: Iterable[Order], left_to_caller: int = 0) -> Iterator[None]:
    """Has helpers make the cases that the cache lacks, in this order, until the block ends.

    A caller that is about to make cases itself says how many of the last orders it will take.
    """
    entries = {o.expectations.entry(o.op, o.labels): o for o in orders if _is_large(o)}
    lacking = [order for entry, order in entries.items() if not entry.exists()]
    lacking = lacking[: len(lacking) - left_to_caller]
    with ExitStack() as helpers:
        for _ in range(min(len(lacking), len(host.usable_cpus()) - 1, _MOST_HELPERS)):
            with suppress(OSError):
                helper = process.start(
                    [sys.executable, "-P", "-m", __name__],
                    env={
                        "PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[2]), *sys.path])
                    },
                    stderr=subprocess.DEVNULL,
                )
                helpers.callback(process.stop, helper)
                assert helper.stdin
                helper.stdin.write(pickle.dumps(list(map(_plain, lacking))))
                helper.stdin.close()
        yield


def _is_large(order: Order) -> bool:
    expectations = order.expectations
    subject = expectations.subject
    is_wide = subject.curve is not None or subject.field.oracle.bits >= _LEAST_BITS
    return is_wide and expectations.effort >= _LEAST_EFFORT


def _plain(order: Order) -> tuple[Subject, int, float, str, Labels]:
    """Returns the order without the oracles that its subject keeps, which cannot be pickled."""
    expectations = order.expectations
    field, curve = replace(expectations.subject.field), expectations.subject.curve
    subject = Subject(field, curve and replace(curve, field=field))
    return subject, expectations.seed, expectations.effort, order.op, order.labels


def _help() -> None:
    gc.disable()  # Cases are many small tuples with no cycles, which it would search in vain.
    for subject, seed, effort, op, labels in pickle.load(sys.stdin.buffer):
        Expectations(subject, seed, effort).stock(op, labels)
        gc.collect()


if __name__ == "__main__":
    _help()
