"""The forms of mul and sqr that `tuned` chooses among, and that a variant can name."""

import random
import re
from dataclasses import replace
from itertools import product

import pytest

from fieldgen.explain import counts
from fieldgen.fields import prime
from fieldgen.fields.prime.forms import choose
from fieldgen.fields.prime.reductions.multiples import add_multiple
from fieldgen.ir.word import number
from fieldgen.ir.word.interpret import run
from fieldgen.ir.word.program import WordProgram
from fieldgen.spec import PrimeField, UnknownVariantError, UnsupportedError
from fieldgen.targets import x86_64
from fieldgen_support.prime import (
    HAS_ASSEMBLY,
    HOST,
    PRIMES,
    X86_64,
    Exercise,
    generate,
    hard_values,
    run_together,
)

# No spare bit, one, and many; factors that top-first can and cannot take.
FOLDED = [2**192 - 237, 2**255 - 19, 2**221 - 3, 2**230 - 27, 2**238 - 161, 2**130 - 5]
MERSENNE = [2**89 - 1, 2**107 - 1, 2**127 - 1, 2**521 - 1]
BN254 = 0x30644E72E131A029B85045B68181585D97816A916871CA8D3C208C16D87CFD47
SM2 = 2**256 - 2**224 - 2**96 + 2**64 - 1
SPECIAL = re.compile("top-first|rotation|packed|doubled|short-top")


def forms_of(p, variant="tuned", machine=X86_64):
    every, _ = prime.open_forms(PrimeField("test", p), machine, variant)
    return every["mul"] + every["sqr"]


def holds(form, p, cases):
    inverse, values = pow(form.reduction.factor, -1, p), hard_values(p - 1, cases)
    for a, b in [(p - 1, p - 1), *zip(values, reversed(values), strict=True)]:
        expected = a * (b if form.function == "mul" else a)
        got = run(form.code, {"a": a, "b": b})["r"]
        assert got == expected * inverse % p, (form.name, a, b)


@pytest.mark.parametrize("p", FOLDED + MERSENNE, ids=lambda p: str(p.bit_length()))
@pytest.mark.parametrize("variant", ["tuned", "tuned+w32"])
def test_each_arrangement_and_special_reduction(p, variant):
    forms = forms_of(p, variant)
    assert len({(form.function, form.name) for form in forms}) == len(forms)
    random.Random(p).shuffle(forms)
    kinds = {
        (form.function, *SPECIAL.findall(form.name), *re.findall("early|ahead", form.name)): form
        for form in forms
    }
    for form in kinds.values():
        holds(form, p, 13)


@pytest.mark.parametrize(
    ("p", "variant", "option"),
    [
        (SM2, "tuned", "subtracts"),
        (SM2, "tuned+w32", "subtracts"),
        (PRIMES["p256"], "tuned", "subtracts"),
        (PRIMES["p448"], "tuned", "subtracts"),
        (PRIMES["goldilocks"], "tuned", "oneword-shifts"),
        (2**64 - 2**40 + 1, "tuned", "oneword-shifts"),
        (2**32 - 2**30 + 1, "tuned+w32", "oneword-shifts"),
    ],
    ids=lambda given: given if isinstance(given, str) else given.bit_length(),
)
def test_the_forms_for_a_prime_just_below_its_words(p, variant, option):
    forms = [form for form in forms_of(p, variant) if option in form.name and not form.arrangement]
    assert forms
    for form in forms:
        holds(form, p, 200 if p >> 64 == 0 else 13)


@pytest.mark.parametrize("p", [SM2, BN254, 2**256 - 189], ids=["sparse", "general", "folded"])
def test_a_montgomery_square_of_four_words_can_start_from_below(p):
    forms = [form for form in forms_of(p) if form.arrangement == "low-first"]
    assert forms and all(form.name.startswith("low-first-montgomery") for form in forms)
    for form in forms:
        holds(form, p, 5)


@pytest.mark.parametrize(
    ("p", "in_mul", "in_sqr"),
    [
        (2**255 - 19, True, True),
        (2**382 - 105, True, True),
        (2**251 - 9, False, True),
        (2**256 - 189, False, False),
        (2**191 - 19, False, False),
    ],
    ids=lambda given: given.bit_length() if given > 1 else None,
)
def test_the_top_product_is_folded_ahead_where_that_pays(p, in_mul, in_sqr):
    chosen = choose(*prime.open_forms(PrimeField("test", p), X86_64, "tuned"))
    assert ["ahead" in chosen[name].name for name in ("mul", "sqr")] == [in_mul, in_sqr]
    holds(chosen["mul"], p, 50)
    holds(chosen["sqr"], p, 50)


@pytest.mark.parametrize("bits", [3, 13, 31, 61])
def test_a_mersenne_square_in_one_word_makes_both_sums_at_once(bits):
    p = 2**bits - 1
    square = choose(*prime.open_forms(PrimeField("test", p), X86_64, "tuned"))["sqr"]
    assert square.reduction.name == "fold-side-by-side"
    holds(square, p, 200)


