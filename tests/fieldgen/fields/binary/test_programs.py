"""The generator's programs for binary fields, run in Python, so on any CPU."""

import random
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fieldbench.oracle.binary_field import BinaryField, carryless_product
from fieldgen import targets
from fieldgen.explain import counts, explain
from fieldgen.fields.binary import multiply, reduce, scanning
from fieldgen.fields.binary.context import Context
from fieldgen.fields.binary.vector import halves
from fieldgen.fields.binary.vector.choose import Chooser, plans
from fieldgen.ir.vector import interpret as vectors
from fieldgen.ir.vector.program import VectorProgram
from fieldgen.ir.word import interpret
from fieldgen_support.binary import EVERYTHING, generate, nist, x86

DEGREES = st.one_of(
    st.integers(2, 200),
    st.builds(lambda k, d: min(32 * k + d, 1024), st.integers(1, 32), st.integers(-3, 2)),
)


@st.composite
def moduli(draw):
    """Low, high or many middle terms. A reduction does not need them to be irreducible."""
    m = draw(DEGREES)
    low, high = st.integers(1, min(m - 1, 90)), st.integers(max(1, m - 70), m - 1)
    terms = st.one_of(*(st.sets(each, max_size=3) for each in (low, high, st.integers(1, m - 1))))
    sparse = terms.map(lambda exponents: sum(1 << e for e in exponents))
    return 1 << m | 1 | draw(sparse | st.integers(0, (1 << min(m, 200)) - 1))


def operands(rng, bits):
    return [(1 << bits) - 1, 1 << bits - 1, rng.getrandbits(bits), rng.getrandbits(bits)]


@settings(max_examples=150)
@given(moduli(), st.sampled_from([1, 2, 4]), st.randoms(use_true_random=False))
def test_any_plan_under_any_folding(modulus, lanes, rng):
    chooser, ring = Chooser(modulus, lanes), BinaryField(modulus)
    how = rng.choice(chooser.foldings())
    mul = chooser.reduced(chooser.product(rng.choice(plans(chooser.words, lanes))), how)
    sqr = chooser.reduced(chooser.square(rng.randint(0, chooser.words)), how)
    values = operands(rng, chooser.m)
    for a, b in zip(values, [values[0], *values[:0:-1]], strict=True):
        assert vectors.run(mul, {"a": a, "b": b}) == ring.mul(a, b)
        assert vectors.run(sqr, {"a": a}) == ring.sqr(a)


@settings(max_examples=150)
@given(moduli(), st.sampled_from([32, 64]), st.randoms(use_true_random=False))
def test_karatsuba_and_reduction_in_words(modulus, word_bits, rng):
    field = Context(modulus, targets.c(x86(()), word_bits), False, frozenset())
    imul = multiply.karatsuba_on_integers(field)[-1].body
    a, b = rng.choice(operands(rng, field.m)), rng.getrandbits(field.m)
    assert interpret.run(imul, {"a": a, "b": b})["r"] == carryless_product(a, b)
    fast = reduce.fast(field)[0].body
    for wide in operands(rng, 2 * field.m - 1):
        assert interpret.run(fast, {"a": wide})["r"] == BinaryField(modulus).reduce(wide)


@settings(max_examples=40)
@given(moduli(), st.integers(0, 2), st.randoms(use_true_random=False))
def test_a_square_by_halves(modulus, shuffled, rng):
    program, ring = halves.square_program(modulus, shuffled), BinaryField(modulus)
    for a in operands(rng, modulus.bit_length() - 1):
        assert vectors.run(program, {"a": a}) == ring.sqr(a)


@pytest.mark.parametrize("m", [129, 163, 192, 193, 233, 256, 283, 409, 571])
def test_products_by_rows(m):
    chooser, values = Chooser(1 << m | 3, 2), operands(random.Random(m), m)
    by_rows = [plan for plan in plans(chooser.words, 2) if plan and plan[-1].kind == "rows"]
    assert by_rows
    for plan, (a, b) in product(by_rows, zip(values, sorted(values), strict=True)):
        program = chooser.wide(chooser.product(plan), chooser.words)
        assert vectors.run(program, {"a": a, "b": b}) == carryless_product(a, b)


def test_a_false_claim_about_bits_is_noticed():
    code = VectorProgram()
    code.store("r", [code.assume(code.load("a", 64)[0].vector, 0xFF)])
    with pytest.raises(interpret.BoundError):
        vectors.run(code.instructions(), {"a": 0x100})


@pytest.mark.parametrize("modulus", [0b111, 1 << 32 | 0x8D, 1 << 163 | 0xC9, 1 << 191 | 0x201])
def test_products_on_the_accumulator(modulus):
    field = Context(modulus, targets.c(x86(()), 32), False, frozenset())
    imul, isqr = (
        scanning.product(field)[0].body,
        scanning.square(field)[0].body,
    )
    values = operands(random.Random(modulus), field.m)
    for a, b in product(values, values):
        assert interpret.run(imul, {"a": a, "b": b})["r"] == carryless_product(a, b)
        assert interpret.run(isqr, {"a": a})["r"] == carryless_product(a, a)


def test_explain_counts_vector_instructions():
    code = generate(nist(163), "pclmul+sqr-clmul+fold-clmul", x86(EVERYTHING))
    # Karatsuba's six products for three words; three more fold the top, and one the last bits.
    assert counts(code.module)["imul (vectors)"]["clmul"] == 6
    assert counts(code.module)["mul (vectors)"]["clmul"] == 10
    assert "gf_mul (vectors)" in explain(code)


@pytest.mark.parametrize(
    "exponents", [(233, 74), (409, 87), (128, 7, 2, 1), (256, 128), (65, 32), (127, 63), (7, 1)]
)
def test_a_direct_fold_sends_each_bit_to_its_residue(exponents):
    modulus = sum(1 << e for e in exponents) | 1
    chooser, ring = Chooser(modulus, 1), BinaryField(modulus)
    (how,) = (how for how in chooser.foldings() if how.kind == "direct")
    program = chooser.reduced(chooser.loaded, how)
    for bit in range(2 * chooser.m - 1):
        assert vectors.run(program, {"a": 1 << bit}) == ring.reduce(1 << bit)
