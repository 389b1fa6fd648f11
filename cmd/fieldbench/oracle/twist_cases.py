"""Cases on the twist of a binary curve, which code on x alone cannot tell from the curve."""

from itertools import cycle
from random import Random

from msgspec.structs import replace

from fieldbench.oracle import scalars
from fieldbench.oracle.budget import affordable
from fieldbench.oracle.case_set import CaseSet, single
from fieldbench.oracle.curves import BinaryCurve
from fieldbench.oracle.patterns import patterns_for
from fieldbench.oracle.point_cases import SUBGROUP, PointCase, point_case_sets
from fieldbench.oracle.subgroup import Subgroup

_OUTSIDE = frozenset({SUBGROUP})


def twist_case_sets(curve: Subgroup, op: str, rng: Random, effort: float) -> list[CaseSet]:
    """Returns cases of `pdbl` or `pmul` that only code labelled `x_only` is tried on."""
    group, bits = curve.group, curve.scalar_bits
    assert isinstance(group, BinaryCurve)
    field = group.field
    of_trace_1 = next(1 << i for i in range(field.degree) if field.solve_quadratic(1 << i) is None)
    twist = BinaryCurve(field, group.a ^ of_trace_1, group.b)
    hard = patterns_for(field, rng).mixed(affordable(256, 8 * twist.cost, effort))
    points = list(filter(None, map(twist.lift, filter(field.contains, [*range(1, 16), *hard]))))
    if op == "pdbl":
        cases = [PointCase((p,), None, twist.double(p), _OUTSIDE) for p in points]
    elif op == "pmul" and points:
        p, multiples = points[-1], scalars.Multiples(twist, points[-1])
        cases = [
            PointCase((p,), scalar.value, multiples.of(scalar), _OUTSIDE)
            for scalar in scalars.of_each_length(bits, rng)
        ]
        small = zip(points, cycle(range(min(8, 1 << bits))))
        cases += [PointCase((q,), k, twist.multiple(k, q), _OUTSIDE) for q, k in small]
    else:
        return []
    case_sets = point_case_sets(curve, single(op, 1), cases)
    return [replace(each, only_x=True, needs=frozenset({"x_only"})) for each in case_sets]
