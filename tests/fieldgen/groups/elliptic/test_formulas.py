"""Formula programs: folding, lazy reduction, counts, and the group law on whole tiny curves."""

from itertools import product

import pytest

from fieldgen.algebra.ring import BinaryRing, PrimeRing
from fieldgen.groups.elliptic.group import BINARY_SYSTEMS, PRIME_SYSTEMS
from fieldgen.ir.formula.interpret import run
from fieldgen.ir.formula.program import Counts, Formula
from fieldgen.ir.formula.value import constant
from fieldgen.ir.types import ELEMENT, Type
from fieldgen.lower.trace import TraceOptions, trace
from fieldgen.targets.formula import allocate
from fieldgen_support.tiny_curves import TinyCurve

LARGE = PrimeRing(2**127 - 1)
ANY = 3**70
GF32 = BinaryRing(0b100101)

ADD, MIXED, DOUBLE = "point_add_distinct", "point_add_affine_distinct", "point_double"


def program(ring, coordinates, name, a, b=ANY, lazy=False):
    systems = BINARY_SYSTEMS if ring.characteristic == 2 else PRIME_SYSTEMS
    system = systems[coordinates](constant(ring, a % ring.size), constant(ring, b % ring.size))
    return trace(ring, system.formulas()[name], TraceOptions(lazy=lazy))


def expression(function, lazy=False):
    inputs = dict.fromkeys("abcd", ELEMENT)
    formula = Formula("", lambda *values: [function(*values)], {"r": ELEMENT}, inputs)
    return trace(LARGE, formula, TraceOptions(lazy=lazy))


@pytest.mark.parametrize(
    ("function", "eager", "lazy"),
    [
        (lambda a, b, c, d: a * b + c * d, Counts(2, 0, 0, 2), Counts(2, 0, 0, 1)),
        (lambda a, b, c, d: a - 3 * (a * b) - 2 * c**2, Counts(1, 1, 0, 2), Counts(1, 1, 0, 1)),
        (lambda a, b, c, d: (a * b + c * d) * (b * a), Counts(3, 0, 0, 3), Counts(3, 0, 0, 3)),
        (lambda a, b, c, d: a * b - (c * d - d * d) + c, Counts(2, 1, 0, 3), Counts(2, 1, 0, 1)),
        (lambda a, b, c, d: 0 * a * b + 1 * c - d * -8, Counts(), Counts()),
    ],
)
def test_only_sums_of_products_that_nothing_else_needs_share_a_reduction(function, eager, lazy):
    operands = (ANY, 5**50, 7**40, 11**30)
    for delayed, counts in ((False, eager), (True, lazy)):
        traced = expression(function, delayed)
        assert traced.counts == counts
        assert run(traced, *operands) == (function(*operands) % LARGE.p,)


def test_a_result_waits_in_a_temporary_while_its_place_is_still_read():
    pair = Type("pair", ("x", "y"))
    formula = Formula("", lambda p: (p[0] + p[1], p[0] - p[1]), {"r": pair}, {"p": pair})
    assert len(allocate(trace(LARGE, formula, TraceOptions())).copies) == 1


@pytest.mark.parametrize(
    ("coordinates", "a", "name", "saved"),
    [
        ("affine", ANY, ADD, 0),
        ("affine", ANY, DOUBLE, 0),
        ("projective", ANY, ADD, 1),
        ("projective", ANY, MIXED, 1),
        ("projective", ANY, DOUBLE, 2),
        ("jacobian", ANY, DOUBLE, 2),
        ("chudnovsky", ANY, DOUBLE, 2),
        ("modified", ANY, DOUBLE, 0),
    ],
)
def test_lazy_reduction_saves_what_avanzi_reports(coordinates, a, name, saved):
    eager, lazy = (program(LARGE, coordinates, name, a, lazy=z).counts for z in (False, True))
    assert lazy == eager._replace(reduce=eager.reduce - saved)


@pytest.mark.parametrize(
    ("coordinates", "name", "mul", "sqr"),
    [("projective", MIXED, 9, 2), ("jacobian", MIXED, 8, 3)],
)
def test_folding_z_gives_the_published_mixed_additions(coordinates, name, mul, sqr):
    assert program(LARGE, coordinates, name, ANY).counts == Counts(mul, sqr, 0, mul + sqr)


TINY = [
    (TinyCurve("weierstrass", 23, a, b), name)
    for name in PRIME_SYSTEMS
    for a, b in ((11, 0), (0, 7), (20, 5))
] + [
    (TinyCurve("binary", GF32.polynomial, a, b), name)
    for name in BINARY_SYSTEMS
    for a, b in ((0, 1), (1, 1), (9, 22))
]


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize(("tiny", "coordinates"), TINY, ids=str)
def test_every_pair_of_points_of_a_tiny_curve(tiny, coordinates, lazy):
    ring, points = tiny.ring, tiny.points
    names = ("affine_equation", "point_lift", "point_normalise", ADD, MIXED, DOUBLE)
    equation, lift, normalise, add, mixed, double = (
        program(ring, coordinates, name, tiny.a, tiny.b, lazy) for name in names
    )
    assert points == [p for p in product(range(ring.size), repeat=2) if run(equation, p) == (0,)]

    def affine(point):
        if len(point) == 2:
            return point
        return run(normalise, point, ring.inv(point[2])) if point[2] else None

    # Each point as it is lifted, and with the z that a doubling leaves where there is one.
    forms = {p: run(lift, p) for p in points}
    for p in points:
        twice = tiny.add(p, p)
        if twice or len(forms[p]) > 2:
            assert affine(run(double, forms[p])) == twice
        if twice:
            forms[twice] = run(double, forms[p])
    for p, q in product(points, repeat=2):
        if p[0] == q[0] and len(forms[p]) == 2:
            continue
        for result in (run(add, forms[p], forms[q]), run(mixed, forms[p], q)):
            if p == q:
                assert result[:3] == (0, 0, 0)
            else:
                assert affine(result) == tiny.add(p, q)
                assert len(result) == 2 or any(result[:3])


@pytest.mark.parametrize("ring", [PrimeRing(97), PrimeRing(3), GF32, BinaryRing(0b10011)])
def test_roots_and_inverses_of_constants(ring):
    squares = {ring.mul(x, x) for x in range(ring.size)}
    for x in range(ring.size):
        root = ring.sqrt(x)
        assert ring.mul(root, root) == x if x in squares else root is None
        assert ring.mul(x, ring.inv(x)) == min(x, 1)
