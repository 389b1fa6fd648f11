"""Chains of mixed operations with no encoding in between.

Code that keeps values weakly reduced is right on fresh operands, and goes wrong only on what its
own operations leave behind.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from random import Random
from typing import Any

from fieldbench.oracle.budget import affordable
from fieldbench.oracle.case_set import Assignment, CaseSet, Chain, trace
from fieldbench.oracle.curves import Group
from fieldbench.oracle.field import FiniteField
from fieldbench.oracle.field_cases import encoded, joined
from fieldbench.oracle.landmarks import landmarks_of
from fieldbench.oracle.patterns import USUAL, patterns_for
from fieldbench.oracle.prime_field import PrimeField
from fieldbench.oracle.square_roots import roots_of_landmarks

CHAINED = ("add", "sub", "mul", "sqr")
OPERANDS = 4

Operands = Sequence[Sequence[int]]  # four for each case
RunUp = tuple[Chain, Operands]  # what comes before the operation under test


class Chains:
    """Makes the cases of chains that end in one operation."""

    def __init__(self, field: FiniteField, rng: Random, effort: float) -> None:
        self.field, self.rng, self.effort = field, rng, effort
        self.patterns = patterns_for(field, rng)
        self.cases = affordable(192, field.cost * 1_200, effort)

    def case_sets(self, op: str) -> Iterator[CaseSet]:
        """Yields chains that end in the operation, shortest first, then some that follow it."""
        chosen = list(self._chosen_results())
        run_ups = [*chosen, *self._random_run_ups(), *self._doublings()]
        for run_up in sorted([*run_ups, *self._near_powers_of_two()], key=lambda r: len(r[0])):
            yield from self._ended(*run_up, op)
        for run_up in chosen:
            for user in ("add", "sub") if run_up[0][0].op == op and op in ("mul", "sqr") else ():
                yield from self._ended(*run_up, user)

    def _on_columns(self, op: str) -> Callable[[Sequence[int], Sequence[int]], Sequence[int]]:
        step = self.field.step(op)
        return lambda first, second: list(map(step, first, second))

    def _ended(self, run_up: Chain, operands: Operands, op: str) -> Iterator[CaseSet]:
        """Yields the run-up followed by the operation, on its result and the fourth operand."""
        field = self.field
        if op == "inv":
            operands = operands[:: 8 if len(operands) > 8 else 4]
        if not operands:
            return
        columns: list[Sequence[int]] = list(zip(*operands, strict=True))
        last, spare = run_up[-1].result, max(step.result for step in run_up) + 1
        values = {3: columns[3], last: trace(run_up, columns, self._on_columns)[-1]}
        given = joined(field, columns)
        if op == "inv":
            given = [case for case, value in zip(given, values[last], strict=True) if value]
        ends = [(last, last), (last, 3), (3, last)] if op in CHAINED[:3] else [(last, last)]
        for a, b in ends if given else ():
            results = (
                field.inverses([value for value in values[last] if value])
                if op == "inv"
                else self._on_columns(op)(values[a], values[b])
            )
            chain = (*run_up, Assignment(op, spare, a, b))
            yield CaseSet(
                chain=chain, values=OPERANDS, operands=given, expected=encoded(field, results)
            )

    @cached_property
    def _pool(self) -> list[Sequence[int]]:
        """Operands to sample from. A third are patterns, and the rest lie next to 0 or to p."""
        patterns, rng, pool = self.patterns, self.rng, list[Sequence[int]]()
        for representation, share in patterns.shares(8 * self.cases):
            sizes = rng.choices(range(1, 8), k=share * OPERANDS * 2 // 3)
            small = [rng.getrandbits(size) * (1 - 2 * rng.getrandbits(1)) for size in sizes]
            values = patterns.stored_as(small, representation)
            values += patterns.draw(representation, share * OPERANDS - len(small))
            rng.shuffle(values)
            pool += [values[at : at + OPERANDS] for at in range(0, len(values), OPERANDS)]
        return pool

    def _operands(self, times: int = 1) -> Operands:
        return self.rng.sample(self._pool, times * self.cases)

    def _chosen_results(self) -> Iterator[RunUp]:
        """Yields single operations whose results are landmarks or patterns.

        A missing last subtraction leaves a result that is next to 0 next to p instead. Encoding
        may reduce it after all, so that only a further step shows it.
        """
        field, patterns, rng = self.field, self.patterns, self.rng
        places = list(landmarks_of(patterns, USUAL, 4 * self.cases))
        pairs: list[tuple[int, int]] = []  # a result, and the fourth operand
        for representation, share in patterns.shares(2 * self.cases):
            small = [rng.getrandbits(rng.randint(1, 7)) for _ in range(share)]
            minus_one, zero = patterns.stored_as((-1, 0), representation)
            fourths = (
                rng.choice((x, zero, minus_one)) for x in patterns.draw(representation, share)
            )
            pairs += zip(patterns.stored_as(small, representation), fourths, strict=True)
        results = [x for place in places for x in place.elements(patterns)]
        pairs += zip(results, rng.choices([0, *patterns.edges], k=len(results)), strict=True)
        pairs += [(c, fourth) for c, fourth in patterns.tuples(self.cases, 2)]

        firsts = [field.random_unit(rng) for _ in pairs]
        rows = list(zip(firsts, field.inverses(firsts), pairs, strict=True))
        products = [(a, field.mul(inverse, c), 0, d) for a, inverse, (c, d) in rows]
        yield (Assignment("mul", 4, 0, 1),), products
        yield (Assignment("add", 4, 0, 1),), [(a, field.sub(c, a), 0, d) for a, _, (c, d) in rows]
        yield (Assignment("sub", 4, 0, 1),), [(a, field.sub(a, c), 0, d) for a, _, (c, d) in rows]
        roots = roots_of_landmarks(patterns, places, self.effort)
        yield (Assignment("sqr", 4, 0, 0),), [(r, 0, 0, rng.choice(pairs)[1]) for r in roots]

    def _random_run_ups(self) -> Iterator[RunUp]:
        for length in (1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 4, 4, 4, 5, 5, 6, 8, 12, 20):
            steps = []
            for result in range(OPERANDS, OPERANDS + length):
                op = self.rng.choice(("add", "add", "add", "sub", "sub", "sub", "mul", "sqr"))
                pair = [result - 1, self.rng.randrange(result)]
                self.rng.shuffle(pair)
                steps.append(Assignment(op, result, *pair))
            yield tuple(steps), self._operands()

    def _doublings(self) -> Iterator[RunUp]:
        """Yields repeated doublings. Each spends one spare bit, however the limbs are laid out."""
        for first in ("add", "sub"):
            for times in (0, 1, 2, 4, 7, 11, 14, 35, 70):
                operands = self._operands()[:: 1 if times < 11 else 3]
                yield (Assignment(first, 4, 0, 1), *_doubling(times)), operands

    def _near_powers_of_two(self) -> Iterator[RunUp]:
        """Yields sums that, unreduced, land just below a word boundary: a second carry fires."""
        field = self.field
        if not isinstance(field, PrimeField):
            return
        for width in sorted({64 * -(-field.bits // 64), 32 * -(-field.bits // 32), field.bits + 1}):
            times = width - field.bits + 1
            excess, montgomery = pow(2, width, field.p), pow(2, -width, field.p)
            operands = []
            for case in self._operands(2):
                gap = self.rng.randint(1, self.rng.choice((4, excess + 1, 2 * excess + 1)))
                high, low = divmod((1 << width) - gap, 1 << times)
                factor = self.rng.choice((1, 1, montgomery))
                fourth = self.rng.choice((case[3], self.rng.randrange(2 * excess + 1)))
                operands.append([field.mul(v, factor) for v in (high, 0, low, fourth)])
            doubled = (Assignment("add", 4, 0, 1), *_doubling(times))
            yield (*doubled, Assignment("add", 6, doubled[-1].result, 2)), operands


def expected_after(arithmetic: FiniteField | Group, chain: Chain, operands: bytes) -> bytes:
    """Returns the encoded result of a chain on encoded operands."""
    algebra: Any = arithmetic  # its values are elements or points
    size = arithmetic.size
    values = [algebra.decode(operands[at : at + size]) for at in range(0, len(operands), size)]
    return bytes(algebra.encode(trace(chain, values, algebra.step)[-1]))


def _doubling(times: int) -> Iterator[Assignment]:
    """Yields doublings of register 4, to and fro between it and register 5."""
    return (Assignment("add", 5 - i % 2, 4 + i % 2, 4 + i % 2) for i in range(times))
