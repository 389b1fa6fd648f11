"""What a constant-time scalar multiplication leaves on the stack."""

import random
import subprocess
from pathlib import Path

import pytest

from fieldgen_support.requests import request_for
from fieldgen_support.shipped import ADX, DISPATCH, build, header, sweep

DRIVER = (Path(__file__).parent / "stack.c").read_text()
STACK_BYTES = 1 << 19
PAINT = 0xA5
CALLERS_BYTES = 256  # the frames above the wipe, which keep return addresses
COMMANDS = [f"{compiler} -O{level}" for compiler in ("gcc", "clang") for level in range(4)]
OTHER_SYSTEM = "-U__ELF__"  # gives x86-64 the wipe in C that every other architecture has


def words(k, order, size):
    """Returns each 32-bit word of the scalar, of its odd mirror, and of their recodings."""
    numbers = [k, k % order, -k % order]
    spelt = [k.to_bytes(size)]
    spelt += [(n >> shift).to_bytes(size, "little") for n in numbers for shift in (0, 1)]
    return {each[at : at + 4] for each in spelt for at in range(0, size - 7, 4)}


def painted_stacks(folder, name, target, command, variant):
    """Returns some scalars, and for each multiplication the stack that it left after each one."""
    curve, text = request_for(curve=name).curve, header(target, variant, curve=name)
    functions = 1 + ("ec_base_mul(" in text)
    command += f" -DSTACK_BYTES={STACK_BYTES}" + " -DNO_BASE_MUL" * (functions == 1)
    size, rng = (curve.scalar_bits + 7) // 8, random.Random(name)
    scalars = [rng.getrandbits(curve.scalar_bits) for _ in range(4)]
    given = b"".join(k.to_bytes(size) for k in scalars)
    output = subprocess.check_output([build(folder, text, DRIVER, command)], input=given)
    assert len(output) == len(scalars) * functions * STACK_BYTES, "a multiplication crashed"
    stacks = [output[at : at + STACK_BYTES] for at in range(0, len(output), STACK_BYTES)]
    return scalars, [stacks[first::functions] for first in range(functions)]


def leftovers(folder, name, target, command, variant="tuned"):
    """Returns, for each multiplication, the scalars' words that remain and the bytes that vary."""
    curve, results = request_for(curve=name).curve, []
    size = (curve.scalar_bits + 7) // 8
    scalars, of_functions = painted_stacks(folder, name, target, command, variant)
    for own in of_functions:
        pairs = zip(scalars, own, strict=True)
        found = sum(word in stack for k, stack in pairs for word in words(k, curve.order, size))
        differences = (int.from_bytes(own[0]) ^ int.from_bytes(other) for other in own[1:])
        results.append((found, sum(each.bit_count() for each in differences)))
    return results


QUICK = [
    *(("secp128r1", ADX, command) for command in COMMANDS),
    ("secp128r1", ADX, f"gcc -O2 {OTHER_SYSTEM}"),
    ("sect113r1", ADX, "gcc -O2 -DWITH_REGISTERS"),
    ("sect113r1", ADX, "gcc -O2 -fno-builtin"),  # The first memset would be bound lazily.
    ("Ed25519", ADX, "gcc -O1"),
    ("surf2113", "portable64", "clang -O0"),
    ("K-571", "native", "gcc -O3"),  # Left to itself, gcc gives the sum in lanes a large frame.
]
CURVES = "P-256 secp256k1 Curve25519 Ed25519 FourQ K-233 curve2251 surf2113 gaudry-schost-kummer"
SUBJECTS = [
    *((name, ADX) for name in f"{CURVES} P-521 Ed448 B-571 BLS12-381-G2 surf127eps".split()),
    *((name, "portable64") for name in ("P-256", "Ed25519", "B-163", "surf127eps")),
    *((name, ADX) for name in ("sect113r1", "sect131r1", "B-163")),  # with a flattened comb
    ("P-256", "portable32"),
    ("P-256", DISPATCH),
    *((name, "native") for name in ("K-163", "K-233", "K-571")),  # with VPCLMULQDQ, in two lanes
]
THOROUGH = [
    sweep(*subject, c) for subject in SUBJECTS for c in COMMANDS if (*subject, c) not in QUICK
] + [sweep("P-256", ADX, f"{command} {OTHER_SYSTEM}") for command in COMMANDS]


@pytest.mark.parametrize(("name", "target", "command"), QUICK + THOROUGH)
def test_nothing_on_the_stack_depends_on_the_scalar(name, target, command, tmp_path):
    assert set(leftovers(tmp_path, name, target, command)) == {(0, 0)}


@pytest.mark.sweep
@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("name", ["P-256", "Curve25519"])
def test_nor_does_anything_after_a_batch_in_lanes(name, command, tmp_path):
    assert set(leftovers(tmp_path, name, ADX, command, "tuned-lanes+lanes-avx2")) == {(0, 0)}


