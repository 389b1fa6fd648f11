"""Models an out-of-order core roughly, but well enough to choose between equivalent programs.

It is linear in the operations and in the chain of dependent ones that leads to the first result.
"""

from fieldgen.ir.word.program import Op, Value, WordProgram
from fieldgen.targets import cores
from fieldgen.targets.order import streamed

_FREE = ("load", "argument", "store", "note")


def _kind(op: Op, carry_flags: bool) -> str:
    """Returns the key of the operation's costs. In C it is the carry out that costs."""
    plain = not carry_flags and op.kind in ("add", "sub") and not op.results[1].bound
    return f"plain {op.kind}" if plain else op.kind


def _spills(ops: list[Op]) -> int:
    """Returns how many results arrive when the registers are full."""
    last_use = {arg: i for i, op in enumerate(ops) for arg in op.args}
    live: set[Value] = set()
    spills = 0
    for i, op in enumerate(ops):
        live.difference_update([arg for arg in op.args if last_use[arg] == i])
        if op.kind != "load":
            live.update(word for word in op.results if word in last_use and word.bound > 1)
        while len(live) > cores.REGISTERS:
            live.remove(max(live, key=last_use.__getitem__))
            spills += 1
    return spills


def _shared_factors(ops: list[Op]) -> int:
    """Returns the number of runs of products that have a factor in common."""
    runs, shared = 0, None
    for op in ops:
        if op.kind == "mul" and shared not in op.args:
            runs, shared = runs + 1, op.args[1]
    return runs


def estimate(code: WordProgram) -> float:
    """Returns a cost, of which only the order among programs for one function has a meaning."""
    with_flags = cores.WIDE_CORE if code.wide_core else cores.WITH_FLAGS
    ops = streamed(code).ops
    if sum(op.kind == "store" for op in ops) == 1:
        with_flags = cores.ONE_WORD
    model = with_flags if code.carry_flags else cores.IN_C
    ready: dict[Value, int] = {}
    work = cores.PER_SPILL * _spills(ops) + model.per_shared_factor * _shared_factors(ops)
    for op in ops:
        if op.kind not in _FREE:
            kind = _kind(op, code.carry_flags)
            start = max(ready.get(arg, 0) for arg in op.args)
            delays = model.latencies.get(kind, (1, 1))
            ready.update(zip(op.results, (start + delay for delay in delays), strict=False))
            work += model.weights.get(kind, model.other_weight)
    stored = [ready.get(op.args[0], 0) for op in ops if op.kind == "store" and op.args[0] != 0]
    return work + model.per_cycle_of_path * min(stored, default=0)
