"""Defines a formula with its signature, and the program that it becomes."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fieldgen.ir.formula.value import Expr
from fieldgen.ir.types import Type


class Place(NamedTuple):
    """A place says where one field element of an operand is."""

    operand: str
    member: str
    shape: Type


@dataclass(frozen=True)
class Formula:
    """`function` takes a tuple or an Expr for each input, and returns all outputs in one tuple.

    A `hot` formula runs in an inner loop. Only hot formulas may touch a `loose` operand, so they
    are free to leave it less than fully reduced.
    """

    summary: str
    function: Callable[..., Sequence[Expr]]
    outputs: Mapping[str, Type]
    inputs: Mapping[str, Type]
    hot: bool = False
    loose: tuple[str, ...] = ()


class Counts(NamedTuple):
    mul: int = 0
    sqr: int = 0
    inv: int = 0
    reduce: int = 0

    def __str__(self) -> str:
        costs = zip((self.inv, self.mul, self.sqr), "IMS", strict=True)
        text = " + ".join(f"{count}{letter}" for count, letter in costs if count)
        delayed = self.reduce < self.mul + self.sqr
        return f"{text} with {self.reduce} reductions" if delayed else text


# What each field operation adds to the counts. A division counts as an inversion.
COUNTED = {
    "mul": ("mul", "reduce"),
    "sqr": ("sqr", "reduce"),
    "imul": ("mul",),
    "isqr": ("sqr",),
    "reduce": ("reduce",),
    "inv": ("inv",),
    "div": ("inv",),
}


@dataclass(frozen=True)
class FormulaProgram:
    formula: Formula
    sources: Mapping[Expr, Place]
    steps: Sequence[Expr]
    results: Mapping[Place, Expr]

    @property
    def counts(self) -> Counts:
        return Counts(**Counter(kind for step in self.steps for kind in COUNTED.get(step.op, ())))


def places(operands: Mapping[str, Type]) -> list[Place]:
    return [
        Place(name, member, shape)
        for name, shape in operands.items()
        for member in shape.members or ("",)
    ]
