"""Prints a WordProgram as one GNU inline assembly statement for x86-64 with BMI2 and ADX.

The statement has no memory operands and names its registers, so it compiles the same at every
optimisation level, with -fPIC, with a frame pointer and under sanitizers. It keeps its constants
in .rodata, and makes a frame of its own, below the red zone, if it runs out of registers.
"""

from fieldgen.ir.word.program import WordProgram
from fieldgen.targets.order import streamed
from fieldgen.targets.x86_64 import vector_fold
from fieldgen.targets.x86_64.dialects import in_both
from fieldgen.targets.x86_64.instructions import Selector
from fieldgen.targets.x86_64.registers import BORROWED, CLOBBERED, OPERANDS, POOL, Registers

RED_ZONE = 128


def allocate(code: WordProgram) -> Registers:
    order = streamed(code)
    registers = Selector(code, order, CLOBBERED).run()
    if registers.frame_slots:
        registers = Selector(code, order, CLOBBERED + BORROWED).run()
    return registers


def _framed(registers: Registers) -> list[str]:
    borrowed = [name for name in BORROWED if name in registers.touched]
    slots = dict(enumerate(borrowed, registers.frame_slots))
    size = 8 * (registers.frame_slots + len(borrowed))
    if not size:
        return registers.lines
    return [
        f"lea -{RED_ZONE + size}(%%rsp), %%rsp",
        *(f"mov %%{name}, {8 * slot}(%%rsp)" for slot, name in slots.items()),
        *registers.lines,
        *(f"mov {8 * slot}(%%rsp), %%{name}" for slot, name in slots.items()),
        f"lea {RED_ZONE + size}(%%rsp), %%rsp",
    ]


def _constants(registers: Registers) -> list[str]:
    if not registers.constants:
        return []
    words = [f".quad {value:#x}" for value in registers.constants]
    return [".pushsection .rodata", ".balign 8", f"{POOL}:", *words, ".popsection"]


def statements(code: WordProgram, prefix: str) -> list[str]:
    registers = allocate(code)
    lines, operands = [], []
    for name, (expression, is_array) in registers.operands.items():
        declared = "const void *" if is_array else f"{prefix}_word "
        lines.append(f"{declared}{name}_ = {expression};")
        operands.append(f'"+{OPERANDS[name]}"({name}_)')
    clobbers = [r for r in CLOBBERED if r in registers.touched and r not in registers.operands]
    constants, inputs, after = _constants(registers), "", []
    if fold := code.vector_fold:
        registers.lines = vector_fold.woven(registers, fold)
        lines += vector_fold.declarations(fold)
        operands += vector_fold.outputs(fold)
        constants += vector_fold.table(fold)
        inputs, after = f" {vector_fold.INPUTS}", vector_fold.stores(fold)
    lines.append("__asm__ __volatile__(")
    for line in _framed(registers) + constants:
        lines.append(f"    {line}" if line.startswith("/*") else f'    "{in_both(line)}\\n"')
    quoted = ", ".join(f'"{name}"' for name in (*clobbers, "cc", "memory"))
    return [*lines, f"    : {', '.join(operands)}", f"    :{inputs}", f"    : {quoted});", *after]
