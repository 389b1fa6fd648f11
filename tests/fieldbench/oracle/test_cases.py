"""The cases are true, and are of the kinds that they are meant to be."""

from itertools import islice, product
from random import Random

import pytest

from fieldbench.catalog.config import Catalog
from fieldbench.catalog.curves import Curve
from fieldbench.oracle.binary_field import BinaryField
from fieldbench.oracle.chains import CHAINED, Chains, expected_after
from fieldbench.oracle.curve_cases import CurveCases
from fieldbench.oracle.curves import BinaryCurve, PrimeCurve
from fieldbench.oracle.equations import PrimeEquations
from fieldbench.oracle.field_cases import FieldCases
from fieldbench.oracle.jacobian_cases import Divisors, JacobianCases
from fieldbench.oracle.landmarks import landmarks, landmarks_of
from fieldbench.oracle.loci import loci_of
from fieldbench.oracle.multipliers import Steering
from fieldbench.oracle.norms import with_small_norms
from fieldbench.oracle.patterns import USUAL, patterns_for
from fieldbench.oracle.point_cases import CLAMPED, SUBGROUP
from fieldbench.oracle.prime_field import PrimeField
from fieldbench.oracle.primes import prime_factors
from fieldbench.oracle.quotients import hard_factors, hard_roots, two_adic_root
from fieldbench.oracle.rows import row_roots
from fieldbench.oracle.square_roots import roots_of_landmarks
from fieldbench.oracle.subgroup import CLEARANCE
from fieldbench.oracle.words import hard_words
from support import OWN_JACOBIANS

CATALOG = Catalog(OWN_JACOBIANS)
ONES = 2**64 - 1
HUGE_COFACTOR = Curve(
    "c", "montgomery", CATALOG.field("36893488147419102887"), 0, 1,
    4944006442033041336, 9980394662328520809, 3109, 11866673575882632,
).oracle  # fmt: skip


def words(number, count):
    return [number >> 64 * i & ONES for i in range(count)]


@pytest.mark.parametrize("name", ["3", "257", "2^64-59", "b2", "b47", "GF(13)[z]/(z^4-2)"])
def test_field_cases_are_true(name):
    field = CATALOG.field(name).oracle
    for op in (*CHAINED, "inv", "div"):
        case_sets = FieldCases(field, Random(0), 0.005).case_sets(op)
        case_sets += Chains(field, Random(0), 0.005).case_sets(op) if op != "div" else []
        for cases in (s for s in case_sets if "inverts_zero" not in s.needs):
            assert [expected_after(field, cases.chain, x) for x in cases.operands] == cases.expected


def stored_landmarks(name, seed):
    patterns = patterns_for(CATALOG.field(name).oracle, Random(seed))
    return {x for place in landmarks(patterns, 32, 1) for x in place.elements(patterns)}


def test_landmarks_are_whole_and_ignore_the_seed():
    p, found = CATALOG.field("p25519").modulus, stored_landmarks("p25519", 1)
    numbers = [*range(4097), *(2**i + d for i in range(256) for d in (-1, 0, 1))]
    for radix in (0, 256, 260, 261):
        factor = pow(2, -radix, p)
        assert found >= {number * factor % p for number in numbers}
    assert found == stored_landmarks("p25519", 2)


def test_each_coefficient_of_an_extension_gets_every_power_of_two():
    field, found = CATALOG.field("oef-m31-6").oracle, stored_landmarks("oef-m31-6", 1)
    assert found >= {field.element([0] * j + [2**i]) for i in range(31) for j in range(6)}


@pytest.mark.parametrize("name", ["2^64-59", "goldilocks", "2^61-1", "GF(257)[z]/(z^2-3)"])
def test_every_landmark_that_is_a_square_gets_a_root(name):
    field = CATALOG.field(name).oracle
    patterns = patterns_for(field, Random(0))
    places = list(islice(landmarks(patterns, 32, 0.05), 4))
    wanted = {x for place in places[:2] for x in place.elements(patterns)}
    squares = set(map(field.sqr, roots_of_landmarks(patterns, places, 1)))
    assert squares & wanted == {x for x in wanted if field.sqrt(x) is not None}


def test_two_adic_roots():
    for square in range(1, 1 << 10):
        if (root := two_adic_root(square, 10)) is not None:
            assert root * root % 1024 == square
        assert (root is not None) or square % 8 != 1


