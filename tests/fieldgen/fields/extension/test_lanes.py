"""The plan of the AVX2 product, followed on Python integers with no help from its formulas."""

import random

import pytest

from fieldgen.fields.extension import lanes
from fieldgen.spec import ExtensionField
from fieldgen_support.prime import boundary_primes, prime_near

R = 2**32
# Where one more product fits a lane, and where the last fold first becomes needless.
EDGES = [int((R * R / rows) ** 0.5) for rows in range(5, 9)] + [R // d for d in range(3, 9)]
PRIMES = [p for bits in (2, 16, 30, 31) for p in boundary_primes(bits)]
PRIMES += [prime_near(edge + step | 1, step) for edge in EDGES for step in (-2, 2)]


@pytest.mark.parametrize("degree", range(2, 9))
def test_no_lane_overflows_and_the_last_sum_suits_montgomerys_reduction(degree):
    for p in PRIMES:
        plan = lanes.plan(ExtensionField("test", p, degree, 2))
        folded = (R - 1) * plan.fold_factor + R - 1
        most = (p - 1) ** 2
        for row in plan.rows:
            most = (folded if row.fold_first else most) + (p - 1) ** 2
            assert most < 2**64, (p, row.i)
        assert (folded if plan.fold_last else most) < R * p, p


def test_a_fold_is_made_only_where_it_is_needed():
    small, large = (lanes.plan(ExtensionField("test", p, 8, 3)) for p in (65537, 2**31 - 1))
    assert not small.fold_last
    assert [row.i for row in small.rows if row.fold_first] == []
    assert [row.i for row in large.rows if row.fold_first] == [4]


@pytest.mark.parametrize(("p", "degree", "w"), [(2**31 - 1, 6, 7), (2013265921, 8, 11), (7, 2, 3)])
def test_the_rows_sum_to_the_product(p, degree, w):
    plan, rng = lanes.plan(ExtensionField("test", p, degree, w)), random.Random(p)
    a, b = ([rng.randrange(p) for _ in range(degree)] for _ in "ab")
    plain, wrapped = ([x * scale for x in b] for scale in (plan.plain_scale, plan.wrapped_scale))
    sums = [a[0] * x for x in plain]
    for row in plan.rows:
        blended = [(wrapped if row.wrapped >> k & 1 else plain)[k] for k in range(degree)]
        sums = [total + a[row.i] * blended[row.sources[k]] for k, total in enumerate(sums)]
    expected = [
        sum(a[i] * b[k - i] * (w if i > k else 1) for i in range(degree)) % p for k in range(degree)
    ]
    assert [total * pow(R, -2, p) % p for total in sums] == expected
