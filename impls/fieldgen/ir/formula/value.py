"""Records how a field value was computed. Constants fold as the formula is written."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from fieldgen.algebra.ring import Ring

# A product by an integer up to this size is cheaper as a chain of additions.
LARGEST_MULTIPLE = 8

PRODUCTS = frozenset({"mul", "sqr"})
WIDE = frozenset({"imul", "isqr", "wide_add", "wide_sub"})


@dataclass(frozen=True, eq=False)
class Expr:
    """This is the result of `op` on `args`. An op is named as the field's function, or is one of

    input     `name` is the operand
    constant  `number` is the element
    opaque    a constant that is never folded
    multiple  `number` times the argument, by additions
    """

    ring: Ring
    op: str
    args: tuple[Expr, ...] = ()
    number: int = 0
    name: str = ""

    def is_constant(self, integer: int) -> bool:
        return self.op == "constant" and self.number == integer % self.ring.characteristic

    def apply(self, op: str, *others: Expr, number: int = 0) -> Expr:
        return Expr(self.ring, op, (self, *others), number)

    def __add__(self, other: Expr | int) -> Expr:
        a, b = self, self._coerce(other)
        if a.is_constant(0) or b.is_constant(0):
            return b if a.is_constant(0) else a
        if a.op == b.op == "constant":
            return constant(a.ring, a.ring.add(a.number, b.number))
        if b.op == "neg":
            return a.apply("sub", b.args[0])
        return b.apply("sub", a.args[0]) if a.op == "neg" else a.apply("add", b)

    def __neg__(self) -> Expr:
        if self.ring.characteristic == 2:
            return self
        if self.op == "constant":
            return constant(self.ring, self.ring.neg(self.number))
        return self.args[0] if self.op == "neg" else self.apply("neg")

    def __sub__(self, other: Expr | int) -> Expr:
        return self + -self._coerce(other)

    def __mul__(self, other: Expr | int) -> Expr:
        a, b = self, self._coerce(other)
        if a.op == b.op == "constant":
            return constant(a.ring, a.ring.mul(a.number, b.number))
        if a.op == "constant":
            a, b = b, a
        for k in range(LARGEST_MULTIPLE + 1):
            if b.is_constant(k):
                return a._multiple(k)
            if b.is_constant(-k):
                return -a._multiple(k)
        return a.apply("mul", b)

    __radd__ = __add__
    __rmul__ = __mul__

    def __pow__(self, exponent: int) -> Expr:
        if exponent == 1:
            return self
        root = self ** (exponent // 2)
        return root * root * self if exponent % 2 else root * root

    def __truediv__(self, other: Expr | int) -> Expr:
        divisor = self._coerce(other)
        if divisor.op != "constant":
            return self.apply("div", divisor)
        if divisor.is_constant(2) and self.op != "constant":
            return self.apply("half")
        return self * divisor.inverse()

    def inverse(self) -> Expr:
        """Returns the inverse, or zero for zero."""
        if self.op == "constant":
            return constant(self.ring, self.ring.inv(self.number))
        return self.apply("inv")

    def choose(self, if_clear: Expr, if_set: Expr) -> Expr:
        """Returns one of two values, without a branch, according to this flag."""
        return if_clear.apply("select", if_set, self)

    def _multiple(self, k: int) -> Expr:
        if k < 2:
            return self if k else constant(self.ring, 0)
        return self.apply("multiple", number=k)

    def _coerce(self, other: Expr | int) -> Expr:
        if isinstance(other, Expr):
            return other
        return constant(self.ring, other % self.ring.characteristic)


def constant(ring: Ring, element: int, name: str = "") -> Expr:
    return Expr(ring, "constant", number=element, name=name)


def named(value: Expr, name: str) -> Expr:
    """Returns the same constant, under the name that it has in C."""
    return replace(value, name=name)


def in_order(results: Iterable[Expr]) -> list[Expr]:
    """Returns everything that the results depend on, each value after its arguments."""
    seen: dict[Expr, None] = {}

    def visit(value: Expr) -> None:
        if value not in seen:
            for arg in value.args:
                visit(arg)
            seen[value] = None

    for result in results:
        visit(result)
    return list(seen)


def rewrite(results: Sequence[Expr], rule: Callable[[Expr], Expr]) -> list[Expr]:
    """Returns the results with `rule` applied to each value, after its arguments."""
    new: dict[Expr, Expr] = {}
    for value in in_order(results):
        new[value] = rule(replace(value, args=tuple(new[arg] for arg in value.args)))
    return [new[result] for result in results]
