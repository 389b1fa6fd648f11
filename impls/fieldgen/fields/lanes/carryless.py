"""Runs a binary field's vector programs with an element in each 128 bits of a register."""

from fieldgen.algebra import gf2x
from fieldgen.fields.binary.vector.side_by_side import SideBySide
from fieldgen.fields.lanes.layout import Layout, VectorUnit, program
from fieldgen.ir.function import VectorBody
from fieldgen.ir.lane.program import WORD


def in_pairs(polynomial: int, unit: VectorUnit) -> Layout:
    m, field = gf2x.degree(polynomial), SideBySide(polynomial, unit.lanes // 2)
    bounds = [WORD] * -(-m // 128)
    add = program(unit, bounds, "ab", lambda code, a, b: list(map(code.xor, a, b)))
    return Layout(
        description="carry-less, two words of each in a vector",
        unit=unit,
        characteristic=2,
        limit=(1 << m) - 1,
        programs={
            "add": add,
            "sub": add,
            "neg": program(unit, bounds, "a", lambda _, a: list(a)),
            "mul": VectorBody(field.program("mul"), unit.features),
            "sqr": VectorBody(field.program("sqr"), unit.features),
        },
        radix_bits=64,
        limbs=2 * len(bounds),
        adjacent=2,
    )