def test_steering_comes_near_any_target():
    rng = Random(0)
    multiplier = rng.getrandbits(256)
    steering = Steering(multiplier, 2**256, 2**224)
    for target in (rng.getrandbits(256) for _ in range(50)):
        x = steering.towards(target)
        assert x < 2**224
        assert abs((x * multiplier - target + 2**255) % 2**256 - 2**255) < 2**40


@pytest.mark.parametrize("name", ["random-256", "p-brainpoolp224r1", "random-512"])
def test_each_word_of_the_quotients_is_all_ones_somewhere(name):
    field = CATALOG.field(name).oracle
    p, count, patterns = field.p, -(-field.bits // 64), patterns_for(field, Random(0))
    radix, minus_inverse = 2 ** (64 * count), pow(-p, -1, 2 ** (64 * count))
    squares = [(a, a) for a in hard_roots(patterns, 2048)]
    # Where p is much shorter than R, a square cannot have every quotient.
    for pairs in (hard_factors(patterns, 2048), squares)[: 1 if field.bits % 64 else 2]:
        ms = [(a * radix % p) * (b * radix % p) * minus_inverse % radix for a, b in pairs]
        for numbers, length in (
            ([m >> 64 for m in ms], count - 1),  # A square leaves the lowest bits no choice.
            ([m * p >> 64 * count for m in ms], count - 1),
            ([a * b // p for a, b in pairs], count - 1),
        ):
            columns = zip(*(words(number, length) for number in numbers), strict=True)
            assert all(ONES in column for column in columns)


def test_each_word_of_each_row_of_a_square_is_zero_somewhere():
    patterns = patterns_for(CATALOG.field("p256").oracle, Random(0))
    operands = [a for a in row_roots(patterns, 2048) if not {0, ONES} & set(words(a, 4))]
    for i, j in product(range(4), range(1, 4)):
        assert any(words(a * words(a, 4)[i], 4)[j] == 0 for a in operands), (i, j)


@pytest.mark.parametrize("p", [5, 11, 13, 19, 37])
def test_a_cubic_with_one_root_is_solved(p):
    equations = PrimeEquations(PrimeField(p))
    for b, c in product(range(p), repeat=2):
        roots = [x for x in range(p) if (x**3 + 3 * x * x + b * x + c) % p == 0]
        found = equations.cubic_root(3, b, c)
        assert found in roots if len(roots) == 1 else found in (None, *roots)
        assert set(equations.some_roots([c, b, 3, 1])) <= set(roots)


@pytest.mark.parametrize(
    "curve",
    [
        PrimeCurve(PrimeField(1009), 1, 0, 0, 11),
        PrimeCurve(PrimeField(1019), 3, 5, 1, 0),
        BinaryCurve(BinaryField(0b10000011), 5, 9),
    ],
)
def test_points_are_solved_for(curve):
    f, loci, found = curve.field, loci_of(curve, Random(0)), set()
    p = next(filter(None, map(curve.lift, range(1, 99))))

    def is_chord(slope, q):
        return f.mul(slope, f.sub(q[0], p[0])) == f.sub(q[1], p[1])

    def is_tangent(slope, q):
        r = curve.neg(curve.double(q)) or q
        return f.div(f.sub(r[1], q[1]), f.sub(r[0], q[0]) or 1) in (slope, f.neg(slope), slope ^ 1)

    for v in range(2, 60):
        claims = {
            "y": [(q, q[1] == v) for q in loci.with_coordinate(1, v)],
            "chord": [(q, is_chord(v, q)) for q in loci.on_line(p, v)],
            "tangent": [
                (q, is_tangent(v, q) or not curve.multiple(3, q)) for q in loci.with_tangent(v)
            ],
            "double": [(q, curve.double(q)[0] == v) for q in loci.doubling_to(v)],
            "level": [(q, f.mul(r[0], f.sqr(q[0] - r[0])) == v) for r, q in loci.level_pairs(v)],
        }
        assert all(curve.contains(q) and holds for pairs in claims.values() for q, holds in pairs)
        found |= {kind for kind, pairs in claims.items() if pairs}
    assert found >= {"y", "chord", "tangent", "double"}

    points = [q for x in range(f.order) if (q := curve.lift(x))]
    quadruples = {q[0] for r in points if (q := curve.multiple(4, r))}
    assert {q[0] for q in points if curve.is_halvable(q, 2)} <= quadruples


def test_each_coefficient_of_a_divisor_is_solved_for():
    group = CATALOG.curve("g3-128").oracle.group
    loci = loci_of(group, Random(0))
    for index in range(6):
        found = [(v, d) for v in range(8) for d in loci.with_coordinate(index, v)]
        assert found
        assert all(group.contains(d) and d[index] == v for v, d in found)


def curve_cases(curve, op, effort, *limits):
    maker = JacobianCases if isinstance(curve, Divisors) else CurveCases
    return maker(curve, Random(0), effort, frozenset(limits)).case_sets(op)


def products(curve, case_sets):
    """Yields k, P, the expected kP, and the limits that the case lies outside."""
    group, size = curve.group, curve.group.size
    for cases in case_sets:
        for operands, expected in zip(cases.operands, cases.expected, strict=True):
            k, p = int.from_bytes(operands[size:]), group.decode(operands[:size])
            yield k, p, group.decode(expected), cases.beyond


@pytest.mark.parametrize(
    ("name", "limits"),
    [("secp112r1", ()), ("X25519", ()), ("X25519", (CLAMPED,)), ("tiny3", ()), ("", (CLAMPED,))],
)
def test_products_are_true(name, limits):
    curve = CATALOG.curve(name).oracle if name else HUGE_COFACTOR
    for k, p, result, _ in products(curve, curve_cases(curve, "pmul", 0.01, *limits)):
        assert curve.group.contains(p)
        assert curve.group.multiple(k, p) == result


def test_cases_are_made_to_fit_clamped_scalars():
    curve = CATALOG.curve("X25519").oracle
    cases = list(products(curve, curve_cases(curve, "pmul", 0.05, CLAMPED)))
    assert len(cases) > 80
    assert all(curve.is_clamped(k) for k, *_ in cases)
    assert any(result and result[0] < 64 for _, p, result, _ in cases if p != curve.base)


@pytest.mark.parametrize("name", ["X25519", "K-163"])
def test_hard_results_are_made_to_fit_the_subgroup(name):
    curve = CATALOG.curve(name).oracle
    cases = products(curve, curve_cases(curve, "pmul", 0.05, SUBGROUP))
    small = [p for _, p, q, beyond in cases if q and q[0] < 2**64 and SUBGROUP not in beyond]
    assert small
    assert all(map(curve.contains, small[:4]))


def test_a_huge_cofactor_is_not_searched_through():
    curve = HUGE_COFACTOR
    clamped = range(2**64 + -(2**64) % curve.cofactor, 2**65, curve.cofactor)
    least = {k % curve.order: k for k in reversed(clamped)}
    assert list(map(curve.clamped, range(curve.order))) == list(map(least.get, range(curve.order)))
    assert len(list(islice(curve.usual_products(Random(0), False), 8))) == 8


def test_timed_scalars_stay_clear_of_those_that_can_be_excluded(monkeypatch):
    curve = CATALOG.curve("secp112r1").oracle
    scalars = [1, CLEARANCE - 1, curve.order - 2, curve.order // 3]
    drawn = [(k, curve.base, curve.base) for k in scalars]
    monkeypatch.setattr(type(curve), "random_products", lambda *_: iter(drawn))
    assert [k for k, _, _ in curve.usual_products(Random(0), True)] == scalars[3:]


def tiny_curves():
    """Yields a subgroup of each prime order on some curves whose points can be listed."""
    rng = Random(0)
    for field, form in [
        *product(map(CATALOG.field, ("5", "13", "257")), ("weierstrass", "montgomery")),
        *product(map(CATALOG.field, ("b2", "b8")), ("binary",)),
    ]:
        a, b = field.oracle.random(rng), field.oracle.random_unit(rng)
        group = Curve("c", form, field, a, b, 0, 0, 2, 1).oracle.group
        lifted = filter(None, map(group.lift, range(field.oracle.order)))
        points = sorted({q for p in lifted for q in (p, group.neg(p))})
        for order in [] if group.is_singular() else prime_factors(total := len(points) + 1):
            base = next(p for p in points if not group.multiple(order, p))
            yield Curve("c", form, field, a, b, *base, order, total // order).oracle


def test_cases_on_tiny_curves_are_true_and_keep_their_limits():
    for curve in tiny_curves():
        group = curve.group
        members = {group.multiple(k, curve.base) for k in range(curve.order)}
        for limits in ((), (CLAMPED, SUBGROUP)):
            for k, p, result, beyond in products(curve, curve_cases(curve, "pmul", 0.02, *limits)):
                assert group.contains(p)
                assert group.multiple(k, p) == result
                assert p in members or SUBGROUP in beyond
            for cases in (
                s for op in ("padd", "pdbl") for s in curve_cases(curve, op, 0.02, *limits)
            ):
                parts = (
                    x[i * group.size :][: group.size]
                    for x in cases.operands
                    for i in range(cases.values)
                )
                operands = set(map(group.decode, parts))
                assert all(map(group.contains, operands))
                assert operands <= members or SUBGROUP in cases.beyond


def inverted(field, effort):
    cases = FieldCases(field, Random(0), effort).case_sets("inv")[0]
    return set(map(field.decode, cases.operands))


def test_an_inversion_meets_small_integers_after_two_montgomery_reductions():
    field = CATALOG.field("p-secp112r1").oracle
    assert inverted(field, 0.05) >= {k * 2**128 % field.p for k in range(1, 100)}


@pytest.mark.parametrize(
    "name", ["oef-m31-6", "GF(2^64-2^32+1)[z]/(z^2-7)", "GF(31)[z]/(z^15-3)", "GF(3)[z]/(z^2-2)"]
)
def test_an_inversion_in_an_extension_meets_small_norms(name):
    field = CATALOG.field(name).oracle
    p, exponent = field.p, (field.order - 1) // (field.p - 1)
    places = list(landmarks_of(patterns_for(field, Random(0)), USUAL, 200))
    norms = [field.power(a, exponent) for a in with_small_norms(field, places, 1)]
    assert norms == [n * x.representation.factor % p for x in places for n in x.small if n % p]


def test_the_cases_of_inv_have_the_small_norms():
    field = CATALOG.field("GF(2^31-1)[z]/(z^2+1)").oracle
    assert set(map(field.norm, inverted(field, 0.05))) >= set(range(1, 100))


def test_clamped_scalars_meet_hard_bases_on_curve25519():
    curve = CATALOG.curve("X25519").oracle
    cases = list(CurveCases(curve, Random(0), 0.05, frozenset({CLAMPED}))._with_hard_bases())
    assert len(cases) > 10
    for case in cases:
        assert curve.is_clamped(case.scalar)
        assert curve.group.multiple(case.scalar, *case.points) == case.result


def fixed_base_scalars(curve):
    case_sets = curve_cases(curve, "pmul-base", 1)
    return {int.from_bytes(k) for cases in case_sets for k in cases.operands}


def test_a_fixed_base_has_every_entry_of_its_table_read():
    scalars = fixed_base_scalars(CATALOG.curve("secp112r1").oracle)
    for width in range(1, 9):
        for shift in range(0, 112 - width, width):
            assert len({k >> shift & 2**width - 1 for k in scalars}) == 2**width


def test_scalars_are_hard_once_the_order_is_added():
    curve = CATALOG.curve("secp160r1").oracle
    top = 2 ** curve.order.bit_length()
    padded = {k + curve.order * (1 + (k + curve.order < top)) for k in fixed_base_scalars(curve)}
    assert top in padded
    assert sum(set(words(k, 2)) <= set(hard_words(64)) for k in padded) > 8


def test_a_large_curve_gets_all_the_systematic_scalars():
    curve = Curve("c", "weierstrass", CATALOG.field("2^1024-105"), 0, 1, 0, 1, 3, 1).oracle
    assert CurveCases(curve, Random(0), 1)._thinned(range(257)) == list(range(257))


def test_a_square_differs_from_p_in_each_word_alone():
    """Modulo a Mersenne prime, no p - 2^i is a square."""
    field = CATALOG.field("2^127-1").oracle
    patterns = patterns_for(field, Random(0))
    places = list(landmarks_of(patterns, USUAL, 400))
    gaps = {field.p - field.sqr(root) for root in roots_of_landmarks(patterns, places, 1)}
    assert gaps >= {3, 3 << 64}


def test_square_roots_are_taken_at_each_even_order():
    field = CATALOG.field("goldilocks").oracle
    squares = map(field.decode, FieldCases(field, Random(0), 0.05).case_sets("sqrt")[0].operands)
    unities = {pow(a, field.p >> 32, field.p) for a in squares if a}
    orders = {next(i for i in range(32) if pow(u, 2**i, field.p) == 1) for u in unities}
    assert orders == set(range(32))
