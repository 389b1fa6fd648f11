"""The formula programs on integers: their results, and what they cost."""

from random import Random

import pytest

import fieldbench
from fieldbench.oracle.jacobian import HyperellipticJacobian
from fieldbench.oracle.prime_field import PrimeField
from fieldgen import spec
from fieldgen.algebra.ring import PrimeRing
from fieldgen.groups.hyperelliptic.assemble import system_of
from fieldgen.ir.formula.interpret import run
from fieldgen.lower.trace import TraceOptions, trace
from support import ROOT

P = 2**61 - 1
RING = PrimeRing(P)

# (I, M, S, reductions when lazy) of addition, mixed addition and doubling
COSTS = {
    (2, "affine"): [(1, 22, 3, 18), None, (1, 22, 5, 20)],
    (2, "projective"): [(0, 43, 3, 36), (0, 35, 3, 29), (0, 36, 6, 35)],
    (2, "weighted"): [(0, 45, 5, 41), (0, 34, 5, 31), (0, 34, 7, 34)],
    (3, "affine"): [(1, 68, 4, 46), None, (1, 65, 8, 48)],
    (3, "jacobian"): [(0, 105, 11, 89), (0, 94, 9, 76), (0, 78, 11, 63)],
}
FORMULAS = ("point_add_usual", "point_add_affine_usual", "point_double_usual")


def polynomial(genus, second):
    rng = Random(genus)
    return (*(rng.randrange(P) for _ in range(2 * genus)), second, 1)


def programs(f, coordinates, lazy):
    system = system_of(spec.Jacobian("c", "hyperelliptic", f, 0, 64), RING, coordinates)
    return {name: trace(RING, own, TraceOptions(lazy)) for name, own in system.formulas().items()}


@pytest.mark.parametrize(("lazy", "second"), [(False, 0), (True, 0), (True, 123456789)])
@pytest.mark.parametrize(("genus", "coordinates"), COSTS)
def test_the_formulas_need_no_help_from_cantor(genus, coordinates, lazy, second):
    f = polynomial(genus, second)
    group, own = HyperellipticJacobian(PrimeField(P), f), programs(f, coordinates, lazy)
    p, q = (group.random(Random(seed)) for seed in (1, 2))
    if coordinates == "affine":
        *total, check = run(own["point_add_usual"], p, q)
        assert check and tuple(total) == group.add(p, q)
        *twice, check = run(own["point_double_usual"], p)
        assert check and tuple(twice) == group.double(p)
        return

    def affine(point):
        inverse = RING.inv(*run(own["point_denominator"], point))
        return run(own["point_normalise"], point, inverse)

    twice = run(own["point_double_usual"], run(own["point_lift"], p))
    mixed = run(own["point_add_affine_usual"], twice, q)
    total = run(own["point_add_usual"], mixed, twice)
    expected = group.double(group.add(group.multiple(4, p), q))
    assert affine(run(own["point_double_usual"], total)) == expected


@pytest.mark.parametrize(("genus", "coordinates"), COSTS)
def test_the_costs_are_those_in_the_manual(genus, coordinates):
    lazy, eager = (programs(polynomial(genus, 0), coordinates, flag) for flag in (True, False))
    cells = []
    for name, cost in zip(FORMULAS, COSTS[genus, coordinates], strict=True):
        if cost is None:
            cells.append("|")
            continue
        inv, mul, sqr, reductions = cost
        assert lazy[name].counts == (mul, sqr, inv, reductions)
        assert eager[name].counts == (mul, sqr, inv, mul + sqr)
        cells.append(f"{'I + ' * inv}{mul}M + {sqr}S ({reductions}) |")
    line = f"| {genus} | `{coordinates}` | {' '.join(cells)}"
    assert line in (ROOT / "docs" / "jacobians.md").read_text()


def test_the_counting_build_agrees_with_avanzi_and_lange():
    frame = fieldbench.run(
        curve="g2-128",
        op="padd,pdbl",
        impl="fieldgen/affine+wnaf+lazy",
        metric="operations",
        effort=0.02,
    )
    counts = frame.set_index("op")[["field_invs", "field_muls", "field_sqrs", "reductions"]]
    assert tuple(counts.loc["padd"]) == (1, 22, 3, 18)
    assert tuple(counts.loc["pdbl"]) == (1, 22, 5, 20)
