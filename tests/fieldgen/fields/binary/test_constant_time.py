"""Every function of the headers for binary and extension fields goes through the leak test."""

import re

import pytest

from fieldgen.ir.function import VectorBody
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
from fieldgen_support.leaks import leak_test_together

FIELD = binary(conventional(113))


def verdict(folder, choices, compiler="gcc", honest=True):
    chosen = exercises(choices, cases=1, honest=honest)
    return leak_test_together(folder, chosen, compiler)


@pytest.mark.parametrize("compiler", [pytest.param("gcc", marks=pytest.mark.sweep), "clang"])
def test_what_is_labelled_constant_time(compiler, tmp_path):
    choices = [(FIELD, name) for name in ("tuned", "c", "shift-add+barrett+itoh-tsujii+w32")]
    choices += [(binary(dense(65)), "sqr-clmul+fold-clmul")]
    choices += [(extension(2**31 - 1, 6), "tuned"), (extension(15 * 2**27 + 1, 2), "w32")]
    choices += [(extension(2**61 - 1, 2), "tuned")]
    assert verdict(tmp_path, choices, compiler) == "passed"


def test_a_table_indexed_by_the_operand_is_noticed(tmp_path):
    assert "leaks" in verdict(tmp_path, [(FIELD, "c+tuned-var")], honest=False)


@pytest.mark.parametrize("m", [163, 571])
def test_code_that_this_cpu_may_lack_has_no_branch_or_index(m):
    """Wider features change the five vector programs of `tuned`, and the plan of its inversion.

    The programs must be intrinsics in a row. The inversion is the template tested above, with
    other tables and another chain, whose lengths are all constants; so only these may differ.
    """
    wide, narrow = (generate(nist(m), "tuned", x86(f)) for f in (EVERYTHING, CARRYLESS | {"avx2"}))
    assert wide.module.functions.keys() == narrow.module.functions.keys()
    bodies = {name: function.body for name, function in wide.module.functions.items()}
    in_vectors = {name for name, body in bodies.items() if isinstance(body, VectorBody)}
    assert in_vectors == {"imul", "isqr", "reduce", "mul", "sqr"}
    assert "clmulepi64_epi128" in wide.text
    for name in in_vectors:
        for line in wide.statements(wide.module.functions[name]):
            line = re.sub(r"\((const )?__m128i \*\)[abr]->w \+ \d+", "address", line)
            assert re.fullmatch(r"(const __m\d+i \w+ = )?_mm[\w(), ]+;", line), line
            assert not re.search("gather|scatter|mask", line)

    ours, checked = definitions(wide), definitions(narrow)
    assert {name for name in ours if ours[name] != checked.get(name)} <= in_vectors | {"map", "inv"}
    assert bodies["inv"].values["tables"] == "parity"
    for name in ours.keys() & {"map", "inv"}:
        without_fixed_loop = re.sub(
            r"for \(int start = \d+; start >= 0; start -= \d+\)", "", ours[name]
        )
        assert not re.search(r"\b(if|for|while|switch)\b|\?|\[\D", without_fixed_loop)


def definitions(code):
    """Returns the text of each function's body, by the function's name."""
    return dict(re.findall(r"gf_(\w+)\([^\n;]*\)\n{\n(.*?)\n}", code.text, re.DOTALL))


@pytest.mark.sweep
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("m", NIST)
def test_every_preset(m, compiler, tmp_path):
    choices = [(nist(m), name) for name in preset_names(nist(m))]
    assert verdict(tmp_path, choices, compiler) == "passed"
