"""The targets that print a WordProgram. A new one is a module here and an entry in `assembly`."""

from collections.abc import Callable
from dataclasses import dataclass

from fieldgen.ir.word.program import WordProgram
from fieldgen.spec import Machine, UnsupportedError
from fieldgen.targets import aarch64, mips32, portable, x86_64

# Only AMD has the first, and its cores have the second from Zen 5 on.
_ZEN_5 = {"sse4a", "avx512_vp2intersect"}


@dataclass(frozen=True)
class Target:
    description: str
    word_bits: int
    carry_flags: bool
    statements: Callable[[WordProgram, str], list[str]]
    accumulator: bool = False  # whether it prints the operations of ir/word/accumulator.py
    memory_operands: bool = False
    wide_core: bool = False

    def program(self) -> WordProgram:
        return WordProgram(self.word_bits, self.carry_flags, self.wide_core)

    def body(self, code: WordProgram, prefix: str) -> str:
        """The inside of a C function, indented, without a final newline."""
        return "\n".join(f"    {line}" for line in self.statements(code, prefix))


MIPS32 = Target(mips32.DESCRIPTION, 32, False, mips32.statements, accumulator=True)


def c(machine: Machine, word_bits: int | None = None) -> Target:
    """Portable C, by default in the machine's own words."""
    word_bits = word_bits or machine.word_bits
    if word_bits > machine.word_bits:
        raise UnsupportedError(f"{word_bits}-bit words need a {word_bits}-bit machine")
    return Target(f"portable C, {word_bits}-bit words", word_bits, False, portable.statements)


def assembly(machine: Machine, word_bits: int | None = None) -> Target | None:
    """The machine's assembly target, if it has one. It takes no carry-less products."""
    word_bits = word_bits or machine.word_bits
    if not machine.portable and machine.arch == "x86_64" and {"bmi2", "adx"} <= machine.features:
        description = f"x86-64 assembly (needs BMI2 and ADX), {word_bits}-bit words"
        wide = machine.features >= _ZEN_5
        return Target(
            description, word_bits, True, x86_64.statements, memory_operands=True, wide_core=wide
        )
    if not machine.portable and machine.arch == "aarch64" and word_bits == 64:
        return Target("AArch64 assembly, 64-bit words", word_bits, True, aarch64.statements)
    if mips32.has_extensions(machine) and word_bits == 32:
        return MIPS32
    return None
