"""Says what a coordinate system on a Jacobian has to define, and derives its formulas."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from fieldgen.ir.formula.program import Formula
from fieldgen.ir.formula.value import Expr, constant
from fieldgen.ir.types import ELEMENT, Type

Exprs = tuple[Expr, ...]


@dataclass(frozen=True)
class DivisorSystem(ABC):
    """A divisor is the coefficients of u below its leading 1, those of v, and then `extra`.

    The formulas fail where a resultant vanishes, or the sum has a lower weight. One of the result's
    `denominators` is then zero. Affine formulas have none, and append a value to that end.
    """

    f: Exprs

    genus: ClassVar[int]
    meaning: ClassVar[str]
    extra: ClassVar[tuple[str, ...]] = ()
    denominators: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def add(self, p: Exprs, q: Exprs) -> Exprs: ...

    @abstractmethod
    def double(self, p: Exprs) -> Exprs: ...

    def lift(self, p: Exprs) -> Exprs:
        return *p, *[constant(p[0].ring, 1)] * len(self.extra)

    def denominator(self, p: Exprs) -> Expr:
        """Returns what `normalise` needs the inverse of."""
        raise NotImplementedError

    def normalise(self, p: Exprs, inverse: Expr) -> Exprs:
        raise NotImplementedError

    def formulas(self) -> dict[str, Formula]:
        """Returns the formulas by name. Mixed addition is addition with constants folded."""
        mumford = tuple(f"{name}[{i}]" for name in "uv" for i in range(self.genus))
        affine = Type("affine", mumford)
        point = Type("point", mumford + self.extra) if self.extra else affine
        r = {"r": point} if self.extra else {"r": affine, "check": ELEMENT}
        p, usual = {"p": point}, "in the usual case"
        formulas = {
            "point_double_usual": Formula(f"r = 2p, {usual}", self.double, r, p, hot=True),
            "point_add_usual": Formula(
                f"r = p + q, {usual}", self.add, r, p | {"q": point}, hot=True
            ),
        }
        if not self.extra:
            return formulas
        return formulas | {
            "point_add_affine_usual": Formula(
                f"r = p + q, {usual}",
                lambda p, q: self.add(p, self.lift(q)),
                r,
                p | {"q": affine},
                hot=True,
            ),
            "point_lift": Formula("The coordinates of r = p", self.lift, r, {"p": affine}),
            "point_denominator": Formula(
                "r = what has to be inverted to make p affine",
                lambda p: [self.denominator(p)],
                {"r": ELEMENT},
                p,
            ),
            "point_normalise": Formula(
                "The coefficients of r = p, given that inverse",
                self.normalise,
                {"r": affine},
                p | {"inverse": ELEMENT},
            ),
        }
