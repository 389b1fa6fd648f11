"""Prints a word program as one block of PTX, and estimates its cost on a GPU."""

from fieldgen.ir.word.program import Op, WordProgram
from fieldgen.targets import cores
from fieldgen.targets.ptx.instructions import WIDE_REGISTER, Listing

_OPERANDS_PER_LINE = 4


def _operand(op: Op) -> str:
    return f"(uint32_t)({op.text})" if op.kind == "argument" else f"{op.text}[{op.count}]"


def _constraints(operands: list[str]) -> list[str]:
    starts = range(0, len(operands), _OPERANDS_PER_LINE)
    lines = [", ".join(operands[at : at + _OPERANDS_PER_LINE]) for at in starts] or [""]
    return [
        f"    {' ' if i else ':'} {line}{',' * (i + 1 < len(lines))}".rstrip()
        for i, line in enumerate(lines)
    ]


def statements(code: WordProgram, prefix: str) -> list[str]:
    """Returns one asm statement, since the carry flag is not kept from one to the next.

    All inputs are read before any output is written, so that the two may alias.
    """
    listing = Listing(code)
    outputs, inputs = listing.outputs, listing.inputs
    text = [f".reg .u32 t<{listing.registers + 1}>;", f".reg .u64 {WIDE_REGISTER};"]
    text += [f".reg .pred q<{listing.predicates}>;"] if listing.predicates else []
    text += [f"mov.u32 {name}, %{i};" for i, name in enumerate(inputs.values(), len(outputs))]
    text += [f"{name} {', '.join(operands)};" for name, operands in listing.instructions]
    text += [f"mov.u32 %{i}, {name};" for i, name in enumerate(outputs.values())]
    return [
        'asm("{\\n"',
        *(f'    "{line}\\n"' for line in text),
        '    "}"',
        *_constraints([f'"=r"({_operand(op)})' for op in outputs]),
        *_constraints([f'"r"({_operand(op)})' for op in inputs]),
        ");",
    ]


def estimate(code: WordProgram) -> float:
    """Returns the cycles of one warp, where the multiplier works beside the other integer unit."""
    names = [instruction.name for instruction in Listing(code).instructions]
    halves = sum(1 + ("wide" in name) for name in names if name.startswith(("mul", "mad")))
    others = sum(not name.startswith(("mul", "mad", "mov")) for name in names)
    busy = (cores.GPU.per_half_product * halves, cores.GPU.per_other * others)
    return max(busy) + cores.GPU.share_not_overlapped * min(busy)
