"""Compiles a formula, or a piece of one, to one lane program."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from fieldgen.fields.lanes.layout import IFMA
from fieldgen.fields.lanes.limbs import Limbs
from fieldgen.fields.lanes.loose import LooseArithmetic
from fieldgen.ir.formula.program import FormulaProgram, Place
from fieldgen.ir.formula.value import Expr
from fieldgen.ir.lane.program import LaneOverflowError, LaneProgram
from fieldgen.ir.types import FLAG

PRODUCTS = ("mul", "sqr", "imul", "isqr")


class Compiled(NamedTuple):
    """No result is more than `high`."""

    code: LaneProgram
    high: int


def factors_of(program: FormulaProgram) -> set[Expr]:
    """Returns the values that are operands of a product."""
    return {arg for step in program.steps if step.op in PRODUCTS for arg in step.args}


def fuse(program: FormulaProgram, field: Limbs, given: Mapping[Expr, int], most: int) -> Compiled:
    """Returns the shortest program found whose results are at most `most`.

    An input is an element, unless it has another bound in `given`. All are carried but perhaps
    the formula's `loose` operands. Larger factors spare carries and reductions, but make a
    product's columns fuller, and may overflow a lane.
    """
    found, field = [], replace(field, rounds_up=True)
    multiplies = bool(factors_of(program))
    for spare_bits in (0, 1) if multiplies and field.unit != IFMA else (0,):
        for largest in (field.radix - 1, field.radix // 2, field.ceiling - 1):
            arithmetic = LooseArithmetic(LaneProgram(field.unit.lanes), field, largest, spare_bits)
            with suppress(LaneOverflowError):
                found.append(_written(program, arithmetic, given, most))
                break
    if not found:
        raise LaneOverflowError("the formula overflows a lane even with reduced factors")
    return min(found, key=lambda each: each.code.length())


def _written(
    program: FormulaProgram, arithmetic: LooseArithmetic, given: Mapping[Expr, int], most: int
) -> Compiled:
    code, field, known = arithmetic.code, arithmetic.field, dict[Expr, Any]()

    def first_vector(place: Place) -> int:
        return field.count * (place.shape.members or ("",)).index(place.member)

    def is_carried(place: Place) -> bool:
        """Only IFMA leaves a product's limbs small enough to be added as they are."""
        return field.unit != IFMA or place.operand not in program.formula.loose

    def read(value: Expr) -> Any:
        if value not in known:
            place, high = program.sources.get(value), given.get(value, field.ceiling - 1)
            if not place:
                known[value] = arithmetic.constant(value.number)
            elif place.shape == FLAG:
                known[value] = code.flag(place.operand)
            else:
                known[value] = arithmetic.load(
                    place.operand, first_vector(place), high, is_carried(place)
                )
        return known[value]

    # An unreduced value is kept as its products: those to add, and those to subtract.
    operations: dict[str, Callable[..., Any]] = {
        "add": arithmetic.add,
        "sub": arithmetic.sub,
        "neg": arithmetic.neg,
        "half": arithmetic.half,
        "select": arithmetic.select,
        "mul": lambda a, b: arithmetic.products([(a, b)]),
        "sqr": lambda a: arithmetic.products([(a, a)]),
        "imul": lambda a, b: ([(a, b)], []),
        "isqr": lambda a: ([(a, a)], []),
        "wide_add": lambda a, b: (a[0] + b[0], a[1] + b[1]),
        "wide_sub": lambda a, b: (a[0] + b[1], a[1] + b[0]),
        "reduce": lambda a: arithmetic.products(*a),
    }
    factors = factors_of(program)
    outputs = {value: place for place, value in program.results.items()}
    for step in program.steps:
        known[step] = result = operations[step.op](*map(read, step.args))
        # A chain of carries starts at once, so that it overlaps the next product.
        if step in outputs:
            arithmetic.settle(result, most, is_carried(outputs[step]))
        elif step in factors:
            arithmetic.make_factor(result)
    # An output may be an input, so every load comes before the first store.
    results = {place: read(value) for place, value in program.results.items()}
    for place, result in results.items():
        arithmetic.settle(result, most, is_carried(place))
    for place, result in results.items():
        for i, limb in enumerate(result.limbs, first_vector(place)):
            code.store(place.operand, i, limb)
    return Compiled(code, max(result.high for result in results.values()))
