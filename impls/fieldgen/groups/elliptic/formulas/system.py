"""Says what a coordinate system has to define, and derives its formulas from that."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from fieldgen.ir.formula.program import Formula
from fieldgen.ir.formula.value import Expr, constant
from fieldgen.ir.types import ELEMENT, FLAG, Type

Point = tuple[Expr, ...]

AFFINE = Type("affine", ("x", "y"))


@dataclass(frozen=True)
class PointSystem(ABC):
    """A system gives coordinates to the points of the curve with coefficients a and b.

    Where there is a coordinate z, it is the third, and zero for infinity. `add` is for finite
    points; for opposite ones it must give z = 0, and for equal ones x = y = z = 0.
    """

    a: Expr
    b: Expr

    members: ClassVar[tuple[str, ...]]
    meaning: ClassVar[str]

    @property
    def one(self) -> Expr:
        return constant(self.a.ring, 1)

    @property
    def shape(self) -> Type:
        return Type("point", self.members) if "z" in self.members else AFFINE

    @abstractmethod
    def equation(self, p: Point) -> Expr:
        """Returns zero if the affine point is on the curve."""

    @abstractmethod
    def negate(self, p: Point) -> Point:
        """Returns -p, for a point in these coordinates or in affine ones."""

    @abstractmethod
    def double(self, p: Point) -> Point: ...

    @abstractmethod
    def add(self, p: Point, q: Point) -> Point: ...

    def lift(self, p: Point) -> Point:
        """Returns the coordinates of a finite affine point."""
        return (*p, *[self.one] * (len(self.members) - 2))

    def normalise(self, p: Point, z_inverse: Expr) -> Point:
        return p[0] * z_inverse, p[1] * z_inverse

    def formulas(self) -> dict[str, Formula]:
        """Returns the formulas by name. Mixed addition is addition with constants folded."""
        r, p = {"r": self.shape}, {"p": self.shape}
        to_affine, of_affine = {"r": AFFINE}, {"p": AFFINE}
        flagged, with_inverse = of_affine | {"flag": FLAG}, p | {"inverse": ELEMENT}
        distinct = partial(Formula, "r = p + q, for distinct finite points", hot=True)

        def negate_if(p: Point, flag: Expr) -> Point:
            return p[0], flag.choose(p[1], self.negate(p)[1])

        return {
            "affine_equation": Formula(
                "r = 0 if p is on the curve",
                lambda p: [self.equation(p)],
                {"r": ELEMENT},
                of_affine,
            ),
            "affine_neg": Formula("r = -p", self.negate, to_affine, of_affine),
            "affine_neg_if": Formula(
                "r = -p if the flag is 1, and p if it is 0", negate_if, to_affine, flagged
            ),
            "point_lift": Formula("r = p, which is finite", self.lift, r, of_affine),
            "point_normalise": Formula(
                "r = p, given the inverse of its z", self.normalise, to_affine, with_inverse
            ),
            "point_neg": Formula("r = -p", self.negate, r, p),
            "point_double": Formula("r = 2p", self.double, r, p, hot=True),
            "point_double_ordinary": Formula("r = 2p, where p is not -p", self.double, r, p),
            "point_add_distinct": distinct(self.add, r, p | {"q": self.shape}),
            "point_add_affine_distinct": distinct(
                lambda p, q: self.add(p, self.lift(q)), r, p | {"q": AFFINE}
            ),
        }
