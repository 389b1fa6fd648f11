"""Estimates a vector program's cycles, so that the generator can choose among candidates."""

from collections import Counter
from typing import NamedTuple

from fieldgen.ir.vector.program import Instruction, Vector


class _Unit(NamedTuple):
    """An instruction's latency, the unit that it runs on, and the slots that it takes there."""

    latency: int
    name: str
    slots: int = 1


# Timings of AMD's Zen 3 and Zen 4, where a carry-less product issues every other cycle at any
# width. Loads include the wait for the store that the previous operation made.
_TIMINGS = {
    "load": _Unit(9, "memory"),
    "store": _Unit(0, "memory"),
    "xor": _Unit(1, "logic"),
    "and": _Unit(1, "logic"),
    "shift": _Unit(1, "shuffle"),
    "join": _Unit(2, "shuffle"),
    "clmul": _Unit(5, "multiplier", 2),
    "nibbles": _Unit(4, "shuffle"),
    "interleave": _Unit(1, "shuffle"),
    "pack": _Unit(1, "shuffle"),
    "lane": _Unit(4, "shuffle"),
}
_SLOTS_PER_CYCLE = {"memory": 2, "logic": 4, "shuffle": 2, "multiplier": 1}
_ISSUE_WIDTH = 3


class Cost(NamedTuple):
    latency: float
    throughput: float

    @property
    def blended(self) -> float:
        """Weighs a saving of one percent in either alike."""
        return self.latency * self.throughput


def estimate(instructions: list[Instruction]) -> Cost:
    """Gives each instruction, oldest first, the first free slot after its inputs are ready."""
    ready: dict[Vector, int] = {}
    taken: Counter[tuple[str, int]] = Counter()
    busy: Counter[str] = Counter()
    finish = issued = 0
    for op, result, inputs, immediates, _ in instructions:
        cycle = max([ready.get(vector, 0) for vector in inputs], default=0)
        if op not in _TIMINGS or (op, immediates) == ("lane", (0,)):
            ready[result] = cycle
            continue
        latency, unit, slots = _TIMINGS[op]
        if op != "clmul" and max(vector.lanes for vector in (result, *inputs)) == 4:
            slots *= 2
        cycle = max(cycle, issued // 4)
        while taken[unit, cycle] >= _SLOTS_PER_CYCLE[unit]:
            cycle += 1
        for slot in range(slots):
            taken[unit, cycle + slot // _SLOTS_PER_CYCLE[unit]] += 1
        busy[unit] += slots
        issued += slots
        ready[result] = cycle + latency
        finish = max(finish, ready[result])
    bounds = [count / _SLOTS_PER_CYCLE[unit] for unit, count in busy.items()]
    return Cost(finish, max([issued / _ISSUE_WIDTH, *bounds]))
