"""Names of variants, and the choices behind `tuned`."""

import pytest

import fieldgen
from fieldgen import spec
from fieldgen_support.tiny_curves import MACHINE, TinyCurve

PRIME = TinyCurve("weierstrass", 61, 7, 9)
BINARY = TinyCurve("binary", 0b100101, 2, 3)
ORDER_TWO = TinyCurve("weierstrass", 7, 1, 0)


def generate(tiny, variant):
    return fieldgen.generate(spec.Request(tiny.field, tiny.curve, MACHINE), variant, "P")


@pytest.mark.parametrize(
    ("variant", "message"),
    [
        ("jacobian+projective", "same choice"),
        ("naf+ladder", "same choice"),
        ("wnaf9", "from 2 to 8"),
        ("base-comb1", "from 2 to 8"),
        ("jacobian++naf", "empty token"),
        ("jacobean+naf", "coordinates .*jacobian"),
    ],
)
def test_a_wrong_name_says_what_would_be_right(variant, message):
    with pytest.raises(spec.UnknownVariantError, match=message):
        generate(PRIME, variant)


@pytest.mark.parametrize(
    ("tiny", "variant", "message"),
    [
        (PRIME, "lopez-dahab", "not for weierstrass"),
        (PRIME, "ladder", "Montgomery curve"),
        (PRIME, "glv", "x\\^3 \\+ b"),
        (BINARY, "jacobian+naf", "not for binary"),
        (BINARY, "tnaf", "Koblitz"),
        (BINARY, "naf+comba", "prime fields"),
        (ORDER_TWO, "base-comb", "odd order"),
    ],
    ids=str,
)
def test_a_variant_for_other_curves_is_unsupported(tiny, variant, message):
    with pytest.raises(spec.UnsupportedError, match=message):
        generate(tiny, variant)


def test_a_curve_variant_on_a_bare_field_is_unsupported():
    with pytest.raises(spec.UnsupportedError, match="for curves"):
        fieldgen.source(spec.Request(PRIME.field, None, MACHINE), "jacobian+wnaf+comba")


@pytest.mark.parametrize(
    ("variant", "constant_time", "exceptions"),
    [
        ("tuned", True, set()),
        ("jacobian+fixed-window", True, set()),
        ("tuned+bingcd", True, {"pmul", "pmul-base"}),
        ("tuned+wnaf", False, set()),
        ("tuned-var", False, set()),
        ("affine+fixed-window", False, set()),
    ],
)
def test_constant_time_is_claimed_only_where_method_and_field_have_it(
    variant, constant_time, exceptions
):
    labels = generate(PRIME, variant).module.labels
    assert (labels.constant_time, labels.variable_time) == (constant_time, exceptions)
