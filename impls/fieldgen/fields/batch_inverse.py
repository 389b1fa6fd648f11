"""Adds the inversion of an array to a field of any family."""

from dataclasses import replace

from fieldgen.fields.field import Field
from fieldgen.ir.function import Function, Template, written_in
from fieldgen.ir.module import with_contracts
from fieldgen.ir.types import COUNT, ELEMENT

_DECLARED = Function(
    "inv_batch",
    "r[i] = 1/a[i], or 0 where a[i] is 0, for i below n.",
    {"r": ELEMENT},
    {"a": ELEMENT, "n": COUNT},
    calls=("mul", "inv", "is_zero", "select"),
)
_BLOCK = 64  # the elements that are copied to the stack when an array is inverted in place


def with_batch_inverse(field: Field) -> Field:
    module = field.module
    held = module.representation
    # A short product's latency is several times its cost, so more of them must overlap.
    values = {"chains": 4 if held.limbs * held.degree == 1 else 2, "block": _BLOCK}
    added = written_in(Template("field/inv_batch", values), [_DECLARED])
    parts = with_contracts((*module.parts, *added), held)
    labels = module.labels
    if {"mul", "inv"} & labels.variable_time:
        labels = replace(labels, variable_time=labels.variable_time | {"inv-batch"})
    return replace(field, module=replace(module, parts=parts, labels=labels))
