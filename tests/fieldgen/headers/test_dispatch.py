"""--target x86-64-dispatch, on emulated CPUs of each generation."""

import re
import signal
import subprocess

import pytest

from fieldgen_support.prime import need
from fieldgen_support.shipped import ADX, DISPATCH, build, header, sweep
from support import ROOT, bench

# The arrays are longer than a block, since a tier with shorter elements repacks them.
PROGRAM = """
#include "ec.h"
#include <stdio.h>
int main(void) {
    static ec_fe a[70], inverse[70];
    ec_fe sum, product, dot;
    uint8_t bytes[ec_BYTES] = {0};
    ec_set_zero(&sum);
    for (int i = 0; i < 70; i++) {
        bytes[ec_BYTES - 1] = (uint8_t)(i + 1);
        ec_from_bytes(&a[i], bytes);
        ec_inv(&inverse[i], &a[i]);
        ec_mul(&product, &a[i], &a[i]);
        ec_add(&sum, &sum, &product);
    }
    ec_dot(&dot, a, a, 70);
    int ok = ec_self_test() && ec_equal(&dot, &sum);
    ec_inv_batch(a, a, 70);
    for (int i = 0; i < 70; i++)
        ok &= ec_equal(&a[i], &inverse[i]);
#ifdef CURVE
    static ec_point points[70];
    static ec_affine all[70];
    ec_affine g, one;
    ec_affine_set_base(&g);
    ec_point_from_affine(&points[0], &g);
    for (int i = 1; i < 70; i++)
        ec_point_add_affine(&points[i], &points[i - 1], &g);
    ec_points_to_affine(all, points, 70);
    for (int i = 0; i < 70; i++) {
        ec_point_to_affine(&one, &points[i]);
        ok &= ec_self_test_same(&one, &all[i]);
    }
#endif
    const int tier = ec_tier();
    printf("%s", tier == ec_TIER_ADX ? "adx" : tier == ec_TIER_BASELINE ? "baseline" : "clmul");
    return !ok;
}
"""
# The tier in a binary field. Without xsave the system cannot save the AVX registers.
CPUS = {
    "Opteron_G1": "baseline",
    "Nehalem": "baseline",
    "Westmere": "clmul",
    "Haswell": "clmul",
    "Broadwell": "adx",
    "Broadwell,-xsave": "clmul",
    "Broadwell,-bmi2": "clmul",
}


def emulated(program, cpu):
    need("qemu-x86_64")
    return subprocess.run(["qemu-x86_64", "-cpu", cpu, program], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("subject", "command"),
    [
        ({"curve": "secp112r1"}, "clang -O0 -DCURVE"),
        ({"curve": "sect131r1"}, "g++ -O0 -DCURVE"),
        *(
            sweep(subject, f"{compiler} -O2 {flag}")
            for compiler in ("gcc", "clang++")
            for subject, flag in [
                *(({"curve": name}, "-DCURVE") for name in ("P-256", "K-163", "Ed25519")),
                *(({"curve": name}, "") for name in ("Curve25519", "gaudry-schost-kummer")),
                *(({"field": name}, "") for name in ("GF(2^31-1)[z]/(z^6-7)", "bn254-fp2")),
            ]
        ),
    ],
    ids=str,
)
def test_each_cpu_gets_its_tier_and_right_answers(subject, command, tmp_path):
    text = header(DISPATCH, **subject)
    assert "Compile with" not in text
    program = build(tmp_path, text, PROGRAM, command)
    for cpu, tier in CPUS.items():
        expected = "baseline" if tier == "clmul" and "TIER_CLMUL" not in text else tier
        done = emulated(program, cpu)
        assert (done.returncode, done.stdout) == (0, expected), cpu


def test_the_emulator_does_stop_a_header_without_dispatch(tmp_path):
    main = '#include "ec.h"\nint main(void) { return !ec_self_test(); }'
    program = build(tmp_path, header(ADX, field="m127"), main)
    assert emulated(program, "Nehalem").returncode == -signal.SIGILL


def test_a_variant_that_a_tier_cannot_run_is_refused():
    done = bench("gen", "--field", "m127", "--impl", "asm", "--target", DISPATCH)
    assert done.returncode == 2 and "the baseline tier" in done.stderr


@pytest.mark.sweep
def test_the_manuals_key_exchange(tmp_path):
    example = (ROOT / "docs" / "shipping.md").read_text().split("```c\n")[1].partition("```")[0]
    main = """int main(void) {
        uint8_t k[32] = {7}, g[65], x[32], zero[32] = {0};
        ec_affine point;
        ec_affine_set_base(&point);
        const size_t size = ec_affine_to_sec1(g, &point, 1);
        return !ecdh(x, k, g, size) || ecdh(x, zero, g, size) || ecdh(x, k, g, size - 1);
    }"""
    text = example.replace("p256", "ec") + main
    subprocess.run([build(tmp_path, header(DISPATCH, curve="P-256"), text)], check=True)


@pytest.mark.parametrize(
    ("subject", "names"),
    [
        ({"field": "GF(2^31-1)[z]/(z^2+1)"}, "BYTES DEGREE"),
        ({"curve": "secp112r1"}, "BYTES SCALAR_BITS SCALAR_BYTES WIPES_STACK"),
        ({"curve": "surf2113"}, "BYTES POINT_BYTES SCALAR_BITS SCALAR_BYTES WIPES_STACK"),
        (
            {"curve": "g2-128", "variant": "tuned-var"},
            "BYTES DIVISOR_BYTES GENUS SCALAR_BITS SCALAR_BYTES",
        ),
    ],
    ids=str,
)
def test_the_public_constants_are_those_of_the_first_tier(subject, names):
    defined = re.findall(r"#define ec_(\w+) ec_adx_\1\n", header(DISPATCH, **subject))
    assert sorted(defined) == names.split()
