"""Compiled headers for binary fields, and the choice of algorithms."""

import re

import pytest

import fieldbench
from fieldgen import variants
from fieldgen.spec import Machine, UnknownVariantError, UnsupportedError
from fieldgen_support.binary import (
    CARRYLESS,
    EVERYTHING,
    NIST,
    binary,
    conventional,
    dense,
    exercises,
    generate,
    nist,
    preset_names,
    reciprocal,
    runs_on,
    x86,
)
from fieldgen_support.prime import HOST, run_together
from support import assert_all_ok

NAMED = ["b47", "b113", "b163", "b191", "b233", "b251", "b283", "b409", "b571"]


def mixtures(fields):
    """Steps through all slots at once, so that algorithms meet in ever different company."""
    names = ("mul", "sqr", "reduce", "inv", "word")
    slots = [[t for t in variants.BINARY.slots[name] if runs_on(HOST, t)] for name in names]
    for i, field in enumerate(fields):
        tokens = [slot[(i + k * (i // 7)) % len(slot)] for k, slot in enumerate(slots)]
        if field.polynomial.bit_count() > 100:  # too many terms for `fast` to unroll
            tokens = ["barrett" if token == "fast" else token for token in tokens]
        yield field, "+".join(tokens + ["div-bea"] * (i % 5 == 0))


def test_tuned_passes_the_check():
    assert_all_ok(fieldbench.check(["b163", "b233"], impl="fieldgen/tuned", effort=0.05))


def test_every_preset(tmp_path):
    field = binary(conventional(113))
    run_together(tmp_path, exercises((field, name) for name in preset_names(field)))


@pytest.mark.parametrize(("compiler", "first"), [("gcc", 0), ("clang", 1)])
def test_mixtures_around_word_boundaries(compiler, first, tmp_path):
    degrees = [2, 3, 29, 30, 31, 32, 33, 61, 62, 63, 64, 65, 96, 97, 125, 126, 127, 128, 129]
    choices = list(mixtures(binary(conventional(m)) for m in degrees))
    run_together(tmp_path, exercises(choices[first::2]), compiler)


def test_high_middle_terms_and_dense_polynomials(tmp_path):
    polynomials = [reciprocal(conventional(m)) for m in (7, 63, 64, 127)] + [dense(65), dense(96)]
    fields = [binary(f) for f in polynomials]
    choices = [*mixtures(fields), (fields[3], "tuned"), (fields[5], "tuned-var")]
    run_together(tmp_path, exercises(choices))


def test_wide_registers_as_cpp(tmp_path):
    run_together(tmp_path, exercises((nist(m), "itoh-tsujii") for m in (283, 571)), "g++")


@pytest.mark.parametrize(
    ("machine", "product"),
    [
        (x86(EVERYTHING), "vpclmul"),
        (x86(CARRYLESS), "pclmul"),
        (x86({"sse2", "avx2"}), "karatsuba-integer"),
        (Machine("x86_64", 64, EVERYTHING, portable=True), "karatsuba-integer"),
        (Machine("sparc", 32), "karatsuba-integer"),
    ],
)
def test_tuned_follows_the_machine_and_stays_constant_time(machine, product):
    code = generate(nist(163), "tuned", machine)
    assert f"Algorithms: {product}, " in code.header()
    assert not code.module.labels.variable_time
    assert ("intrin.h" in code.header()) == ("pclmul" in product) == bool(code.module.build.cflags)


@pytest.mark.parametrize(
    ("variant", "expected"),
    [
        ("tuned-var", "inv inv-batch div"),
        ("div-bea", "div"),
        ("sqr-table", "sqr inv inv-batch div"),
        ("comb-w4", "imul mul dot sqrt inv inv-batch div"),
        ("comb-w4+barrett", "imul mul dot sqrt inv inv-batch div reduce sqr"),
    ],
)
def test_a_leak_is_labelled_in_every_caller(variant, expected):
    assert generate(nist(163), variant, x86(CARRYLESS)).module.labels.variable_time == set(
        expected.split()
    )


@pytest.mark.parametrize(
    ("variant", "error", "message"),
    [
        ("comb-w5", UnknownVariantError, "comb-w4"),
        ("eea+bea", UnknownVariantError, "name only one"),
        ("vpclmul", UnsupportedError, "vpclmulqdq"),
        ("pclmul+c", UnsupportedError, "intrinsics"),
        ("comba", UnsupportedError, "prime fields"),
    ],
)
def test_a_bad_name_is_explained(variant, error, message):
    with pytest.raises(error, match=message):
        generate(nist(163), variant, x86(CARRYLESS))


@pytest.mark.parametrize(
    ("variant", "right", "wrong", "op"),
    [
        # The last fold misses the lowest of the top word's excess bits.
        ("c", r"= (t\d+_) >> 35;", r"= \1 >> 36 << 1;", "mul"),
        # A word that has only its top bit is taken for zero.
        ("guide", r"!x\[top\]", "!(x[top] << 1)", "inv"),
        # The degree of a word of all ones is one too low.
        ("guide", r"clzll\(x\)", "clzll(x) - !~x", "inv"),
    ],
)
def test_a_planted_fault_is_caught(variant, right, wrong, op, tmp_path):
    text, planted = re.subn(right, wrong, generate(nist(163), variant).source().text)
    assert planted == 1
    (tmp_path / "faulty.c").write_text(text)
    options = {"with_": tmp_path / "faulty.c", "impl": "user", "effort": 0.2, "timeout": 3}
    rows = fieldbench.check("b163", op, **options)
    assert len(rows) == 1
    assert rows.status[0] in ("wrong", "timeout", "crashed")


@pytest.mark.sweep
@pytest.mark.parametrize("field", NAMED)
def test_every_preset_passes_the_check(field):
    rows = fieldbench.check(field, impl="fieldgen/*", effort=0.2)
    assert_all_ok(rows[(rows.impl != "fieldgen/tuned-lanes") | (rows.status != "unsupported")])


@pytest.mark.sweep
@pytest.mark.parametrize("words", [5, 6, 8, 12, 16, 23, 32])
def test_mixtures_in_large_fields(words, tmp_path):
    m = 32 * words
    polynomials = [conventional(d) for d in (m - 3, m - 2, m - 1, m, min(m + 1, 1024))]
    fields = [binary(f) for f in [*polynomials, reciprocal(polynomials[2]), dense(m)]]
    choices = [*mixtures(fields), (fields[3], "tuned"), (fields[6], "tuned-var")]
    run_together(tmp_path, exercises(choices + [(nist(m), "c") for m in NIST if m // 32 == words]))
