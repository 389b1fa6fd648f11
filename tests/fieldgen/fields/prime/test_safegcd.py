"""The constant-time inversion takes as many division steps as its bound needs, and each rightly.

Random operands finish a tenth sooner than the bound, so they would not notice missing steps.
"""

import re
import subprocess

import pytest

from fieldbench.oracle.primes import odd_prime_below
from fieldgen_support.prime import compile_c, generate

# With g = 0 every step adds 1 to delta, so the last zeta counts the steps.
_LAST_BATCH = "    /* The last batch needs only the row of d"
_CHECK = """
static int gf_is_right(void) {
    gf_fe a, r, one;
    gf_set_one(&one);
    gf_set_zero(&a);
    gf_inv(&r, &a);
    int right = gf_is_zero(&r) && -1 - zeta >= LEAST && -1 - zeta <= LEAST + 1;
    for (int i = 0; i < 500; i++) {
        gf_sqr(&a, &a);
        gf_add(&a, &a, &one);
        gf_inv(&r, &a);
        gf_mul(&r, &r, &a);
        right &= gf_equal(&r, &one) | gf_is_zero(&a);
    }
    return right;
}
"""

# Starting afresh in a late batch gives what only the slowest operands do: a g that is not yet 0.
_FIRST_RUN = "        b.t = identity,"
_RESTART = "if (batch == restart) gf_to_limbs(f, gf_modulus), gf_to_limbs(g, a->w), b.zeta = -1;\n"
_RESULT = "    gf_apply_row(f, (u ^ negative)"
_RECORD = "digest = ((digest * 31 + b.t.u) * 31 + b.t.v) * 31 + negative;\n"
_DIGEST = """
static unsigned long long gf_digest(void) {
    gf_fe a, r, one;
    gf_set_one(&one);
    a = one, digest = 0;
    for (int i = 0; i < 500; i++) {
        gf_sqr(&a, &a);
        gf_add(&a, &a, &one);
        restart = i % 12;
        gf_inv(&r, &a);
    }
    return digest;
}
"""


# The last batch has one, two or three runs. In 130 bits it is whole, and in 129 two steps short.
@pytest.mark.parametrize(
    ("variant", "sizes"),
    [
        ("safegcd", [7, 79, 87, 129, 130, 255]),
        ("safegcd+c", [87, 129, 130]),
        ("safegcd+c+w32", [33, 35, 36, 68, 70]),
    ],
)
def test_the_steps_meet_the_proved_bound(variant, sizes, tmp_path):
    text = "static long long zeta;\n"
    for bits in sizes:
        header = generate(odd_prime_below(2**bits), variant, f"f{bits}").header()
        least = -(-(9437 * bits + 1) // 4096)
        assert least <= int(re.search(r"(\d+) division steps", header)[1]) <= least + 1
        text += header.replace(_LAST_BATCH, "    zeta = b.zeta;\n" + _LAST_BATCH)
        text += _CHECK.replace("gf_", f"f{bits}_").replace("LEAST", str(least))
    wrong = " | ".join(f"!f{bits}_is_right() << {i}" for i, bits in enumerate(sizes))
    text += f"int main(void) {{ return {wrong}; }}\n"
    assert subprocess.run([compile_c(tmp_path, text)], check=False).returncode == 0


@pytest.mark.parametrize(
    ("variant", "bits"), [("safegcd", 129), ("safegcd", 130), ("safegcd+c+w32", 70)]
)
def test_the_limbs_that_are_dropped_change_no_later_step(variant, bits, tmp_path):
    text = "static int restart;\nstatic unsigned long long digest;\n"
    for prefix in ("dropping", "whole"):
        header = generate(odd_prime_below(2**bits), variant, prefix).header()
        for place, added in ((_FIRST_RUN, _RESTART), (_RESULT, _RECORD)):
            place, added = place.replace("gf_", f"{prefix}_"), added.replace("gf_", f"{prefix}_")
            assert header.count(place) == 1
            header = header.replace(place, added + place)
        if prefix == "whole":
            header, count = re.subn(r"needed = \d+", "needed = 1000", header)
            assert count == 1
        text += header + _DIGEST.replace("gf_", f"{prefix}_")
    text += "int main(void) { return dropping_digest() != whole_digest(); }\n"
    assert subprocess.run([compile_c(tmp_path, text)], check=False).returncode == 0
