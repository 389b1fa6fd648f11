"""What a module says of its functions must be true of them, and of the header."""

import re
from dataclasses import replace
from itertools import product

import pytest

import fieldgen
from fieldgen.explain import counts
from fieldgen.ir.function import FusedProgram, Template
from fieldgen.ir.word.interpret import run
from fieldgen.targets.code import Code
from fieldgen_support.requests import request_for

SUBJECTS = [
    ({"field": "m127"}, "tuned"),
    ({"field": "random-127"}, "fixed-size+c+w32"),
    ({"field": "b113"}, "c+barrett"),
    ({"field": "oef-m31-6"}, "accumulate"),
    ({"curve": "secp112r1"}, "tuned"),
    ({"curve": "Curve25519"}, "tuned"),
    ({"curve": "g2-128"}, "weighted+wnaf"),
]


@pytest.fixture(scope="module", params=SUBJECTS, ids=lambda each: "-".join(each[0].values()))
def code(request):
    subject, variant = request.param
    return fieldgen.generate(request_for(**subject), variant, "P")


def test_word_programs_ensure_their_bounds_at_the_ends_of_what_they_require(code):
    held = code.module.representation
    p, size = held.characteristic, held.limbs * held.radix_bits
    modulus = p | pow(-p, -1, 1 << held.radix_bits) << size if p > 2 else 0
    for name, program in code.module.word_programs.items():
        function = code.module.functions[name]
        members = {key: len(type_.members) or 1 for key, type_ in function.parameters.items()}
        limits = dict(function.requires)
        if "set_modulus" in code.module.functions:  # its bounds are those of the largest modulus
            limits = {key: min(limit, p - 1) for key, limit in limits.items()}
        for numbers in product(*({0, limit} for limit in limits.values())):
            given = {
                key: sum(number << size * i for i in range(members[key]))
                for key, number in zip(limits, numbers, strict=True)
            }
            results = run(program, given | {"modulus": modulus})
            assert results.keys() - {"return"} == function.ensures.keys() == function.outputs.keys()
            for key, limit in function.ensures.items():
                *lower, top = (results[key] >> size * i for i in range(members[key]))
                assert max([top, *(x % (1 << size) for x in lower)]) <= limit, (name, key)


def test_the_header_defines_each_function_once(code):
    for function in code.module.functions.values():
        heads = re.findall(rf"^static [\w ]+ P_{function.name}\(", code.text, re.MULTILINE)
        assert len(heads) == 1, function.name


def test_a_function_that_its_template_lacks_is_an_error():
    module = fieldgen.generate(request_for("m127"), "tuned", "P").module
    stray = replace(module.functions["add"], name="stray", body=Template("prime/bits"))
    with pytest.raises(ValueError, match="stray"):
        Code(replace(module, parts=(*module.parts, stray)), "P").header()


def test_fused_formulas_are_kept_and_counted():
    module = fieldgen.generate(request_for(curve="secp112r1"), "jacobian+wnaf+fused", "P").module
    double = module.functions["point_double"].body
    assert isinstance(double, FusedProgram)
    assert str(double.formula.counts) == "4M + 4S"
    assert counts(module)["point_double"]["mul"] >= 4 * 4 + 4 * 3


@pytest.mark.parametrize(
    ("field", "variant", "expected", "extras"),
    [
        ("p25519", "pseudo-mersenne", (64, 4, 1, 1), {"half", "mul_small"}),
        ("random-127", "montgomery+w32", (32, 4, 1, 2**128), {"half"}),
        ("b163", "c", (64, 3, 1, 1), set()),
    ],
)
def test_a_field_states_its_representation_and_operations(field, variant, expected, extras):
    module = fieldgen.generate(request_for(field), variant, "P").module
    held = module.representation
    assert (held.radix_bits, held.limbs, held.lanes, held.factor) == expected
    assert module.functions.keys() & {"half", "mul_small"} == extras


def test_a_leak_reaches_exactly_the_functions_that_call_it():
    functions = fieldgen.generate(request_for(curve="secp112r1"), "bingcd", "P").module.functions
    assert {name for name, function in functions.items() if not function.constant_time} == {
        *("inv", "div", "inv0", "affine_from_bytes", "point_to_affine", "points_to_affine"),
        *("inv_batch", "affine_mul", "base_table_init", "base_mul"),
    }
