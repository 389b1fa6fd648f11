"""Word programs and compiled headers for optimal extension fields."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fieldbench
from fieldgen import targets
from fieldgen.fields.extension import coefficient
from fieldgen.ir.word import interpret
from fieldgen.spec import ExtensionField, UnknownVariantError, UnsupportedError
from fieldgen_support.binary import exercises, extension, generate, preset_names, x86
from fieldgen_support.prime import boundary_primes, run_together
from support import assert_all_ok

M31, BABYBEAR, GOLDILOCKS = 2**31 - 1, 15 * 2**27 + 1, 2**64 - 2**32 + 1


def test_the_guides_field_passes_the_check():
    assert_all_ok(fieldbench.check("oef-m31-6", impl="fieldgen/tuned", effort=0.05))


@settings(max_examples=150)
@given(st.integers(2, 64), st.integers(2, 64), st.sampled_from([32, 64]), st.data())
def test_coefficient_programs_hold_their_bounds(bits, d, word_bits, data):
    def below(limit):
        return data.draw(st.just(limit - 1) | st.integers(0, limit - 1))

    p = data.draw(st.sampled_from(boundary_primes(bits)))
    field = ExtensionField("test", p, d, max(1, below(p)))
    functions = coefficient.kernels(field, targets.c(x86(()), word_bits))
    kernels = {function.name: function.body for function in functions}
    limit = coefficient.column_limit(field)
    a, b, x, y, total = below(p), below(p), below(limit), below(limit), (d - 1) * (p - 1) ** 2
    cases = {
        "coef_add": (a, b, (a + b) % p),
        "coef_sub": (a, b, (a - b) % p),
        "coef_mul": (a, b, a * b % p),
        "accumulate": (a, b, total + a * b),
        "column_add": (x, y, (x + y) % limit),
        "column_sub": (x, y, (x - y) % limit),
        "column_double": (d // 2 * a * b, 0, d // 2 * a * b * 2),
        "column_reduce": (x, y, (x + field.constant * y) % p),
    }
    assert cases.keys() == kernels.keys()
    for name, (first, second, expected) in cases.items():
        inputs = {"a": first, "b": second, "r": total}
        assert interpret.run(kernels[name], inputs)["r"] == expected, name


def test_every_preset_as_cpp(tmp_path):
    field = extension(M31, 6)
    run_together(tmp_path, exercises((field, name) for name in preset_names(field)), "clang++")


def test_primes_and_degrees_of_each_kind(tmp_path):
    minus_one = replace(extension(2**61 - 1, 2), constant=2**61 - 2)
    choices = [
        (extension(3, 2), "avx2"),
        (extension(BABYBEAR, 8), "tuned"),
        (extension(M31, 7), "tuned"),
        (extension(2**32 - 5, 5), "w32"),
        (extension(GOLDILOCKS, 3), "w32"),
        (extension(2**64 - 59, 2), "tuned"),
        (minus_one, "tuned"),
        (extension(257, 64), "tuned"),
    ]
    run_together(tmp_path, exercises(choices, cases=10))


@pytest.mark.parametrize(
    ("variant", "features", "error", "message"),
    [
        ("avx2", (), UnsupportedError, "AVX2"),
        ("avx2", ("avx2",), UnsupportedError, r"below 2\^31"),
        ("avx2+accumulate", (), UnknownVariantError, "name only one"),
        ("comb-w4", (), UnsupportedError, "binary fields"),
    ],
)
def test_a_bad_name_is_explained(variant, features, error, message):
    with pytest.raises(error, match=message):
        generate(extension(GOLDILOCKS, 2), variant, x86(features))


def test_tuned_does_without_avx2():
    assert generate(extension(M31, 6), machine=x86({"avx2"})).module.build.cflags == ("-mavx2",)
    assert "intrin" not in generate(extension(M31, 6), machine=x86(())).header()


@pytest.mark.sweep
@pytest.mark.parametrize("degree", [15, 64])
def test_large_extensions_of_a_full_word(degree, tmp_path):
    field = extension(GOLDILOCKS, degree)
    run_together(tmp_path, exercises([(field, "tuned"), (field, "w32")], cases=3))
