"""The oracle's Edwards curves, against the chord and tangent rule, and the cases made on them."""

from itertools import product
from random import Random

import pytest

from fieldbench.catalog.config import Catalog
from fieldbench.oracle.curve_cases import CurveCases
from fieldbench.oracle.curves import INFINITY, PrimeCurve
from fieldbench.oracle.edwards_loci import EdwardsLoci
from support.edwards import COMPLETE, INCOMPLETE, own_curve, served_points


@pytest.mark.parametrize("name", COMPLETE + INCOMPLETE)
def test_all_sums_are_those_of_the_montgomery_form(name):
    curve = own_curve(name)
    group, f, points = curve.oracle.group, curve.field.oracle, served_points(curve)
    a, d = curve.a, curve.b
    montgomery = PrimeCurve(f, f.div(4, a - d), f.div(2 * (a + d), a - d), 1, 0)

    def mapped(p):
        u = p and f.div(1 + p[1], 1 - p[1])
        return p and (u, p[0] and f.div(u, p[0]))

    assert group.is_complete == (name in COMPLETE)
    assert len(points) == curve.order * (curve.cofactor if group.is_complete else 1)
    assert all(group.contains(p) and montgomery.contains(mapped(p)) for p in points)
    for p, q in product(points, repeat=2):
        assert mapped(group.add(p, q)) == montgomery.add(mapped(p), mapped(q))
    for p, k in product(points, (0, 2, 3, 4, 8, 21, 100)):
        assert mapped(group.multiple(k, p)) == montgomery.multiple(k, mapped(p))


@pytest.mark.parametrize("name", COMPLETE)
def test_points_of_small_order_and_of_the_subgroup_are_told(name):
    subgroup, points = own_curve(name).oracle, list(filter(None, served_points(own_curve(name))))
    group = subgroup.group
    assert set(group.small_points()) == {p for p in points if not group.multiple(8, p)}
    assert list(filter(subgroup.surely_contains, points)) == list(filter(subgroup.contains, points))


@pytest.mark.parametrize("name", INCOMPLETE)
def test_a_failure_of_the_law_is_not_taken_for_the_neutral_point(name):
    curve = own_curve(name)
    group, inside = curve.oracle.group, set(served_points(curve))
    pairs = product(range(curve.field.modulus), repeat=2)
    points = [group.point(*p) for p in pairs if group.contains(p)]
    assert len(points) > len(inside)
    assert set(filter(curve.oracle.contains, points)) == inside


@pytest.mark.parametrize("name", COMPLETE)
def test_points_are_solved_for(name):
    group, base = own_curve(name).oracle.group, own_curve(name).oracle.base
    loci, n, found = EdwardsLoci(group, Random(0)), group.field.order, set()

    def factors(x, y):
        return x, y, y + x, y - x, x * y

    def first_products(q):
        *plain, tt = map(int.__mul__, factors(*base), factors(*q))
        return *plain, group.d * tt, 2 * group.d * tt

    def in_doubling(x, y):
        axx = group.a * x * x
        return x * y, 2 * x * y, y * y - axx, y * y + axx, 2 - y * y - axx

    for v in range(2, n):
        values = {
            "product": [(q, first_products(q)) for q in loci.on_line(base, v)[:1]],
            "sum": [(q, [q[0] + q[1]]) for q in loci.with_tangent(v)],
            "double": [(q, group.double(q)[:1]) for q in loci.doubling_to(v)],
            "doubling": [(q, in_doubling(*q)) for q in loci.with_derivative(v)],
            "pair": [(q, factors(*p)[2:4] + factors(*q)[2:4]) for p, q in loci.level_pairs(v)],
        }
        for kind, claims in values.items():
            assert all(group.contains(q) and v in {x % n for x in xs} for q, xs in claims), kind
            found |= {kind} if claims else set()
    assert len(found) == 5


def test_over_fp2_the_law_is_associative_and_points_are_solved_for():
    curve = own_curve("over-fp2")
    group, f, points = curve.oracle.group, curve.field.oracle, served_points(curve)
    base, loci = curve.oracle.base, EdwardsLoci(group, Random(0))
    assert len(points) == curve.order * curve.cofactor
    for p, q in product(points, points[::5]):
        assert group.contains(group.add(p, q))
        assert group.add(group.add(p, q), base) == group.add(p, group.add(q, base))
    solved = [(v, q) for v in filter(f.contains, range(999)) for q in loci.with_tangent(v)]
    assert solved
    assert all(group.contains(q) and f.add(*q) == v for v, q in solved)


def test_the_neutral_point_has_three_encodings_and_no_more():
    group = own_curve("minus-one").oracle.group
    neutral = group.encode(INFINITY)
    assert neutral == b"\1\0\1"
    spellings = map(bytes, product((0, 1, 2), (0, 1), (0, 1, 2, 100)))
    accepted = {each for each in spellings if group.standard_encoding(each) == neutral}
    assert accepted == {neutral, b"\0\0\1", b"\0\0\0"}


@pytest.mark.parametrize("name", ["Ed25519", "Bandersnatch"])
def test_the_cases_are_true_and_keep_to_points_that_the_law_serves(name):
    subgroup = (Catalog().curve(name) if name == "Ed25519" else own_curve(name)).oracle
    group, size, outside = subgroup.group, subgroup.group.size, 0
    for cases in CurveCases(subgroup, Random(0), 0.01).case_sets("pmul"):
        for operands, expected in list(zip(cases.operands, cases.expected, strict=True))[::7]:
            p, k = group.decode(operands[:size]), int.from_bytes(operands[size:])
            assert group.contains(p)
            assert group.encode(group.multiple(k, p)) == expected
            outside += not subgroup.contains(p)
    assert bool(outside) == group.is_complete
