"""Every function of the headers for prime fields goes through the leak test."""

import pytest

import fieldbench
from fieldgen.fields import prime
from fieldgen.spec import PrimeField
from fieldgen_support.leaks import leak_test_together
from fieldgen_support.prime import HOST, PRIMES, Exercise, boundary_primes, generate, need, suits

COMPILERS = ["gcc", "clang"]
SWEEP = pytest.mark.sweep


def verdict(folder, choices, compiler, level="-O2", trust_labels=True):
    """Inversion is left out only where its label says that it is variable-time."""
    exercises = []
    for p, variant in choices:
        variable = trust_labels and generate(p, variant).module.labels.variable_time
        exercises.append(Exercise(p, variant, f"f{len(exercises)}", 1, inverses=not variable))
    return leak_test_together(folder, exercises, compiler, level)


def presets(p):
    names = [preset.name for preset in prime.presets(PrimeField("", p), HOST)]
    return [name for name in names if suits(p, name)]


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=SWEEP)])
def test_every_preset(compiler, tmp_path):
    one_word = 2**26 - 5
    choices = [(PRIMES["p192"], name) for name in presets(PRIMES["p192"])]
    choices += [(one_word, name) for name in ("tuned-inline", "euclid", "half-double")]
    assert verdict(tmp_path, choices, compiler) == "passed"


@SWEEP
@pytest.mark.parametrize("compiler", COMPILERS)
def test_tuned_on_other_kinds_of_prime(compiler, tmp_path):
    primes = [PRIMES[name] for name in ("p224", "p521", "p25519", "goldilocks")]
    choices = [(p, "tuned") for p in primes] + [(boundary_primes(577)[1], "tuned+w32")]
    assert verdict(tmp_path, choices, compiler) == "passed"


def test_the_threaded_product():
    """Only valgrind follows threads, and it cannot tell what OpenMP divides."""
    need("valgrind")
    variant = "fieldgen/delayed-carry-omp+binary"
    frame = fieldbench.check("2^89-1", "mul", impl=variant, effort=0.005, constant_time=True)
    (row,) = frame.itertuples()
    assert row.leak_test == "passed" or row.leak_reason.endswith("divides a secret")


def test_a_variable_time_inversion_is_noticed(tmp_path):
    found = verdict(tmp_path, [(PRIMES["p192"], "tuned-var")], "gcc", trust_labels=False)
    assert found.startswith("leaks: a branch")


@SWEEP
@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("level", ["-O0", "-O1", "-O2", "-O3", "-Os"])
@pytest.mark.parametrize("name", ["p224", "p25519", "goldilocks"])
def test_every_preset_in_portable_c(name, level, compiler, tmp_path):
    p = PRIMES[name]
    choices = [(p, f"{preset}+c") for preset in presets(p) if "+" not in preset]
    choices = [choice for choice in choices if suits(*choice)]
    assert verdict(tmp_path, [*choices, (p, "c+w32"), (p, "tuned")], compiler, level) == "passed"
