"""Turns a formula into an optimised and scheduled program."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from fieldgen.algebra.ring import Ring
from fieldgen.ir.formula.program import Formula, FormulaProgram, places
from fieldgen.ir.formula.value import Expr, in_order
from fieldgen.lower import simplify
from fieldgen.lower.lazy import delay_reductions
from fieldgen.lower.schedule import schedule


@dataclass(frozen=True)
class TraceOptions:
    """These say whether to delay reductions, and what the field offers."""

    lazy: bool = False
    halves: bool = True
    small_limit: int = 0


def trace(ring: Ring, formula: Formula, options: TraceOptions) -> FormulaProgram:
    inputs = {f"{place.operand}.{place.member}": place for place in places(formula.inputs)}
    arguments: list[Any] = []
    for name, shape in formula.inputs.items():
        values = [Expr(ring, "input", name=key) for key in inputs if inputs[key].operand == name]
        arguments.append(tuple(values) if shape.members else values[0])
    results = _optimise(formula.function(*arguments), options)
    return FormulaProgram(
        formula,
        {value: inputs[value.name] for value in in_order(results) if value.op == "input"},
        schedule(results),
        dict(zip(places(formula.outputs), results, strict=True)),
    )


def _optimise(results: Sequence[Expr], options: TraceOptions) -> list[Expr]:
    if not options.halves:
        results = simplify.avoid_halving(results)
    results = simplify.share(simplify.use_small_products(results, options.small_limit))
    if options.lazy:
        results = delay_reductions(results)
    return simplify.share(simplify.expand_multiples(results))
