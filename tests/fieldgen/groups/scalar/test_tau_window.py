"""The regular τ-adic window has enough digits, a right table, and right results."""

import subprocess
from dataclasses import replace
from itertools import product
from random import Random

import pytest

import fieldbench
import fieldgen
from fieldgen import spec
from fieldgen.groups import elliptic
from fieldgen.groups.scalar.koblitz import TAU, TauAdic
from fieldgen.groups.scalar.tau_window import TauWindow
from fieldgen_support.binary import CARRYLESS, binary, runs_on, x86
from fieldgen_support.prime import HOST, compile_c
from fieldgen_support.requests import request_for
from support import assert_all_ok

sweep = pytest.mark.sweep
PLANS = [TauWindow(TauAdic(mu, 163, width + 1), 2**160) for mu in (1, -1) for width in range(3, 9)]


def name_of(plan):
    return f"mu={plan.tau.mu} w={plan.width}"


@pytest.mark.parametrize("plan", PLANS, ids=name_of)
def test_the_steps_make_the_table(plan):
    tau, slots = plan.tau, {0: (1, 0)}
    for to, source, sign, maps, unit in plan.table_steps:
        c, d = tau.times(slots[source], tau.power(TAU, maps))
        slots[to] = (sign * c + unit, sign * d)
        assert maps > 0
    assert [slots[i] for i in range(len(tau.digits))] == tau.digits


