"""Holds the formulas of Kummer surfaces. A point is (x : y : z : t)."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from math import isqrt, lcm, prod

from fieldgen.algebra.ring import Ring
from fieldgen.ir.formula.program import Formula
from fieldgen.ir.formula.value import Expr, constant
from fieldgen.ir.types import ELEMENT, FLAG, Type

Point = Sequence[Expr]

POINT, AFFINE = Type("point", tuple("xyzt")), Type("affine", tuple("xyzt"))
RATIOS = Type("ratios", tuple("yzt"))
STATE = Type("ladder", tuple(f"{name}{which}" for which in "01" for name in "xyzt"))

_SMALL = 1 << 31


class Law(ABC):
    """A law doubles a point, and adds two whose difference is known."""

    constants: Sequence[int]
    neutral: Sequence[int]

    @abstractmethod
    def double(self, p: Point) -> Point: ...

    @abstractmethod
    def step(self, s0: Point, s1: Point, swap: Expr) -> tuple[Point, Point]:
        """Returns the double of the chosen point, and the sum times the difference."""

    @abstractmethod
    def equation(self, p: Point) -> Expr:
        """Returns a value that is zero just on the surface."""

    def formulas(self) -> dict[str, Formula]:
        def step(s: Point, ratios: Point, swap: Expr) -> Point:
            doubled, (x, *others) = self.step(s[:4], s[4:], swap)
            return *doubled, x, *(a * b for a, b in zip(others, ratios, strict=True))

        return {
            "point_double": Formula("r = 2p", self.double, {"r": POINT}, {"p": POINT}, hot=True),
            "point_equation": Formula(
                "r = 0 just if p satisfies the surface's equation",
                lambda p: [self.equation(p)],
                {"r": ELEMENT},
                {"p": POINT},
            ),
            "ladder_ratios": Formula(
                "r = (x/y, x/z, x/t) for the point p", _ratios, {"r": RATIOS}, {"p": AFFINE}
            ),
            "ladder_step": Formula(
                "r = (2 s0, s0 + s1), or (2 s1, s0 + s1) if swap is 1",
                step,
                {"r": STATE},
                {"s": STATE, "ratios": RATIOS, "swap": FLAG},
                hot=True,
                loose=("r", "s"),
            ),
            "ladder_result": Formula(
                "r = s0, or s1 if swap is 1, fully reduced",
                lambda s, swap: list(map(swap.choose, s[:4], s[4:])),
                {"r": POINT},
                {"s": STATE, "swap": FLAG},
                hot=True,
                loose=("s",),
            ),
        }


def _ratios(p: Point) -> Point:
    """Takes x to be 1, as it is in an affine point without a zero."""
    _, y, z, t = p
    inverse = (y * z * t).inverse()
    over_yz = inverse * t
    return over_yz * z, over_yz * y, inverse * (y * z)


def _paired(p: Point) -> list[Expr]:
    """Returns xt + yz, xz + yt and xy + zt."""
    x, y, z, t = p
    return [x * t + y * z, x * z + y * t, x * y + z * t]


def _hadamard(p: Point) -> Point:
    x, y, z, t = p
    return (x + y) + (z + t), (x + y) - (z + t), (x - y) + (z - t), (x - y) - (z - t)


def _as_fraction(value: int, p: int) -> Fraction:
    """Returns the fraction of least terms that is congruent to the value (Wang's method)."""
    (above, numerator), (before, denominator) = (p, value), (0, 1)
    while numerator > isqrt(p // 2):
        quotient = above // numerator
        above, numerator = numerator, above - quotient * numerator
        before, denominator = denominator, before - quotient * denominator
    return Fraction(numerator, denominator)


def _inverted(point: Sequence[int], p: int) -> list[int]:
    """Returns a multiple of the inverses: small signed integers if it can, else with 1 first."""
    ratios = [point[0] * pow(value, -1, p) % p for value in point]
    fractions = [_as_fraction(ratio, p) for ratio in ratios]
    common = lcm(*(fraction.denominator for fraction in fractions))
    small = [int(fraction * common) for fraction in fractions]
    sign = -1 if sum(value < 0 for value in small) > 2 else 1
    return [sign * k for k in small] if max(map(abs, small)) < min(_SMALL, p) else ratios


class SquaredThetas(Law):
    """These are Gaudry's formulas (2007) over a prime field, on squared theta coordinates.

    With H for the Hadamard transform, O for the neutral point and all else by coordinate,
    (P + Q)(P - Q) = H(H(P) H(Q) / H(O))^2. A step divides the point that it doubles by H(O) once,
    for both products.
    """

    def __init__(self, ring: Ring, neutral: Sequence[int]) -> None:
        self._constants = [constant(ring, value) for value in neutral]
        self.constants = self.neutral = neutral
        self.over_neutral = _inverted(neutral, ring.size)
        self.over_dual = _inverted([h.number for h in _hadamard(self._constants)], ring.size)

    @staticmethod
    def _times(p: Point, factors: Sequence[int]) -> Point:
        """A sign is left outside, where the next sum takes it in."""
        return [a * k if k > 0 else -(a * -k) for a, k in zip(p, factors, strict=True)]

    def _squares(self, weighted: Point, other: Point) -> Point:
        products = [a * b for a, b in zip(weighted, other, strict=True)]
        signs = [1 if k > 0 else -1 for k in self.over_dual]
        return [h**2 for h in _hadamard(self._times(products, signs))]

    def double(self, p: Point) -> Point:
        weighted = self._times([h**2 for h in _hadamard(p)], self.over_dual)
        return self._times([h**2 for h in _hadamard(weighted)], self.over_neutral)

    def step(self, s0: Point, s1: Point, swap: Expr) -> tuple[Point, Point]:
        h0, h1 = _hadamard(s0), _hadamard(s1)
        chosen, other = list(map(swap.choose, h0, h1)), list(map(swap.choose, h1, h0))
        weighted = self._times(chosen, list(map(abs, self.over_dual)))
        doubled = self._times(self._squares(weighted, chosen), self.over_neutral)
        return doubled, self._squares(weighted, other)

    def equation(self, p: Point) -> Expr:
        a, b, c, d = constants = self._constants
        minors = [a * d - b * c, a * c - b * d, a * b - c * d]
        rises = _hadamard([value**2 for value in constants])[:0:-1]
        root = p[0] ** 2 + p[1] ** 2 + p[2] ** 2 + p[3] ** 2
        for form, rise, minor in zip(_paired(p), rises, minors, strict=True):
            root -= form * (rise / minor)
        one = constant(a.ring, 1)
        ratio = prod(_hadamard(constants), start=one) / prod(minors, start=one)
        return root**2 - prod(p, start=one) * (4 * a * b * c * d * ratio**2)


class CharacteristicTwo(Law):
    """These are Gaudry and Lubicz's formulas (2009). With `lazy`, a sum is reduced once."""

    neutral = (0, 0, 0, 1)

    def __init__(self, ring: Ring, factors: Sequence[int], lazy: bool) -> None:
        self.constants = factors
        self._factors, self._lazy = [constant(ring, value) for value in factors], lazy

    def _product(self, a: Expr, b: Expr) -> Expr:
        return a.apply("imul", b) if self._lazy else a * b

    def _sum(self, a: Expr, *others: Expr) -> Expr:
        for b in others:
            a = a.apply("wide_add" if self._lazy else "add", b)
        return a

    def _reduced(self, a: Expr) -> Expr:
        return a.apply("reduce") if self._lazy else a

    def double(self, p: Point) -> Point:
        """(x + y)(z + t) and (x + z)(y + t) each hold xt + yz and one of the other two forms."""
        x, y, z, t = p
        first = self._reduced(self._sum(self._product(x, t), self._product(y, z)))
        roots = (
            first,
            first + (x + y) * (z + t),
            first + (x + z) * (y + t),
            ((x + y) + (z + t)) ** 2,
        )
        return [root**2 * factor for root, factor in zip(roots, self._factors, strict=True)]

    def _sum_times_difference(self, p: Point, q: Point) -> Point:
        """Returns the squared coefficients of (x + yg + zh + tgh)(X + Yg + Zh + Tgh), last first.

        Here g^2 = h^2 = 1. So u = 1 + g and v = 1 + h have the square 0, and in the basis 1, u, v,
        uv the product needs nine terms, or eight with Karatsuba's trick.
        """
        (a, au, av, auv), (b, bu, bv, buv) = (
            ((x + y) + (z + t), y + t, z + t, t) for x, y, z, t in (p, q)
        )
        times, total = self._product, self._sum
        plain, uu, vv = times(a, b), times(au, bu), times(av, bv)
        with_u, with_v = total(times(a + au, b + bu), uu), total(times(a + av, b + bv), vv)
        uv = total(times(a, buv), times(auv, b), times(au + av, bu + bv), uu, vv)
        one, one_and_u, one_and_v, gh = map(self._reduced, (plain, with_u, with_v, uv))
        h, g = (gh + one) + one_and_v, (gh + one) + one_and_u
        return [value**2 for value in (gh, h, g, g + one_and_v)]

    def step(self, s0: Point, s1: Point, swap: Expr) -> tuple[Point, Point]:
        return self.double(list(map(swap.choose, s0, s1))), self._sum_times_difference(s0, s1)

    def equation(self, p: Point) -> Expr:
        a, b, c, d = self._factors
        forms = _paired(p)
        root = forms[0] * a + forms[1] * b + forms[2] * c
        return root**2 + (p[0] * p[1]) * (p[2] * p[3]) * (a * b * c / d)
