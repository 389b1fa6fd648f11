"""The operations, and the modes that each is timed in."""

from dataclasses import dataclass

from fieldbench.catalog.names import look_up

MODES = ("latency", "throughput")
METRICS = ("time", "instructions", "operations")


@dataclass(frozen=True)
class Op:
    name: str
    description: str
    on_curve: bool = False
    chained: bool = False  # whether it has a latency row; long operations have none
    checked_as: str = ""  # the operation whose verdict it shares

    @property
    def modes(self) -> tuple[str, ...]:
        return MODES if self.chained else MODES[1:]


OPS = {
    op.name: op
    for op in (
        Op("add", "sum", chained=True),
        Op("sub", "difference", chained=True),
        Op("mul", "product, reduced", chained=True),
        Op("sqr", "square, reduced", chained=True),
        Op("inv", "inverse"),
        Op("div", "quotient"),
        Op("sqrt", "square root of a square"),
        Op("imul", "product before reduction"),
        Op("reduce", "reduction of a product", checked_as="imul"),
        Op("dot", "sum of four products with one reduction"),
        Op("padd", "general point addition", on_curve=True, chained=True),
        Op("pdbl", "point doubling", on_curve=True, chained=True),
        Op("pmul", "point multiplication, variable base, affine in and out", on_curve=True),
        Op("pmul-base", "point multiplication, fixed base", on_curve=True),
    )
}


def op_named(name: str) -> Op:
    return look_up("operation", name, OPS, f"The operations are {', '.join(OPS)}.")
