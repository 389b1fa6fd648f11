"""Says what a coordinate system on a Jacobian has to define, and derives its formulas."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial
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
        p, of_affine = {"p": point}, {"p": affine}
        usual_sum = partial(Formula, "r = p + q, in the usual case", hot=True)
        formulas = {
            "point_double_usual": Formula("r = 2p, in the usual case", self.double, r, p, hot=True),
            "point_add_usual": usual_sum(self.add, r, p | {"q": point}),
        }
        if not self.extra:
            return formulas
        inverted = partial(Formula, "r = what has to be inverted to make p affine")
        normalised = partial(Formula, "The coefficients of r = p, given that inverse")
        return formulas | {
            "point_add_affine_usual": usual_sum(
                lambda p, q: self.add(p, self.lift(q)), r, p | {"q": affine}
            ),
            "point_lift": Formula("The coordinates of r = p", self.lift, r, of_affine),
            "point_denominator": inverted(lambda p: [self.denominator(p)], {"r": ELEMENT}, p),
            "point_normalise": normalised(self.normalise, {"r": affine}, p | {"inverse": ELEMENT}),
        }
