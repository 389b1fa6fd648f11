"""The MIPS32 simulator on programs whose cycles and results can be worked out by hand."""

import re
import signal
import subprocess

import pytest

from fieldbench.toolchain.launch import Launcher
from support.platforms import need

MARK = "li $6, 0x6d61726b; li $2, 4037; syscall"
EXTENSIONS = ("m2addu", "addau", "sha", "mulgf2", "maddgf2")
MACROS = "".join(
    f".macro {name} s=$0, t=$0; udi{number} \\s, \\t, $0, 0; .endm\n"
    for number, name in enumerate(EXTENSIONS)
)
# $8 and $9 are long operands and $10 a short one. The program writes $16, $17 and $18.
PROGRAM = f""".set noreorder; .set mips32r2; .globl __start
{MACROS}
__start: li $8, 0xffffffff; li $9, 0xfffffffe; li $10, 3
    {MARK}; {MARK}; {MARK}
    .globl body
body: {{}}
    {MARK}
    sw $16, 0($sp); sw $17, 4($sp); sw $18, 8($sp)
    li $4, 1; move $5, $sp; li $6, 12; li $2, 4004; syscall
    li $4, 0; li $2, 4001; syscall
"""
READ = "mflo $16; sha; mflo $17; mfhi $18"
ONES, LONG = 0xFFFFFFFF, 0xFFFFFFFE


@pytest.fixture(scope="module")
def simulate(tmp_path_factory):
    toolchain = need("mips32-ise")
    simulator, folder = Launcher(toolchain).prefix[0], tmp_path_factory.mktemp("mips32")

    def run(body, *options):
        (folder / "body.s").write_text(PROGRAM.format(body))
        flags = ["-nostdlib", "-static", "-fno-pie", "-mno-abicalls", "-Wl,-Ttext=0x500000"]
        subprocess.run([toolchain.cc, *flags, "body.s", "-o", "body"], cwd=folder, check=True)
        return subprocess.run([simulator, *options, folder / "body"], capture_output=True)

    return run


@pytest.mark.parametrize(
    ("body", "instructions", "cycles"),
    [
        ("addu $16, $8, $9; addu $16, $16, $16", 2, 2),
        ("lw $16, 0($sp); addu $17, $16, $16", 2, 3),
        ("lw $16, 0($sp); nop; addu $17, $16, $16", 3, 3),
        ("lw $16, 0($sp); li $16, 1", 2, 2),
        ("multu $8, $9; mflo $16", 2, 3),
        ("multu $8, $10; mflo $16", 2, 2),
        ("multu $8, $9; nop; mflo $16; addu $17, $16, $0", 4, 5),
        ("maddu $8, $9; maddu $8, $9; maddu $8, $9", 3, 5),
        ("mul $16, $8, $10; nop", 2, 3),
        ("lui $11, 1; mul $16, $8, $11; addu $17, $16, $0", 3, 6),
        ("divu $0, $8, $10; mflo $16", 2, 34),
        ("divu $0, $10, $10; mflo $16", 2, 10),
        ("1: addiu $10, -1; bnez $10, 1b; nop", 9, 9),
        ("m2addu $8, $9; addau $8, $9; sha; maddgf2 $8, $9; mflo $16", 5, 7),
    ],
)
def test_cycles(simulate, body, instructions, cycles):
    log = simulate(body, "--ise").stderr.decode()
    empty, full = (tuple(map(int, pair)) for pair in re.findall(r"count (\d+) (\d+)", log))
    assert (full[0] - empty[0], full[1] - empty[1]) == (instructions, cycles)


@pytest.mark.parametrize(
    ("body", "accumulator"),
    [
        ("multu $8, $8; m2addu $8, $9", ONES * ONES + 2 * ONES * LONG),
        ("multu $8, $8; addau $8, $9; addau $8, $8", ONES * ONES + 3 * ONES + LONG),
        (".rept 256; maddu $8, $8; .endr", 256 * ONES * ONES),
        (".rept 257; maddu $8, $8; .endr", 257 * ONES * ONES % 2**72),
        ("m2addu $8, $8; multu $10, $10", 9),
        ("m2addu $8, $8; mulgf2 $8, $8", 0x5555555555555555),
        ("mulgf2 $10, $10; maddgf2 $8, $10", 0b101 ^ (ONES ^ ONES << 1)),
    ],
)
def test_the_extensions(simulate, body, accumulator):
    assert int.from_bytes(simulate(f"{body}; {READ}", "--ise").stdout, "little") == accumulator


@pytest.mark.parametrize(
    ("body", "options", "cause", "death"),
    [
        (".word 0xec000000", ["--ise"], "unknown instruction 0xec000000", signal.SIGILL),
        (".word 0x70000015", ["--ise"], "unknown instruction 0x70000015", signal.SIGILL),
        ("sha", [], "unknown instruction 0x70000012", signal.SIGILL),
        ("lw $16, 0($0)", [], "access to unmapped memory by the instruction", signal.SIGSEGV),
        ("lw $16, 1($sp)", [], "misaligned access by the instruction", signal.SIGBUS),
    ],
)
def test_it_stops_with_the_address(simulate, body, options, cause, death):
    done = simulate(body, *options)
    # Three instructions load the operands, and each of the three marks takes four.
    assert f"{cause} at address {0x500000 + 4 * 15:#010x}" in done.stderr.decode()
    assert done.returncode == -death
