"""Compiles the formulas of a group over a prime in limbs, whole or in pieces."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from fieldgen.algebra.ring import Ring
from fieldgen.fields.lanes.limbs import Limbs
from fieldgen.ir.formula.program import FormulaProgram
from fieldgen.ir.function import Function, Part
from fieldgen.ir.lane.program import LaneOverflowError, LaneProgram
from fieldgen.lower.lanes.pieces import Pieces
from fieldgen.lower.lanes.whole import fuse
from fieldgen.lower.trace import TraceOptions, trace
from fieldgen.targets import cores


def compiled(
    parts: Sequence[Part], loop: Collection[str], ring: Ring, field: Limbs, target: str
) -> list[Part]:
    """Returns the parts with their hot formulas compiled, after the pieces that those call.

    The functions of the main `loop` are one program each if together they are short enough. They
    must include all that have loose operands. A formula that may overflow a lane stays as calls
    of the field.
    """
    hot = {
        part.name: trace(ring, part.body.formula, TraceOptions(lazy=True))
        for part in parts
        if isinstance(part, Function) and isinstance(part.body, FormulaProgram)
        if part.body.formula.hot
    }
    bodies: dict[str, LaneProgram | FormulaProgram] = {}
    with suppress(LaneOverflowError):
        bodies |= _whole({name: hot[name] for name in loop}, field)
    pieces = Pieces(ring, field, target)
    for name, steps in hot.items():
        if name not in bodies:
            with suppress(LaneOverflowError):
                bodies[name] = pieces.calls(name, steps)

    def with_body(part: Part) -> Part:
        if not isinstance(part, Function) or part.name not in bodies:
            return part
        steps = hot[part.name]
        cost = f" Costs {steps.counts}." if str(steps.counts) else ""
        summary, body = f"{steps.formula.summary}.{cost}", bodies[part.name]
        return replace(part, summary=summary, body=body, target=target, calls=(), flatten=False)

    return [*pieces.functions.values(), *map(with_body, parts)]


def _whole(formulas: dict[str, FormulaProgram], field: Limbs) -> dict[str, LaneProgram]:
    """Returns a program for each formula, or for none if they are too long."""
    found, room = {}, cores.LANE_LOOP_INSTRUCTIONS
    for name, steps in formulas.items():
        found[name] = code = fuse(steps, field, {}, field.ceiling - 1).code
        room -= code.length()
        if room < 0:
            return {}
    return found
