"""Drops the instructions of a vector program or a lane program that have no effect."""

from collections.abc import Hashable, Sequence
from typing import Protocol, TypeVar


class _Instruction(Protocol):
    @property
    def op(self) -> str: ...

    @property
    def result(self) -> Hashable: ...

    @property
    def inputs(self) -> tuple[Hashable, ...]: ...


_AnyInstruction = TypeVar("_AnyInstruction", bound=_Instruction)


def live(instructions: Sequence[_AnyInstruction]) -> list[_AnyInstruction]:
    """Returns the stores and the instructions that they depend on, in their order."""
    needed: set[Hashable] = set()
    kept = []
    for instruction in reversed(instructions):
        if instruction.op == "store" or instruction.result in needed:
            kept.append(instruction)
            needed.update(instruction.inputs)
    return kept[::-1]
