"""Ladder steps as programs: what they cost, and the one in four lanes against the oracle."""

from itertools import product
from random import Random

import pytest

from fieldbench.oracle.binary_field import BinaryField
from fieldbench.oracle.kummer import BinarySurface, PrimeSurface
from fieldbench.oracle.prime_field import PrimeField
from fieldgen import families, spec
from fieldgen.algebra.ring import PrimeRing
from fieldgen.groups.kummer import carryless
from fieldgen.groups.kummer.formulas import SquaredThetas
from fieldgen.groups.kummer.lanes import _layout, four_lanes
from fieldgen.ir.lane.interpret import run
from fieldgen_support.requests import request_for


@pytest.mark.parametrize(
    ("curve", "cost"),
    [
        ("gaudry-schost-kummer", "11M + 8S"),
        ("surf127eps", "16M + 9S"),  # as the comments in mpFq's code count
        ("surf2113", "15M + 9S"),  # likewise
        ("curve2251", "5M + 5S"),
    ],
)
def test_the_cost_of_a_step(curve, cost):
    step = families.build(request_for(curve=curve), "ladder").functions["ladder_step"]
    assert str(step.body.counts) == cost


def test_four_lanes_are_refused_with_the_reason():
    with pytest.raises(spec.UnsupportedError, match="four-lanes needs AVX2"):
        families.build(request_for(curve="surf2113"), "four-lanes+w32")


@pytest.mark.sweep
def test_any_signs_have_a_layout():
    law = SquaredThetas(PrimeRing(61), (1, 2, 4, 11))
    for signs in product((1, -1), repeat=6):
        law.over_neutral, law.over_dual = (1, *signs[:3]), (1, *signs[3:])
        assert sorted(_layout(law).order) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "p", [2**61 - 1, 2**89 - 1, 2**127 - 1, 2**127 - 735, 2**128 - 159, 2**130 - 5]
)
@pytest.mark.parametrize("constants", [(-11, 22, 19, 3), (2, -3, -7, 17), (1, 3**30, 5**20, 7**18)])
def test_a_step_in_lanes_on_any_limbs_within_its_bounds(p, constants):
    constants, rng = [constant % p for constant in constants], Random(p)
    surface, lanes = (
        PrimeSurface(PrimeField(p), constants),
        four_lanes(SquaredThetas(PrimeRing(p), constants), p),
    )
    n = len(lanes.positions) - 1
    loads = {
        (i.array, *i.immediates): i.result.high for i in lanes.step.instructions() if i.op == "load"
    }

    def drawn(array, count):
        highs = (loads[array, index] for index in range(count))
        return [
            [rng.choice((0, high, high, rng.randrange(high))) for _ in range(4)] for high in highs
        ]

    def point(limbs):
        numbers = [sum(limbs[i][lane] << lanes.positions[i] for i in range(n)) for lane in range(4)]
        return [numbers[lanes.order.index(i)] * lanes.signs[i] % p for i in range(4)]

    for swap in (0, 1) * 2:
        s, factors = drawn("s", 2 * n), drawn("factors", n)
        twice = [[2 * lane for lane in limb] for limb in factors]
        r = run(lanes.step, {"s": s, "factors": factors + twice, "swap": [[swap] * 4]})["r"]
        pair = point(s[:n]), point(s[n:])
        assert surface.scaled(point(r[:n])) == surface.double(pair[swap])
        total = surface.sum_with_inverse(*pair, point(factors))
        assert surface.scaled(point(r[n:])) == surface.scaled(total)


@pytest.mark.parametrize("f", [2**113 + 0x201, 2**127 + 3, 2**128 + 0x87, 2**71 + 0x41])
@pytest.mark.parametrize("constants", [(1, 523, 10, 4), (3**44, 1, 5**30, 7)])
def test_a_carryless_step_in_lanes_on_any_words(f, constants):
    field, rng = BinaryField(f), Random(f)
    surface, step = BinarySurface(field, constants), carryless.four_lanes(f, constants).step

    def point(words):
        return [field.reduce(low | high << 64) for low, high in zip(*words, strict=True)]

    for swap in (0, 1):
        *s, low, high = ([rng.getrandbits(64) for _ in range(4)] for _ in range(6))
        r = run(step, {"s": s, "factors": [low, high], "swap": [[swap] * 4]})["r"]
        pair = point(s[:2]), point(s[2:])
        assert tuple(point(r[:2])) == surface.doubled(pair[swap])
        assert tuple(point(r[2:])) == surface.sum_with_inverse(*pair, point([low, high]))
