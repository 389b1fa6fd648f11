"""Cases on a curve, sorted by the declared limits that they lie outside."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from fieldbench.oracle.case_set import CaseSet, Chain, trace
from fieldbench.oracle.curves import INFINITY, Point
from fieldbench.oracle.subgroup import Subgroup

CLAMPED, SUBGROUP = "clamped_scalars", "subgroup_only"  # the limits that cases are made to fit


@dataclass(frozen=True)
class PointCase:
    points: tuple[Point, ...]
    scalar: int | None
    result: Point
    beyond: frozenset[str] = frozenset()  # limits that only the case's maker knows it is outside
    origin: str = ""
    earlier: tuple[Point, ...] = ()  # in a chain, the results of the steps before the last


def _limits(curve: Subgroup, chain: Chain, case: PointCase) -> frozenset[str]:
    """Returns the declared limits that the case lies outside."""
    registers = dict(enumerate(case.points))
    outside = {"finite_points": INFINITY in (*case.points, case.result)}
    if case.scalar is not None:
        outside[CLAMPED] = not curve.is_clamped(case.scalar)
        outside["scalar_below_order"] = not 0 < case.scalar < curve.order
    else:
        results = [*(case.earlier or trace(chain[:-1], case.points, curve.group.step)), case.result]
        outside["finite_points"] |= INFINITY in results
        for step, result in zip(chain, results, strict=True):
            p, q = registers[step.a], registers[step.b]
            if step.op == "padd" and curve.group.is_exceptional(p, q):
                outside["incomplete_addition"] = True
            registers[step.result] = result
    return case.beyond | {limit for limit, holds in outside.items() if holds}


def point_case_sets(curve: Subgroup, chain: Chain, cases: Iterable[PointCase]) -> Iterator[CaseSet]:
    """Yields one set of cases for each set of limits."""
    by_limits = defaultdict(list)
    for case in cases:
        by_limits[_limits(curve, chain, case)].append(case)
    for limits, chosen in by_limits.items():
        yield CaseSet(
            chain=chain,
            values=len(chosen[0].points),
            scalar=chosen[0].scalar is not None,
            operands=[_operands(curve, case) for case in chosen],
            expected=[curve.group.encode(case.result) for case in chosen],
            beyond=limits,
            origins=[case.origin for case in chosen if case.origin],
        )


def _operands(curve: Subgroup, case: PointCase) -> bytes:
    scalar = b"" if case.scalar is None else case.scalar.to_bytes(curve.scalar_size)
    return b"".join(map(curve.group.encode, case.points)) + scalar
