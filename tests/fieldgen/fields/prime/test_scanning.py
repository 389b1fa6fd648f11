"""The programs for MIPS32's accumulator, in the interpreter, which checks every bound."""

from itertools import product

import pytest

from fieldgen.ir.word.accumulator import Accumulator
from fieldgen.ir.word.interpret import count, run
from fieldgen.ir.word.program import ON_ACCUMULATOR, WordProgram
from fieldgen.spec import Machine
from fieldgen.targets import MIPS32, statements
from fieldgen_support.prime import PRIMES, boundary_primes, generate, hard_values

EXTENDED = Machine("mips", 32, frozenset({"ise"}))
NIST = [(PRIMES[name], "nist") for name in ("p192", "p224", "p256", "p384", "goldilocks")]
# The lowest word of p192 needs no product to find a quotient; those of the others do.
MONTGOMERY = [PRIMES["p192"], *(p for bits in (33, 64, 80) for p in boundary_primes(bits))]


@pytest.mark.parametrize(("p", "reduction"), NIST + [(p, "montgomery") for p in MONTGOMERY])
def test_each_function_is_a_program_that_keeps_its_bounds(p, reduction):
    programs = generate(p, reduction, machine=EXTENDED).module.word_programs
    inverse = pow(2, -32 * -(-p.bit_length() // 32), p) if reduction == "montgomery" else 1
    expected = {
        "add": lambda a, b: (a + b) % p,
        "sub": lambda a, b: (a - b) % p,
        "imul": lambda a, b: a * b,
        "isqr": lambda a, b: a * a,
        "mul": lambda a, b: a * b * inverse % p,
        "sqr": lambda a, b: a * a * inverse % p,
    }
    for name in (*expected, "reduce"):
        assert any(op.kind in ON_ACCUMULATOR for op in programs[name].ops), name
    for (name, function), a, b in product(expected.items(), *[hard_values(p - 1, 7)] * 2):
        assert run(programs[name], {"a": a, "b": b}) == {"r": function(a, b)}, name
    for x in hard_values((p << p.bit_length()) - 1, 40):
        assert run(programs["reduce"], {"a": x}) == {"r": x * inverse % p}


def test_a_square_makes_each_cross_product_once():
    programs = generate(PRIMES["p192"], machine=EXTENDED).module.word_programs
    assert (count(programs["imul"])["mul"], count(programs["isqr"])["mul"]) == (36, 21)


def test_the_guard_bits_hold_256_products_and_no_more():
    acc = Accumulator(code := WordProgram(32))
    a, b = code.load("a", 2)
    for _ in range(256):
        acc.add_product(a, b)
    with pytest.raises(OverflowError):
        acc.add_product(a, b)


@pytest.mark.parametrize("operation", [WordProgram.mul, WordProgram.add, WordProgram.sub])
def test_double_words_in_c_beside_the_accumulator_are_refused(operation):
    acc = Accumulator(code := MIPS32.program())
    a, b = code.load("a", 2)
    acc.add(a, operation(code, a, b)[1])
    code.store("r", [acc.shift_out()])
    with pytest.raises(ValueError, match="overwrite the accumulator"):
        statements(MIPS32.name, code, "gf")
