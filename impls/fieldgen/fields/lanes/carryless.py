"""Runs a binary field's vector programs with an element in each 128 bits of a register."""

from fieldgen.fields.binary.vector.choose import Chooser, Unreduced, plans
from fieldgen.fields.lanes.layout import Layout, VectorUnit, program
from fieldgen.ir.function import VectorBody
from fieldgen.ir.lane.program import WORD
from fieldgen.ir.vector.program import Instruction, Vector
from fieldgen.targets.vector.cost import estimate


def _widened(instructions: list[Instruction], lanes: int) -> list[Instruction]:
    def wide(vector: Vector) -> Vector:
        return vector._replace(lanes=lanes)

    return [
        each._replace(result=wide(each.result), inputs=tuple(map(wide, each.inputs)))
        for each in instructions
    ]


def _busy(instructions: list[Instruction]) -> float:
    return estimate(instructions).throughput


def in_pairs(polynomial: int, unit: VectorUnit) -> Layout:
    """Returns the layout. Its programs are chosen by throughput, since a batch is independent."""
    chooser = Chooser(polynomial, lanes=1)
    products = map(chooser.product, plans(chooser.words, 1))
    product = min(products, key=lambda each: _busy(chooser.wide(each, chooser.words)))
    squares = map(chooser.square, sorted({0, chooser.words // 4 * 2, chooser.words}))

    def body(makers: list[Unreduced]) -> VectorBody:
        found = (chooser.reduced(each, how) for each in makers for how in chooser.foldings())
        return VectorBody(_widened(min(found, key=_busy), unit.lanes // 2), unit.features)

    bounds = [WORD] * -(-chooser.m // 128)
    add = program(unit, bounds, "ab", lambda code, a, b: list(map(code.xor, a, b)))
    return Layout(
        description="carry-less, two words of each in a vector",
        unit=unit,
        characteristic=2,
        limit=(1 << chooser.m) - 1,
        programs={
            "add": add,
            "sub": add,
            "neg": program(unit, bounds, "a", lambda _, a: list(a)),
            "mul": body([product]),
            "sqr": body(list(squares)),
        },
        radix_bits=64,
        limbs=2 * len(bounds),
        adjacent=2,
    )
