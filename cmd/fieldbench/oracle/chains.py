"""Chains of mixed operations with no encoding in between.

Code that keeps values weakly reduced is right on fresh operands, and goes wrong only on what its
own additions and subtractions leave behind.
"""

from collections.abc import Iterator
from random import Random
from typing import Any

from fieldbench.oracle.batch import Batch, Step, trace
from fieldbench.oracle.curves import Group
from fieldbench.oracle.field import FiniteField
from fieldbench.oracle.field_cases import bounded, field_batch
from fieldbench.oracle.patterns import Style, patterns_for
from fieldbench.oracle.prime_field import PrimeField

CHAINED = ("add", "sub", "mul", "sqr")
OPERANDS = 4

Program = tuple[Step, ...]


class Chains:
    def __init__(self, field: FiniteField, rng: Random, effort: float) -> None:
        self.field, self.rng = field, rng
        self.patterns = patterns_for(field, rng)
        self.cases = bounded(64, field.cost * 3_000, effort)

    def batches(self, op: str) -> Iterator[Batch]:
        """Chains that end in this operation, shortest first; then those that use its result."""
        products = list(self._small_products())
        run_ups = [*products, *self._random_run_ups(), *self._doublings()]
        for run_up in sorted([*run_ups, *self._near_powers_of_two()], key=lambda r: len(r[0])):
            yield from self._ended(*run_up, op)
        for run_up in products:
            for user in ("add", "sub") if run_up[0][0].op == op else ():
                yield from self._ended(*run_up, user)

    def _ended(self, run_up: Program, operands: list[list[int]], op: str) -> Iterator[Batch]:
        last, spare = run_up[-1].result, max(step.result for step in run_up) + 1
        befores = [(case, trace(run_up, case, self.field.step)[-1]) for case in operands]
        ends = [(last, last), (last, 3), (3, last)] if op in CHAINED[:3] else [(last, last)]
        for a, b in ends:
            if cases := self._finish(op, befores, a == last, b == last):
                yield field_batch(self.field, (*run_up, Step(op, spare, a, b)), cases)

    def _finish(
        self, op: str, befores: list[tuple[list[int], int]], first: bool, second: bool
    ) -> list[tuple[int, ...]]:
        if op == "inv":
            befores = [(case, value) for case, value in befores[: self.cases // 4] if value]
            inverses = self.field.inverses([value for _, value in befores])
            return [(*case, inverse) for (case, _), inverse in zip(befores, inverses, strict=True)]
        step = self.field.step(op)
        return [
            (*case, step(value if first else case[3], value if second else case[3]))
            for case, value in befores
        ]

    def _operands(self) -> list[list[int]]:
        def draw(style: Style) -> int:
            small = self.field.mul(self._small(), style.factor)
            return self.rng.choice([self.patterns.draw(style), small, self.field.neg(small)])

        styles = [self.patterns.style() for _ in range(self.cases)]
        return [[draw(style) for _ in range(OPERANDS)] for style in styles]

    def _small(self) -> int:
        return self.rng.getrandbits(self.rng.randint(1, 7)) % self.field.characteristic

    def _small_products(self) -> Iterator[tuple[Program, list[list[int]]]]:
        """Results next to 0, which a missing last subtraction leaves next to p.

        Leaving Montgomery form reduces them after all, so only a further step shows it.
        """
        field = self.field
        if not isinstance(field, PrimeField):
            return
        products, squares = [], []
        for number, (_, _, _, fourth) in enumerate(self._operands() + self._operands()):
            factor = self.patterns.style().factor
            result, a = field.mul(self._small(), factor), field.random_unit(self.rng)
            fourth = self.rng.choice((fourth, 0, field.neg(factor)))
            products.append([a, field.div(result, a), 0, fourth])
            if number < self.cases and (root := field.sqrt(result)) is not None:
                squares.append([root, 0, 0, fourth])
        yield (Step("mul", 4, 0, 1),), products
        yield (Step("sqr", 4, 0, 0),), squares

    def _random_run_ups(self) -> Iterator[tuple[Program, list[list[int]]]]:
        for length in (1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 8, 12, 20):
            steps = []
            for result in range(OPERANDS, OPERANDS + length):
                op = self.rng.choice(("add", "add", "add", "sub", "sub", "sub", "mul", "sqr"))
                pair = [result - 1, self.rng.randrange(result)]
                self.rng.shuffle(pair)
                steps.append(Step(op, result, *pair))
            yield tuple(steps), self._operands()

    def _doublings(self) -> Iterator[tuple[Program, list[list[int]]]]:
        """Each doubling spends one spare bit, however the limbs are laid out."""
        for first in ("add", "sub"):
            for times in (0, 1, 2, 4, 7, 11, 14, 35, 70):
                yield (Step(first, 4, 0, 1), *_doubling(times)), self._operands()

    def _near_powers_of_two(self) -> Iterator[tuple[Program, list[list[int]]]]:
        """Sums that, unreduced, land just below a word boundary, where a second carry fires."""
        field = self.field
        if not isinstance(field, PrimeField):
            return
        for width in {64 * -(-field.bits // 64), 32 * -(-field.bits // 32), field.bits + 1}:
            times = width - field.bits + 1
            excess = pow(2, width, field.p)
            operands = []
            for case in self._operands() + self._operands():
                gap = self.rng.randint(1, self.rng.choice((4, excess + 1, 2 * excess + 1)))
                high, low = divmod((1 << width) - gap, 1 << times)
                factor = self.rng.choice((1, 1, pow(2, -width, field.p)))
                fourth = self.rng.choice((case[3], self.rng.randrange(2 * excess + 1)))
                operands.append([field.mul(v, factor) for v in (high, 0, low, fourth)])
            doubled = (Step("add", 4, 0, 1), *_doubling(times))
            yield (*doubled, Step("add", 6, doubled[-1].result, 2)), operands


def expected_after(arithmetic: FiniteField | Group, program: Program, operands: bytes) -> bytes:
    """The encoded result of a program on encoded operands."""
    algebra: Any = arithmetic  # its values are elements or points
    size = arithmetic.size
    values = [algebra.decode(operands[at : at + size]) for at in range(0, len(operands), size)]
    return bytes(algebra.encode(trace(program, values, algebra.step)[-1]))


def _doubling(times: int) -> Iterator[Step]:
    """Of register 4, to and fro between it and register 5."""
    return (Step("add", 5 - i % 2, 4 + i % 2, 4 + i % 2) for i in range(times))
