"""The generator's own arithmetic on Python integers, against definitions and the oracle."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldbench.oracle.binary_field import BinaryField
from fieldgen.algebra import gfp
from fieldgen.algebra.chain import NO_FACTOR, chain, doublings
from fieldgen.algebra.ring import BinaryRing
from fieldgen_support.prime import PRIMES


@pytest.mark.parametrize("p", [3, 5, 7, 17, 97, 257])
def test_squares_and_their_roots(p):
    squares = {x * x % p for x in range(1, p)}
    for a in range(1, p):
        assert gfp.legendre(a, p) == gfp.legendre(a - p, p) == (1 if a in squares else -1)
        assert gfp.sqrt(a, p) ** 2 % p == a if a in squares else gfp.sqrt(a, p) is None
    assert (gfp.legendre(0, p), gfp.sqrt(0, p)) == (0, 0)


@given(st.sampled_from([0b111, 0x11B, 1 << 163 | 0xC9]), st.randoms(use_true_random=False))
def test_binary_fields(modulus, rng):
    ring, oracle = BinaryRing(modulus), BinaryField(modulus)
    a, b = rng.randrange(ring.size), rng.randrange(ring.size)
    assert ring.mul(a, b) == oracle.mul(a, b)
    assert oracle.mul(a, ring.inv(a)) == (a != 0)
    assert oracle.sqr(ring.sqrt(a)) == a


@given(
    st.integers(1, 2**300)
    | st.builds(lambda a, b: 2 ** (a + b) - 2**b + 1, *[st.integers(1, 300)] * 2)
)
def test_an_addition_chain_reaches_its_exponent(exponent):
    slots = {0: 1, NO_FACTOR: 0}
    for step in chain(exponent, 0.8):
        slots[step.to] = (slots[step.source] << step.squarings) + slots[step.times]
    assert slots[1] == exponent


@pytest.mark.parametrize("name", ["p256", "p384", "p521", "p25519"])
def test_special_primes_get_short_chains(name):
    assert sum(step.times != NO_FACTOR for step in chain(PRIMES[name] - 2, 0.8)) <= 20


def test_doublings_reach_their_length():
    for length in range(1, 1024):
        k = 1
        for link in doublings(length):
            assert link.k == k
            k = 2 * k + link.and_one
        assert k == length
