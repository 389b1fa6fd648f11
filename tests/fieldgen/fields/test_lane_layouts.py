"""Every layout's programs are right in the interpreter, which also holds them to their bounds."""

import operator
from random import Random

import pytest

from fieldbench.oracle.primes import is_prime
from fieldgen.algebra.digits import split
from fieldgen.fields.lanes import packed
from fieldgen.fields.lanes.folded import Folded
from fieldgen.fields.lanes.layout import AVX2, AVX512, IFMA
from fieldgen.fields.lanes.limbs import Limbs
from fieldgen.fields.lanes.long_primes import in_limbs
from fieldgen.ir.lane import interpret
from fieldgen_support.prime import boundary_primes

SPECIAL = {
    "p192": 2**192 - 2**64 - 1,
    "p224": 2**224 - 2**96 + 1,
    "p256": 2**256 - 2**224 + 2**192 + 2**96 - 1,
    "p384": 2**384 - 2**128 - 2**96 + 2**32 - 1,
    "p521": 2**521 - 1,
    "p25519": 2**255 - 19,
    "secp256k1": 2**256 - 2**32 - 977,
    "p448": 2**448 - 2**224 - 1,
}


def operands(layout, rng):
    """Returns numbers up to the limit: its edges, limbs that are empty or full, and any."""
    p, bits = layout.characteristic, layout.radix_bits

    def one():
        digits = [rng.choice([0, 1, (1 << bits) - 1]) for _ in range(layout.limbs)]
        patterned = sum(digit << bits * i for i, digit in enumerate(digits))
        edges = [0, 1, p - 1, p, layout.limit, patterned, rng.randrange(layout.limit + 1)]
        return min(rng.choice(edges + edges[-2:]), layout.limit)

    return [layout.limit, *(one() for _ in range(layout.lanes - 1))]


def run(layout, name, *given):
    bits, halved = layout.radix_bits, layout.slot_bits == 32

    def vectors(numbers):
        if halved:
            return [
                [low | high << 32 for low, high in zip(numbers[::2], numbers[1::2], strict=True)]
            ]
        return list(zip(*(split(n, layout.limbs, bits) for n in numbers), strict=True))

    found = interpret.run(
        layout.programs[name], dict(zip("ab", map(vectors, given), strict=False))
    )["r"]
    if halved:
        return [half for lane in found[0] for half in split(lane, 2, 32)]
    return [
        sum(limb << bits * i for i, limb in enumerate(lane)) for lane in zip(*found, strict=True)
    ]


def check(layout, rng, rounds):
    p = layout.characteristic
    inverse = pow(layout.factor, -1, p)
    meanings = {
        "add": operator.add,
        "sub": operator.sub,
        "neg": lambda a, _: -a,
        "mul": lambda a, b: a * b * inverse,
        "sqr": lambda a, _: a * a * inverse,
        "normalise": lambda a, _: a,
    }
    for name in [*layout.programs] * rounds:
        a, b = operands(layout, rng), operands(layout, rng)
        got = run(layout, name, a, b)
        assert [n % p for n in got] == [n % p for n in map(meanings[name], a, b)], (p, name, a, b)
        assert max(got) <= (p - 1 if name == "normalise" else layout.limit), (p, name, a, b)


@pytest.mark.parametrize(
    "k",
    [k if k in (1, 2, 3, 5, 8) else pytest.param(k, marks=pytest.mark.sweep) for k in range(1, 20)],
)
def test_ifma_at_the_limb_boundaries(k):
    rng = Random(k)
    for bits in range(52 * k - 2, 52 * k + 2):
        for p in boundary_primes(bits):
            for weak in (False, True):
                check(in_limbs(p, IFMA, weak), rng, rounds=2)


def test_ifma_at_the_largest_size():
    check(in_limbs(2**1024 - 105, IFMA, weak=False), Random(0), rounds=1)


@pytest.mark.parametrize("unit", [AVX2, IFMA], ids=lambda unit: unit.name)
@pytest.mark.parametrize("name", SPECIAL)
def test_special_primes(name, unit):
    for weak in (False, True):
        check(in_limbs(SPECIAL[name], unit, weak), Random(name), rounds=3)


@pytest.mark.parametrize("bits", [65, 88, 89, 90, 91, 120, 209, 210, 211, 232, 233])
def test_short_limbs_at_their_boundaries(bits):
    rng = Random(bits)
    for p in boundary_primes(bits):
        check(in_limbs(p, AVX2, weak=bits % 2 == 1), rng, rounds=3)


@pytest.mark.parametrize("bits", [88, 116, 117, 118, 119, 120, 121, 132, 145, 146, 150, 151])
def test_folding_with_a_short_and_a_long_top_limb(bits):
    rng = Random(bits)
    for longest in (10, min(64, bits - 68)):
        p = next(filter(is_prime, range(2**bits - 2**longest + 1, 2**bits, 2)))
        for width, ceiling in ((29, p), (30, p), (29, 2 * p), (30, 2 * p)):
            check(Folded(p, AVX2, width, ceiling).layout(), rng, rounds=1)


@pytest.mark.parametrize(("bits", "width"), [(155, 31), (390, 30), (510, 30)])
def test_a_full_column_passes_its_excess_on(bits, width):
    rng = Random(bits)
    for p in boundary_primes(bits):
        check(Limbs(p, AVX2, width, p).layout(), rng, rounds=1)


@pytest.mark.parametrize("unit", [AVX2, AVX512], ids=lambda unit: unit.name)
def test_primes_of_one_word(unit):
    rng = Random(1)
    for bits in (3, 5, 13, 16, 17, 30, 31, 32, 33, 61, 63, 64):
        for p in boundary_primes(bits):
            check((packed.in_words if bits > 31 else packed.in_halves)(p, unit), rng, rounds=5)
    check(packed.in_words(packed.GOLDILOCKS, unit), rng, rounds=100)


@pytest.mark.parametrize("name", SPECIAL)
def test_a_special_form_saves_products(name):
    p = SPECIAL[name]
    _, general, _ = boundary_primes(p.bit_length())
    special, usual = (
        interpret.count(in_limbs(n, IFMA, False).programs["mul"]) for n in (p, general)
    )
    assert special["mul"] < usual["mul"]
