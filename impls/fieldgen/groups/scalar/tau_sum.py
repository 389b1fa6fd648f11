"""Makes the loop of a τ-adic window: on one point, or on a run of its digits in each lane."""

from collections import Counter
from dataclasses import replace

from fieldgen.fields.binary.itoh_tsujii import route
from fieldgen.fields.binary.vector.side_by_side import SideBySide
from fieldgen.fields.field import OPERATIONS
from fieldgen.groups.builder import GroupBuilder
from fieldgen.ir.formula.program import FormulaProgram
from fieldgen.ir.function import Function, Part, Template, VectorBody
from fieldgen.ir.types import Type

_INNER = "tau"  # starts the names of what works in lanes


def parts(builder: GroupBuilder) -> list[Part]:
    """Returns tau_sum and what only it needs."""
    plan, wide = builder.method.tau_window, builder.field.wide_multiplier
    if plan.lanes == 1 or not wide:
        return [builder.formula("point_frobenius_window"), *builder.template("scalar/tau_sum")]
    step, field = builder.formula("step"), SideBySide(wide.modulus, plan.lanes)
    assert isinstance(step.body, FormulaProgram)
    operations = [
        replace(OPERATIONS[name], body=VectorBody(field.program(name), wide.features), calls=())
        for name in step.calls
    ]
    values = {
        "method": builder.method,
        "secret": builder.method.variant.constant_time,
        "operations": [f"{_INNER}_{name}" for name in (*step.calls, step.name)],
        "counts": step.body.counts,
        "route": Counter(route(plan.run * plan.width, wide.maps)),
    }
    return [Template("scalar/tau_lanes", values), *map(_in_lanes, (*operations, step))]


def _in_lanes(function: Function) -> Function:
    def renamed(type_: Type) -> Type:
        return Type(f"{_INNER}_{type_.name}", type_.members)

    return replace(
        function,
        name=f"{_INNER}_{function.name}",
        summary=f"In each lane, {function.summary}",
        outputs={name: renamed(each) for name, each in function.outputs.items()},
        inputs={name: renamed(each) for name, each in function.inputs.items()},
        calls=tuple(f"{_INNER}_{name}" for name in function.calls),
        inner=_INNER,
    )
