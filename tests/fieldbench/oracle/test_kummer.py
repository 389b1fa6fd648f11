"""The oracle of Kummer surfaces, against known answers, orders and Jacobians."""

from itertools import islice, permutations, product
from random import Random

import pytest

from fieldbench.catalog import surfaces
from fieldbench.catalog.config import Catalog
from fieldbench.oracle import rosenhain
from fieldbench.oracle.equations import PrimeEquations
from fieldbench.oracle.kummer import BinarySurface, Ladder
from fieldbench.oracle.kummer_cases import NONZERO, SurfaceCases
from support.surfaces import KNOWN, OWN_SURFACES, K

CATALOG = Catalog(OWN_SURFACES)


@pytest.mark.parametrize("name", KNOWN)
def test_a_bundled_surface_is_valid_and_gives_the_known_answer(name):
    curve = CATALOG.curve(name)
    surfaces.validate(curve)
    assert curve.oracle.of_base.multiple(K) == KNOWN[name]


@pytest.mark.parametrize("name", ["surf127eps", "gaudry-schost-kummer"])
def test_the_ladder_agrees_with_cantor_on_the_curve_and_its_twist(name):
    curve, rng = CATALOG.curve(name), Random(1)
    surface, agreed = curve.oracle.group, []
    for cover in rosenhain.covers(surface):
        divisor = cover.jacobian.random(rng)
        p, q = cover.image(divisor), cover.image(cover.jacobian.multiple(K, divisor))
        assert surface.contains(p)
        assert surface.multiple(K, p) == q
        agreed.append(not cover.jacobian.multiple(curve.order * curve.cofactor, divisor))
    assert sorted(agreed) == [False, True]


def test_gaudry_schost_has_the_branch_points_of_its_surface():
    """A Moebius map takes those of the bundled quintic to 0, 1, infinity and the invariants."""
    quintic, surface = (CATALOG.curve(f"gaudry-schost{end}") for end in ("", "-kummer"))
    field, ring = surface.oracle.group.field, quintic.oracle.group.ring
    roots = set()
    for shift in range(8):
        shifted = []
        for coefficient in reversed(quintic.f):
            shifted = ring.add(ring.mul(shifted, [shift, 1]), [coefficient])
        roots |= {field.add(root, shift) for root in PrimeEquations(field).some_roots(shifted)}
    points = [(1, 0), *((root, 1) for root in roots)]

    def gap(p, q):
        return p[0] * q[1] - p[1] * q[0]

    images = [
        {field.div(gap(p, zero) * gap(one, pole), gap(p, pole) * gap(one, zero)) for p in rest}
        for zero, one, pole, *rest in permutations(points)
    ]
    assert set(rosenhain.invariants(surface.oracle.group)) in images
    assert quintic.order == surface.order * surface.cofactor


@pytest.mark.sweep
def test_every_point_of_a_tiny_binary_surface_is_on_one_of_two_jacobians():
    """Their orders add up to twice the number of points, and each point has one of the two."""
    curve = CATALOG.curve("tiny-binary")
    surface, elements = curve.oracle.group, range(32)
    everything = (
        (*[0] * zeros, 1, *rest)
        for zeros in range(4)
        for rest in product(elements, repeat=3 - zeros)
    )
    points = list(filter(surface.contains, everything))
    orders = {curve.order * curve.cofactor, 2 * len(points) - curve.order * curve.cofactor}
    assert set(map(surface.double, points)) <= set(points)
    for p in filter(all, points[::8]):
        assert surface.neutral in map(Ladder(surface, p).multiple, orders)


@pytest.mark.parametrize("name", ["gaudry-schost-kummer", "tiny-prime", "tiny-binary"])
def test_fibonacci_chains_agree_with_the_ladder(name):
    oracle = CATALOG.curve(name).oracle
    for k, p, result in islice(oracle.random_products(Random(0), False), 20):
        assert oracle.group.multiple(k, p) == result


def test_a_zero_comes_to_each_place_of_a_result_and_is_a_limit_in_a_base():
    oracle = CATALOG.curve("gaudry-schost-kummer").oracle
    surface, places = oracle.group, set()
    for each in SurfaceCases(oracle, Random(1), 0.02, frozenset()).case_sets("pmul"):
        bases = [surface.decode(case[: surface.size]) for case in each.operands]
        assert set(map(all, bases)) == {NONZERO not in each.beyond}
        results = map(surface.decode, each.expected if NONZERO not in each.beyond else ())
        places |= {result.index(0) for result in results if 0 in result}
    assert places == {0, 1, 2, 3}


def test_a_wrong_oracle_is_stopped_by_the_equation(monkeypatch):
    doubled = BinarySurface.doubled
    monkeypatch.setattr(BinarySurface, "doubled", lambda s, p: (*doubled(s, p)[:3], 1))
    oracle = Catalog().curve("surf2113").oracle
    with pytest.raises(AssertionError, match="not on the surface"):
        SurfaceCases(oracle, Random(0), 0.01, frozenset()).case_sets("pdbl")
