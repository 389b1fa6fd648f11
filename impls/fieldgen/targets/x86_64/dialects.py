"""Writes an AT&T instruction for both of the compiler's dialects, so that -masm=intel works.

Switching the assembler's syntax instead would not do: under that flag clang drops each `$`, which
turns an immediate into an address.
"""

import re
from functools import cache

_ADDRESS = re.compile(r"(.*)\(([^,]+)(?:,([^,]+))?(?:,(\d))?\)")


@cache
def _intel(operand: str) -> str:
    operand = operand.replace("%%", "")
    if address := _ADDRESS.fullmatch(operand):
        offset, base, index, scale = address.groups()
        terms = (base, f"{index}*{scale}" if scale else index, offset)
        return f"[{'+'.join(filter(None, terms))}]".replace("+-", "-")
    return operand.removeprefix("$")


def in_both(instruction: str) -> str:
    """Returns the instruction with its operands as {AT&T|Intel}. A register must give the size."""
    mnemonic, _, operands = instruction.partition(" ")
    if not operands or mnemonic.startswith("."):
        return instruction
    intel = ", ".join(map(_intel, reversed(operands.split(", "))))
    return f"{mnemonic} {{{operands}|{intel}}}"
