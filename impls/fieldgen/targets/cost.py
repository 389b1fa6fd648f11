"""A rough model of an out-of-order core, good enough to choose between equivalent programs.

It is linear in the operations and in the longest chain of dependent ones. The weights for targets
with carry flags were fitted to latency plus reciprocal throughput on a Zen 4.
"""

from fieldgen.program import Op, Program, Value
from fieldgen.targets.order import streamed

_REGISTERS = 12
_PER_SPILL = 0.3
_PER_CYCLE_OF_PATH = 0.45

# An operation's weight, and the latency of each of its results.
_Cost = tuple[float, tuple[int, ...]]
_SIMPLE: _Cost = (0.35, (1,))
_FREE: _Cost = (0, (0,))
_WITH_FLAGS: dict[str, _Cost] = {
    "mul": (1.4, (3, 4)),
    "mul_low": (0.6, (3,)),
    "add": (0.7, (1, 1)),
    "sub": (0.5, (1, 1)),
    "funnel": (2.5, (2,)),
    **dict.fromkeys(("load", "argument", "store", "note"), _FREE),
}
_IN_C = _WITH_FLAGS | {
    "mul_add": (3.5, (4, 5)),
    "accumulate": (1, (1, 2)),
    "add": (2.2, (1, 3)),
    "sub": (2.2, (1, 3)),
    "funnel": (1.5, (2,)),
    "select": (1.5, (3,)),
}


def _cost(op: Op, carry_flags: bool) -> _Cost:
    if not carry_flags and op.kind in ("add", "sub") and not op.results[1].bound:
        return _WITH_FLAGS[op.kind]
    return (_WITH_FLAGS if carry_flags else _IN_C).get(op.kind, _SIMPLE)


def _spills(ops: list[Op]) -> int:
    """How many results arrive when the registers are full."""
    last_use = {arg: i for i, op in enumerate(ops) for arg in op.args}
    live: set[Value] = set()
    spills = 0
    for i, op in enumerate(ops):
        live.difference_update([arg for arg in op.args if last_use[arg] == i])
        if op.kind != "load":
            live.update(word for word in op.results if word in last_use and word.bound > 1)
        while len(live) > _REGISTERS:
            live.remove(max(live, key=last_use.__getitem__))
            spills += 1
    return spills


def estimate(code: Program) -> float:
    """Only its order among programs for one function has a meaning."""
    ops = streamed(code).ops
    ready: dict[Value, int] = {0: 0}
    work = _PER_SPILL * _spills(ops)
    for op in ops:
        weight, latencies = _cost(op, code.carry_flags)
        start = max((ready.get(arg, 0) for arg in op.args), default=0)
        ready.update(zip(op.results, (start + delay for delay in latencies), strict=False))
        work += weight
    return work + _PER_CYCLE_OF_PATH * max(ready.values())
