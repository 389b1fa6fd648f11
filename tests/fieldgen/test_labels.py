"""A label must hold on the platform that the code is generated for."""

import pytest

import fieldgen
from fieldgen.spec import Machine, PrimeField, Request
from fieldgen_support.requests import request_for


@pytest.mark.parametrize(
    ("arch", "variant", "label"),
    [("sparc64", "tuned", "no"), ("sparc64", "tuned+w32", "yes"), ("aarch64", "tuned", "yes")],
)
def test_a_branching_product_is_not_labelled_constant_time(arch, variant, label):
    request = Request(PrimeField("m127", 2**127 - 1), None, Machine(arch, 64))
    assert f"constant_time={label}" in fieldgen.source(request, variant).text


@pytest.mark.parametrize(
    ("variant", "leaking"),
    [
        ("tuned", ""),
        ("eea", "inv inv-batch div"),
        ("div-bea", "div"),
        ("sqr-table", "sqr inv inv-batch div"),
        ("comb-w4", "imul mul dot sqrt inv inv-batch div"),
        ("karatsuba-table+barrett", "imul reduce mul sqr dot sqrt inv inv-batch div"),
    ],
)
def test_a_binary_field_names_each_operation_that_a_leak_reaches(variant, leaking):
    module = fieldgen.generate(request_for("b47", target="portable64"), variant, "P").module
    assert module.labels.variable_time == set(leaking.split())


@pytest.mark.parametrize(
    ("token", "constant_time", "leaking"),
    [
        ("div-bea", True, ""),
        ("eea", True, "pmul pmul-base"),
        ("sqr-table", False, ""),
        ("comb-w4", False, ""),
    ],
)
def test_a_curve_is_constant_time_only_as_far_as_its_field_is(token, constant_time, leaking):
    request = request_for(curve="K-163", target="portable64")
    labels = fieldgen.generate(request, f"tuned+{token}", "P").module.labels
    assert (labels.constant_time, labels.variable_time) == (constant_time, set(leaking.split()))
