"""A prime curve's multiples, found in Jacobian coordinates, against repeated addition."""

import pytest

from fieldbench.oracle.curves import INFINITY, PrimeCurve
from fieldbench.oracle.prime_field import PrimeField


@pytest.mark.parametrize("p", [5, 7, 31, 37])
@pytest.mark.parametrize("coefficients", [(1, 0, 0, 1), (1, 0, 2, 1), (3, 4, 1, 0), (2, 1, 3, 4)])
def test_every_multiple_of_every_point_is_the_repeated_sum(p, coefficients):
    curve = PrimeCurve(PrimeField(p), *coefficients)
    assert not curve.is_singular()
    for point in [INFINITY, *filter(None, map(curve.lift, range(p)))]:
        total = INFINITY
        for k in range(5 * p):
            assert curve.multiple(k, point) == total
            total = curve.add(total, point)
