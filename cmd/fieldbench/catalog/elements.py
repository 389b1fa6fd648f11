"""Reads a field element from a config."""

from fieldbench.catalog import expression
from fieldbench.catalog.fields import Field
from fieldbench.errors import InputError
from fieldbench.oracle.extension_field import ExtensionField

GivenElement = str | int | tuple[str | int, ...]


def parse_element(given: GivenElement, field: Field) -> int:
    """Returns the element, where a negative number counts down from p.

    In an extension it is a list of coefficients, lowest first, or a number of the prime field.
    Elsewhere the caller must still see that it is reduced.
    """
    listed = given if isinstance(given, tuple) else (given,)
    numbers = [expression.parse_integer(str(number)) for number in listed]
    if field.family != "binary":
        numbers = [number + field.modulus * (number < 0) for number in numbers]
    if not isinstance(field.oracle, ExtensionField):
        if isinstance(given, tuple):
            raise InputError(f"an element of {field.name} is one number, not a list.")
        return numbers[0]
    if isinstance(given, tuple) and len(numbers) != field.degree:
        raise InputError(f"list {field.degree} coefficients, lowest first, not {len(numbers)}.")
    if not all(0 <= number < field.modulus for number in numbers):
        raise InputError("each coefficient must be below p. List them, lowest first, as in [4, 4].")
    return field.oracle.element(numbers)