@pytest.mark.parametrize(
    ("name", "command"),
    [
        # Were the step in lanes flattened for clang, its frame would outgrow the margin.
        (name, command) if (name, command) == ("K-163", "clang -O0") else sweep(name, command)
        for name in ("K-163", "K-283", "K-571", "B-163", "sect131r1", "c2tnb191v1")
        for command in (*COMMANDS, "gcc -Og", "gcc -Os", "clang -Oz")
    ],
)
def test_nor_after_a_batch_on_a_binary_curve(name, command, tmp_path):
    """A point's multiples do not vary with the scalar, so no byte at all may be left."""
    for stacks in painted_stacks(tmp_path, name, "native", command, "tuned-lanes")[1]:
        assert set(stacks[-1][:-CALLERS_BYTES]) == {0, PAINT}
        assert stacks[-1] == stacks[-2]


@pytest.mark.sweep
@pytest.mark.parametrize("command", COMMANDS)
def test_nor_after_a_ladder_in_four_lanes(command, tmp_path):
    assert set(leftovers(tmp_path, "Curve25519", ADX, command, "four-lanes+c")) == {(0, 0)}


@pytest.mark.parametrize(
    ("name", "variant", "command"),
    [
        ("K-163", "tuned+tau-window6", "gcc -Og"),
        ("sect113r1", "tuned", "gcc -Og"),
        ("sect131r1", "tuned", "gcc -Og"),
        ("secp128r2", "tuned+chudnovsky", "gcc -Og"),
        sweep("B-163", "tuned+karatsuba-integer+sqr-clmul", "clang -Oz"),
        sweep("B-283", "tuned+barrett", "gcc -Og"),
        sweep("B-571", "tuned", "clang -Oz"),
        *(sweep("sect113r1", "tuned", c) for c in ("clang -O1", "clang -O2", "clang -Oz")),
        *(
            sweep(name, "tuned", command)
            for name in ("P-256", "Curve25519", "secp128r2", "B-163", "K-233", "K-571")
            for command in ("gcc -Og", "gcc -Os", "clang -Oz")
        ),
    ],
)
def test_the_wipe_reaches_the_deepest_frame(name, variant, command, tmp_path):
    """A table's frames hold multiples of the point, which do not vary with the scalar."""
    for stacks in painted_stacks(tmp_path, name, ADX, command, variant)[1]:
        assert set(stacks[-1][:-CALLERS_BYTES]) == {0, PAINT}


@pytest.mark.sweep
@pytest.mark.parametrize("command", ["gcc -O2", "gcc -Og", "gcc -Os", "clang -O2", "clang -Oz"])
@pytest.mark.parametrize("name", ["K-163", "K-233", "K-283", "K-409", "K-571"])
def test_the_wipe_reaches_the_frames_of_a_sum_in_lanes(name, command, tmp_path):
    for stacks in painted_stacks(tmp_path, name, "native", command, "tuned")[1]:
        assert set(stacks[-1][:-CALLERS_BYTES]) == {0, PAINT}


@pytest.mark.parametrize("command", [c if c == "gcc -O2" else sweep(c) for c in COMMANDS])
def test_without_the_wipe_the_scalar_is_found(command, tmp_path):
    for found, varying in leftovers(tmp_path, "secp128r1", ADX, f"{command} -DUNWIPED"):
        assert found > 0 and varying > 0


@pytest.mark.parametrize(
    ("name", "target", "level"),
    [("secp128r1", ADX, "-O0"), ("secp128r1", DISPATCH, "-O0"), ("sect113r1", ADX, "-O1")],
)
def test_the_user_can_widen_the_margin(name, target, level, tmp_path):
    command = f"gcc {level} -Dec_WIPE_MARGIN=100000"
    for stacks in painted_stacks(tmp_path, name, target, command, "tuned")[1]:
        assert stacks[-1].count(0) > 100_000


@pytest.mark.sweep
def test_a_debug_build_by_gcc_fits_a_small_thread(tmp_path):
    for stacks in painted_stacks(tmp_path, "B-571", ADX, "gcc -O0", "tuned")[1]:
        assert len(stacks[-1].lstrip(bytes([PAINT]))) < 1 << 16


@pytest.mark.parametrize("command", ["gcc -O2", sweep(f"gcc -O2 {OTHER_SYSTEM}")])
def test_a_stack_that_is_too_small_faults_before_its_neighbour_is_zeroed(command, tmp_path):
    program = (Path(__file__).parent / "small_stack.c").read_text()
    built = build(tmp_path, header(ADX, curve="secp128r1"), program, command)
    assert subprocess.check_output([built], text=True) == "fault, neighbour intact\n"


def test_variable_time_code_does_not_pay_for_wiping():
    assert "stack_wipe" not in header("portable64", "tuned-var", curve="secp112r1")
