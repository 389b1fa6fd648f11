"""The prime-field algorithms in the interpreter, which also holds every word to its bound."""

import random

import pytest

from fieldgen.fields.modulus import Modulus
from fieldgen.fields.prime import reductions
from fieldgen.fields.prime.products import STRAIGHT_LINE
from fieldgen.fields.prime.reductions import solinas
from fieldgen.ir.word import number
from fieldgen.ir.word.interpret import count, run
from fieldgen.ir.word.program import WordProgram
from fieldgen.spec import UnknownVariantError, UnsupportedError
from fieldgen_support.prime import PRIMES, X86_64, boundary_primes, generate, hard_values

SMALL = [3, 4, 5, 8, 15, 16, 17, 26, 31, 32, 33, 48, 96]
BOUNDARIES = [64 * k + d for k in (1, 2, 3, 4) for d in range(-3, 2)]
LONG = [64 * k + d for k in (5, 6, 8, 9) for d in range(-3, 2)]


def holds(code, formula, expected, limits, cases):
    code.store("r", formula.words)
    columns = [hard_values(limit, cases, seed) for seed, limit in enumerate(limits)]
    for operands in zip(*columns, strict=True):
        got = run(code, dict(zip(("a", "b"), operands, strict=False))).get("r", 0)
        assert got == expected(*operands), operands


def check_reduction(form, carry_flags, cases):
    modulus, p = form.modulus, form.modulus.p
    inverse, rows = pow(form.factor, -1, p), STRAIGHT_LINE["schoolbook"]
    code = WordProgram(modulus.word_bits, carry_flags)
    result = form.multiply(code, modulus.element(code, "a"), modulus.element(code, "b"), rows)
    holds(code, result, lambda a, b: a * b * inverse % p, [p - 1] * 2, cases)
    code = WordProgram(modulus.word_bits, carry_flags)
    result = form.square(code, modulus.element(code, "a"), rows)
    holds(code, result, lambda a: a * a * inverse % p, [p - 1], cases)
    code = WordProgram(modulus.word_bits, carry_flags)
    result = form.reduce(code, modulus.wide(code, "a"))
    holds(code, result, lambda x: x * inverse % p, [modulus.wide_limit], cases)


def check_reductions(p, most, cases):
    rng = random.Random(p)
    for word_bits in (32, 64):
        modulus = Modulus(p, word_bits)
        forms = reductions.candidates(None, modulus, by_rows=True)
        forms = rng.sample(forms, min(most, len(forms)))
        for form in forms + reductions.candidates("barrett", modulus, by_rows=True):
            check_reduction(form, rng.random() < 0.5, cases)


@pytest.mark.parametrize("bits", SMALL + BOUNDARIES)
def test_reductions_on_boundary_moduli(bits):
    for p in boundary_primes(bits):
        check_reductions(p, most=3, cases=7)


@pytest.mark.parametrize("name", PRIMES)
def test_reductions_on_special_primes(name):
    check_reductions(PRIMES[name], most=5, cases=9)


@pytest.mark.sweep
@pytest.mark.parametrize("bits", SMALL + BOUNDARIES + LONG + [224, 384, 448, 521])
def test_every_form_of_reduction(bits):
    for p in boundary_primes(bits) + [p for p in PRIMES.values() if p.bit_length() == bits]:
        check_reductions(p, most=99, cases=25)


@pytest.mark.parametrize("name", STRAIGHT_LINE)
@pytest.mark.parametrize("carry_flags", [False, True])
@pytest.mark.parametrize("word_bits", [32, 64])
def test_products(name, carry_flags, word_bits):
    product = STRAIGHT_LINE[name]
    for bits in (2, 33, 64, 65, 96, 128, 161, 192, 257):
        limit = 2**bits - 1
        code = WordProgram(word_bits, carry_flags)
        a, b = number.load(code, "a", limit), number.load(code, "b", limit)
        holds(code, product.multiply(code, a, b), lambda a, b: a * b, [limit] * 2, 11)
        code = WordProgram(word_bits, carry_flags)
        square = product.square(code, number.load(code, "a", limit))
        holds(code, square, lambda a: a * a, [limit], 11)


@pytest.mark.parametrize(
    ("variant", "product", "square"),
    [("schoolbook", 64, 36), ("comba", 64, 36), ("karatsuba", 48, 30), ("karatsuba2", 36, 27)],
)
def test_word_products_at_eight_words(variant, product, square):
    programs = generate(PRIMES["p256"], f"{variant}+c+w32").module.word_programs
    assert (count(programs["imul"])["mul"], count(programs["isqr"])["mul"]) == (product, square)


@pytest.mark.parametrize(
    ("name", "added", "subtracted"),
    [("p192", 3, 0), ("p224", 2, 2), ("p256", 6, 4), ("p384", 7, 3)],
)
def test_fast_reductions_have_no_more_terms_than_the_guides(name, added, subtracted):
    """Beside the low half, with a doubled term counted twice."""
    modulus = Modulus(PRIMES[name], 32)
    assert len(solinas.terms(modulus, 1)) <= added
    assert len(solinas.terms(modulus, -1)) <= subtracted


def test_a_reduction_is_recognised_from_the_form_of_the_prime():
    assert "Reduction: pseudo-Mersenne" in generate(2**383 - 187, machine=X86_64).header()
    assert "Reduction: Montgomery" in generate(boundary_primes(383)[1], machine=X86_64).header()


@pytest.mark.parametrize(
    ("p", "variant", "reason"),
    [
        (PRIMES["p25519"], "nist", "powers of 2\\^32"),
        (PRIMES["p256"], "pseudo-mersenne", "2\\^k - c"),
        (PRIMES["p256"], "euclid", "one word"),
        (PRIMES["p256"], "stein", "one word"),
        (PRIMES["babybear"], "fixed-size+stein", "fixed prime"),
        (PRIMES["p256"], "tuned-inline", "one word"),
        (PRIMES["p256"], "comba+montgomery-interleaved", "schoolbook"),
        (PRIMES["p256"], "fixed-size+barrett", "compile time"),
        (PRIMES["p256"], "fixed-size+fermat", "compile time"),
        (PRIMES["p256"], "simd+c", "intrinsics"),
        (PRIMES["babybear"], "half-double", "below 2\\^26"),
        (PRIMES["babybear"], "karatsuba", "at least 2 words"),
        (2**2203 - 1, "comba", "above 32 words"),
    ],
)
def test_a_variant_that_cannot_serve_says_why(p, variant, reason):
    with pytest.raises(UnsupportedError, match=reason):
        generate(p, variant, machine=X86_64)


@pytest.mark.parametrize(
    ("variant", "advice"), [("barret", "Did you mean barrett"), ("comba+float", "name only one")]
)
def test_a_bad_name_gets_advice(variant, advice):
    with pytest.raises(UnknownVariantError, match=advice):
        generate(PRIMES["p256"], variant)
