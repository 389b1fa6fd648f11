"""Cases with their expected results, ready to send to a worker."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

import msgspec

Value = TypeVar("Value")


class Step(NamedTuple):
    """Sets a register to an operation of two others. The operands fill the first registers."""

    op: str
    result: int
    a: int
    b: int


class Batch(msgspec.Struct, frozen=True, kw_only=True):
    """One program on many cases."""

    program: tuple[Step, ...]
    values: int  # operands in a case
    scalar: bool = False  # whether a scalar follows them
    operands: list[bytes]
    expected: list[bytes]
    alternatives: list[bytes] = []  # results that pass too
    only_x: bool = False  # whether y is unknown
    needs: frozenset[str] = frozenset()  # labels that an implementation must have to be tried
    beyond: frozenset[str] = frozenset()  # declared limits that these cases lie outside
    origins: list[str] = []  # where each case was read


def single(op: str, values: int) -> tuple[Step, ...]:
    return (Step(op, 2, 0, max(values - 1, 0)),)


def trace(
    program: Iterable[Step],
    operands: Sequence[Value],
    step: Callable[[str], Callable[[Value, Value], Value]],
) -> list[Value]:
    """The result of each step."""
    registers = dict(enumerate(operands))
    results = []
    for op, result, a, b in program:
        registers[result] = step(op)(registers[a], registers[b])
        results.append(registers[result])
    return results


def additions(program: Iterable[Step]) -> int:
    """The most additions and subtractions that any value takes without being normalised."""
    pending: dict[int, int] = {}
    most = 0
    for op, result, a, b in program:
        adds = op in ("add", "sub")
        pending[result] = pending.get(a, 0) + pending.get(b, 0) + 1 if adds else 0
        most = max(most, pending[result])
    return most
