"""Gives a binary field a product by a short polynomial, for a group whose constants are such."""

from collections.abc import Iterable
from dataclasses import replace

from fieldgen import spec
from fieldgen.fields.field import OPERATIONS, Field
from fieldgen.ir.function import Part, Template, VectorBody, written_in
from fieldgen.ir.vector.program import VectorProgram

LIMIT = 1 << 31  # A formula's constant below this becomes a call of `mul_small`.


def with_small_products(field: Field, given: spec.AnyField, constants: Iterable[int]) -> Field:
    """Returns the field with `mul_small`, if it is binary and some of the constants are short."""
    bits = max((k.bit_length() for k in constants if 1 < k < LIMIT), default=0)
    if not isinstance(given, spec.BinaryField) or not bits:
        return field
    held, product = field.representation, field.operations["mul"].body
    parts: list[Part] = []
    if isinstance(product, VectorBody):
        parts.append(_in_vectors(given.polynomial, bits, product))
    summary = f"r = ka, for a public polynomial k of at most {bits} bits."
    declared = replace(OPERATIONS["mul_small"], summary=summary, calls=("reduce",))
    words = -(-held.element_limit.bit_length() // held.radix_bits)
    values = {"N": words, "in_vectors": bool(parts)}
    parts += written_in(Template("binary/mul_small", values), [declared])
    return replace(field, module=replace(field.module, parts=(*field.module.parts, *parts)))


def _in_vectors(polynomial: int, bits: int, full: VectorBody) -> Part:
    # Only binary fields need these.
    from fieldgen.fields.binary.vector.choose import Chooser
    from fieldgen.fields.binary.vector.sums import Sum

    chooser = Chooser(polynomial, lanes=1)

    def unreduced(code: VectorProgram) -> Sum:
        a, (b,), total = code.load("a", chooser.m), code.load("b", bits), Sum(code)
        for i in reversed(range(len(a))):
            total.add(code.clmul(a[i], b), i)
        return total

    return replace(
        OPERATIONS["mul"],
        name="mul_short",
        summary=f"r = ab, where b has at most {bits} bits.",
        requires={"b": (1 << bits) - 1},
        calls=(),
        body=full._replace(instructions=chooser.reduced(unreduced)),
    )