@pytest.mark.parametrize("lanes", [1, 2])
@pytest.mark.parametrize("plan", PLANS, ids=name_of)
def test_the_longest_scalars_end_in_a_digit(plan, lanes):
    plan = replace(plan, lanes=lanes)
    tau, width, rng = plan.tau, plan.width, Random(1)
    signed = [*((-c, -d) for c, d in reversed(tau.digits)), *tau.digits]
    for _ in range(40):
        weights = [rng.choice((-129, 129, rng.randrange(-129, 130))) for _ in range(2)]
        c, d = (
            (u * weights[0] + v * weights[1]) // 256
            for u, v in zip(*tau.lattice.basis, strict=True)
        )
        if c % 2 == 0:
            c, d = c + plan.odd_zero[0], d + plan.odd_zero[1]
        for _ in range(plan.digits - 1):
            digit = signed[(c + d * tau.tau_as_integer) % (2 << width) // 2]
            c, d = (
                n >> width for n in tau.times((c - digit[0], d - digit[1]), plan.conjugate_power)
            )
        assert (c, d) in signed


@pytest.mark.parametrize("mu", [1, -1])
@pytest.mark.parametrize("order", [300, 1000, 3000, 10000])
def test_a_string_of_ordinary_digits_has_a_norm_below_the_order(mu, order):
    plan = TauWindow(TauAdic(mu, 163, 4), order)
    tau, base = plan.tau, plan.tau.power(TAU, plan.width)
    signed = [*tau.digits, *((-c, -d) for c, d in tau.digits)]
    strings = {(0, 0)}
    for _ in range(plan.ordinary_digits):
        shifted = (tau.times(each, base) for each in strings)
        strings = {(c + e, d + f) for (c, d), (e, f) in product(shifted, signed)}
        assert all(0 < tau.norm(each) < order for each in strings)
    assert max(map(tau.norm, strings)) > order // 16


def generated(variant, wide=True):
    features = CARRYLESS | ({"avx2", "vpclmulqdq"} if wide else {"avx2"})
    request = replace(request_for(curve="K-163"), machine=x86(features))
    return fieldgen.generate(request, variant, "ec")


@pytest.mark.parametrize(
    ("variant", "wide", "method", "in_lanes"),
    [
        ("tuned", False, "window of 4", False),
        ("tuned", True, "window of 3", True),
        ("tuned-var", False, "tau-adic NAF", False),
        ("tuned-var", True, "window of 3", True),
        ("tuned-var+pclmul", True, "tau-adic NAF", False),
        ("tuned+generic-a", True, "window of 4", False),
        ("tuned-lanes", False, "window of 4", False),
    ],
)
def test_a_wide_multiplier_sums_in_lanes(variant, wide, method, in_lanes):
    code = generated(variant, wide)
    assert any(method in line for line in code.summary)
    assert ("tau_step" in code.module.functions) == in_lanes


@pytest.mark.parametrize(
    ("tokens", "width"), [("", 4), pytest.param("+tau-window5", 5, marks=sweep)]
)
def test_a_batch_has_a_window_of_its_own_beside_that_of_tuned(tokens, width):
    code = generated(f"tuned-lanes{tokens}")
    single = generated(f"tuned{tokens}").module.functions["tau_step"]
    assert code.module.functions["tau_step"].summary == single.summary
    assert f"tau^{width} p + q" in code.module.functions["lanes_step"].summary


def test_an_unknown_token_gets_the_help_for_curves():
    with pytest.raises(spec.UnknownVariantError, match="For curves"):
        generated("tuned-var+nonsense")


@pytest.mark.parametrize(
    ("token", "reason"), [("comba", "is for prime fields"), ("pmull", "needs a CPU with")]
)
def test_no_method_is_chosen_over_a_field_that_is_refused(token, reason):
    request = replace(request_for(curve="K-163"), machine=x86(CARRYLESS))
    with pytest.raises(spec.UnsupportedError, match=f"{token} {reason}"):
        elliptic.choose(request, f"tuned-var+{token}")


# The points are G and G + (0, 1), which is outside the subgroup.
_EVERY_SCALAR = """
#ifdef ec_LANES
/* Each lane in turn takes p. The others take (0, 1), of order 2, with an odd scalar. */
static void multiply(ec_affine *r, const ec_affine *p, const uint8_t k[3]) {
    ec_affine given[ec_LANES], got[ec_LANES];
    uint8_t scalars[ec_LANES][3];
    memset(given, 0, sizeof given);
    memset(scalars, 1, sizeof scalars);
    for (int lane = 0; lane < ec_LANES; lane++)
        ec_set_one(&given[lane].y);
    const int own = k[2] / 4 % ec_LANES, other = (own + 1) % ec_LANES;
    given[own] = *p;
    memcpy(scalars[own], k, 3);
    ec_affine_mul_batch(got, given, (const uint8_t *)scalars, ec_LANES);
    if (memcmp(&got[other], &given[other], sizeof *got))
        __builtin_trap();
    *r = got[own];
}
#else
#define multiply ec_affine_mul
#endif

int main(void) {
    ec_affine p, outside, got, expected;
    ec_point sum;
    ec_affine_set_base(&p);
    ec_set_zero(&outside.x);
    ec_set_one(&outside.y);
    ec_point_from_affine(&sum, &p);
    ec_point_add_affine(&sum, &sum, &outside);
    ec_point_to_affine(&outside, &sum);
    for (int i = 0; i < 2; i++, p = outside) {
        ec_point_set_infinity(&sum);
        for (long k = 0; k < 1 << 17; k++) {
            const uint8_t bytes[] = {(uint8_t)(k >> 16), (uint8_t)(k >> 8), (uint8_t)k};
            multiply(&got, &p, bytes);
            ec_point_to_affine(&expected, &sum);
            if (!ec_equal(&got.x, &expected.x) || !ec_equal(&got.y, &expected.y))
                return 1;
            ec_point_add_affine(&sum, &sum, &p);
        }
    }
    return 0;
}
"""


@sweep
@pytest.mark.parametrize(
    ("base", "token", "width"),
    [
        ("tuned", "pclmul", 4),
        ("tuned", "vpclmul", 4),
        ("tuned-var", "vpclmul", 4),
        ("tuned-lanes", "vpclmul", 4),
        ("tuned-lanes", "vpclmul", 3),
    ],
)
def test_every_scalar_of_a_small_curve(base, token, width, tmp_path):
    """A few of them make an addition a doubling, which no drawn scalar does on a large curve."""
    if not runs_on(HOST, token):
        pytest.skip(f"this CPU cannot run {token}")
    curve = spec.Curve("test", "binary", 1, 1, 44289, 91513, 65587, 2, 17)
    request = spec.Request(binary(0x20009), curve, HOST)
    code = fieldgen.generate(request, f"{base}+{token}+tau-window{width}", "ec")
    step = "lanes_step" if base == "tuned-lanes" else "tau_step"
    assert (step in code.module.functions) == (token == "vpclmul")
    program = compile_c(tmp_path, code.header() + _EVERY_SCALAR, flags=("-O1", "-march=native"))
    assert subprocess.run([program], check=False).returncode == 0


@pytest.mark.parametrize("coordinates", ["affine", "affine-div"])
def test_tuned_keeps_the_ladder_in_affine_coordinates(coordinates):
    code = fieldgen.generate(request_for(curve="K-163"), f"tuned+{coordinates}", "ec")
    assert any("by a ladder on x" in line for line in code.summary)


@sweep
@pytest.mark.parametrize("curve", ["K-163", "K-233"])
@pytest.mark.parametrize(
    "tokens",
    ["tau-window3", "tau-window6", "tau-window8", "tau-window5+w32", "itoh-tsujii", "generic-a"],
)
def test_other_widths_pass_the_check(curve, tokens):
    assert_all_ok(
        fieldbench.check(curve=curve, op="pmul", impl=f"fieldgen/tuned+{tokens}", effort=0.2)
    )


@sweep
@pytest.mark.parametrize("base", ["tuned-var", "tuned-lanes"])
@pytest.mark.parametrize("tokens", ["", "+tau-window8", "+karatsuba-integer", "+generic-a"])
def test_the_other_presets_pass_the_check(base, tokens):
    impl = f"fieldgen/{base}{tokens}"
    assert_all_ok(fieldbench.check(curve="K-163,K-283", op="pmul", impl=impl, effort=0.1))
