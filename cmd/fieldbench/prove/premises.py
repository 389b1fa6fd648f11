"""Tests what the proof of one operation assumes of the worker's others."""

from collections.abc import Callable, Collection
from random import Random

from fieldbench.prove import samples
from fieldbench.prove.image import Image
from fieldbench.prove.representation import Representation
from fieldbench.prove.samples import Pair
from fieldbench.prove.verdict import SCOPE, OpenError

_CASES = 48
_COSTLY, _COSTLY_CASES = ("inv", "div", "sqrt"), 8


def require_premises(
    image: Image,
    form: Representation,
    offered: Collection[str],
    right: Callable[[str, Pair], list[int]],
) -> None:
    """Raises OpenError if an operation leaves the bounds, or changes memory that the proof read.

    A wrong result of an operation in scope is left to that operation's own row.
    """

    def require_same_memory(after: str) -> None:
        if image.variables and image.has_changed():
            raise OpenError(f"it reads memory that {after} changes")

    pairs = samples.pairs(form, Random(3), _CASES)
    image.encoded([a for a, _ in pairs])
    require_same_memory("encode")
    # Every operation is defined on squares other than zero.
    roots = [[x or 1 for x in form.elements(a)] for a, _ in pairs[:_COSTLY_CASES]]
    squares = image.decoded([right("sqr", (root, root)) for root in image.decoded(roots)])
    require_same_memory("decode")
    for op in (op for op in (*SCOPE, *_COSTLY) if op in offered):
        cases = pairs if op in SCOPE else list(zip(squares, reversed(squares), strict=True))
        for case, got in zip(cases, image.computed(op, cases), strict=True):
            if not form.holds(got) and (op in _COSTLY or form.elements(got) == right(op, case)):
                raise OpenError(f"it holds for {form}, but {op} gives others too")
        require_same_memory(op)
