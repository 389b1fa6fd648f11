"""The reference arithmetic on Jacobians, against orders that were found elsewhere."""

import csv
from itertools import islice, product
from random import Random

import pytest

from fieldbench.catalog.config import Catalog
from fieldbench.oracle.curves import INFINITY
from fieldbench.oracle.jacobian import HyperellipticJacobian
from fieldbench.oracle.jacobian_cases import Divisors, JacobianCases
from fieldbench.oracle.prime_field import PrimeField
from support import OWN_JACOBIANS, vectors

OWN = Catalog(OWN_JACOBIANS)


def known_groups():
    for row in csv.DictReader(vectors("jacobians.csv").read_text().splitlines()):
        f = [int(number) for number in row["f"].split()]
        yield HyperellipticJacobian(PrimeField(int(row["p"])), f), int(row["order"])


def test_the_known_orders_send_divisors_to_zero():
    for group, order in known_groups():
        p = group.random(Random(0))
        assert group.contains(p)
        assert group.multiple(order + 1, p) == p != INFINITY


def test_listing_a_tiny_group_gives_its_order():
    tiny = [(group, n) for group, n in known_groups() if n < 160]
    assert [len(group.elements()) for group, _ in tiny] == [n for _, n in tiny] == [30, 152]


@pytest.mark.parametrize("name", ["tiny2", "tiny3"])
def test_the_group_laws_and_the_encoding(name):
    group, rng = OWN.curve(name).oracle.group, Random(0)
    elements = group.elements()
    for p in elements:
        q, r = rng.choices(elements, k=2)
        assert group.add(p, q) == group.add(q, p) in elements
        assert group.add(group.add(p, q), r) == group.add(p, group.add(q, r))
        assert group.add(p, group.neg(p)) == INFINITY
        assert group.decode(group.encode(p)) == p


def test_the_encoding_is_the_one_in_the_contract():
    group = OWN.curve("tiny3").oracle.group
    assert group.encode((1, 2, 3, 4)) == bytes([2, 0, 2, 1, 0, 4, 3])
    assert group.encode(INFINITY) == bytes(7)


def test_a_tiny_group_is_checked_on_all_pairs():
    curve = OWN.curve("tiny2").oracle
    case_sets = JacobianCases(curve, Random(0), 1.0).case_sets("padd")
    tried = {
        case for case_set in case_sets if len(case_set.chain) == 1 for case in case_set.operands
    }
    encoded = list(map(curve.group.encode, curve.group.elements()))
    assert tried >= {p + q for p, q in product(encoded, encoded)}


@pytest.mark.parametrize("order_is_known", [False, True])
def test_products_found_by_additions_are_right(order_is_known):
    group = OWN.curve("tiny3").oracle.group
    curve = Divisors.of(group, len(group.elements()) * order_is_known, 12)
    products = list(islice(curve.random_products(Random(0), False), 40))
    assert all(0 < k < 1 << 12 and group.multiple(k, p) == kp for k, p, kp in products)
    assert len({p for _, p, _ in products}) > 3
