"""P_self_test, which also shows that headers work under -masm=intel."""

import re
import subprocess

import pytest

from fieldgen_support.shipped import ADX, DISPATCH, build, header, sweep

MAIN = '#include "ec.h"\nint main(void) { return ec_self_test() ? 0 : 3; }\n'
FIELDS = ("3", "p521", "b163", "x^8+x^4+x^3+x+1", "GF(2^31-1)[z]/(z^6-7)", "bls12-381-fp2")
CURVES = (
    "P-256 P-521 secp256k1 BLS12-381 BLS12-381-G2 Curve25519 Curve448 Ed25519 Ed448 FourQ K-163"
)
CURVES += " B-233 curve2251 surf127eps surf2113 gaudry-schost-kummer"


def passes(folder, text, command="gcc -O0"):
    status = subprocess.run([build(folder, text, MAIN, command)]).returncode
    assert status in (0, 3)
    return status == 0


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    ("subject", "target"),
    [
        ({"curve": "secp128r1"}, ADX),
        *(sweep({"field": name}, ADX) for name in FIELDS),
        *(sweep({"curve": name}, DISPATCH) for name in CURVES.split()),
    ],
    ids=str,
)
def test_it_passes_in_intel_syntax(subject, target, compiler, tmp_path):
    assert passes(tmp_path, header(target, **subject), f"{compiler} -O0 -masm=intel -Wpedantic")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("name", [sweep(name) for name in ("P-256", "P-521", "Ed25519")])
def test_both_syntaxes_give_the_same_machine_code(name, compiler, tmp_path):
    def instructions(syntax):
        program = build(tmp_path, header(ADX, curve=name), MAIN, f"{compiler} -O1 -masm={syntax}")
        return subprocess.check_output(["objdump", "-d", program])

    assert instructions("att") == instructions("intel")


@pytest.mark.parametrize(
    ("subject", "variant"),
    [
        ({"field": "GF(2^31-1)[z]/(z^6-7)"}, "tuned"),
        ({"field": "p192"}, "fixed-size"),
        ({"curve": "g2-128"}, "tuned-var"),
        sweep({"field": "p256"}, "tuned-lanes"),
        sweep({"curve": "Curve25519"}, "tuned-var"),
        sweep({"curve": "K-163"}, "wtnaf"),
    ],
    ids=str,
)
def test_it_passes_for_other_families_and_variants(subject, variant, tmp_path):
    assert passes(tmp_path, header("portable32", variant, **subject))


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (r'(?s)(void ec_mul\(.*?)"adc ', r'\1"add '),
        (r'(?s)(void ec_sub\(.*?)"sbb ', r'\1"sub '),
        (r'(?s)(void ec_point_double\(.*?)"sbb ', r'\1"adc '),
        (r"ec_affine_neg_if\(r, r, \(int\)\(negative \^ flip\)\)", "(void)negative, (void)flip"),
    ],
    ids=["mul", "sub", "doubling", "lookup"],
)
def test_it_fails_on_a_broken_header(right, wrong, tmp_path):
    broken, count = re.subn(right, wrong, header(ADX, curve="P-192"), count=1)
    assert count == 1 and not passes(tmp_path, broken)
