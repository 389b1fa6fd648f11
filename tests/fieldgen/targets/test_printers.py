"""Every printer of word and vector programs, against the interpreters on random programs."""

import subprocess
from functools import partial
from pathlib import Path
from typing import get_args

import pytest

from fieldbench.toolchain.launch import Launcher
from fieldgen import targets
from fieldgen.algebra.digits import split
from fieldgen.ir.vector import interpret as vectors
from fieldgen.ir.word import interpret as words
from fieldgen.ir.word.program import Kind
from fieldgen.spec import Machine
from fieldgen.targets import aarch64, mips32, portable, x86_64
from fieldgen.targets.render import braces, render
from fieldgen.targets.vector import neon, x86
from fieldgen_support.prime import HOST, WARNINGS, X86_64, hard_values
from fieldgen_support.random_programs import WORDS, random_vector_program, random_word_program
from support.platforms import lacks, need

CASES = 12
AARCH64 = Machine("aarch64", 64)
CARRYLESS = {"pclmulqdq", "ssse3"}
AVX512 = {"avx2", "avx512f", "avx512vl", "avx512bw"}
STOOD_IN_FOR = {"vpclmulqdq", "gfni"}

# A binary field brings its own.
CLMUL = """
static inline t_dword t_clmul(t_word a, t_word b)
{
    t_dword product = 0;
    for (size_t i = 0; i < 8 * sizeof b; i++)
        product ^= (t_dword)(b >> i & 1 ? a : 0) << i;
    return product;
}
"""
# Every other call works in place.
MAIN = """
int main(void)
{
    for (size_t k = 0; k < sizeof all / sizeof *all; k++)
        for (int i = 0; i < CASES; i++) {
            t_word r[WORDS];
            memcpy(r, x[i], sizeof r);
            all[k]((void *)r, (const void *)(i % 2 ? r : x[i]), (const void *)x[CASES - 1 - i]);
            fwrite(r, sizeof r, 1, stdout);
        }
}
"""


def assert_agree(folder, platform, flags, prelude, word_bits, printed):
    """`printed` has the statements of each program, and a function that interprets it."""
    if platform != "native":
        assert lacks(platform) == []
    values = hard_values(2 ** (WORDS * word_bits) - 1, CASES)
    parameters = "(operand *r, const operand *a, const operand *b)"
    lines = [*(f"#include <{name}.h>" for name in ("stdint", "stdio", "string")), prelude]
    for i, (statements, _) in enumerate(printed):
        lines += [f"static void f{i}{parameters} {{", "(void)a, (void)b;", *statements, "}"]
    functions = ", ".join(f"f{i}" for i in range(len(printed)))
    operands = ", ".join(braces(split(value, WORDS, word_bits)) for value in values)
    lines += [
        f"static void (*const all[]){parameters} = {{{functions}}};",
        f"static const t_word x[CASES][WORDS] = {{{operands}}};",
    ]
    source, executable, toolchain = folder / "main.c", folder / "main", need(platform)
    source.write_text("\n".join([*lines, MAIN]))
    flags = [*toolchain.platform.cflags, *WARNINGS, *flags, f"-DCASES={CASES}", f"-DWORDS={WORDS}"]
    command = [toolchain.cc, *flags, source, "-o", executable, *toolchain.platform.link]
    subprocess.run(command, check=True)
    output = subprocess.check_output([*Launcher(toolchain).prefix, executable])
    size = WORDS * word_bits // 8
    got = (int.from_bytes(output[i : i + size], "little") for i in range(0, len(output), size))
    for seed, (_, interpreted) in enumerate(printed):
        for a, b in zip(values, reversed(values), strict=True):
            assert next(got) == interpreted({"a": a, "b": b}), (seed, hex(a), hex(b))


def on(platform, *values):
    marks = [pytest.mark.platforms] * (platform != "native")
    return pytest.param(platform, *values[1:], marks=marks, id=values[0])


@pytest.mark.parametrize(
    ("platform", "printer", "target", "count"),
    [
        on("native", "c-32", portable, targets.c(HOST, 32), 50),
        on("native", "c-64", portable, targets.c(HOST, 64), 50),
        on("native", "x86-64-32", x86_64, targets.assembly(X86_64, 32), 150),
        on("native", "x86-64-64", x86_64, targets.assembly(X86_64, 64), 150),
        on("aarch64", "aarch64", aarch64, targets.assembly(AARCH64), 100),
        on("mips32", "c-on-mips32", portable, targets.c(HOST, 32), 30),
        on("mips32-ise", "mips32", mips32, targets.MIPS32, 60),
    ],
)
def test_a_printer_of_word_programs(platform, printer, target, count, tmp_path):
    if printer is x86_64 and not {"bmi2", "adx"} <= HOST.features:
        pytest.skip("this CPU lacks BMI2 or ADX")
    prelude = render("words.h.j2", P="t", W=target.word_bits, INLINE="static inline")
    if target.accumulator:
        prelude += render("accumulator.h.j2", P="t", W=32, in_hardware=True, INLINE="static inline")
    printed = [
        (printer.statements(code, "t"), lambda given, code=code: words.run(code, given)["r"])
        for code in (random_word_program(target, seed) for seed in range(count))
    ]
    prelude += CLMUL + "typedef t_word operand;"
    flags = ["-O0"] * (platform == "native")
    assert_agree(tmp_path, platform, flags, prelude, target.word_bits, printed)


@pytest.mark.parametrize(
    ("platform", "printer", "features"),
    [
        on("native", "sse", x86, CARRYLESS),
        on("native", "avx2", x86, CARRYLESS | {"avx2"} | STOOD_IN_FOR),
        on("native", "avx512", x86, CARRYLESS | AVX512 | {"vpclmulqdq"}),
        on("aarch64", "neon", neon, {neon.FEATURE}),
    ],
)
def test_a_printer_of_vector_programs(platform, printer, features, tmp_path):
    features = frozenset(features)
    prelude = "".join(f"#include <{name}>\n" for name in printer.includes(features))
    flags = printer.cflags(features)
    if printer is x86:
        if lacking := features - STOOD_IN_FOR - HOST.features:
            pytest.skip(f"this CPU lacks {', '.join(sorted(lacking))}")
        flags = [*x86.cflags(features & HOST.features), "-O0"]
        if features & STOOD_IN_FOR:
            prelude += Path(__file__).with_name("stand_ins.h").read_text()
    prelude += "typedef uint64_t t_word; typedef struct { t_word w[WORDS]; } operand;"
    programs = [random_vector_program(printer.widest(features), seed) for seed in range(30)]
    printed = [
        (printer.statements(each, features), partial(vectors.run, each)) for each in programs
    ]
    assert_agree(tmp_path, platform, flags, prelude, 64, printed)


def test_the_random_programs_hold_every_operation_that_computes():
    made = {
        op.kind
        for target in (targets.c(HOST), targets.MIPS32)
        for seed in range(10)
        for op in random_word_program(target, seed).live_ops()
    }
    assert set(get_args(Kind)) - made == {"argument", "return", "note", "assume", "deduce"}
    made = {each.op for seed in range(10) for each in random_vector_program(4, seed)}
    assert made == {"assume", "constant"}.union(*vectors.CLASSES.values())
