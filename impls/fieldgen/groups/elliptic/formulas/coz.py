"""Adds Jacobian points with a common z, which is left implicit, after Meloni."""

from fieldgen.groups.elliptic.formulas.system import AFFINE, Point
from fieldgen.ir.formula.program import Formula
from fieldgen.ir.formula.value import Expr
from fieldgen.ir.types import ELEMENT


def double(a: Expr, p: Point) -> Point:
    x, y = p
    slope = (3 * x**2 + a) / 2
    t = x * y**2
    x3 = slope**2 - 2 * t
    return x3, slope * (t - x3) - y**4, t, y**4


def add(p: Point, q: Point) -> Point:
    (x1, y1), (x2, y2) = p, q
    h, r = x1 - x2, y1 - y2
    w1, w2 = x1 * h**2, x2 * h**2
    a1 = y1 * (w1 - w2)
    x3 = r**2 - w1 - w2
    return x3, r * (w1 - x3) - a1, w1, a1, h


def formulas(a: Expr) -> dict[str, Formula]:
    results = {"r": AFFINE, "same": AFFINE}
    return {
        "coz_double": Formula(
            "r = 2p and same = p, both with z = p->y",
            lambda p: double(a, p),
            results,
            {"p": AFFINE},
        ),
        "coz_add": Formula(
            "r = p + q and same = p, with the common z multiplied by ratio",
            add,
            results | {"ratio": ELEMENT},
            {"p": AFFINE, "q": AFFINE},
        ),
        "coz_scale": Formula(
            "r = p, with its z multiplied by factor",
            lambda p, factor: (p[0] * factor**2, p[1] * factor**3),
            {"r": AFFINE},
            {"p": AFFINE, "factor": ELEMENT},
        ),
    }
