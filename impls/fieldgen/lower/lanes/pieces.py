"""Cuts a long formula into calls, so that one copy of the product serves them all.

A piece is a product, a sum of products, or all the linear steps that lead to one value. What it
returns is carried, but a mere factor is reduced only as far as the shared product needs.
"""

from collections import Counter
from dataclasses import replace
from functools import cached_property

from fieldgen.algebra.ring import Ring
from fieldgen.fields.lanes import LANES, SCOPE
from fieldgen.fields.lanes.limbs import Limbs
from fieldgen.ir.formula.program import Formula, FormulaProgram, Place
from fieldgen.ir.formula.value import WIDE, Expr
from fieldgen.ir.function import Function
from fieldgen.ir.types import ELEMENT, FLAG
from fieldgen.lower.lanes.whole import PRODUCTS, Compiled, factors_of, fuse
from fieldgen.lower.trace import TraceOptions, trace

_MOST_SPARE_BITS = 3  # No formula's factors are more than 16p.
_SHARED = {
    "mul": Formula("r = ab", lambda a, b: [a * b], {"r": ELEMENT}, dict.fromkeys("ab", ELEMENT)),
    "sqr": Formula("r = a^2", lambda a: [a**2], {"r": ELEMENT}, {"a": ELEMENT}),
}


class Pieces:
    """Collects the `functions` that the formulas of one group call."""

    def __init__(self, ring: Ring, field: Limbs, target: str) -> None:
        self._ring, self._field, self._target = ring, field, target
        self.functions: dict[str, Function] = {}

    @cached_property
    def _shared(self) -> tuple[int, dict[str, Compiled]]:
        """Returns the largest factor that makes a product no longer, and the products."""
        field, found = self._field, list[tuple[int, dict[str, Compiled]]]()
        programs = {op: trace(self._ring, each, TraceOptions()) for op, each in _SHARED.items()}
        for spare_bits in range(_MOST_SPARE_BITS + 1):
            most = min(field.ceiling << spare_bits, field.radix) - 1
            products = {
                op: fuse(each, field, dict.fromkeys(each.sources, most), field.ceiling - 1)
                for op, each in programs.items()
            }
            if found and products["mul"].code.length() > found[0][1]["mul"].code.length() + 2:
                break
            found.append((most, products))
        return found[-1]

    def calls(self, name: str, program: FormulaProgram) -> FormulaProgram:
        """Returns the formula as calls of pieces. It may raise LaneOverflowError."""
        largest_factor, products = self._shared
        element = self._field.ceiling - 1
        ends = _ends(program)
        called: dict[Expr, Expr] = {}
        highs: dict[Expr, int] = {}
        for end in ends:
            if end.op in products:
                op, arguments, compiled = f"{SCOPE}_{end.op}_loose", end.args, products[end.op]
                formula = _SHARED[end.op]
                summary = f"{formula.summary}, where a factor need not be reduced as an element is."
            else:
                piece = _piece(program, end, ends)
                op, arguments, formula = f"{name}_{len(called)}", (*piece.sources,), piece.formula
                most = element if end in program.results.values() else largest_factor
                compiled, summary = fuse(piece, self._field, highs, most), "A piece of a formula."
            inputs = {key: LANES if t == ELEMENT else t for key, t in formula.inputs.items()}
            function = Function(op, summary, {"r": LANES}, inputs)
            self.functions[op] = replace(function, body=compiled.code, target=self._target)
            operands = tuple(called.get(arg, arg) for arg in arguments)
            called[end] = Expr(self._ring, op.removeprefix(f"{SCOPE}_"), operands)
            highs[end] = compiled.high
        results = {place: called.get(value, value) for place, value in program.results.items()}
        return replace(program, steps=list(called.values()), results=results)


def _ends(program: FormulaProgram) -> list[Expr]:
    """Returns the steps whose values go to memory."""
    uses = Counter(arg for step in program.steps for arg in {*step.args})
    kept = {*factors_of(program), *program.results.values()}
    return [
        step
        for step in program.steps
        if step.op not in WIDE and (step in kept or step.op in PRODUCTS or uses[step] > 1)
    ]


def _piece(program: FormulaProgram, end: Expr, ends: list[Expr]) -> FormulaProgram:
    """Returns the steps that lead to `end` from the inputs and the other ends."""
    inside, sources = {end}, dict[Expr, Place]()
    for step in reversed(program.steps):
        for arg in step.args if step in inside else ():
            if arg in ends or arg in program.sources:
                is_flag = arg in program.sources and program.sources[arg].shape == FLAG
                sources.setdefault(arg, Place(f"a{len(sources)}", "", FLAG if is_flag else ELEMENT))
            else:
                inside.add(arg)
    inputs = {name: shape for name, _, shape in sources.values()}
    formula = replace(program.formula, inputs=inputs, loose=())
    steps = [step for step in program.steps if step in inside]
    return FormulaProgram(formula, sources, steps, {Place("r", "", ELEMENT): end})
