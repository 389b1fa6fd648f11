"""Makes the loop of a τ-adic window: on one point, or on a run of its digits in each lane."""

from collections import Counter
from dataclasses import replace

from fieldgen.fields.binary.itoh_tsujii import route
from fieldgen.fields.binary.vector.side_by_side import SideBySide
from fieldgen.groups.builder import GroupBuilder
from fieldgen.ir.formula.program import FormulaProgram
from fieldgen.ir.function import Part

_INNER = "tau"  # starts the names of what works in lanes


def parts(builder: GroupBuilder) -> list[Part]:
    """Returns tau_sum and what only it needs."""
    plan, wide = builder.method.tau_window, builder.field.wide_multiplier
    if plan.lanes == 1 or not wide:
        return [builder.formula("point_frobenius_window"), *builder.template("scalar/tau_sum")]
    step, field = builder.formula("step"), SideBySide(wide.modulus, plan.lanes)
    assert isinstance(step.body, FormulaProgram)
    own = [field.function(name, wide.features) for name in step.calls]
    own.append(replace(step, summary=f"In each lane, {step.summary}"))
    own = [function.within(_INNER) for function in own]
    template = builder.bare_template(
        "scalar/tau_lanes",
        operations=[function.name for function in own],
        counts=step.body.counts,
        route=Counter(route(plan.run * plan.width, wide.maps)),
    )
    return [template, *own]
