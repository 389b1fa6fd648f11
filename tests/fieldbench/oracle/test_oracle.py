"""The oracle against brute force, algebra and public vectors."""

import csv
import json
from itertools import islice, product
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldbench.catalog.config import Catalog
from fieldbench.oracle import primes
from fieldbench.oracle.binary_field import (
    BinaryField,
    conventional_polynomial,
    exponents,
    least_factor_degree,
)
from fieldbench.oracle.curves import INFINITY, BinaryCurve, PrimeCurve
from fieldbench.oracle.extension_field import ExtensionField, binomial_factor_degree
from fieldbench.oracle.prime_field import PrimeField
from support import vectors

CATALOG = Catalog()
DENSE = "+".join(f"x^{e}" for e in range(58, -1, -1))  # irreducible: 2 is primitive modulo 59
FIELDS = [
    "3",
    "p224",
    "p256",
    "p25519",
    "b2",
    "b64",
    "b233",
    DENSE,
    "oef-m31-6",
    "GF(13)[z]/(z^4-2)",
]


def test_primality_agrees_with_trial_division():
    for n in [*range(200), *range(10**8, 10**8 + 600)]:
        assert primes.is_prime(n) == (n > 1 and all(n % q for q in range(2, int(n**0.5) + 1)))


@pytest.mark.parametrize(
    "n", [3825123056546413051, 318665857834031151167461, 2**67 - 1, 2**128 + 1, (2**61 - 1) ** 2]
)
def test_strong_pseudoprimes_are_composite(n):
    assert not primes.is_prime(n)


def test_random_primes_never_change():
    assert primes.random_prime(48) == 177920255019977
    assert [primes.random_prime(bits).bit_length() for bits in (2, 3, 64, 65)] == [2, 3, 64, 65]


@pytest.mark.parametrize("name", FIELDS)
@given(seed=st.integers(0, 99))
def test_field_laws(name, seed):
    f, rng = CATALOG.field(name).oracle, Random(seed)
    a, b, c = f.random_unit(rng), f.random_unit(rng), f.random(rng)
    assert f.mul(a, f.add(b, c)) == f.add(f.mul(b, a), f.mul(c, a))
    assert f.mul(f.mul(a, b), c) == f.mul(a, f.mul(b, c))
    assert f.add(f.sub(a, b), b) == a
    assert f.inverses([a, b]) == [f.inv(a), f.inv(b)]
    assert f.mul(a, f.inv(a)) == 1
    assert f.sqr(a) == f.mul(a, a)
    assert f.contains(f.mul(a, b))
    if seed < 10:
        assert f.sqrt(f.sqr(a)) in (a, f.neg(a))
        assert f.power(a, f.order) == a


@pytest.mark.parametrize("field", [PrimeField(17), PrimeField(19), ExtensionField(5, 2, 2)])
def test_only_squares_have_roots(field):
    elements = [a for a in range(1 << 8 * field.size) if field.contains(a)]
    assert {a for a in elements if field.sqrt(a) is not None} == set(map(field.sqr, elements))


def test_an_extension_wraps_round_by_its_constant():
    f = ExtensionField(2**31 - 1, 6, 7)
    assert f.mul(f.element([0, 0, 0, 2]), f.element([0, 0, 0, 0, 3])) == f.element([0, 42])
    assert f.encode(f.element([1, 2])).hex() == "00000000" * 4 + "00000002" + "00000001"


def test_binary_factors_agree_with_trial_division():
    for polynomial in range(4, 1 << 10):
        divisors = (d for d in range(2, 32) if d.bit_length() < polynomial.bit_length())
        least = next((d for d in divisors if BinaryField(d).reduce(polynomial) == 0), None)
        assert least_factor_degree(polynomial) == (least and least.bit_length() - 1)


@pytest.mark.parametrize(
    "terms", [[8, 4, 3, 1, 0], [128, 7, 2, 1, 0], [163, 7, 6, 3, 0], [233, 74, 0]]
)
def test_conventional_polynomials_are_the_standards(terms):
    assert exponents(conventional_polynomial(terms[0])) == terms


@pytest.mark.parametrize(("p", "degree"), [(3, 2), (5, 2), (5, 3), (7, 3), (3, 4), (5, 4)])
def test_a_binomial_is_irreducible_just_when_its_ring_is_a_field(p, degree):
    for constant in range(p):
        ring = ExtensionField(p, degree, constant)
        units = islice(map(ring.element, product(range(p), repeat=degree)), 1, None)
        unit_orders_divide = all(ring.power(a, ring.order - 1) == 1 for a in units)
        assert (binomial_factor_degree(p, degree, constant) is None) == unit_orders_divide


@pytest.mark.parametrize(
    "curve",
    [
        PrimeCurve(PrimeField(13), 1, 0, 1, 0),
        PrimeCurve(PrimeField(17), 3, 5, 1, 0),
        BinaryCurve(BinaryField(0b10011), 8, 9),
    ],
)
def test_a_tiny_curve_is_a_group(curve):
    finite = [p for p in product(range(curve.field.order), repeat=2) if curve.contains(p)]
    points = [INFINITY, *finite]
    for p, q, r in product(points, repeat=3):
        assert curve.add(curve.add(p, q), r) == curve.add(p, curve.add(r, q))
    assert all(curve.multiple(len(points), p) == INFINITY for p in points)
    lifted = [curve.lift(x) for x in range(curve.field.order)]
    assert set(filter(None, lifted)) <= set(finite)
    assert {p[0] for p in lifted if p} == {p[0] for p in finite}


@pytest.mark.parametrize("name", ["secp112r1", "Curve25519"])
@pytest.mark.parametrize("fixed", [False, True])
def test_cheap_products_are_true_products(name, fixed):
    curve = CATALOG.curve(name).oracle
    triples = list(islice(curve.usual_products(Random(1), fixed), 8))
    assert all(curve.group.multiple(k, p) == result for k, p, result in triples)
    assert all((p == curve.base) == fixed for _, p, _ in triples)
    assert all(curve.is_clamped(k) or not curve.clamps for k, _, _ in triples)


@pytest.mark.parametrize("file", ["prime-fields.csv", "binary-fields.csv"])
def test_public_field_vectors(file):
    for row in csv.DictReader(vectors(file).read_text().splitlines()):
        step = CATALOG.field(row["field"]).oracle.step(row["op"])
        assert step(int(row["a"], 16), int(row["b"] or "0", 16)) == int(row["result"], 16)


def test_public_curve_vectors():
    rows = csv.DictReader(vectors("scalar-mul.csv").read_text().splitlines())
    for name, row in {row["curve"]: row for row in rows if row["py"]}.items():
        point = (int(row["px"], 16), int(row["py"], 16))
        result = CATALOG.curve(name).oracle.group.multiple(int(row["k"], 16), point)
        assert result[0] == int(row["qx"], 16)


def test_bundled_curves_have_the_standards_parameters():
    for entry in json.loads(vectors("../curves.json").read_text())["curves"]:
        for name in (entry["name"], *entry["aliases"]):
            c = CATALOG.curve(name)
            numbers = [int(entry[key], 16) for key in ("a", "b", "gx", "gy", "n", "h")]
            assert [c.a, c.b, c.gx, c.gy, c.order, c.cofactor] == numbers
            assert c.field == CATALOG.field(entry["field"])
