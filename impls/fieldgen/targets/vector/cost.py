"""Estimates a vector program's cycles, so that the generator can choose among candidates."""

from collections import Counter
from typing import NamedTuple

from fieldgen.ir.vector.program import Instruction, Vector
from fieldgen.targets import cores
from fieldgen.targets.cores import SLOTS_PER_CYCLE, VECTOR_TIMINGS


class Cost(NamedTuple):
    latency: float
    throughput: float

    @property
    def blended(self) -> float:
        """Returns one figure that weighs a saving of one percent in either alike."""
        return self.latency * self.throughput


def estimate(instructions: list[Instruction]) -> Cost:
    """Returns the cycles if each instruction takes the first free slot after its inputs."""
    ready: dict[Vector, int] = {}
    taken: Counter[tuple[str, int]] = Counter()
    busy: Counter[str] = Counter()
    finish = issued = 0
    loaded = {each.result for each in instructions if each.op == "load"}
    for op, result, inputs, immediates, _ in instructions:
        cycle = max([ready.get(vector, 0) for vector in inputs], default=0)
        is_load = op == "pack" and inputs[0] == inputs[1] and inputs[0] in loaded  # a broadcast
        if op not in VECTOR_TIMINGS or (op, immediates) == ("lane", (0,)) or is_load:
            ready[result] = cycle
            continue
        latency, unit, slots = VECTOR_TIMINGS[op]
        if op != "clmul" and max(vector.lanes for vector in (result, *inputs)) == 4:
            slots *= 2
        cycle = max(cycle, issued // cores.PEAK_ISSUE)
        while taken[unit, cycle] >= SLOTS_PER_CYCLE[unit]:
            cycle += 1
        for slot in range(slots):
            taken[unit, cycle + slot // SLOTS_PER_CYCLE[unit]] += 1
        busy[unit] += slots
        issued += slots
        ready[result] = cycle + latency
        finish = max(finish, ready[result])
    bounds = [count / SLOTS_PER_CYCLE[unit] for unit, count in busy.items()]
    return Cost(finish, max([issued / cores.SUSTAINED_ISSUE, *bounds]))
