"""Runs a program on integers."""

from collections.abc import Callable, Sequence

from fieldgen.algebra.ring import QuadraticRing, Ring
from fieldgen.ir.formula.program import FormulaProgram, places
from fieldgen.ir.formula.value import WIDE, Expr

_ON_WIDE = frozenset({"wide_add", "wide_sub", "reduce"})


def run(program: FormulaProgram, *operands: Sequence[int] | int) -> tuple[int, ...]:
    """Returns all outputs in one tuple, given a tuple or an integer for each input."""
    numbers = [n for given in operands for n in ([given] if isinstance(given, int) else given)]
    given = dict(zip(places(program.formula.inputs), numbers, strict=True))
    known = {value: given[place] for value, place in program.sources.items()}

    def read(value: Expr) -> int:
        return value.number if value.op in ("constant", "opaque") else known[value]

    for step in program.steps:
        if any((arg.op in WIDE) != (step.op in _ON_WIDE) for arg in step.args):
            raise TypeError(f"{step.op} mixes reduced and unreduced values")
        known[step] = _meaning(step.ring, step)(*map(read, step.args))
    return tuple(map(read, program.results.values()))


def _meaning(ring: Ring, step: Expr) -> Callable[..., int]:
    meanings: dict[str, Callable[..., int]] = {
        "add": ring.add,
        "sub": lambda a, b: ring.add(a, ring.neg(b)),
        "neg": ring.neg,
        "half": lambda a: ring.mul(a, ring.inv(2)),
        "mul": ring.mul,
        "mul_small": lambda a: ring.mul(a, step.number),
        "sqr": lambda a: ring.mul(a, a),
        "inv": ring.inv,
        "div": lambda a, b: ring.mul(a, ring.inv(b)),
        "select": lambda a, b, take_b: b if take_b else a,
        "reduce": lambda a: a,
    }
    if isinstance(ring, QuadraticRing):
        meanings["conjugate"] = ring.conjugate
    unreduced = {"imul": "mul", "isqr": "sqr", "wide_add": "add", "wide_sub": "sub"}
    return meanings[unreduced.get(step.op, step.op)]
