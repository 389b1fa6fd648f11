"""Sizes the wiping of the stack after a function that has handled a secret.

Zeroing named variables would miss the copies that a compiler makes. So the function's body gets a
frame of its own, whose lower end it notes, and the same addresses are zeroed once it returns:

    the public function's frame
    the body's frame               measured; it holds the scalar and its recoding
    the frames of its callees      estimated: some field elements, and a margin for spills

On x86-64 with ELF the public function wipes in place, by assembly. Elsewhere it calls a function in
C, which cannot zero its own frame, so the body runs below a gap that has room for that frame.

A body that is flattened has most of its callees in the frame that is measured, and so takes a
smaller margin.
"""

from fieldgen.ir.formula.program import FormulaProgram
from fieldgen.ir.function import Function, VectorBody
from fieldgen.ir.lane.program import LaneProgram
from fieldgen.ir.module import Module

GAP_BYTES = 320  # more than the frame of the function that wipes, even at -O0
_FLAT_MARGIN = 64


def _compiled_bytes(function: Function) -> int:
    """Returns the size of all the values that a program leaves to the compiler to place."""
    if isinstance(function.body, VectorBody):
        return 32 * len(function.body.instructions)
    if isinstance(function.body, LaneProgram):
        return 8 * function.body.lanes * len(function.body.instructions())
    program = function.word_program
    if not program or function.target == "x86-64":
        return 0
    return len(program.ops) * program.word_bits // 8


def margins(module: Module) -> dict[str, int]:
    """Returns the bytes to allow for spills, for each way of compiling.

    Unoptimised, every value has a slot, and some have several. The fixed part then also covers
    the registers that the dynamic linker saves when it binds memcpy. A formula's steps are sized
    as functions of one element, so a formula in lanes must not set `flatten`.
    """
    sizes = {name: _compiled_bytes(function) for name, function in module.functions.items()}
    flattened = (
        sum(sizes.get(step.op, 0) for step in function.body.steps)
        for function in module.functions.values()
        if function.flatten and isinstance(function.body, FormulaProgram)
    )
    largest = max(sizes.values())
    has_flat = any(f.flatten and f.wiped_elements for f in module.functions.values())
    return {
        "flat": _FLAT_MARGIN if has_flat else 0,
        "optimised": 512 + largest // 4,
        "unoptimised": 12288 + 4 * largest,
        "unoptimised_clang": 12288 + max([4 * largest, *(2 * size for size in flattened)]),
    }
