"""Cases with their expected results, ready to send to a worker."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

import msgspec

Value = TypeVar("Value")


class Assignment(NamedTuple):
    """Sets a register to an operation of two others. The operands fill the first registers."""

    op: str
    result: int
    a: int
    b: int


Chain = tuple[Assignment, ...]


class CaseSet(msgspec.Struct, frozen=True, kw_only=True):
    """Many cases that all go through one chain of operations."""

    chain: Chain
    values: int  # operands in a case
    scalar: bool = False  # whether a scalar follows them
    operands: list[bytes]
    expected: list[bytes]
    alternatives: list[bytes] = []  # results that pass too
    only_x: bool = False  # whether y is unknown
    needs: frozenset[str] = frozenset()  # labels that an implementation must have to be tried
    beyond: frozenset[str] = frozenset()  # declared limits that these cases lie outside
    origins: list[str] = []  # where each case was read

    @property
    def batch(self) -> int:
        """Returns how many neighbouring cases go through one call, as the entries of an array."""
        return next((step.b - step.a for step in self.chain if step.op == "inv-batch"), 1)

    def subset(self, cases: Sequence[int]) -> "CaseSet":
        """Returns the cases with these numbers."""

        def chosen(column: list[Value]) -> list[Value]:
            return [column[case] for case in cases] if column else []

        return msgspec.structs.replace(
            self,
            operands=chosen(self.operands),
            expected=chosen(self.expected),
            alternatives=chosen(self.alternatives),
            origins=chosen(self.origins),
        )


def single(op: str, values: int) -> Chain:
    """Returns the chain that is one operation on this many operands."""
    return (Assignment(op, 2, 0, max(values - 1, 0)),)


def trace(
    chain: Iterable[Assignment],
    operands: Sequence[Value],
    operation: Callable[[str], Callable[[Value, Value], Value]],
) -> list[Value]:
    """Returns the result of each assignment."""
    registers = dict(enumerate(operands))
    results = []
    for op, result, a, b in chain:
        registers[result] = operation(op)(registers[a], registers[b])
        results.append(registers[result])
    return results


def additions(chain: Iterable[Assignment]) -> int:
    """Returns the most additions and subtractions that any value takes without being normalised."""
    pending: dict[int, int] = {}
    most = 0
    for op, result, a, b in chain:
        adds = op in ("add", "sub")
        pending[result] = pending.get(a, 0) + pending.get(b, 0) + 1 if adds else 0
        most = max(most, pending[result])
    return most
