"""Prints lane programs: as AVX2 or AVX-512 intrinsics, or as portable C."""

from fieldgen.ir.lane.program import LaneProgram
from fieldgen.targets.lane import portable, x86


def statements(target: str, code: LaneProgram) -> list[str]:
    """Returns the C statements for the target `x86-64`, which needs immintrin.h, or for `c`."""
    return {"x86-64": x86.statements, "c": portable.statements}[target](code)
