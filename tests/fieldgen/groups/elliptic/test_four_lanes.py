"""The ladder of a Montgomery curve in four lanes: its step, its portable C and its intrinsics."""

import shutil
import subprocess
from dataclasses import replace
from itertools import count
from pathlib import Path
from random import Random

import pytest

import fieldbench
import fieldgen
from fieldbench.oracle.curves import PrimeCurve
from fieldbench.oracle.prime_field import PrimeField
from fieldbench.oracle.primes import is_prime
from fieldbench.toolchain import host
from fieldgen import spec, tuning
from fieldgen.groups.elliptic.four_lanes import BITS, ladder
from fieldgen.ir.lane.interpret import run
from fieldgen_support.requests import request_for
from fieldgen_support.shipped import header_for, sweep
from support import assert_all_ok, vectors

STAND_INS = Path(__file__).with_name("ifma_stand_ins.h")
IFMA = frozenset(("avx512f", "avx512vl", "avx512ifma"))
NAMED, IN_C = "tuned+four-lanes", "tuned+four-lanes+c"
VARIANTS = [IN_C, NAMED]
PRIMES = {
    "2^89-1": 2**89 - 1,
    "2^128-16733": 2**128 - 16733,
    "2^192-2^64-1": 2**192 - 2**64 - 1,
    "2^251-9": 2**251 - 9,
    "2^255-19": 2**255 - 19,
    "2^256-189": 2**256 - 189,
    "2^448-2^224-1": 2**448 - 2**224 - 1,
    "2^521-1": 2**521 - 1,
}


def with_ifma(curve="Curve25519", **changes):
    request = request_for(curve=curve)
    machine = replace(request.machine, features=request.machine.features | IFMA, **changes)
    return replace(request, machine=machine)


def assert_steps_are_right(p, a, rounds):
    """Holds the step to Montgomery's formulas, on limbs that are mostly at their bounds."""
    lanes, rng = ladder(p, a, ()), Random(p + a)
    radix, limit = lanes.radix, lanes.radix.limit

    def elements(limbs):
        return [sum(row[at] << i * radix.bits for i, row in enumerate(limbs)) for at in range(4)]

    def points(limbs):
        plus0, minus0, plus1, minus1 = elements(limbs)
        return (plus0 + minus0, plus0 - minus0), (plus1 + minus1, plus1 - minus1)

    for turn in range(rounds):
        choices = (limit,) if turn < 2 else (0, limit, limit, *rng.choices(range(limit), k=turn))
        s, difference = ([rng.choices(choices, k=4) for _ in range(radix.count)] for _ in "sd")
        swap = turn % 2
        r = run(lanes.step, {"s": s, "difference": difference, "swap": [[swap] * 4]})["r"]
        (x0, z0), (x1, z1) = points(s)
        (x, z), (z_d, x_d) = points(s)[swap], elements(difference)[2:]
        double = (x * x - z * z) ** 2, 4 * x * z * (x * x + a * x * z + z * z)
        total = z_d * (x0 * x1 - z0 * z1) ** 2, x_d * (x0 * z1 - z0 * x1) ** 2
        # The formulas scale a point by powers of two, which are undone here.
        assert [4 * each % p for each in points(r)[0]] == [each % p for each in double]
        assert [2 * each % p for each in points(r)[1]] == [each % p for each in total]
        assert max(map(max, r)) <= limit


