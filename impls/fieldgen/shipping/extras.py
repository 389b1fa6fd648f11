"""Lists the functions that an application needs and the harness does not time.

They are written on the public functions alone, with every constant in bytes, so one text serves any
representation and all the tiers of a header that dispatches.
"""

from math import gcd
from random import Random

from fieldgen import spec
from fieldgen.algebra import gf2x
from fieldgen.ir.function import Function, Part, Template, written_in
from fieldgen.ir.module import Module
from fieldgen.ir.types import BYTES, COUNT, ELEMENT, FLAG, Type

_R, _P = {"r": Type("affine")}, {"p": Type("affine")}
_OF_FIELDS = (
    Function(
        "from_bytes_checked",
        "1 and r = the element if the bytes spell a reduced one, else 0 and r = 0.",
        {"r": ELEMENT},
        {"bytes": BYTES},
        FLAG,
    ),
    Function("is_square", "1 if a is a square, as 0 is, and else 0.", {}, {"a": ELEMENT}, FLAG),
)
_IN_RANGE = Function("scalar_in_range", "1 if 0 < k < n, else 0.", {}, {"k": BYTES}, FLAG)
_IN_SUBGROUP = Function(
    "affine_in_subgroup", "1 if np is neutral, else 0.", {}, _P, FLAG, constant_time=False
)
_SEC1 = (
    Function(
        "affine_from_sec1",
        "1 and r = the finite point that is encoded, or else 0.",
        _R,
        {"bytes": BYTES, "length": COUNT},
        FLAG,
        constant_time=False,
    ),
    Function(
        "affine_to_sec1",
        "Encodes p, and returns the length.",
        {"bytes": BYTES},
        _P | {"compressed": FLAG},
        COUNT,
        constant_time=False,
    ),
)
_SELF_TEST = Function(
    "self_test", "1 if known answers come out, else 0.", {}, {}, FLAG, constant_time=False
)
_ROUNDS = 64


class _Arithmetic:
    """Computes on lists of coefficients, lowest first. Only an extension has more than one."""

    def __init__(self, field: spec.AnyField) -> None:
        self.field = field
        self.degree = field.degree if isinstance(field, spec.ExtensionField) else 1
        self.limit = (
            1 << gf2x.degree(field.polynomial) if isinstance(field, spec.BinaryField) else field.p
        )
        self.is_binary = isinstance(field, spec.BinaryField)
        self.size = ((self.limit - 1).bit_length() + 7) // 8

    def multiply_add(self, a: list[int], b: list[int], c: list[int]) -> list[int]:
        field = self.field
        if isinstance(field, spec.BinaryField):
            return [gf2x.divide(gf2x.multiply(a[0], b[0]), field.polynomial)[1] ^ c[0]]
        wrap, total = field.constant if isinstance(field, spec.ExtensionField) else 0, list(c)
        for i, x in enumerate(a):
            for j, y in enumerate(b):
                total[(i + j) % self.degree] += x * y * (wrap if i + j >= self.degree else 1)
        return [coefficient % field.p for coefficient in total]

    def to_bytes(self, a: list[int]) -> bytes:
        return b"".join(coefficient.to_bytes(self.size) for coefficient in reversed(a))

    def spelt(self, element: int) -> bytes:
        return element.to_bytes(self.degree * self.size)

    def known_answer(self) -> list[bytes]:
        """Returns the largest element a, a seeded b, and b after the self-test's rounds."""
        seeded = Random(0)
        a = [self.limit - 1] * self.degree
        b = [seeded.randrange(1, self.limit) for _ in a]
        given = [a, b]
        for _ in range(_ROUNDS):
            a, b = b, self.multiply_add(a, b, self.multiply_add(b, b, given[1]))
        return [self.to_bytes(each) for each in (*given, b)]


def _trace_one(polynomial: int) -> int:
    """Returns a power of z whose trace is 1.

    By Newton's identities that is z^k for the least odd k with z^(m - k) in the polynomial, or 1
    if m is odd.
    """
    m = gf2x.degree(polynomial)
    return 1 if m % 2 else 1 << min(m - i for i in gf2x.exponents(polynomial) if (m - i) % 2)


def _curve_values(curve: spec.Curve | spec.KummerSurface, field: _Arithmetic) -> dict[str, object]:
    n, size = curve.order, (curve.scalar_bits + 7) // 8
    start = Random(0).randrange(1, n)
    k = next(k for k in range(start, n) if gcd(k, n) == 1)
    scalars = {"k": k, "k_inverse": pow(k, -1, n), "order": n, "below_order": n - 1}
    scalars["minus_k"] = n - k
    values: dict[str, object] = {name: each.to_bytes(size) for name, each in scalars.items()}
    values["k_moves"] = k not in (1, n - 1)
    if isinstance(curve, spec.Curve):
        constants = {"a": curve.a, "b": curve.b, "gx": curve.gx, "gy": curve.gy}
        values |= {name: field.spelt(each) for name, each in constants.items()}
    if isinstance(field.field, spec.BinaryField):
        polynomial = field.field.polynomial
        values |= {"m": gf2x.degree(polynomial), "trace_one": field.spelt(_trace_one(polynomial))}
    return values


def parts(request: spec.Request, module: Module) -> list[Part]:
    field = _Arithmetic(request.field)
    curve = None if isinstance(request.curve, spec.Jacobian) else request.curve
    has_y = "point_add" in module.functions
    has_sec1 = bool(
        curve and curve.form in ("weierstrass", "binary") and has_y and field.degree == 1
    )
    values = {
        "field": field,
        "rounds": _ROUNDS,
        "offered": module.functions,
        "curve": curve,
        "has_y": has_y,
        "has_sec1": has_sec1,
        **(_curve_values(curve, field) if curve else {}),
    }
    listed = written_in(Template("extras/field", values), _OF_FIELDS)
    if curve:
        listed += written_in(Template("extras/subgroup", values), [_IN_RANGE, _IN_SUBGROUP])
    if has_sec1:
        listed += written_in(Template("extras/sec1", values), _SEC1)
    return listed + written_in(Template("extras/self_test", values), [_SELF_TEST])
