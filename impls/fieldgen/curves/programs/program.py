"""A formula with its signature, and the program that it becomes."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from fieldgen.curves.programs import simplify
from fieldgen.curves.programs.lazy import delay_reductions
from fieldgen.curves.programs.ring import Ring
from fieldgen.curves.programs.schedule import schedule
from fieldgen.curves.programs.value import Value, in_order


@dataclass(frozen=True)
class Shape:
    """A C type: a struct of field elements, or without members ELEMENT or FLAG."""

    type: str
    members: tuple[str, ...] = ()


ELEMENT = Shape("fe")
FLAG = Shape("int")


class Place(NamedTuple):
    """Where one field element of an operand is."""

    operand: str
    member: str
    shape: Shape


@dataclass(frozen=True)
class Formula:
    """`function` takes a tuple or a Value for each input, and returns all outputs in one tuple.

    A `hot` formula runs in an inner loop. Only hot formulas may touch a `loose` operand, so they
    are free to leave it less than fully reduced.
    """

    summary: str
    function: Callable[..., Sequence[Value]]
    outputs: Mapping[str, Shape]
    inputs: Mapping[str, Shape]
    hot: bool = False
    loose: tuple[str, ...] = ()


@dataclass(frozen=True)
class Options:
    """What the field offers, and whether to delay reductions."""

    lazy: bool = False
    halves: bool = True
    small_limit: int = 0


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
class Program:
    formula: Formula
    sources: Mapping[Value, Place]
    steps: Sequence[Value]
    results: Mapping[Place, Value]

    @property
    def counts(self) -> Counts:
        return Counts(**Counter(kind for step in self.steps for kind in COUNTED.get(step.op, ())))


def places(operands: Mapping[str, Shape]) -> list[Place]:
    return [
        Place(name, member, shape)
        for name, shape in operands.items()
        for member in shape.members or ("",)
    ]


def trace(ring: Ring, formula: Formula, options: Options) -> Program:
    inputs = {f"{place.operand}.{place.member}": place for place in places(formula.inputs)}
    arguments: list[Any] = []
    for name, shape in formula.inputs.items():
        values = [Value(ring, "input", name=key) for key in inputs if inputs[key].operand == name]
        arguments.append(tuple(values) if shape.members else values[0])
    results = _optimise(formula.function(*arguments), options)
    return Program(
        formula,
        {value: inputs[value.name] for value in in_order(results) if value.op == "input"},
        schedule(results),
        dict(zip(places(formula.outputs), results, strict=True)),
    )


def _optimise(results: Sequence[Value], options: Options) -> list[Value]:
    if not options.halves:
        results = simplify.avoid_halving(results)
    results = simplify.share(simplify.use_small_products(results, options.small_limit))
    if options.lazy:
        results = delay_reductions(results)
    return simplify.share(simplify.expand_multiples(results))