@pytest.mark.parametrize("name", PRIMES)
def test_a_step_on_any_limbs_within_its_bounds(name):
    p = PRIMES[name]
    for a in (6, 486662, p // 3):
        assert_steps_are_right(p, a, 6)


def test_a_constant_on_either_side_of_one_limb():
    for a24 in (2**51 - 1, 2**51):
        assert_steps_are_right(PRIMES["2^255-19"], 4 * a24 - 2, 4)


@pytest.mark.sweep
def test_a_step_at_every_length():
    """The formulas hold modulo any odd number."""
    for bits in BITS:
        assert_steps_are_right(2**bits - 1023, (6, 3**40)[bits % 2], 4)


def checked(variant, **options):
    if variant == NAMED and not host.features() >= IFMA:
        pytest.skip("needs a CPU with AVX-512 IFMA")
    frame = fieldbench.check(impl=f"fieldgen/{variant}", **options)
    assert_all_ok(frame)
    return frame


def supersingular_curve(folder, bits, a):
    """Returns a config with the curve `own`. With a = 0 or 6 it has p + 1 points."""
    p = next(p for p in count(2**bits - 5, -8) if is_prime(p) and is_prime((p + 1) // 4))
    group = PrimeCurve(PrimeField(p), 1, a, 1, 0)
    x, y = group.multiple(4, next(filter(None, map(group.lift, count(2)))))
    numbers = {"field": p, "a": a, "b": 1, "gx": x, "gy": y, "order": (p + 1) // 4}
    lines = ["format = 1", "[curves.own]", 'form = "montgomery"', "cofactor = 4"]
    lines += (f'{key} = "{number}"' for key, number in numbers.items())
    (folder / "own.toml").write_text("\n".join(lines))
    return folder / "own.toml"


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize(
    ("bits", "a"), [(96, 6), sweep(80, 0), sweep(128, 0), sweep(192, 6), sweep(256, 0)]
)
def test_a_users_curve_passes_the_check(bits, a, variant, tmp_path):
    config = supersingular_curve(tmp_path, bits, a)
    checked(variant, curve="own", config=config, op="pmul", effort=0.05)


@pytest.mark.sweep
@pytest.mark.parametrize(
    "variant",
    [
        "four-lanes+c",
        "tuned-var+four-lanes+c+barrett",
        *(f"{IN_C}+{token}" for token in ("montgomery", "rolled", "fixed-size")),
    ],
)
def test_any_field_variant_sits_under_the_lanes(variant, tmp_path):
    config = supersingular_curve(tmp_path, 96, 6)
    checked(variant, curve="own", config=config, op="pmul,pmul-base", effort=0.05)


@pytest.mark.sweep
@pytest.mark.parametrize("variant", VARIANTS)
def test_curve25519_passes_the_check_and_the_leak_test(variant):
    frame = checked(variant, curve="Curve25519", op="pmul", effort=0.1, constant_time=True)
    assert list(frame.leak_test) == ["passed"]


@pytest.mark.sweep
@pytest.mark.parametrize("variant", VARIANTS)
def test_curve448_passes_the_check(variant):
    checked(variant, curve="Curve448", op="pmul", effort=0.05)


@pytest.mark.sweep
@pytest.mark.parametrize("variant", VARIANTS)
def test_the_public_vectors(variant):
    checked(variant, curve="Curve25519", op="pmul", vectors=vectors("scalar-mul.csv"), effort=0.02)


@pytest.mark.sweep
@pytest.mark.parametrize("curve", ["Curve25519", "Curve448"])
def test_the_intrinsics_pass_the_check_on_stand_ins(curve, tmp_path):
    if not host.features() >= {"adx", "bmi2", "avx2"}:
        pytest.skip("needs a CPU with ADX, BMI2 and AVX2")
    source = fieldgen.source(with_ifma(curve), NAMED).text
    (tmp_path / "lanes.c").write_text(STAND_INS.read_text() + source)
    options = {"with_": tmp_path / "lanes.c", "impl": "user", "cflags": "-mavx2"}
    assert_all_ok(fieldbench.check(curve=curve, op="pmul", effort=0.05, **options))


@pytest.mark.parametrize(
    ("curve", "command"),
    [
        ("Curve25519", "gcc -std=c11 -fsyntax-only"),
        *(
            sweep(curve, f"{command} -O2 -c")
            for curve in ("Curve25519", "Curve448")
            for command in ("gcc -std=c11", "clang -std=c11", "g++ -xc++")
        ),
    ],
)
def test_the_header_says_what_it_needs_and_compiles_with_that(curve, command, tmp_path):
    if host.architecture() != "x86_64" or not shutil.which(command.split()[0]):
        pytest.skip("needs that compiler, for x86-64")
    text = header_for(with_ifma(curve), NAMED)
    first_comment = text.partition("*/")[0]
    assert "needs a CPU with AVX-512 IFMA" in first_comment and "never run" in first_comment
    flags = first_comment.partition("Compile with:")[2].splitlines()[0].split()
    use = "void use(ec_affine *p, const uint8_t *k) { ec_affine_mul(p, p, k); }\n"
    (tmp_path / "use.c").write_text(text + use)
    arguments = [*command.split(), *flags, "-Wall", "-Wextra", "-Werror", "use.c"]
    subprocess.run(arguments, cwd=tmp_path, check=True)


def test_only_the_token_brings_in_ifma():
    request = with_ifma()
    assert "-mavx512ifma" not in fieldgen.source(request, "tuned").cflags
    assert "-mavx512ifma" not in fieldgen.source(request, IN_C).cflags


def test_the_warning_outlasts_lanes_for_batches():
    code = fieldgen.generate(with_ifma(), "tuned-lanes+lanes-avx2+four-lanes", "P")
    assert "never run" in code.module.caveat


def test_it_is_a_candidate_of_tuning_where_the_cpu_has_ifma():
    assert tuning.tune(with_ifma(), "tuned", lambda contest: contest.variants[-1]) == NAMED


def test_tuning_does_not_take_y_from_a_variant_that_has_it():
    winner = tuning.tune(with_ifma(), "jacobian", lambda contest: contest.variants[-1])
    assert "four-lanes" not in winner


@pytest.mark.parametrize(
    ("make_request", "variant", "reason"),
    [
        (lambda: request_for(curve="Curve25519"), NAMED, "AVX-512 IFMA, or the token c"),
        (lambda: with_ifma(portable=True), NAMED, "AVX-512 IFMA, or the token c"),
        (with_ifma, f"{IN_C}+w32", "64-bit words"),
        (with_ifma, f"{NAMED}+wnaf", "the ladder on a Montgomery curve"),
        (lambda: with_ifma("secp112r1"), NAMED, "the ladder on a Montgomery curve"),
        (lambda: with_ifma("K-163"), NAMED, "the ladder on a Montgomery curve"),
    ],
)
def test_a_refusal_names_its_cause(make_request, variant, reason):
    with pytest.raises(spec.UnsupportedError, match=reason):
        fieldgen.generate(make_request(), variant, "P")


@pytest.mark.parametrize("p", [2**61 - 1, 2**224 - 2**96 + 1, 2**256 - 2**32 - 977, 2**1279 - 1])
def test_a_prime_of_another_form_or_length_has_no_ladder(p):
    assert ladder(p, 6, ()) is None
