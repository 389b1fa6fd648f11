"""Prime-field variants, compiled and held against the oracle by the harness's check."""

import random

import pytest

import fieldbench
from fieldgen.fields import prime
from fieldgen.spec import PrimeField, UnsupportedError
from fieldgen.variants import PRIME
from fieldgen_support.prime import HALF_DOUBLE, HOST, PRIMES, boundary_primes, generate, suits
from support import assert_all_ok

QUICK = 0.02


def serves(p, variant):
    """Returns whether a random combination is accepted. One that is not is drawn again."""
    try:
        generate(p, variant)
    except UnsupportedError:
        return False
    return True


def presets(p, word):
    names = [preset.name for preset in prime.presets(PrimeField("", p), HOST)]
    return [f"{name}+{word}" for name in names if "w32" not in name]


def check(p, variants, effort):
    impl = [f"fieldgen/{variant}" for variant in variants]
    assert_all_ok(fieldbench.check(field=str(p), impl=impl, effort=effort))


@pytest.mark.parametrize("word", ["w32", "w64"])
def test_every_preset(word):
    """p192 has a form that every reduction serves."""
    check(PRIMES["p192"], [v for v in presets(PRIMES["p192"], word) if "simd" not in v], QUICK)
    check(
        HALF_DOUBLE, [f"{name}+{word}" for name in ("tuned-inline", "euclid", "half-double")], QUICK
    )


@pytest.mark.skipif("sse2" not in HOST.features, reason="this CPU has no SSE2")
@pytest.mark.parametrize(("hidden", "word"), [("", "w64"), ("avx2", "w32")])
def test_simd_with_and_without_avx2(hidden, word, monkeypatch):
    monkeypatch.setenv("FIELDBENCH_WITHOUT", hidden)
    check(PRIMES["p192"], [f"simd+{word}"], QUICK)


def test_threads_are_labelled_and_run_only_by_name(monkeypatch):
    monkeypatch.setenv("OMP_WAIT_POLICY", "passive")  # spinning threads stall beside other tests
    assert "threads=yes" in generate(PRIMES["p192"], "delayed-carry-omp").source().text
    assert not [name for name in presets(PRIMES["p192"], "w64") if "omp" in name]
    check(PRIMES["p192"], ["delayed-carry-omp"], 0.002)


@pytest.mark.parametrize("name", ["p224", "p256", "p384", "p521", "p25519", "secp256k1"])
def test_tuned_on_named_fields(name):
    check(PRIMES[name], ["tuned", "tuned-var"], QUICK)


def combination(p, rng):
    groups = [(*tokens, None) for slot, tokens in PRIME.slots.items() if slot not in ("mul", "sqr")]
    while True:
        variant = "+".join(filter(None, map(rng.choice, groups)))
        if variant and "omp" not in variant and serves(p, variant):
            return variant


def check_combinations(bits, count, effort):
    rng = random.Random(bits)
    for p in rng.sample(boundary_primes(bits), 1) if count == 1 else boundary_primes(bits):
        check(p, {combination(p, rng) for _ in range(count)}, effort)


@pytest.mark.parametrize(
    "bits", [3, 7, 32, 48, 61, 62, 63, 64, 65, 96, 125, 127, 128, 129, 190, 257]
)
def test_a_seeded_combination_on_a_boundary_modulus(bits):
    check_combinations(bits, 1, QUICK)


@pytest.mark.sweep
@pytest.mark.parametrize(
    "bits", [3, 4, 5, *(64 * k + d for k in (1, 2, 3, 4, 8) for d in range(-3, 2))]
)
def test_more_combinations(bits):
    check_combinations(bits, 3, 0.05)


@pytest.mark.sweep
@pytest.mark.parametrize("word", ["w32", "w64"])
@pytest.mark.parametrize("p", [*PRIMES.values(), HALF_DOUBLE], ids=[*PRIMES, "half-double"])
def test_every_preset_in_full(p, word):
    check(p, [variant for variant in presets(p, word) if suits(p, variant)], 1)


@pytest.mark.sweep
@pytest.mark.parametrize("field", ["random-1089", "2^2203-1", "2^4096-2549"])
def test_large_primes(field):
    variants = ["tuned", "tuned-var+c", "fixed-size+binary", "montgomery+fermat+w32"]
    assert_all_ok(
        fieldbench.check(field=field, impl=[f"fieldgen/{v}" for v in variants], effort=0.1)
    )
