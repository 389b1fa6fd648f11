"""Word programs and compiled headers for quadratic extensions."""

import random
from itertools import count, product

import pytest

from fieldbench.oracle.primes import is_prime, jacobi, random_prime
from fieldbench.oracle.quadratic_field import QuadraticField as Oracle
from fieldgen import explain, tuning
from fieldgen.algebra.ring import QuadraticRing
from fieldgen.fields import prime
from fieldgen.fields.quadratic import fused
from fieldgen.fields.quadratic.tower import Tower
from fieldgen.ir.word import interpret
from fieldgen.spec import (
    ExtensionField,
    PrimeField,
    QuadraticField,
    Request,
    UnknownVariantError,
    UnsupportedError,
)
from fieldgen_support.binary import exercises, generate, preset_names, x86
from fieldgen_support.leaks import leak_test_together
from fieldgen_support.prime import HOST, run_together
from fieldgen_support.requests import request_for

ADX = x86({"adx", "bmi2"})
IN_VECTORS = "fp2-mul=shared-avx2-load1+fp2-sqr=complex-avx2-load1"
M127 = 2**127 - 1
BN254, BLS12_381 = (request_for(name).field for name in ("bn254-fp2", "bls12-381-fp2"))


def quadratic(p, start=-1, step=-1):
    """Returns the field with the first non-residue from `start` on."""
    constant = next(c for c in count(start, step) if jacobi(c, p) == -1) % p
    return (QuadraticField if p >> 64 else ExtensionField)("test", p, 2, constant)


def check_forms(field):
    base = prime.build(PrimeField("p", field.p), ADX, "tuned")
    held, p, c = base.representation, field.p, field.constant
    forms = fused.forms(Tower(p, c, base), ADX)
    rng, shift, unscale = random.Random(0), 64 * held.limbs, pow(held.factor, -1, p)
    operands = [*product((0, p - 1), repeat=4), [rng.randrange(p) for _ in range(4)]]
    for form, (a0, a1, b0, b1) in product(forms["mul"] + forms["sqr"], operands):
        b0, b1 = (b0, b1) if form.function == "mul" else (a0, a1)
        got = interpret.run(form.code, {"a": a0 | a1 << shift, "b": b0 | b1 << shift})["r"]
        low, high = (a0 * b0 + c * a1 * b1) * unscale % p, (a0 * b1 + a1 * b0) * unscale % p
        assert got == low | high << shift, form.name


@pytest.mark.parametrize(
    "field",
    [
        BN254,
        quadratic(M127),
        quadratic(2**128 - 159),
        quadratic(random_prime(128), 2, 1),
        quadratic(random_prime(126), -5),
    ],
    ids=["bn254", "m127", "folds", "no spare bit", "two spare bits"],
)
def test_every_fused_form_holds_its_bounds(field):
    check_forms(field)


@pytest.mark.sweep
@pytest.mark.parametrize("bits", [65, 96, 125, 127, 189, 190, 191, 192, 255, 256, 381, 384])
def test_fused_forms_for_each_number_of_spare_bits(bits):
    for start, step in ((-1, -1), (2, 1), (-16, 1), (16, -1)):
        check_forms(quadratic(random_prime(bits), start, step))


def needs_avx2():
    if not HOST.features >= {"adx", "bmi2", "avx2"}:
        pytest.skip("needs x86-64 with ADX and AVX2")


@pytest.mark.parametrize(
    ("compiler", "level"), [("gcc", "-O0"), pytest.param("clang++", "-O2", marks=pytest.mark.sweep)]
)
def test_the_reduction_in_vectors(compiler, level, tmp_path):
    needs_avx2()
    five_words = quadratic(random_prime(318), 2, 1)
    choices = [(BN254, IN_VECTORS), (five_words, IN_VECTORS.partition("+")[0])]
    run_together(tmp_path, exercises(choices, cases=12), compiler, [level])


