"""Makes a field's operations for several elements at once, one in each 128 bits of a register.

The lanes are independent work, so each program is chosen by its throughput alone.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from fieldgen.fields.binary.vector.choose import Chooser, Unreduced, plans
from fieldgen.fields.binary.vector.sums import Sum
from fieldgen.fields.field import OPERATIONS
from fieldgen.ir.function import Function, VectorBody
from fieldgen.ir.vector.program import Instruction, Vector, VectorProgram
from fieldgen.targets.vector.cost import estimate


def _busy(instructions: list[Instruction]) -> float:
    return estimate(instructions).throughput


@dataclass(frozen=True)
class SideBySide:
    modulus: int
    lanes: int

    def function(self, operation: str, features: frozenset[str]) -> Function:
        """Returns the operation under the scalar code's names, which the caller must prefix."""
        declared, body = OPERATIONS[operation], VectorBody(self.program(operation), features)
        return replace(declared, summary=f"In each lane, {declared.summary}", body=body, calls=())

    def program(self, operation: str) -> list[Instruction]:
        def wide(vector: Vector) -> Vector:
            return vector._replace(lanes=self.lanes)

        return [
            each._replace(result=wide(each.result), inputs=tuple(map(wide, each.inputs)))
            for each in min(self._candidates(operation), key=_busy)
        ]

    @cached_property
    def _chooser(self) -> Chooser:
        return Chooser(self.modulus, lanes=1)

    @cached_property
    def _product(self) -> Unreduced:
        chooser = self._chooser
        products = map(chooser.product, plans(chooser.words, 1))
        return min(products, key=lambda each: _busy(chooser.wide(each, chooser.words)))

    def _candidates(self, operation: str) -> Iterable[list[Instruction]]:
        """Returns the programs for one lane."""
        chooser = self._chooser
        wide_bits = 2 * chooser.m - 1
        wide_limbs = -(-wide_bits // 128)

        def reduced(*makers: Unreduced) -> list[list[Instruction]]:
            return [chooser.reduced(each, how) for each in makers for how in chooser.foldings()]

        match operation:
            case "add":
                return [_addition(chooser.m)]
            case "wide_add":
                return [_addition(wide_bits)]
            case "imul":
                return [chooser.wide(self._product, wide_limbs)]
            case "isqr":
                return [chooser.wide(each, wide_limbs) for each in chooser.squares()]
            case "reduce":
                return reduced(chooser.loaded)
            case "mul":
                return reduced(self._product)
            case "sqr":
                return reduced(*chooser.squares()) + chooser.squares_by_halves()
        raise ValueError(f"{operation} has no program for several lanes")


def _addition(bits: int) -> list[Instruction]:
    code = VectorProgram()
    total = Sum.of(code, code.load("a", bits))
    total.add_sum(Sum.of(code, code.load("b", bits)))
    code.store("r", total.limbs(-(-bits // 128)))
    return code.instructions()
