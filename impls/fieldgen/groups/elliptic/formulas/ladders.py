"""Holds the ladders on x = X / Z. The state is two points whose difference has the abscissa x."""

from collections.abc import Callable

from fieldgen.groups.elliptic.formulas.system import AFFINE, Point
from fieldgen.groups.small_products import LIMIT
from fieldgen.ir.formula.program import Formula
from fieldgen.ir.formula.value import Expr, constant, named
from fieldgen.ir.types import ELEMENT, FLAG, Type

STATE = Type("ladder", ("x0", "z0", "x1", "z1"))
XZ = Type("point", ("x", "z"))


def _step(function: Callable[[Point, Expr, Expr], Point]) -> Formula:
    summary = "r = (2 s0, s0 + s1), or (2 s1, s0 + s1) if swap is 1"
    inputs = {"s": STATE, "x": ELEMENT, "swap": FLAG}
    return Formula(summary, function, {"r": STATE}, inputs, hot=True, loose=("r", "s"))


def _exchange(s: Point, swap: Expr) -> Point:
    return tuple(swap.choose(mine, other) for mine, other in zip(s, s[2:] + s[:2], strict=True))


_SWAP = Formula(
    "r = s, fully reduced, with its points exchanged if swap is 1",
    _exchange,
    {"r": STATE},
    {"s": STATE, "swap": FLAG},
    hot=True,
    loose=("s",),
)


def montgomery(a: Expr) -> dict[str, Formula]:
    """Returns Montgomery's formulas for by^2 = x^3 + ax^2 + x."""
    a24 = named((a + 2) / 4, "a24")

    def double(total: Expr, difference: Expr) -> Point:
        e = total**2 - difference**2
        return total**2 * difference**2, e * (difference**2 + a24 * e)

    def step(s: Point, x: Expr, swap: Expr) -> Point:
        x0, z0, x1, z1 = s
        u, v = (x0 + z0) * (x1 - z1), (x0 - z0) * (x1 + z1)
        doubled = double(swap.choose(x0 + z0, x1 + z1), swap.choose(x0 - z0, x1 - z1))
        return *doubled, (u + v) ** 2, x * (u - v) ** 2

    return {
        "point_double": Formula(
            "r = 2p", lambda p: double(p[0] + p[1], p[0] - p[1]), {"r": XZ}, {"p": XZ}
        ),
        "ladder_step": _step(step),
        "ladder_swap": _SWAP,
    }


def lopez_dahab(b: Expr, by_address: bool = False) -> dict[str, Formula]:
    """Returns López and Dahab's formulas (1999) for y^2 + xy = x^3 + ax^2 + b.

    With `by_address` a step selects nothing, and its caller fetches the point to double.
    """
    root_b = constant(b.ring, b.ring.sqrt(b.number) or 0, "root_b")

    def step_with(s: Point, x: Expr, x2: Expr, z2: Expr) -> Point:
        x0, z0, x1, z1 = s
        u, v = x0 * z1, x1 * z0
        xx, zz = x2**2, z2**2
        return (xx + root_b * zz) ** 2, xx * zz, x * (u + v) ** 2 + u * v, (u + v) ** 2

    def step(s: Point, x: Expr, swap: Expr) -> Point:
        x0, z0, x1, z1 = s
        return step_with(s, x, swap.choose(x0, x1), swap.choose(z0, z1))

    fetched = Formula(
        "r = (2 s2, s0 + s1), where x2 and z2 are copies of the coordinates of s2",
        step_with,
        {"r": STATE},
        {"s": STATE, "x": ELEMENT, "x2": ELEMENT, "z2": ELEMENT},
        hot=True,
    )

    def recover(s: Point, p: Point) -> Point:
        (x0, z0, x1, z1), (x, y) = s, p
        inverse = (x * z1 * z0).inverse()
        x3 = x0 * (x * z1) * inverse
        t = (x0 + x * z0) * (x1 + x * z1) + (x**2 + y) * (z0 * z1)
        return x3, (x + x3) * (t * inverse) + y

    return {
        "ladder_step": fetched if by_address else _step(step),
        "ladder_swap": _SWAP,
        "ladder_recover": Formula(
            "r = s0, where s1 = s0 + p and both are finite",
            recover,
            {"r": AFFINE},
            {"s": STATE, "p": AFFINE},
        ),
    }


def binary_on_x(b: Expr) -> dict[str, Formula]:
    """Returns López and Dahab's formulas without y. A short b is a cheaper factor than its root."""
    formulas = lopez_dahab(b)

    def double(x: Expr, z: Expr) -> Point:
        xx, zz = x**2, z**2
        return xx**2 + zz**2 * b, xx * zz

    def step(s: Point, x: Expr, swap: Expr) -> Point:
        x0, z0, x1, z1 = s
        u, v = x0 * z1, x1 * z0
        doubled = double(swap.choose(x0, x1), swap.choose(z0, z1))
        return *doubled, x * (u + v) ** 2 + u * v, (u + v) ** 2

    return {
        "point_double": Formula("r = 2p", lambda p: double(*p), {"r": XZ}, {"p": XZ}),
        "ladder_step": _step(step) if b.number < LIMIT else formulas["ladder_step"],
        "ladder_swap": _SWAP,
    }
