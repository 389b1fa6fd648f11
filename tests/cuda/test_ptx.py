"""The printed PTX, run by an interpreter of its own, against the oracle."""

import random
from itertools import cycle

import pytest

import fieldgen
from fieldbench.catalog.config import Catalog
from fieldgen import targets
from fieldgen.fields.prime import open_forms
from fieldgen.ir.word import interpret
from fieldgen.spec import BinaryField, Machine, PrimeField, Request, UnsupportedError
from fieldgen.targets import ptx
from fieldgen_support.prime import PRIMES, boundary_primes, hard_values
from fieldgen_support.random_programs import WORDS, random_word_program
from support import bench, ptx_interpreter

GPU = Machine("cuda", 32)
BN254, BLS12_381 = (Catalog().field(name).modulus for name in ("bn254-fp", "bls12-381-fp"))


def generate(p, variant="tuned"):
    return fieldgen.generate(Request(PrimeField("test", p), None, GPU), variant, "gf")


def pairs(p, factor, count):
    """Returns hard operands, and operands whose product has a hard result."""
    values = hard_values(p - 1, count)
    shuffled = random.Random(p).sample(values, count)
    solved = [
        (a, c * factor * pow(a, -1, p) % p) for a, c in zip(shuffled, values, strict=True) if a
    ]
    return [(p - 1, p - 1), *zip(values, shuffled, strict=True), *solved]


def assert_agrees(p, variant="tuned", count=12):
    code = generate(p, variant)
    header, held = code.header(), code.module.representation
    field, inverse = Catalog().field(str(p)).oracle, pow(held.factor, -1, p)
    wanted = {
        "add": field.add,
        "sub": field.sub,
        "mul": lambda a, b: field.mul(field.mul(a, b), inverse),
        "sqr": lambda a, b: field.mul(field.sqr(a), inverse),
        "neg": lambda a, b: field.neg(a),
        "half": lambda a, b: field.mul(a, (p + 1) // 2),
        "imul": lambda a, b: a * b,
        "isqr": lambda a, b: a * a,
    }
    cases = pairs(p, held.factor, count)
    for name, result in wanted.items():
        run = ptx_interpreter.function(header, f"gf_{name}")
        for a, b in cases:
            assert run(a=a, b=b) == result(a, b), f"{name} of {a:#x} and {b:#x} modulo {p:#x}"
    assert_helpers_agree(code, p, cases)


def assert_helpers_agree(code, p, cases):
    """Holds the functions that only curves and dot products call."""
    header, held = code.header(), code.module.representation
    select, reduce, wide_add, wide_sub = (
        ptx_interpreter.function(header, f"gf_{name}")
        for name in ("select", "reduce", "wide_add", "wide_sub")
    )
    wides, span = hard_values(held.wide_limit, len(cases) // 2), held.wide_limit + 1
    for x, y in zip(wides, reversed(wides), strict=True):
        assert reduce(a=x) * held.factor % p == x % p and reduce(a=x) < p, f"{x:#x} modulo {p:#x}"
        assert (wide_add(a=x, b=y), wide_sub(a=x, b=y)) == ((x + y) % span, (x - y) % span)
    for a, b in cases[:4]:
        assert [select(a=a, b=b, take_b=bit) for bit in (0, 1)] == [a, b]
    if "mul_small" in code.module.functions:
        mul_small = ptx_interpreter.function(header, "gf_mul_small")
        for (a, _), k in zip(cases, cycle([2**32 - 1, 0, 121666, 1]), strict=False):
            assert mul_small(a=a, k=k) == a * k % p


@pytest.mark.parametrize("p", [*PRIMES.values(), BN254, BLS12_381], ids=[*PRIMES, "bn", "bls"])
def test_tuned_on_the_standard_primes(p):
    assert_agrees(p)


@pytest.mark.parametrize("bits", [3, 31, 32, 33, 63, 64, 65, 94, 95, 96, 97, 126, 127, 128, 160])
def test_tuned_at_the_boundaries_of_words(bits):
    for p in boundary_primes(bits):
        assert_agrees(p)


@pytest.mark.parametrize(
    "variant",
    ["comba", "delayed-carry", "karatsuba", "karatsuba2", "schoolbook", "barrett", "montgomery",
     "montgomery-interleaved"],
)  # fmt: skip
def test_the_textbook_algorithms(variant):
    for p in (boundary_primes(158)[1], PRIMES["p192"]):
        assert_agrees(p, variant, count=6)


@pytest.mark.parametrize("bits", [64, 94, 95, 96, 127, 128])
def test_every_form_keeps_the_bounds_that_it_claims(bits):
    for p in boundary_primes(bits):
        forms, _ = open_forms(PrimeField("test", p), GPU, "tuned")
        for form in (*forms["mul"], *forms["sqr"]):
            factor = form.reduction.factor
            for a, b in pairs(p, factor, 6):
                b = a if form.function == "sqr" else b
                got = interpret.run(form.code, {"a": a, "b": b})["r"]
                assert got * factor % p == a * b % p and got < p, (form.name, hex(p))


def test_random_programs():
    values = hard_values(2 ** (32 * WORDS) - 1, 6)
    for seed in range(150):
        code = random_word_program(targets.PTX, seed)
        run = ptx_interpreter.Statement("\n".join(ptx.statements(code, "gf")))
        for a, b in zip(values, reversed(values), strict=True):
            assert run(a=a, b=b) == interpret.run(code, {"a": a, "b": b})["r"], seed


def test_the_interpreter_notices_a_dropped_carry():
    header = generate(BN254).header()
    intact = ptx_interpreter.function(header, "gf_mul")
    faulty = ptx_interpreter.function(header.replace("madc.lo.cc", "mad.lo.cc"), "gf_mul")
    assert intact(a=BN254 - 1, b=BN254 - 2) != faulty(a=BN254 - 1, b=BN254 - 2)


@pytest.mark.parametrize(
    ("field", "variant", "reason"),
    [
        (BinaryField("b", 0x11B), "tuned", "only for prime fields"),
        (PrimeField("p", 2**607 - 1), "tuned", "up to 521 bits"),
        (PrimeField("p", 2**61 - 1), "fixed-size", "for CPUs"),
        (PrimeField("p", 2**61 - 1), "tuned-var", "only constant-time"),
    ],
)
def test_what_does_not_suit_a_gpu_is_refused(field, variant, reason):
    with pytest.raises(UnsupportedError, match=reason):
        fieldgen.generate(Request(field, None, GPU), variant, "gf")


def test_the_command_writes_a_header_without_any_toolkit():
    done = bench("gen", "--field", "m127", "--target", "cuda", env={"PATH": "/nonexistent"})
    assert "__global__ void m127_mul_array(" in done.stdout
    assert ptx_interpreter.function(done.stdout, "m127_add")(a=2**127 - 2, b=5) == 4
