"""Gives a binary field a product by a short polynomial, for a group whose constants are such."""

from dataclasses import replace

from fieldgen.fields.field import OPERATIONS, Field
from fieldgen.ir.function import Template, written_in


def with_small_products(field: Field) -> Field:
    """Returns the field with `mul_small`, unless it has that or a carry-less multiplier."""
    held = field.representation
    if held.characteristic != 2 or field.stays_in_registers:
        return field
    summary = "r = ka, for a public polynomial k of a lower degree than the field's."
    declared = replace(OPERATIONS["mul_small"], summary=summary, calls=("reduce",))
    words = -(-held.element_limit.bit_length() // held.radix_bits)
    parts = written_in(Template("binary/mul_small", {"N": words}), [declared])
    return replace(field, module=replace(field.module, parts=(*field.module.parts, *parts)))
