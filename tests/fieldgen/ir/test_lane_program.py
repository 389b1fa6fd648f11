"""Lane programs keep their bounds, and each printer agrees with the interpreter."""

import ctypes
import subprocess
from random import Random

import pytest

from fieldbench.toolchain import host
from fieldgen.ir.lane import interpret
from fieldgen.ir.lane.program import HALF, WORD, LaneOverflowError, LaneProgram
from fieldgen.ir.word.interpret import BoundError
from fieldgen.targets import lane

AVX512 = ("avx512f", "avx512ifma")


def every_operation(lanes, crossing, avx512):
    code = LaneProgram(lanes)
    a, b = code.load("a", 0), code.load("a", 1)
    x, y = code.shift_right(a, 12), code.low_bits(b, 52)
    results = [
        *(code.add(a, b), code.sub(a, b), code.and_(a, b), code.xor(a, b), code.shift_left(a, 7)),
        *(code.if_below(a, b, x, y), code.if_below(x, y, a, 0), code.mul_low_halves(a, b)),
        *(code.on_halves(op, a, b) for op in ("add", "sub", "mul", "min")),
        *(code.high_twice(a), code.halves(a, b), code.add(a, 5)),
    ]
    if avx512:
        results += [code.mul_52(a, b), code.add_low(a, x, y), code.add_high(a, x, y)]
    if crossing:
        results += [code.permute(a, order) for order in ((1, 0, 3, 2), (0, 0, 2, 2), (3, 0, 1, 1))]
        results += [code.blend(a, b, (0, 1, 1, 0)), code.constant((1, 2, 3, 4))]
    if crossing and avx512:
        results += [code.add_where((0, 1, 1, 0), a, b, x), code.sub_where((1, 1, 0, 1), a, b, y)]
        results += [code.permute_by(a, code.low_bits(b, 2)), code.shuffle(a, b, (1, 5, 3, 7))]
    for i, result in enumerate(results):
        code.store("r", i, code.wrapped(result))
    return code, len(results)


@pytest.mark.parametrize(
    ("target", "lanes", "needs"),
    [
        ("c", 4, ()),
        ("c", 8, ()),
        ("x86-64", 4, ("avx2",)),
        ("x86-64", 4, (*AVX512, "avx512vl")),
        ("x86-64", 8, AVX512),
    ],
)
def test_printed_code_agrees_with_the_interpreter(tmp_path, target, lanes, needs):
    if needs and host.architecture() != "x86_64":
        pytest.skip("needs a compiler for x86-64")
    code, count = every_operation(lanes, crossing=lanes == 4, avx512=needs != ("avx2",))
    headers = ["stdint.h", "string.h", *["immintrin.h"] * bool(needs)]
    lines = [*(f"#include <{name}>" for name in headers), "void run(void *r, const void *a) {"]
    (tmp_path / "run.c").write_text("\n".join([*lines, *lane.statements(target, code), "}"]))
    flags = ["-O1", "-Wall", "-Werror", "-shared", "-fPIC", *(f"-m{name}" for name in needs)]
    subprocess.run(["cc", *flags, "run.c", "-o", "run.so"], cwd=tmp_path, check=True)
    if not host.features() >= set(needs):
        pytest.skip(f"compiled, but this CPU lacks one of {', '.join(needs)}")
    run, rng = ctypes.CDLL(str(tmp_path / "run.so")).run, Random(1)
    edges = [0, 1, HALF, HALF + 1, 1 << 63, (1 << 63) - 1, WORD]
    for _ in range(50):
        words = [rng.choice([rng.getrandbits(64), rng.choice(edges)]) for _ in range(2 * lanes)]
        got = (ctypes.c_uint64 * (count * lanes))()
        run(got, (ctypes.c_uint64 * len(words))(*words))
        expected = interpret.run(code, {"a": [words[:lanes], words[lanes:]]})["r"]
        assert list(got) == [word for vector in expected for word in vector]


@pytest.mark.parametrize(
    ("bits", "use", "masked"),
    [
        (52, lambda code, x: code.add_high(code.add_low(0, x, 5), 7, x), False),
        (51, lambda code, x: code.add_low(0, x, 5), True),
        (52, lambda code, x: code.add_low(x, x, 5), True),
        (52, lambda code, x: code.add(code.add_low(0, x, 5), x), True),
        (52, lambda code, x: code.add_low(0, code.xor(x, 1), 5), True),
        (52, lambda code, x: code.assume(x, 9), True),
        (52, lambda code, x: x, True),
    ],
)
def test_a_mask_is_dropped_only_where_ifma_alone_reads_the_value(bits, use, masked):
    code = LaneProgram(8)
    code.store("r", 0, use(code, code.low_bits(code.load("a", 0), bits)))
    assert any("_mm512_and_si512" in line for line in lane.statements("x86-64", code)) == masked


@pytest.mark.parametrize(
    "misuse",
    [
        lambda code, x: code.mul(code.add(x, 1), x),
        lambda code, x: code.shift_right(code.sub(x, 1), 1),
        lambda code, x: code.store("r", 0, code.add(code.mul(x, x), code.mul(x, x))),
        lambda code, x: code.add_low(0, code.mul(x, x), x),
    ],
)
def test_a_value_that_may_not_fit_is_refused(misuse):
    code = LaneProgram(4)
    with pytest.raises(LaneOverflowError):
        misuse(code, code.load("a", 0, HALF))


def test_the_interpreter_refutes_a_false_assumption():
    code = LaneProgram(4)
    code.store("r", 0, code.assume(code.sub(code.load("a", 0, 9), 1), 8))
    assert interpret.run(code, {"a": [[1, 2, 3, 9]]}) == {"r": [[0, 1, 2, 8]]}
    with pytest.raises(BoundError):
        interpret.run(code, {"a": [[1, 2, 0, 9]]})
