"""Generated headers as a user meets them: any compiler, any flags, several in one program."""

import subprocess

import pytest

from fieldgen_support.prime import (
    PRIMES,
    WARNINGS,
    Exercise,
    boundary_primes,
    generate,
    need,
    run_together,
)

SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
LOOPED = boundary_primes(577)[1]  # at 32 bits


def exercises(*choices, **options):
    return [Exercise(p, variant, f"f{i}", **options) for i, (p, variant) in enumerate(choices)]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    "flags",
    ["-O0 -fPIC -fsanitize=address", "-O1 -fno-omit-frame-pointer", "-O3 -fPIC -std=c11 -pedantic"],
)
def test_the_most_register_hungry_code_under_any_flags(compiler, flags, tmp_path):
    run_together(tmp_path, exercises((PRIMES["p521"], "tuned")), compiler, flags.split())


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_two_headers_in_one_cxx_program(compiler, tmp_path):
    both = exercises((PRIMES["p224"], "tuned-var"), (PRIMES["p25519"], "float+kaliski+c"))
    run_together(tmp_path, both, compiler, ["-O0", "-std=c++11", "-pedantic"])


def test_under_sanitizers(tmp_path):
    chosen = exercises(
        (PRIMES["p224"], "tuned+c"),
        (PRIMES["m127"], "tuned-var+c+w32"),
        (PRIMES["m127"], "float+barrett+kaliski+c"),
        (2**62 - 57, "tuned-var+c"),
        (65537, "half-double+euclid"),
        (3, "fixed-size+binary+c"),
        (LOOPED, "tuned+c+w32"),
        cases=30,
    )
    run_together(tmp_path, chosen, flags=["-O0", *SANITIZERS])


@pytest.mark.parametrize(
    "variant", ["fixed-size", "fixed-size+comba+kaliski+w32", "fixed-size+bingcd"]
)
def test_fixed_size_code_takes_another_prime_at_run_time(variant, tmp_path):
    others = [PRIMES["p25519"], PRIMES["p224"], 97]
    chosen = [Exercise(PRIMES["p256"], variant, f"f{i}", switch_to=p) for i, p in enumerate(others)]
    run_together(tmp_path, chosen, flags=["-O0"])


def test_loops(tmp_path):
    chosen = exercises(
        (2**607 - 1, "tuned+w32"), (LOOPED, "fixed-size+w32"), (2**1279 - 1, "montgomery")
    )
    run_together(tmp_path, chosen, flags=["-O0"])


def compiles(*codes):
    need("gcc")
    command = ["gcc", *WARNINGS, "-fsyntax-only", "-x", "c", "-"]
    text = "".join(code.header() for code in codes).encode()
    return subprocess.run(command, input=text, capture_output=True, check=False).returncode == 0


def test_a_header_may_come_twice_but_two_fields_cannot_share_a_prefix():
    assert compiles(generate(101), generate(101))
    assert not compiles(generate(101), generate(103))
