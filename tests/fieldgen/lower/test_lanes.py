"""Formulas in lanes are right in the interpreter, which also holds each limb to its bounds."""

from functools import partial
from itertools import pairwise
from random import Random

import pytest

from fieldbench.oracle.primes import is_prime
from fieldgen.algebra.digits import split
from fieldgen.algebra.ring import PrimeRing
from fieldgen.fields.lanes.layout import AVX2, IFMA
from fieldgen.fields.lanes.limbs import Limbs
from fieldgen.fields.lanes.long_primes import in_limbs
from fieldgen.groups.elliptic.formulas import ladders, weierstrass
from fieldgen.ir.formula import interpret as on_integers
from fieldgen.ir.formula.program import places
from fieldgen.ir.formula.value import constant
from fieldgen.ir.lane import interpret
from fieldgen.ir.lane.program import LaneProgram
from fieldgen.ir.types import FLAG
from fieldgen.lower.lanes.pieces import Pieces
from fieldgen.lower.lanes.whole import fuse
from fieldgen.lower.trace import TraceOptions, trace
from fieldgen_support.prime import boundary_primes

sweep = pytest.mark.sweep
P256 = 2**256 - 2**224 + 2**192 + 2**96 - 1
SPECIAL = {
    "p224": 2**224 - 2**96 + 1,
    "p256": P256,
    "p384": 2**384 - 2**128 - 2**96 + 2**32 - 1,
    "p521": 2**521 - 1,
    "p25519": 2**255 - 19,
    "secp256k1": 2**256 - 2**32 - 977,
    "p448": 2**448 - 2**224 - 1,
}
units = pytest.mark.parametrize("unit", [AVX2, IFMA], ids=lambda unit: unit.name)


def formulas(ring, rng):
    three, any_ = constant(ring, ring.neg(3)), constant(ring, rng.randrange(ring.characteristic))
    jacobian = weierstrass.JacobianCoordinates(three, any_).formulas()
    return [
        jacobian["point_double"],
        jacobian["point_add_affine_distinct"],
        weierstrass.ModifiedJacobian(any_, any_).formulas()["point_double"],
        weierstrass.Projective(any_, any_).formulas()["point_double"],
        ladders.montgomery(constant(ring, 486662 % ring.characteristic))["ladder_step"],
    ]


def numbers(field, rng):
    """Returns a number for each lane: an edge, one of empty and full limbs, or any."""

    def one():
        limit = field.ceiling - 1
        digits = (rng.choice([0, field.mask]) << field.bits * i for i in range(field.count))
        patterned = sum(digits) % (1 << limit.bit_length() - 1)
        return rng.choice([0, limit, 0, limit, field.p - 1, patterned, rng.randrange(limit)])

    return [one() for _ in range(field.unit.lanes)]


def vectors(field, each):
    return list(zip(*(split(n, field.count, field.bits) for n in each), strict=True))


def uncarried(field, x):
    """Returns the same numbers, with as much moved to each lower limb as it may hold."""
    x = list(map(list, x))
    for lower, upper in reversed(list(pairwise(x))):
        for lane, limb in enumerate(upper):
            upper[lane] -= min(limb, 63)
            lower[lane] += min(limb, 63) << field.bits
    return x


def run_whole(field, code, given):
    arrays = {}
    for place, value in given.items():
        arrays.setdefault(place.operand, []).extend(value)
    stored = interpret.run(code, arrays)["r"]
    return [stored[i : i + field.count] for i in range(0, len(stored), field.count)]


def run_calls(field, calls, functions, given):
    known = {value: given[place] for value, place in calls.sources.items()}

    def read(value):
        number = value.number * field.factor % field.p
        return known.get(value) or vectors(field, [number] * field.unit.lanes)

    for step in calls.steps:
        function = functions[f"lanes_{step.op}"]
        arrays = dict(zip(function.inputs, map(read, step.args), strict=True))
        known[step] = interpret.run(function.body, arrays)["r"]
    return list(map(read, calls.results.values()))


