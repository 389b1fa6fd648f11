"""A rough model of an out-of-order core, good enough to choose between equivalent programs.

It is linear in the operations and in the chain of dependent ones that leads to the first result.
The weights for targets with carry flags were fitted on a Zen 3, to choose the faster forms of mul
and sqr for 28 primes, and a wide core's weight for the chain on a Zen 5, for 13. Those for C are
estimates.
"""

from dataclasses import dataclass, replace

from fieldgen.ir.word.program import Op, Value, WordProgram
from fieldgen.targets.order import streamed

_REGISTERS = 12
_PER_SPILL = 0.3

_Latencies = dict[str, tuple[int, ...]]  # of each result, where that is not 1


@dataclass(frozen=True)
class _Model:
    weights: dict[str, float]
    other_weight: float
    latencies: _Latencies
    per_cycle_of_path: float
    per_shared_factor: float = 0  # which x86-64 must move to rdx


_FREE = ("load", "argument", "store", "note")
_LATENCIES: _Latencies = {"mul": (3, 4), "mul_low": (3,), "funnel": (2,)}
_WITH_FLAGS = _Model(
    {"mul": 1.05, "mul_low": 0.16, "add": 0.7, "sub": 0.56, "funnel": 2.07, "select": 0.21},
    other_weight=0.52,
    latencies=_LATENCIES,
    per_cycle_of_path=0.1,
    per_shared_factor=0.35,
)
_WIDE = replace(_WITH_FLAGS, per_cycle_of_path=1.3)
_IN_C = _Model(
    {
        "mul": 1.4, "mul_low": 0.6, "mul_add": 3.5, "accumulate": 1, "add": 2.2, "sub": 2.2,
        "plain add": 0.7, "plain sub": 0.5, "funnel": 1.5, "select": 1.5,
    },
    other_weight=0.35,
    latencies=_LATENCIES
    | {"mul_add": (4, 5), "accumulate": (1, 2), "add": (1, 3), "sub": (1, 3), "select": (3,)},
    per_cycle_of_path=0.45,
)  # fmt: skip


def _kind(op: Op, carry_flags: bool) -> str:
    """In C it is the carry out that costs."""
    plain = not carry_flags and op.kind in ("add", "sub") and not op.results[1].bound
    return f"plain {op.kind}" if plain else op.kind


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


def _shared_factors(ops: list[Op]) -> int:
    """The runs of products that have a factor in common."""
    runs, shared = 0, None
    for op in ops:
        if op.kind == "mul" and shared not in op.args:
            runs, shared = runs + 1, op.args[1]
    return runs


def estimate(code: WordProgram) -> float:
    """Only its order among programs for one function has a meaning."""
    model = _WIDE if code.wide_core else _WITH_FLAGS if code.carry_flags else _IN_C
    ops = streamed(code).ops
    ready: dict[Value, int] = {}
    work = _PER_SPILL * _spills(ops) + model.per_shared_factor * _shared_factors(ops)
    for op in ops:
        if op.kind not in _FREE:
            kind = _kind(op, code.carry_flags)
            start = max(ready.get(arg, 0) for arg in op.args)
            delays = model.latencies.get(kind, (1, 1))
            ready.update(zip(op.results, (start + delay for delay in delays), strict=False))
            work += model.weights.get(kind, model.other_weight)
    stored = [ready.get(op.args[0], 0) for op in ops if op.kind == "store" and op.args[0] != 0]
    return work + model.per_cycle_of_path * min(stored, default=0)
