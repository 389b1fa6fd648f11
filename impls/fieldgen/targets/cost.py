"""A rough model of an out-of-order core, good enough to choose between equivalent programs."""

from collections import Counter

from fieldgen.program import Op, Program, Value
from fieldgen.targets.order import streamed

_ALUS = 4
_REGISTERS = 12
_PRODUCTS = ("mul", "mul_low", "mul_add")

# Micro-operations, and the latency of each result.
_COSTS: dict[str, tuple[float, tuple[int, ...]]] = {
    "mul": (2, (3, 4)),
    "mul_low": (1, (3,)),
    "mul_add": (6, (4, 5)),
    "accumulate": (2, (1, 2)),
    "funnel": (4, (2,)),
    "shl": (1.3, (1,)),
    "shr": (1.3, (1,)),
    "select": (1.5, (1,)),
    "load": (0, (0,)),
    "store": (0, ()),
    "note": (0, ()),
}


def _cost(op: Op, carry_flags: bool) -> tuple[float, tuple[int, ...]]:
    if not carry_flags and op.kind in ("add", "sub"):
        return (1, (1, 1)) if not op.results[1].bound else (2 + 3 * (op.args[2] != 0), (1, 3))
    if not carry_flags and op.kind == "select":
        return 3, (3,)
    return _COSTS.get(op.kind, (1, (1, 1)))


def _spills(ops: list[Op]) -> int:
    """How many results arrive when the registers are full."""
    last_use = {arg: i for i, op in enumerate(ops) for arg in op.args}
    live: set[Value] = set()
    spills = 0
    for i, op in enumerate(ops):
        live.difference_update([arg for arg in op.args if last_use.get(arg) == i])
        if op.kind != "load":
            live.update(word for word in op.results if word in last_use and word.bound > 1)
        while len(live) > _REGISTERS:
            live.remove(max(live, key=last_use.__getitem__))
            spills += 1
    return spills


def cycles(code: Program) -> float:
    """Latency plus reciprocal throughput, since callers need both."""
    ops = streamed(code).ops
    ready: dict[Value, int] = {}
    multiplier: Counter[int] = Counter()
    work = 0.0
    for op in ops:
        weight, latencies = _cost(op, code.carry_flags)
        start = max([int(work / (_ALUS + 1)), *(ready.get(arg, 0) for arg in op.args)])
        if op.kind in _PRODUCTS:
            while multiplier[start]:
                start += 1
            multiplier[start] += 1
        work += weight
        ready.update(zip(op.results, (start + delay for delay in latencies), strict=False))
    throughput = max((work + 2 * _spills(ops)) / _ALUS, multiplier.total())
    return max([*ready.values(), throughput]) + throughput
