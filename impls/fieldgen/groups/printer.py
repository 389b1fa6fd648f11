"""Prints a program as a C function over a field's API."""

from collections.abc import Callable
from dataclasses import dataclass

from fieldgen.algebra.ring import Ring
from fieldgen.code import FieldCode
from fieldgen.ir.formula.program import ELEMENT, FLAG, Formula, FormulaProgram, Shape
from fieldgen.ir.formula.value import Value
from fieldgen.lower.trace import Options, trace
from fieldgen.targets.render import render
from fieldgen.targets.storage import Storage, allocate

_FUNCTIONS = {"inv": "inv0"}  # see templates/field.h.j2


@dataclass(frozen=True)
class Printer:
    """`group` is the prefix of the functions, and of all types but the field's.

    `fuse` writes the inside of a hot formula's function, in place of calls. `flatten` has the
    compiler inline those calls.
    """

    ring: Ring
    field: FieldCode
    group: str
    lazy: bool
    fuse: Callable[[FormulaProgram], str] | None = None
    flatten: bool = False

    def function(self, name: str, formula: Formula) -> str:
        small_limit = 1 << 31 if self._offers("mul_small") else 0
        program = trace(self.ring, formula, Options(self.lazy, self._offers("half"), small_limit))
        storage = allocate(program)
        return render(
            "group/program.h.j2",
            P=self.field.prefix,
            name=f"{self.group}_{name}",
            summary=formula.summary,
            cost=str(program.counts),
            parameters=[self._parameter(*item, "") for item in formula.outputs.items()]
            + [self._parameter(*item, "const ") for item in formula.inputs.items()],
            fused=self.fuse(program) if self.fuse and formula.hot else "",
            flat=self.flatten and formula.hot,
            storage=storage,
            constant=self.field.constant,
            calls=[_call(step, storage) for step in program.steps],
        ).rstrip()

    def _offers(self, function: str) -> bool:
        return f" {self.field.prefix}_{function}(" in self.field.text

    def _parameter(self, name: str, shape: Shape, qualifier: str) -> str:
        if shape == FLAG:
            return f"int {name}"
        prefix = self.field.prefix if shape == ELEMENT else self.group
        return f"{qualifier}{prefix}_{shape.type} *{name}"


def _call(step: Value, storage: Storage) -> tuple[str, list[str]]:
    arguments = [storage.pointers[value] for value in (step, *step.args)]
    if step.op == "mul_small":
        arguments.append(str(step.number))
    return _FUNCTIONS.get(step.op, step.op), arguments
