"""The names that users build on: tokens, forms, and the functions of a header."""

import pytest

import fieldgen
from fieldgen import variants
from fieldgen.__main__ import answer
from fieldgen.fields import prime
from fieldgen.spec import UnknownVariantError, UnsupportedError
from fieldgen_support.requests import request_for

RELEASED_TOKENS = {
    "PRIME": """tuned tuned-var tuned-inline fixed-size rolled schoolbook comba delayed-carry
        delayed-carry-omp karatsuba karatsuba2 simd float nist pseudo-mersenne barrett montgomery
        montgomery-interleaved half-double safegcd bingcd binary kaliski euclid fermat c asm w32 w64
        mul=fold-aligned-load1 sqr=packed-montgomery-stride2""",
    "BINARY": """shift-add comb-w4 comb-simd karatsuba-table karatsuba-integer pclmul vpclmul pmull
        mulgf2 sqr-table sqr-masks sqr-deposit sqr-mulgf2 sqr-clmul sqr-vector fast barrett
        fold-clmul fold-vector eea eea-bitscan bea aia itoh-tsujii itoh-tsujii-masked
        itoh-tsujii-table div-inv div-bea w32 w64 c tuned tuned-var guide rolled""",
    "EXTENSION": "tuned tuned-var accumulate avx2 w32 w64 c",
    "ELLIPTIC": """tuned tuned-var affine affine-div projective jacobian chudnovsky modified
        lopez-dahab glv subgroup lazy fused generic-a rescale-a double-add ladder naf tnaf wnaf
        wnaf2 wtnaf wtnaf8 fixed-window fixed-window5 base-comb base-comb4 base-window base-window7
        lazy+lazy""",
    "HYPERELLIPTIC": "tuned-var affine projective weighted jacobian cantor double-add naf wnaf3",
}
RELEASED_REDUCTIONS = """fold fold-aligned fold-aligned-biased fold-aligned-shifts fold-biased
    fold-aligned-shifts-biased fold-shifts fold-shifts-biased halfword oneword rotation
    montgomery-interleaved-stride1 montgomery-interleaved-stride1-shifts montgomery-stride1
    montgomery-interleaved-stride2 montgomery-interleaved-stride2-shifts montgomery-stride2
    montgomery-stride1-jumps montgomery-stride1-shifts montgomery-stride1-shifts-jumps
    montgomery-stride2-jumps montgomery-stride2-shifts montgomery-stride2-shifts-jumps
    solinas solinas-biased solinas-shifts solinas-shifts-biased top-first top-first-early"""
FIELD = """from_bytes to_bytes set_zero set_one add sub mul div neg sqr inv sqrt is_zero equal
    select imul isqr wide_add wide_sub reduce dot"""
X_ONLY = """affine_from_bytes affine_to_bytes affine_set_infinity affine_is_infinity affine_mul
    point_from_affine point_to_affine point_double"""
LAW = "affine_neg points_to_affine point_add point_add_affine point_neg"
BASE = "affine_set_base base_table_init base_mul"


@pytest.mark.parametrize("grammar", RELEASED_TOKENS)
def test_every_released_token_is_read(grammar):
    for token in RELEASED_TOKENS[grammar].split():
        assert set(getattr(variants, grammar).parse(token).values()) == set(token.split("+"))


@pytest.mark.parametrize(
    "name",
    ["", "wnafN", "mul=FORM", "mul=", "comba2", "wnaf0", "wnaf" + "9" * 5000],
    ids=lambda name: name[:9],
)
def test_a_pattern_or_a_stray_number_is_no_token(name):
    assert variants.owner(name) is None
    with pytest.raises(UnknownVariantError):
        fieldgen.generate(request_for(curve="secp112r1"), name, "P")


@pytest.mark.parametrize("name", ["comb-w4", "avx2", "wnaf3+c", "weighted", "cantor+glv"])
def test_a_variant_for_other_subjects_is_unsupported_and_not_unknown(name):
    with pytest.raises(UnsupportedError, match="is a variant for"):
        fieldgen.generate(request_for("m127"), name, "P")


def test_every_released_form_keeps_its_name():
    fields = ("p192", "p256", "p25519", "goldilocks", "babybear", "m127", "secp256k1", "p521")
    requests = [request_for(name) for name in fields]
    listed = [prime.open_forms(each.field, each.machine, "tuned")[0] for each in requests]
    forms = [form for each in listed for form in each["mul"] + each["sqr"]]
    assert {form.arrangement for form in forms} >= {"doubled", "packed", "short-top"}
    assert {form.reduction.name for form in forms} >= set(RELEASED_REDUCTIONS.split())
    stagings = [form.name.rpartition("-")[2] for form in forms[0].stagings()]
    assert stagings == ["load0", "load1", "load2", "loadall"]


@pytest.mark.parametrize(
    ("subject", "variant", "names"),
    [
        ({"field": "m127"}, "pseudo-mersenne", f"{FIELD} half mul_small"),
        ({"field": "m127"}, "fixed-size", f"{FIELD} half set_modulus"),
        ({"field": "b47"}, "c", FIELD),
        ({"field": "oef-m31-6"}, "tuned", FIELD),
        ({"curve": "secp112r1"}, "affine", f"{FIELD} {X_ONLY} {LAW} {BASE}"),
        ({"curve": "secp112r1"}, "jacobian", f"{FIELD} {X_ONLY} {LAW} {BASE}"),
        ({"curve": "Curve25519"}, "ladder+comba+pseudo-mersenne", f"{FIELD} {X_ONLY} {BASE}"),
        ({"curve": "g2-128"}, "cantor", f"{FIELD} {X_ONLY} {LAW} cantor_add"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_header_has_the_documented_functions(subject, variant, names):
    code = fieldgen.generate(request_for(**subject), variant, "P")
    assert [name for name in names.split() if f" P_{name}(" not in code.text] == []
    assert code.module.functions.keys() >= set(names.split())


@pytest.mark.parametrize(
    ("family", "curve", "unknown"), [("tower", None, "tower"), ("prime", {"form": "huff"}, "huff")]
)
def test_an_unknown_family_or_form_is_refused(family, curve, unknown):
    field = {"name": "f", "family": family, "modulus": 7, "degree": 2, "constant": 3}
    machine = {"arch": "any", "word_bits": 64, "features": []}
    question = {"field": field, "curve": curve, "machine": machine, "variant": "tuned"}
    assert unknown in answer(question)["unsupported"]
