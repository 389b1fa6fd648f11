"""Generated code and the peers, through the harness's check."""

import subprocess

import pytest

import fieldbench
import fieldgen
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.subjects import Subject
from fieldbench.toolchain.compiler import Machine
from fieldbench.toolchain.generator import question
from fieldgen import spec
from fieldgen_support.prime import compile_c
from support import OWN_JACOBIANS, assert_all_ok, peers, vectors

OWN = OWN_JACOBIANS


def check(curve, impl, effort, **options):
    return fieldbench.check(curve=curve, impl=impl, config=OWN, effort=effort, **options)


def generate(name, variant, prefix="jac"):
    curve = Catalog(OWN).curve(name)
    portable = Machine("any", 32, (), portable=True)
    request = spec.request_of(question(Subject(curve.field, curve), portable, variant))
    return fieldgen.generate(request, variant, prefix)


@pytest.mark.parametrize(
    ("curve", "variant"),
    [
        ("tiny2", "affine+double-add"),
        ("tiny2", "projective+naf"),
        ("tiny2", "tuned-var"),
        ("tiny2", "cantor+lazy"),
        ("tiny3", "affine+wnaf4+lazy"),
        ("tiny3", "tuned-var"),
    ],
)
def test_all_pairs_of_a_tiny_jacobian(curve, variant):
    frame = check(curve, f"fieldgen/{variant}", 0.3)
    assert_all_ok(frame)
    order = len(Catalog(OWN).curve(curve).oracle.group.elements())
    assert order**2 <= 0.3 * 2**16
    assert frame.set_index("op").cases["padd"] > order**2


@pytest.mark.parametrize("curve", ["full-word", "two-words"])
def test_tuned_code_in_larger_fields(curve):
    assert_all_ok(check(curve, "fieldgen/tuned-var", 0.05))


@pytest.mark.parametrize("impl", ["ntl/cantor", "gmp/explicit"])
def test_the_peers_on_all_pairs(impl):
    peers.require(impl.partition("/")[0])
    assert_all_ok(check("tiny3", impl, 0.3))


def test_code_that_forgets_the_rare_cases_is_caught_in_a_large_field(tmp_path, capsys):
    text = generate("full-word", "affine+naf", "fg").source().text
    assert text.count("if (!fg_is_zero(&check))") == 2
    (tmp_path / "hasty.c").write_text(text.replace("if (!fg_is_zero(&check))", "if (1)"))
    frame = check("full-word", "user", 0.05, op="padd", with_=tmp_path / "hasty.c")
    assert list(frame.status) == ["wrong"]
    assert "weight 2, u (0x" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("curve", "variant", "error", "words"),
    [
        ("tiny2", "tuned", spec.UnsupportedError, "no constant-time code"),
        ("tiny2", "fixed-window", spec.UnsupportedError, "no constant-time code"),
        ("tiny2", "chudnovsky", spec.UnsupportedError, "not for genus 2"),
        ("tiny3", "weighted", spec.UnsupportedError, "not for genus 3"),
        ("tiny2", "affine+glv", spec.UnsupportedError, "glv is for elliptic curves"),
        ("tiny2", "affine+fused", spec.UnsupportedError, "fused needs"),
        ("P-192", "weighted+wnaf", spec.UnsupportedError, "for hyperelliptic curves"),
        ("tiny2", "cantor+affine", spec.UnknownVariantError, "the same choice"),
        ("tiny2", "wieghted", spec.UnknownVariantError, "weighted"),
    ],
)
def test_variants_that_cannot_serve(curve, variant, error, words):
    with pytest.raises(error, match=words):
        generate(curve, variant)


PROGRAM = """
#include <assert.h>
int main(void)
{
    uint8_t bytes[jac_DIVISOR_BYTES] = {%s}, k[jac_SCALAR_BYTES] = {%d};
    jac_affine p, q;
    assert(jac_affine_from_bytes(&p, bytes));
    jac_affine_mul(&q, &p, k);
    assert(jac_affine_is_infinity(&q) && !jac_affine_is_infinity(&p));
    assert(jac_affine_to_bytes(bytes, &p) == 2);
    bytes[4] += 7; /* not reduced */
    assert(!jac_affine_from_bytes(&q, bytes));
    bytes[4] -= 7;
    for (bytes[0] = 0; bytes[0] < 5; bytes[0]++)
        assert(jac_affine_from_bytes(&q, bytes) == (bytes[0] == 2));
    bytes[0] = 2;
    bytes[4] = (uint8_t)((bytes[4] + 1) %% 7); /* off the curve */
    return jac_affine_from_bytes(&q, bytes);
}
"""


@pytest.mark.parametrize(
    ("compiler", "variant"), [("gcc", "cantor"), ("clang", "affine+naf"), ("g++", "tuned-var")]
)
def test_the_header_compiles_cleanly_and_refuses_bad_divisors(tmp_path, compiler, variant):
    group = Catalog(OWN).curve("tiny2").oracle.group
    elements = group.elements()
    p = next(p for p in elements if len(p) == 4 and all(p))
    main = PROGRAM % (", ".join(map(str, group.encode(p))), len(elements))
    program = compile_c(tmp_path, generate("tiny2", variant).header() + main, compiler)
    assert subprocess.run([program], check=False).returncode == 0


@pytest.mark.sweep
def test_every_variant_on_the_known_orders_and_on_all_pairs():
    frame = fieldbench.check(vectors=vectors("jacobians.csv"), impl="all")
    ran = frame[frame.status != "unavailable"]
    assert_all_ok(ran)
    assert ran[ran.op == "pmul"].note.str.contains("10 of the cases are given vectors").all()
    assert ran.curve.nunique() == 17
