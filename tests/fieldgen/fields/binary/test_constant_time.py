"""The operands are marked undefined, so valgrind reports a branch or address that uses them."""

import re
from dataclasses import replace

import pytest

from fieldgen_support.binary import (
    CARRYLESS,
    EVERYTHING,
    NIST,
    binary,
    conventional,
    dense,
    exercises,
    extension,
    generate,
    nist,
    preset_names,
    x86,
)
from fieldgen_support.prime import HOST, need, run_together

# valgrind has no AVX-512, GFNI or VPCLMULQDQ.
MACHINE = replace(HOST, features=HOST.features & (CARRYLESS | {"avx2", "bmi2"}))
FIELD = binary(conventional(113))


def complaints(folder, choices, compiler="gcc", honest=True):
    need("valgrind")
    chosen = exercises(choices, cases=1, machine=MACHINE, honest=honest)
    return run_together(folder, chosen, compiler, ["-O2", "-DUNDER_VALGRIND"], ["valgrind", "-q"])


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_what_is_labelled_constant_time(compiler, tmp_path):
    choices = [(FIELD, name) for name in ("tuned", "c", "shift-add+barrett+itoh-tsujii+w32")]
    choices += [(binary(dense(65)), "sqr-clmul+fold-clmul")]
    choices += [(extension(2**31 - 1, 6), "tuned"), (extension(15 * 2**27 + 1, 2), "w32")]
    choices += [(extension(2**61 - 1, 2), "tuned")]
    assert complaints(tmp_path, choices, compiler) == ""


def test_a_table_indexed_by_the_operand_is_noticed(tmp_path):
    assert "uninitialised value" in complaints(tmp_path, [(FIELD, "c+tuned-var")], honest=False)


def test_code_beyond_valgrind_has_no_branch_or_index():
    """Only these functions differ with the wider features, and they are intrinsics in a row."""
    code = generate(nist(571), "itoh-tsujii", x86(EVERYTHING))
    assert code.vector_programs.keys() == {"imul", "isqr", "reduce", "mul", "sqr"}
    assert "clmulepi64_epi128" in code.text
    for name in code.vector_programs:
        body = re.search(rf"void gf_{name}\(.*?\n{{\n(.*?)\n}}", code.text, re.DOTALL)[1]
        body = re.sub(r"\((const )?__m128i \*\)[abr]->w \+ \d+", "address", body)
        for line in body.splitlines():
            assert re.fullmatch(r" +(const __m\d+i \w+ = )?_mm[\w(), ]+;", line), line
            assert not re.search("gather|scatter|mask", line)


@pytest.mark.sweep
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("m", NIST)
def test_every_preset(m, compiler, tmp_path):
    choices = [(nist(m), name) for name in preset_names(nist(m), MACHINE)]
    assert complaints(tmp_path, choices, compiler) == ""
