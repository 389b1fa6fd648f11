"""Which field a group's variant stands on."""

from dataclasses import replace

import pytest

import fieldgen
from fieldgen import spec
from fieldgen_support.prime import X86_64
from fieldgen_support.requests import request_for


@pytest.mark.parametrize(
    ("curve", "variant", "field", "algorithm"),
    [
        ("P-192", "tuned-var+c", "tuned-var+c", "Pornin's binary GCD"),
        ("P-192", "jacobian+wnaf+c", "tuned-var+c", "Pornin's binary GCD"),
        ("P-192", "tuned-var+c+safegcd", "tuned-var+c+safegcd", "Bernstein-Yang"),
        ("P-192", "tuned-var+fixed-size", "fixed-size", "Bernstein-Yang"),
        ("P-192", "c", "tuned+c", "Bernstein-Yang"),
        ("K-163", "tuned-var+pclmul", "tuned-var+pclmul", "itoh-tsujii-table"),
        ("K-163", "ladder+pclmul", "tuned+pclmul", "itoh-tsujii-masked"),
        ("K-163", "tuned-var+guide", "guide", "eea-bitscan"),
        ("g2-128", "tuned-var+c", "tuned-var+c", "Pornin's binary GCD"),
        ("g2-128", "affine+c", "tuned-var+c", "Pornin's binary GCD"),
    ],
)
def test_a_field_token_changes_only_what_it_names(curve, variant, field, algorithm):
    request = request_for(curve=curve)
    code = fieldgen.generate(request, variant, "fg")
    assert algorithm in " ".join(code.summary)
    assert code.source().field == field
    alone = fieldgen.generate(spec.Request(request.field, None, request.machine), field, "fg")
    assert code.text.startswith(alone.text)


def test_naming_the_product_that_was_chosen_changes_nothing():
    request = request_for(curve="K-163")
    given, named = (fieldgen.generate(request, v, "fg") for v in ("tuned-var", "tuned-var+pclmul"))
    assert given.header() == named.header()


@pytest.mark.parametrize("curve", ["secp112r1", "K-163"])
def test_portable_c_needs_no_compiler_flag(curve):
    request = request_for(curve=curve)
    assert "-mavx2" in fieldgen.source(request, "tuned").cflags
    portable = fieldgen.source(request, "tuned+c")
    assert portable.cflags == () and "Compile with" not in portable.text


@pytest.mark.parametrize(
    ("curve", "variant", "inversion"),
    [
        ("B-163", "tuned-var", "masked"),
        ("B-163", "tuned-var+itoh-tsujii-table", "table"),
        ("B-163", "tuned-var+pclmul", "table"),
        ("K-163", "tuned-var", "table"),
    ],
)
def test_a_ladder_with_wide_vectors_inverts_by_the_small_tables(curve, variant, inversion):
    request = request_for(curve=curve)
    wide = replace(X86_64, features=X86_64.features | {"avx2", "pclmulqdq", "ssse3", "vpclmulqdq"})
    code = fieldgen.generate(replace(request, machine=wide), variant, "fg")
    assert f"itoh-tsujii-{inversion}" in " ".join(code.summary)
