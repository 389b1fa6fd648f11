"""Word programs: the bounds, the interpreter, and each target against the interpreter."""

import random
import subprocess

import pytest

from fieldgen import targets
from fieldgen.algebra.digits import split
from fieldgen.ir.word import number
from fieldgen.ir.word.interpret import BoundError, count, run
from fieldgen.ir.word.program import WordProgram
from fieldgen.spec import Machine, UnsupportedError
from fieldgen.targets.render import braces, render
from fieldgen_support.prime import HAS_ASSEMBLY, HOST, compile_c, hard_values

WORDS = 6


def test_a_carry_that_the_bounds_exclude_is_not_made():
    code = WordProgram(64)
    small, full = code.narrow(code.load_word("a", 0), 2**63 - 1), code.load_word("a", 1)
    assert code.add(small, small, 1)[1] == 0
    assert code.add(small, full)[1].bound == 1


def test_the_interpreter_refuses_a_dropped_carry_that_is_not_zero():
    code = WordProgram(32)
    total = number.add(code, number.load(code, "a", 2**32 - 1), number.constant(code, 1))
    code.store("r", number.bounded(code, total.words, 2**32 - 1).words)
    assert run(code, {"a": 7}) == {"r": 8}
    with pytest.raises(BoundError):
        run(code, {"a": 2**32 - 1})


@pytest.mark.parametrize(
    "claim",
    [
        lambda code, limit: number.bounded(code, code.load("a", 2), limit),
        lambda code, limit: number.load(code, "a", limit),
    ],
)
def test_a_claim_is_checked_on_the_whole_number(claim):
    """Each word of 2^64 + 99 is within the bound that the claim gives it."""
    code = WordProgram(64)
    code.store("r", claim(code, 2**64 + 5).words)
    for value in (2**64 - 1, 2**64 + 5):
        assert run(code, {"a": value}) == {"r": value}
    for value in (2**64 + 6, 2**64 + 99):
        with pytest.raises(BoundError, match="assume"):
            run(code, {"a": value})


def test_claims_are_recorded_apart_from_what_is_derived():
    code = WordProgram(64)
    a = number.load(code, "a", 2**127 + 5)
    twice = number.shift_left(code, a, 1)
    carry = code.add(a.word(0), a.word(1))[1]
    assert code.narrow(carry, 0) == 0
    assert (carry.derived, carry.bound) == (1, 0)
    code.store("r", twice.words)
    recorded = [(op.kind, op.limit) for op in code.ops if op.kind in ("assume", "deduce")]
    assert recorded == [("assume", 2**127 + 5), ("deduce", 2**128 + 10), ("assume", 0)]
    assert {op.kind for op in code.live_ops()}.isdisjoint({"assume", "deduce"})


def test_a_false_claim_about_a_constant_is_noticed():
    code = WordProgram(64)
    number.sub(code, number.constant(code, 3), number.constant(code, 4))
    with pytest.raises(BoundError, match="assume"):
        run(code, {})


def test_counts_leave_out_what_no_output_needs():
    code = WordProgram(64)
    a, b = code.load("a", 2)
    code.mul(a, a)
    code.store("r", code.mul(a, b))
    assert count(code)["mul"] == 1


def test_words_wider_than_the_machine_are_unsupported():
    with pytest.raises(UnsupportedError, match="64-bit machine"):
        targets.c(Machine("i686", 32), 64)


def random_program(target, seed):
    """Tangled on purpose: carries cross and linger, and the words outnumber the registers."""
    rng, code = random.Random(seed), target.program()
    code.staged_reads = seed % 4
    words = code.load("a", WORDS) + code.load("b", WORDS)
    bits = [code.and_(words[0], 1)]
    constants = [0, 1, 3, 19, 2**31, 2**32 - 1, code.ones, code.ones - 18, code.ones // 3]

    def word():
        return rng.choice(rng.choice([words, words[-4:], words[-4:], constants, bits]))

    def bit():
        return rng.choice([0, 1, bits[-1], bits[-1], bits[-2:][0], rng.choice(bits)])

    def carrying(operation):
        low, carry = operation(word(), word(), bit())
        bits.append(carry)
        return [low]

    def distance():
        return rng.randrange(code.word_bits)

    steps = [lambda: carrying(code.add)] * 5 + [lambda: carrying(code.sub)] * 2
    steps += [
        lambda: code.mul(word(), word()),
        lambda: code.mul_add(word(), word(), word(), word()),
        lambda: code.accumulate(word(), code.shr(word(), 1), word()),
        lambda: [code.mul_low(word(), word())],
        lambda: [rng.choice([code.and_, code.or_, code.xor])(word(), word())],
        lambda: [rng.choice([code.shl, code.shr])(word(), distance())],
        lambda: [code.funnel(word(), word(), distance())],
        lambda: [code.mask(bit())],
        lambda: code.select(bit(), [word(), word()], [word(), word()]),
    ]
    if not target.carry_flags:
        steps.append(lambda: code.clmul(word(), word()))
    for _ in range(rng.choice([6, 30, 90])):
        words += rng.choice(steps)()
    outputs = [rng.choice(words) for _ in range(WORDS)]
    for i, value in enumerate(rng.sample(words, len(words) // 2)):
        outputs[i % 4] = code.xor(outputs[i % 4], value)
    code.store("r", outputs)
    return code


@pytest.mark.parametrize("word_bits", [32, 64])
@pytest.mark.parametrize("make", [targets.c, targets.assembly])
def test_a_target_agrees_with_the_interpreter_on_random_programs(make, word_bits, tmp_path):
    if make is targets.assembly and not HAS_ASSEMBLY:
        pytest.skip("this CPU has no assembly target")
    target = make(HOST, word_bits)
    programs = [random_program(target, seed) for seed in range(150 if target.carry_flags else 50)]
    values = hard_values(2 ** (WORDS * word_bits) - 1, 16)
    bodies = ["\n".join(targets.PRINTERS[target.name](code, "t")) for code in programs]
    functions = [
        f"static void f{i}(t_word *r, const t_word *a, const t_word *b) {{\n"
        f"(void)a, (void)b;\n{body}\n}}\n"
        for i, body in enumerate(bodies)
    ]
    text = f"""#include <stdint.h>\n#include <stdio.h>\n#include <string.h>
        {render("words.h.j2", P="t", INLINE="static inline", W=word_bits, carryless=True)}
        {"".join(functions)}
        static void (*const all[])(t_word *, const t_word *, const t_word *) =
            {{{", ".join(f"f{i}" for i in range(len(programs)))}}};
        static const t_word x[16][{WORDS}] =
            {{{", ".join(braces(split(v, WORDS, word_bits)) for v in values)}}};
        int main(void) {{
            for (int k = 0; k < {len(programs)}; k++)
                for (int i = 0; i < 16; i++) {{
                    t_word r[{WORDS}];
                    memcpy(r, x[i], sizeof r);
                    all[k](r, i % 2 ? r : x[i], x[15 - i]);
                    for (int j = {WORDS}; j--;)
                        printf("%0{word_bits // 4}llx", (unsigned long long)r[j]);
                    puts("");
                }}
        }}"""
    program = compile_c(tmp_path, text, flags=["-O0"])
    lines = iter(subprocess.check_output([program]).split())
    for seed, code in enumerate(programs):
        for a, b in zip(values, reversed(values), strict=True):
            assert int(next(lines), 16) == run(code, {"a": a, "b": b})["r"], (seed, a, b)
