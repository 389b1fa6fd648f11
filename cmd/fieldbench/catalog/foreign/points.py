"""Decodes points as SEC 1 encodes them, in its section 2.3.3."""

from fieldbench.catalog.curves import Curve
from fieldbench.errors import InputError
from fieldbench.oracle.curves import Point

_COMPRESSED, _WHOLE = (2, 3), (4, 6, 7)  # the first byte; 6 and 7 are X9.62's hybrid form


def decode_point(curve: Curve, encoded: bytes) -> Point:
    """Returns the finite point of the curve that the bytes stand for."""
    field, group = curve.field.oracle, curve.oracle.group
    kind, size = encoded[0] if encoded else 0, field.size
    if len(encoded) != 1 + size * (2 if kind in _WHOLE else 1) or kind not in _COMPRESSED + _WHOLE:
        raise InputError("the point is not encoded as in SEC 1.")
    x, y = int.from_bytes(encoded[1 : 1 + size]), int.from_bytes(encoded[1 + size :])
    point: Point | None = None
    if field.contains(x) and field.contains(y):
        point = (x, y) if kind in _WHOLE else group.lift(x)
    if not point or not group.contains(point):
        raise InputError("the point is not on the curve.")
    if kind in _WHOLE:
        return point
    sign = field.div(point[1], x) if curve.form == "binary" and x else point[1]
    return point if sign & 1 == kind & 1 else group.neg(point)
