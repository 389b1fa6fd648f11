"""Makes a τ-adic window with a point and a scalar in each lane."""

from dataclasses import replace

from fieldgen.algebra.ring import BinaryRing
from fieldgen.fields.binary.vector.side_by_side import SideBySide
from fieldgen.fields.lanes import SCOPE
from fieldgen.fields.lanes.layout import Layout
from fieldgen.groups.builder import GroupBuilder
from fieldgen.groups.variant import GroupVariant, parse
from fieldgen.ir.function import Part
from fieldgen.variants import ELLIPTIC


def own_variant(chosen: GroupVariant, name: str) -> GroupVariant:
    """Returns the variant for a batch. Each lane sums all its digits, so an open width may grow."""
    if chosen.method != "tau-window":
        return chosen
    return replace(chosen, lanes=1, width=parse(name, ELLIPTIC).width)


def parts(builder: GroupBuilder, layout: Layout) -> list[Part]:
    """Returns lanes_affine_mul, and the unreduced operations that let its step reduce less."""
    method = builder.method
    lazy = replace(method.variant, options=method.variant.options | {"lazy"})
    step = replace(builder, method=replace(method, variant=lazy)).formula("step")
    assert isinstance(builder.ring, BinaryRing)
    field = SideBySide(builder.ring.polynomial, layout.lanes)
    unreduced = [
        field.function(name, layout.unit.features).prefixed(SCOPE)
        for name in step.calls
        if name not in layout.programs
    ]
    own = [*unreduced, step, builder.formula("point_frobenius")]
    template = builder.bare_template(
        "lanes/tau_window",
        wide_vectors=-(-(2 * layout.limit.bit_length() - 1) // 128),
        operations=[function.name for function in own],
    )
    return [template, *own]
