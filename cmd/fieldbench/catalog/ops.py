"""Lists the operations, with their signatures and the modes that each is timed in."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from fieldbench.catalog.names import look_up

MODES = ("latency", "throughput")
METRICS = ("time", "instructions", "operations")


class Kind(StrEnum):
    """A kind says what an operation takes or gives."""

    ELEMENT = "element"
    ELEMENTS = "array of elements"
    WIDE = "unreduced product"
    POINT = "point"
    SCALAR = "scalar"


class Signature(NamedTuple):
    operands: tuple[Kind, ...]
    result: Kind

    @property
    def arity(self) -> int:
        """Returns the number of operands that a step names by register, which a scalar is not."""
        return sum(kind is not Kind.SCALAR for kind in self.operands)

    @property
    def takes_scalar(self) -> bool:
        return Kind.SCALAR in self.operands

    @property
    def takes_arrays(self) -> bool:
        return Kind.ELEMENTS in self.operands


@dataclass(frozen=True)
class Op:
    name: str
    description: str
    signature: Signature
    chained: bool = False  # whether it has a latency row; long operations have none
    checked_as: str = ""  # the operation whose check it shares
    batch: int = 1  # the results of one timed call

    @property
    def on_curve(self) -> bool:
        return self.signature.result is Kind.POINT

    @property
    def modes(self) -> tuple[str, ...]:
        return MODES if self.chained else MODES[1:]


_UNARY = Signature((Kind.ELEMENT,), Kind.ELEMENT)
_BINARY = Signature((Kind.ELEMENT, Kind.ELEMENT), Kind.ELEMENT)
_WIDENING = Signature((Kind.ELEMENT, Kind.ELEMENT), Kind.WIDE)
_NARROWING = Signature((Kind.WIDE,), Kind.ELEMENT)
_ON_ARRAYS = Signature((Kind.ELEMENTS, Kind.ELEMENTS), Kind.ELEMENT)
_ON_EACH = Signature((Kind.ELEMENTS,), Kind.ELEMENTS)


def _on_curve(*operands: Kind) -> Signature:
    return Signature(operands, Kind.POINT)


OPS = {
    op.name: op
    for op in (
        Op("add", "sum", _BINARY, chained=True),
        Op("sub", "difference", _BINARY, chained=True),
        Op("mul", "product, reduced", _BINARY, chained=True),
        Op("sqr", "square, reduced", _UNARY, chained=True),
        Op("inv", "inverse", _UNARY),
        Op("inv-batch", "inverse, for each value of an array of 64", _ON_EACH, batch=64),
        Op("div", "quotient", _BINARY),
        Op("sqrt", "square root of a square", _UNARY),
        Op("imul", "product before reduction", _WIDENING),
        Op("reduce", "reduction of a product", _NARROWING, checked_as="imul"),
        Op("dot", "sum of four products with one reduction", _ON_ARRAYS),
        Op("padd", "general point addition", _on_curve(Kind.POINT, Kind.POINT), chained=True),
        Op("pdbl", "point doubling", _on_curve(Kind.POINT), chained=True),
        Op(
            "pmul",
            "point multiplication, variable base, affine in and out",
            _on_curve(Kind.POINT, Kind.SCALAR),
        ),
        Op("pmul-base", "point multiplication, fixed base", _on_curve(Kind.SCALAR)),
    )
}


def op_named(name: str) -> Op:
    return look_up("operation", name, OPS, f"The operations are {', '.join(OPS)}.")