def check(p, unit, weak=True, rounds=2):
    rng, ring, field = Random(p), PrimeRing(p), in_limbs(p, unit, weak).arithmetic
    pieces, inverse = Pieces(ring, field, "c"), pow(field.factor, -1, p)
    for formula in formulas(ring, rng):
        steps = trace(ring, formula, TraceOptions(lazy=True))
        whole, calls = (
            fuse(steps, field, {}, field.ceiling - 1).code,
            pieces.calls("lanes_f", steps),
        )
        for _ in range(rounds):
            given, meant = {}, []
            for place in places(formula.inputs):
                if place.shape == FLAG:
                    meant.append([rng.randrange(2) for _ in range(unit.lanes)])
                    given[place] = meant[-1:]
                else:
                    each = numbers(field, rng)
                    given[place] = vectors(field, each)
                    meant.append([n * inverse % p for n in each])
            expected = [on_integers.run(steps, lane) for lane in zip(*meant, strict=True)]
            loose = formula.loose if unit == IFMA else ()
            raw = {at: uncarried(field, x) if at.operand in loose else x for at, x in given.items()}
            for results, widest in (
                (run_whole(field, whole, raw), 58 if loose else field.bits),
                (run_calls(field, calls, pieces.functions, given), field.bits),
            ):
                for result, wanted in zip(results, zip(*expected, strict=True), strict=True):
                    for limbs, element in zip(zip(*result, strict=True), wanted, strict=True):
                        got = sum(limb << field.bits * i for i, limb in enumerate(limbs))
                        assert max(limbs) < 1 << widest
                        assert got < field.ceiling
                        assert got * inverse % p == element, (p, formula.summary)


@units
@pytest.mark.parametrize(
    "name", [name if name == "p25519" else pytest.param(name, marks=sweep) for name in SPECIAL]
)
def test_special_primes(name, unit):
    check(SPECIAL[name], unit)


@pytest.mark.parametrize(
    "bits",
    [102, 105, *(pytest.param(n, marks=sweep) for n in (5, 50, 51, 52, 53, *range(150, 160)))],
)
def test_ifma_at_the_limb_boundaries(bits):
    for p in boundary_primes(bits):
        for weak in (False, True):
            check(p, IFMA, weak)


@pytest.mark.parametrize(
    "bits", [89, *(pytest.param(n, marks=sweep) for n in (65, *range(112, 125), 209, 381))]
)
def test_short_limbs_at_their_boundaries(bits):
    for p in boundary_primes(bits):
        check(p, AVX2)


def test_a_fused_doubling_is_shorter_than_its_field_operations():
    ring, layout = PrimeRing(P256), in_limbs(P256, IFMA, weak=True)
    doubling = formulas(ring, Random(0))[0]
    calls = trace(ring, doubling, TraceOptions(halves=False)).steps
    apart = sum(layout.programs[step.op].length() for step in calls)
    fused = fuse(
        trace(ring, doubling, TraceOptions(lazy=True)), layout.arithmetic, {}, layout.limit
    )
    assert fused.code.length() < 0.7 * apart


def test_a_reduction_keeps_its_bound_where_the_lowest_columns_are_empty():
    """The low limbs of the quotient are then known to be small, so their complements are large."""
    p = next(filter(is_prime, ((n << 364) - (1 << 250) - 1 for n in range(1, 9999))))
    field, minus = Limbs(p, IFMA, 52, p), 1 << 250
    offset = (1 - field.radix) * minus % p
    quotient = field.radix - (1 << 208) + offset % (1 << 208)
    x = (minus - offset - quotient * p) % field.radix
    code, limbs = LaneProgram(IFMA.lanes), field.digits(x)
    columns = [[partial(code.add, limb)] for limb in limbs + [0] * field.count]
    result, high = field.residue(code, columns, x)
    for i, limb in enumerate(result):
        code.store("r", i, limb)
    got = sum(v[0] << 52 * i for i, v in enumerate(interpret.run(code, {})["r"]))
    assert got * field.radix % p == x % p
    assert got <= high
