"""Finds a machine's targets. A new one is a module here, and a case in `assembly`."""

from dataclasses import dataclass
from importlib import import_module
from typing import Protocol, cast

from fieldgen.ir.word.program import WordProgram
from fieldgen.spec import Machine, UnsupportedError
from fieldgen.targets import cores, cost

_MODULES = {"c": "portable", "x86-64": "x86_64"}  # any other target's has the target's name


class _Printer(Protocol):
    def statements(self, code: WordProgram, prefix: str) -> list[str]: ...


def statements(target: str, code: WordProgram, prefix: str) -> list[str]:
    """Returns a program's C statements. Only the printers that are used are imported."""
    printer = import_module(f"{__name__}.{_MODULES.get(target, target)}")
    return cast(_Printer, printer).statements(code, prefix)


@dataclass(frozen=True)
class Target:
    """A target tells algorithms what code suits it. `name` leads to its printer."""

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
        if self == PTX:
            from fieldgen.targets import ptx

            return ptx.estimate(code)
        return cost.estimate(code)


MIPS32_FEATURE = "ise"
_EXTENDED = "MIPS32 with M2ADDU, ADDAU, SHA, MULGF2 and MADDGF2, 32-bit words"
MIPS32 = Target("mips32", _EXTENDED, 32, False, accumulator=True)
PTX = Target("ptx", "CUDA, with PTX carry chains on 32-bit words", 32, True)


def c(machine: Machine, word_bits: int | None = None) -> Target:
    """Returns portable C, by default in the machine's own words."""
    word_bits = word_bits or machine.word_bits
    if word_bits > machine.word_bits:
        raise UnsupportedError(f"{word_bits}-bit words need a {word_bits}-bit machine")
    return Target("c", f"portable C, {word_bits}-bit words", word_bits, False)


def assembly(machine: Machine, word_bits: int | None = None) -> Target | None:
    """Returns the machine's assembly target, if it has one. It takes no carry-less products."""
    word_bits = word_bits or machine.word_bits
    if machine.is_gpu and word_bits == 32:
        return PTX
    if machine.portable:
        return None
    if machine.arch == "x86_64" and {"bmi2", "adx"} <= machine.features:
        description = f"x86-64 assembly (needs BMI2 and ADX), {word_bits}-bit words"
        wide = machine.features >= cores.ZEN_5_FEATURES
        return Target("x86-64", description, word_bits, True, memory_operands=True, wide_core=wide)
    if machine.arch == "aarch64" and word_bits == 64:
        return Target("aarch64", "AArch64 assembly, 64-bit words", word_bits, True)
    if machine.arch.startswith("mips") and MIPS32_FEATURE in machine.features and word_bits == 32:
        return MIPS32
    return None
