"""Finds a machine's targets. A new one is a module here, an entry in PRINTERS and in `assembly`."""

from collections.abc import Callable
from dataclasses import dataclass

from fieldgen.ir.word.program import WordProgram
from fieldgen.spec import Machine, UnsupportedError
from fieldgen.targets import aarch64, cores, cost, mips32, portable, ptx, x86_64

# Each gives the C statements of a word program, under a prefix.
PRINTERS: dict[str, Callable[[WordProgram, str], list[str]]] = {
    "c": portable.statements,
    "x86-64": x86_64.statements,
    "aarch64": aarch64.statements,
    "mips32": mips32.statements,
    "ptx": ptx.statements,
}


@dataclass(frozen=True)
class Target:
    """A target tells algorithms what code suits it. `name` is one of PRINTERS."""

    name: str
    description: str
    word_bits: int
    carry_flags: bool
    accumulator: bool = False  # whether it prints the operations of ir/word/accumulator.py
    memory_operands: bool = False
    wide_core: bool = False

    def program(self) -> WordProgram:
        return WordProgram(self.word_bits, self.carry_flags, self.wide_core)

    def estimate(self, code: WordProgram) -> float:
        """Returns a cost by which programs for one function can be compared."""
        return ptx.estimate(code) if self == PTX else cost.estimate(code)


MIPS32 = Target("mips32", mips32.DESCRIPTION, 32, False, accumulator=True)
PTX = Target("ptx", ptx.DESCRIPTION, 32, True)


def c(machine: Machine, word_bits: int | None = None) -> Target:
    """Returns portable C, by default in the machine's own words."""
    word_bits = word_bits or machine.word_bits
    if word_bits > machine.word_bits:
        raise UnsupportedError(f"{word_bits}-bit words need a {word_bits}-bit machine")
    return Target("c", f"portable C, {word_bits}-bit words", word_bits, False)


def assembly(machine: Machine, word_bits: int | None = None) -> Target | None:
    """Returns the machine's assembly target, if it has one. It takes no carry-less products."""
    word_bits = word_bits or machine.word_bits
    if not machine.portable and machine.arch == "x86_64" and {"bmi2", "adx"} <= machine.features:
        description = f"x86-64 assembly (needs BMI2 and ADX), {word_bits}-bit words"
        wide = machine.features >= cores.ZEN_5_FEATURES
        return Target("x86-64", description, word_bits, True, memory_operands=True, wide_core=wide)
    if not machine.portable and machine.arch == "aarch64" and word_bits == 64:
        return Target("aarch64", "AArch64 assembly, 64-bit words", word_bits, True)
    if mips32.has_extensions(machine) and word_bits == 32:
        return MIPS32
    if machine.is_gpu and word_bits == 32:
        return PTX
    return None
