"""Stein's inversion is right for the operands that take the most and the fewest steps."""

import subprocess

import pytest

from fieldgen_support.prime import PRIMES, X86_64, compile_c, generate

# The operands are the least and greatest residues as they are held, and those near a power of two.
_CHECK = """
static int gf_inverts(gf_word held) {
    gf_fe a = {{held % gf_modulus[0]}}, r, one;
    gf_set_one(&one);
    gf_inv(&r, &a);
    if (r.w[0] >= gf_modulus[0] || gf_is_zero(&a))
        return gf_is_zero(&r);
    gf_mul(&r, &r, &a);
    return gf_equal(&r, &one);
}
static int gf_is_right(void) {
    int right = 1;
    for (gf_word i = 0; i < 600; i++)
        right &= gf_inverts(i) & gf_inverts(gf_modulus[0] - i);
    for (unsigned k = 0; k < 8 * sizeof(gf_word); k++)
        for (gf_word i = 0; i < 7; i++) {
            const gf_word near = ((gf_word)1 << k) + i - 3;
            right &= gf_inverts(near) & gf_inverts(gf_modulus[0] - near);
        }
    return right;
}
"""


@pytest.mark.parametrize(
    ("variant", "primes"),
    [
        ("stein", [3, 127, 257, 2**61 - 1, 2**63 + 29, 2**64 - 59, PRIMES["goldilocks"]]),
        ("stein+c", [3, 2**61 - 1, 2**64 - 59]),
        ("stein+c+w32", [2**31 - 1, 2**32 - 5]),
    ],
)
def test_the_extreme_operands(variant, primes, tmp_path):
    names = [f"f{i}" for i in range(len(primes))]
    headers = [generate(p, variant, name).header() for p, name in zip(primes, names, strict=True)]
    checks = [_CHECK.replace("gf_", f"{name}_") for name in names]
    wrong = " | ".join(f"!{name}_is_right() << {i}" for i, name in enumerate(names))
    text = "\n".join([*headers, *checks, f"int main(void) {{ return {wrong}; }}\n"])
    assert subprocess.run([compile_c(tmp_path, text)], check=False).returncode == 0


@pytest.mark.parametrize(
    ("p", "variant", "expected"),
    [
        (2**61 - 1, "tuned", "Stein"),
        (2**61 - 1, "tuned-var", "Stein"),
        (2**61 - 1, "tuned+c", "Bernstein"),
        (2**61 - 1, "fixed-size", "Bernstein"),
        (2**89 - 1, "tuned", "Bernstein"),
    ],
)
def test_it_is_the_default_only_in_assembly_for_one_word(p, variant, expected):
    assert f"Inversion: {expected}" in generate(p, variant, machine=X86_64).header()
