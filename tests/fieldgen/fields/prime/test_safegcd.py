"""The constant-time inversion takes as many division steps as its bound needs, and each rightly.

Random operands finish a tenth sooner than the bound, so they would not notice missing steps.
"""

import re
import subprocess

import pytest

from fieldbench.oracle.primes import is_prime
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
        p = next(n for n in range(2**bits - 1, 0, -2) if is_prime(n))
        header = generate(p, variant, f"f{bits}").header()
        least = -(-(9437 * bits + 1) // 4096)
        assert least <= int(re.search(r"(\d+) division steps", header)[1]) <= least + 1
        text += header.replace(_LAST_BATCH, "    zeta = b.zeta;\n" + _LAST_BATCH)
        text += _CHECK.replace("gf_", f"f{bits}_").replace("LEAST", str(least))
    wrong = " | ".join(f"!f{bits}_is_right() << {i}" for i, bits in enumerate(sizes))
    text += f"int main(void) {{ return {wrong}; }}\n"
    assert subprocess.run([compile_c(tmp_path, text)], check=False).returncode == 0
