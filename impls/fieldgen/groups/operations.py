"""Declares the operations of a group that are written in templates, since they branch or loop."""

from fieldgen.ir.function import Function
from fieldgen.ir.types import BYTES, COUNT, ELEMENT, FLAG, Type

_AFFINE, _POINT, _TABLE = Type("affine"), Type("point"), Type("base_table")
_R, _P, _Q = {"r": _POINT}, {"p": _POINT}, {"q": _POINT}
_AFFINE_R, _AFFINE_P, _K = {"r": _AFFINE}, {"p": _AFFINE}, {"k": BYTES}
_PRODUCTS, _INVERSE = ("mul", "sqr"), ("mul", "sqr", "inv")

_DECLARED = (
    Function("inv0", "r = 1/a, or 0 if a is 0.", {"r": ELEMENT}, {"a": ELEMENT}, calls=("inv",)),
    Function("affine_set_infinity", "r = infinity.", _AFFINE_R),
    Function("affine_is_infinity", "1 if p is infinity, else 0.", {}, _AFFINE_P, FLAG),
    Function("affine_set_base", "r = the base point.", _AFFINE_R),
    Function("affine_neg", "r = -p.", _AFFINE_R, _AFFINE_P),
    Function("point_set_infinity", "r = infinity.", _R),
    Function("point_is_infinity", "1 if p is infinity, else 0.", {}, _P, FLAG),
    Function("point_from_affine", "r = p.", _R, _AFFINE_P, calls=_PRODUCTS),
    Function("point_to_affine", "r = p.", _AFFINE_R, _P, calls=_INVERSE),
    Function("points_to_affine", "r[i] = p[i].", _AFFINE_R, _P | {"count": COUNT}, calls=_INVERSE),
    Function("point_neg", "r = -p.", _R, _P),
    Function("point_double", "r = 2p.", _R, _P, calls=_PRODUCTS),
    Function("point_add", "r = p + q.", _R, _P | _Q, calls=_PRODUCTS),
    Function("point_add_affine", "r = p + q.", _R, _P | {"q": _AFFINE}, calls=_PRODUCTS),
    Function("cantor_add", "r = p + q.", _AFFINE_R, _AFFINE_P | {"q": _AFFINE}, calls=_INVERSE),
    Function("affine_mul", "r = kp.", _AFFINE_R, _AFFINE_P | _K, calls=_INVERSE),
    Function("base_table_init", "Fills the table for G.", {"table": _TABLE}, calls=_INVERSE),
    Function("base_mul", "r = kG.", _AFFINE_R, {"table": _TABLE} | _K, calls=_INVERSE),
)
OPERATIONS = {function.name: function for function in _DECLARED}


def conversions(*strings: str) -> list[Function]:
    """Returns the functions that read and write an affine point as byte strings of these names."""
    given = dict.fromkeys(strings, BYTES)
    reading = "1 and r = the point that the bytes spell, or 0 if they spell none."
    writing = "The bytes spell p. It returns 0 for infinity alone."
    return [
        Function("affine_from_bytes", reading, _AFFINE_R, given, FLAG, constant_time=False),
        Function("affine_to_bytes", writing, given, _AFFINE_P, FLAG, calls=_PRODUCTS),
    ]
