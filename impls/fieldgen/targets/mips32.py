"""Prints for MIPS32 with Großschädl and Savaş's extensions, whose point is a long accumulator.

Operations on the accumulator are printed as calls of templates/accumulator.h.j2, and all others as
portable C. The compiler allocates the registers.
"""

from fieldgen.ir.word.program import ON_ACCUMULATOR, Op, WordProgram
from fieldgen.targets import portable


class _Printer(portable.Printer):
    def _call(self, name: str, *operands: str) -> str:
        return f"{self.prefix}_{name}({', '.join(['&acc_', *operands])})"

    def statement(self, op: Op) -> None:
        carries = op.kind in ("add", "sub") and op.results[1] in self.used
        if carries or op.kind in ("mul", "mul_low", "mul_add", "accumulate", "clmul"):
            # gcc also takes MADDU for a sum of double words.
            raise ValueError(f"this {op.kind} in C could overwrite the accumulator")
        if op.kind not in ON_ACCUMULATOR:
            super().statement(op)
        elif op.kind == "acc_read":
            for word, name in zip(op.results, ("acc_low", "acc_high"), strict=True):
                self.define(word, self._call(name))
        elif self.used.intersection(op.results):
            self.define(op.results[0], self._call(op.kind))
        else:
            name = "acc_drop" if op.results else op.kind
            self.lines.append(f"{self._call(name, *map(self.name, op.args))};")


def statements(code: WordProgram, prefix: str) -> list[str]:
    """Returns the C statements of a program, in its own order if it uses the accumulator.

    The compiler moves nothing across an operation on the accumulator, so a load that was put just
    before its use would stall the core.
    """
    if not any(op.kind in ON_ACCUMULATOR for op in code.ops):
        return portable.statements(code, prefix)
    printer = _Printer(code, prefix)
    for op in code.live_ops():
        printer.statement(op)
    return [f"{prefix}_acc acc_;", f"{prefix}_acc_clear(&acc_);", *printer.lines]