@pytest.mark.sweep
@pytest.mark.parametrize("bits", [193, 254, 257, 318, 382, 446, 510, 574])
def test_the_reduction_in_vectors_at_each_size(bits, tmp_path):
    needs_avx2()
    start = 2**bits - 4 * 3 ** (bits * 6 // 11) - 1  # just below the power, and of no special form
    p = next(p for p in range(start, 0, -4) if is_prime(p))
    choices = [(quadratic(p), IN_VECTORS), (quadratic(p, 16), IN_VECTORS.partition("+")[0])]
    run_together(tmp_path, exercises(choices))


def test_vectors_are_chosen_only_for_a_cpu_like_the_one_that_was_timed():
    intel = {"adx", "bmi2", "avx2", "vpclmulqdq"}
    assert generate(BN254, "tuned", x86(intel)).module.build.cflags == ()
    assert generate(BN254, "tuned", x86(intel | {"sse4a"})).module.build.cflags == ("-mavx2",)


def test_primes_and_constants_of_each_kind(tmp_path):
    choices = [(quadratic(random_prime(190)), "tuned"), (quadratic(2**128 - 159), "tuned")]
    choices += [(quadratic(2**89 - 1, 2**70), "fp2-karatsuba+w32+fermat")]
    choices += [(quadratic(3), "fp2-schoolbook"), (quadratic(97, 11, 1), "fp2-lazy")]
    run_together(tmp_path, exercises(choices, cases=8), "clang++")


@pytest.mark.sweep
@pytest.mark.parametrize(
    "field",
    [BLS12_381, quadratic(M127), quadratic(2**255 - 19, 2, 1), quadratic(random_prime(1024))],
    ids=["bls12-381", "m127", "p25519", "1024"],
)
def test_every_preset(field, tmp_path):
    run_together(tmp_path, exercises([(field, name) for name in preset_names(field)], cases=8))


@pytest.mark.parametrize(
    ("compiler", "choices"),
    [
        ("gcc", [(quadratic(2**66 - 203), "tuned")]),
        pytest.param("gcc", [(BN254, "tuned"), (BLS12_381, "tuned")], marks=pytest.mark.sweep),
        pytest.param("clang", [(BN254, "tuned"), (quadratic(M127), "c")], marks=pytest.mark.sweep),
    ],
)
def test_tuned_passes_the_leak_test(compiler, choices, tmp_path):
    assert leak_test_together(tmp_path, exercises(choices, cases=1), compiler) == "passed"


def test_a_leak_in_the_base_field_reaches_the_labels():
    leaking = generate(quadratic(M127), "tuned-var").module.labels.variable_time
    assert leaking == {"inv", "inv-batch", "div"}
    leaking = generate(quadratic(2**66 - 203), "tuned-var").module.labels.variable_time
    assert leaking == {"inv", "inv-batch", "div", "sqrt"}


def test_a_product_takes_three_of_the_base_field_and_two_reductions():
    counts = explain.counts(generate(BN254, "fp2-mul=shared-montgomery-stride1-load1", ADX).module)
    assert counts["mul"]["mul"] == 3 * 4 * 4 + 2 * (4 * 4 + 4)
    assert counts["fp_imul"]["mul"] == 4 * 4


def test_a_small_prime_keeps_its_released_header():
    field = quadratic(2**61 - 1)
    assert "gf_coef c[2];" in generate(field).text
    assert "gf_fp_fe c[2];" in generate(field, "fp2-lazy").text


@pytest.mark.parametrize(
    ("variant", "error", "message"),
    [
        ("fp2-fused+c", UnsupportedError, "need x86-64"),
        ("fp2-lazy+fp2-mul=four", UnsupportedError, "need x86-64"),
        ("fp2-sqr=none", UnsupportedError, "has no form none"),
        ("fp2-lasy", UnknownVariantError, "Did you mean fp2-lazy"),
        ("fixed-size", UnsupportedError, "for prime fields"),
    ],
)
def test_a_variant_is_refused_with_the_cause(variant, error, message):
    with pytest.raises(error, match=message):
        generate(quadratic(M127), variant, ADX)


@pytest.mark.sweep
def test_tuning_names_a_form_of_each_product():
    request = Request(quadratic(M127), None, ADX)
    tuned = tuning.tune(request, "tuned", lambda contest: contest.variants[-1])
    assert [token.partition("=")[0] for token in tuned.split("+")][1:] == ["fp2-mul", "fp2-sqr"]


@pytest.mark.parametrize("p", [3, 7, 13, 17])
def test_the_generators_own_arithmetic(p):
    c = quadratic(p).constant
    ring, oracle = QuadraticRing(p, c), Oracle(p, c)
    elements = [oracle.pair(*pair) for pair in product(range(p), repeat=2)]
    squares = set(map(oracle.sqr, elements))
    for a in elements:
        root = ring.sqrt(a)
        assert oracle.sqr(root) == a if a in squares else root is None
        assert ring.mul(a, ring.inv(a)) == (a != 0)
        assert ring.add(a, ring.neg(a)) == 0
