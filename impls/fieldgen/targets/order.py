"""Moves loads late and stores early, so that few words are held at once."""

from collections import defaultdict
from dataclasses import dataclass

from fieldgen.ir.word.program import Op, Value, Word, WordProgram


@dataclass(frozen=True)
class Streamed:
    """A `pinned` load must be read where it stands. Any other may be read again at each use."""

    ops: list[Op]
    pinned: set[Value]


def _may_alias(code: WordProgram, a: Op, b: Op) -> bool:
    return a.text == b.text or code.separate.isdisjoint((a.text, b.text))


def streamed(code: WordProgram) -> Streamed:
    """Returns the live operations, each store still after every read of a word it may overwrite."""
    ops = code.live_ops()
    defined = {word: i for i, op in enumerate(ops) for word in op.results}
    last_use = {arg: i for i, op in enumerate(ops) for arg in op.args}
    pinned = {op.args[0] for op in ops if op.kind == "store"}
    touched: dict[int, list[tuple[int, Op]]] = defaultdict(list)
    stores_after: dict[int, list[Op]] = defaultdict(list)
    for i, op in enumerate(ops):
        if op.kind == "store":
            place = defined[op.args[0]] if isinstance(op.args[0], Word) else i
            for at, other in touched[op.count]:
                if _may_alias(code, op, other):
                    read_until = last_use[other.results[0]] if other.results else at
                    if read_until >= i:
                        pinned.update(other.results)
                    place = max(place, at if pinned.issuperset(other.results) else read_until)
            stores_after[place].append(op)
        if op.kind in ("load", "store"):
            touched[op.count].append((i, op))

    waiting: dict[Value, Op] = {}
    order = []
    for i, op in enumerate(ops):
        if op.kind == "load" and op.results[0] not in pinned:
            waiting[op.results[0]] = op
        elif op.kind != "store":
            order += [waiting.pop(arg) for arg in op.args if arg in waiting]
            order.append(op)
        order += stores_after[i]
    return Streamed(order, pinned)