def test_one_word_gets_the_shortest_chain():
    def chosen(p):
        return choose(*prime.open_forms(PrimeField("test", p), X86_64, "tuned"))["mul"].reduction

    primes = 2**31 - 1, PRIMES["babybear"], PRIMES["goldilocks"], 2**64 - 59
    assert [chosen(p).name for p in primes] == ["fold", "halfword", "oneword-shifts", "oneword"]


def test_the_special_forms_go_by_the_primes_shape():
    def found(p):
        return {word for form in forms_of(p) for word in SPECIAL.findall(form.name)}

    assert found(2**255 - 19) == found(2**238 - 161) == {"top-first", "packed"}
    assert found(2**230 - 27) == {"top-first", "packed"}
    assert found(2**221 - 3) == {"packed", "doubled", "short-top"}
    assert found(2**521 - 1) == {"rotation", "doubled", "short-top"}
    assert found(PRIMES["p384"]) == set()


def test_a_named_textbook_algorithm_is_not_rearranged():
    for variant in ("schoolbook", "montgomery", "pseudo-mersenne"):
        assert not any(form.arrangement for form in forms_of(2**521 - 1, variant))


@pytest.mark.skipif(not HAS_ASSEMBLY or HOST.arch != "x86_64", reason="needs BMI2 and ADX")
def test_names_that_users_may_have_kept_still_give_right_code(tmp_path):
    kept = {
        "mul=top-first-early-load0+sqr=packed-fold-aligned-loadall": 2**255 - 19,
        "mul=top-first-load2+sqr=fold-aligned-biased-load1": 2**255 - 19,
        "mul=montgomery-interleaved-stride2-shifts-load1+sqr=doubled-rotation-load0": 2**521 - 1,
        "mul=solinas-shifts-loadall+sqr=short-top-fold-aligned-shifts-load2": PRIMES["p224"],
        "sqr=montgomery-stride2-jumps-load0": PRIMES["p256"],
        "sqr=packed-montgomery-stride1-shifts-subtracts-loadall": SM2,
    }
    exercises = [
        Exercise(p, f"tuned+{name}", f"f{i}", inverses=False)
        for i, (name, p) in enumerate(kept.items())
    ]
    for name, exercise in zip(kept, exercises, strict=True):
        assert f"{name}\n" in exercise.code.header()
    run_together(tmp_path, exercises)


def test_the_headers_forms_give_the_same_header_again():
    for machine in (X86_64, replace(X86_64, portable=True)):
        header = generate(PRIMES["p224"], machine=machine).header()
        named = re.search(r"Forms: (\S+)", header)[1]
        assert generate(PRIMES["p224"], named, machine=machine).header() == header


def test_a_constant_carry_is_not_read_back_from_its_flag():
    function = generate(2**521 - 1, machine=X86_64).module.functions["sqr"]
    text = "\n".join(x86_64.statements(function.body, "gf"))
    assert "stc" in text
    assert "setc" not in text


def test_a_staging_changes_the_loads_and_nothing_else():
    few, many = (
        generate(2**255 - 19, f"mul=fold-aligned-{staging}", machine=X86_64)
        for staging in ("load0", "loadall")
    )
    assert counts(few.module) == counts(many.module)
    assert few.text.count('"mov ') < many.text.count('"mov ')


@pytest.mark.parametrize(
    ("p", "variant", "error", "message"),
    [
        (2**255 - 19, "mul=rotation-load0", UnsupportedError, "mul has no form .* some are top"),
        (2**255 - 19, "mul=fold-load0+sqr=montgomery-stride1-load0", UnsupportedError, "different"),
        (2**255 - 19, "simd+mul=fold-load0", UnsupportedError, "straight-line"),
        (2**1279 - 1, "mul=fold-load0", UnsupportedError, "straight-line"),
        (2**255 - 19, "mul=fold-load0+mul=fold-load1", UnknownVariantError, "name only one"),
        (2**255 - 19, "mul=*/", UnknownVariantError, "names no algorithm"),
    ],
)
def test_a_form_that_cannot_be_had(p, variant, error, message):
    with pytest.raises(error, match=message):
        generate(p, variant, machine=X86_64)


def test_a_wide_core_gets_the_shorter_chain():
    def chosen(*features):
        machine = replace(X86_64, features=X86_64.features | set(features))
        field = PrimeField("test", BN254)
        return choose(*prime.open_forms(field, machine, "tuned"))["mul"].reduction.stride

    assert chosen() == chosen("sse4a") == chosen("avx512_vp2intersect") == 1
    assert chosen("sse4a", "avx512_vp2intersect") == 2


@pytest.mark.parametrize("factor", [2**64 - 1, 2**128 - 1, 2**200 - 2**130 + 2**128 - 1])
@pytest.mark.parametrize("total_bits", [1, 64, 128, 256])
def test_a_multiple_by_borrowing(factor, total_bits):
    code, most = WordProgram(64, carry_flags=True), 2**total_bits - 1
    total, x = number.load(code, "a", most), number.load(code, "b", 2**64 - 1)
    code.store("r", add_multiple(code, total, x, factor, shifts=True).words)
    for a, b in product([0, 1, most // 2, most], [0, 1, 2, 2**63, 2**64 - 1]):
        assert run(code, {"a": a, "b": b})["r"] == a + b * factor
