"""The operands are marked undefined, so valgrind reports a branch or address that uses them."""

import pytest

from fieldgen.fields import prime
from fieldgen.spec import PrimeField
from fieldgen_support.prime import (
    HOST,
    PRIMES,
    Exercise,
    boundary_primes,
    generate,
    need,
    run_together,
    suits,
)

COMPILERS = ["gcc", "clang"]


def complaints(folder, choices, compiler, level="-O2", trust_labels=True):
    """Inversion is left out only where its label says that it is variable-time."""
    need("valgrind")
    exercises = []
    for p, variant in choices:
        variable = trust_labels and generate(p, variant).module.labels.variable_time
        exercises.append(Exercise(p, variant, f"f{len(exercises)}", 1, inverses=not variable))
    return run_together(
        folder, exercises, compiler, [level, "-DUNDER_VALGRIND"], ["valgrind", "-q"]
    )


def presets(p):
    names = [preset.name for preset in prime.presets(PrimeField("", p), HOST)]
    return [name for name in names if suits(p, name)]


@pytest.mark.parametrize("compiler", COMPILERS)
def test_every_preset(compiler, tmp_path):
    one_word = 2**26 - 5
    choices = [(PRIMES["p192"], name) for name in presets(PRIMES["p192"])]
    choices += [(one_word, name) for name in ("tuned-inline", "euclid", "half-double")]
    assert complaints(tmp_path, choices, compiler) == ""


@pytest.mark.parametrize("compiler", COMPILERS)
def test_tuned_on_other_kinds_of_prime(compiler, tmp_path):
    primes = [PRIMES[name] for name in ("p224", "p521", "p25519", "goldilocks")]
    choices = [(p, "tuned") for p in primes] + [(boundary_primes(577)[1], "tuned+w32")]
    assert complaints(tmp_path, choices, compiler) == ""


def test_the_threaded_product(tmp_path):
    assert complaints(tmp_path, [(2**89 - 1, "delayed-carry-omp+binary")], "gcc") == ""


def test_a_variable_time_inversion_is_noticed(tmp_path):
    found = complaints(tmp_path, [(PRIMES["p192"], "tuned-var")], "gcc", trust_labels=False)
    assert "depends on uninitialised value" in found


@pytest.mark.sweep
@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("level", ["-O0", "-O1", "-O2", "-O3", "-Os"])
@pytest.mark.parametrize("name", ["p224", "p25519", "goldilocks"])
def test_every_preset_in_portable_c(name, level, compiler, tmp_path):
    p = PRIMES[name]
    choices = [(p, f"{preset}+c") for preset in presets(p) if "+" not in preset]
    choices = [choice for choice in choices if suits(*choice)]
    assert complaints(tmp_path, [*choices, (p, "c+w32"), (p, "tuned")], compiler, level) == ""
