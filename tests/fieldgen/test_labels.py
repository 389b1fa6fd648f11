"""A label must hold on the platform that the code is generated for."""

import pytest

import fieldgen
from fieldgen.spec import Machine, PrimeField, Request


@pytest.mark.parametrize(
    ("arch", "variant", "label"),
    [("sparc64", "tuned", "no"), ("sparc64", "tuned+w32", "yes"), ("aarch64", "tuned", "yes")],
)
def test_a_branching_product_is_not_labelled_constant_time(arch, variant, label):
    request = Request(PrimeField("m127", 2**127 - 1), None, Machine(arch, 64))
    assert f"constant_time={label}" in fieldgen.source(request, variant).text
