"""Looks for operands that the real worker gets wrong, after a proof has failed."""

from collections.abc import Iterable, Iterator
from random import Random

from fieldbench.oracle.field import FiniteField
from fieldbench.prove import samples
from fieldbench.prove.graph import Graph
from fieldbench.prove.image import Image
from fieldbench.prove.representation import Representation
from fieldbench.prove.samples import Pair
from fieldbench.prove.verdict import OpenError, ProofVerdict

_LIMBS = 10_000  # that are tried in all
_BATCH = 200  # cases in one request


class WrongSampleError(OpenError):
    def __init__(self, pair: Pair) -> None:
        shown = " and ".join(map(hex, pair))
        super().__init__(f"the result is wrong, or out of bounds, for the stored values {shown}")
        self.pair = pair


def suspects(form: Representation, graph: Graph, error: OpenError) -> Iterator[list[Pair]]:
    """Yields batches of stored operands, the likeliest first."""
    rng = Random(2)
    if isinstance(error, WrongSampleError):
        yield [error.pair]
    yield samples.aimed_pairs(form, graph, rng)
    for _ in range(_LIMBS // _BATCH // form.lanes // len(form.positions) + 1):
        yield samples.pairs(form, rng, _BATCH)


def refutation(
    image: Image, field: FiniteField, form: Representation, op: str, batches: Iterable[list[Pair]]
) -> ProofVerdict | None:
    """Returns elements that the worker gets wrong, from its decoder through to its encoder."""
    right = field.step(op)
    for batch in filter(None, batches):
        a, b = ([form.elements(pair[side]) for pair in batch] for side in (0, 1))
        stored = list(zip(image.decoded(a), image.decoded(b), strict=True))
        for case in zip(a, b, image.encoded(image.computed(op, stored)), strict=True):
            for lane, (x, y, got) in enumerate(zip(*case, strict=True)):
                if got != right(x, y):
                    shown = {"a": x, "b": y, "expected": right(x, y), "got": got}
                    lines = [(k, hex(v)) for k, v in shown.items() if (op, k) != ("sqr", "b")]
                    lines += [("lane", str(lane))] * (form.lanes > 1)
                    return ProofVerdict("refuted", "the prover found operands", None, tuple(lines))
    return None
