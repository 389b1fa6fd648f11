"""Estimates the cycles of a lane program on AVX2, among others that do not depend on it."""

from fieldgen.ir.lane.program import FREE, LaneProgram, Value
from fieldgen.targets import cores


def estimate(code: LaneProgram) -> float:
    """Returns the cycles, from the number of instructions and from their longest chain."""
    ready: dict[Value, int] = {}
    count = 0
    for op, result, inputs, _, _ in code.instructions():
        start = max((ready[value] for value in inputs), default=0)
        ready[result] = start + (0 if op in FREE else cores.LANE_LATENCIES.get(op, 1))
        count += op not in FREE
    exposed = max(0, max(ready.values()) - cores.LANE_PATH_HIDDEN)
    return cores.PER_LANE_INSTRUCTION * count + cores.PER_LANE_CYCLE_OF_PATH * exposed
