"""The cases that each field operation is checked on."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import product
from random import Random

from msgspec.structs import replace

from fieldbench.oracle.batch import Batch, Step, single
from fieldbench.oracle.field import FiniteField
from fieldbench.oracle.patterns import patterns_for

Case = tuple[int, ...]  # the operands, then the result

DOT_LENGTHS = (1, 2, 3, 4, 5, 8, 17, 64)


def bounded(full: int, microseconds: float, effort: float) -> int:
    """As many cases as are answered in about a second, and at most `full`."""
    return max(4, round(min(full, max(16, 1e6 / microseconds)) * effort))


def field_batch(field: FiniteField, program: tuple[Step, ...], cases: Sequence[Case]) -> Batch:
    encode, is_root = field.encode, bool(program) and program[-1].op == "sqrt"
    return Batch(
        program=program,
        values=len(cases[0]) - 1,
        operands=[b"".join(map(encode, case[:-1])) for case in cases],
        expected=[encode(case[-1]) for case in cases],
        alternatives=[encode(field.neg(case[-1])) for case in cases] if is_root else [],
    )


class FieldCases:
    """Edge values in all pairs; patterns as operands; patterns as results; random operands."""

    def __init__(self, field: FiniteField, rng: Random, effort: float) -> None:
        self.field, self.rng, self.effort = field, rng, effort
        self.patterns = patterns_for(field, rng)
        self.many = bounded(40_960, field.cost, effort)
        # An implementation's inversion or root may cost the cube of the size.
        self.few = bounded(8_192, 8 * field.cost + (field.bits / 90) ** 3, effort)

    def batches(self, op: str) -> list[Batch]:
        if op == "dot":
            return [self._dot(terms) for terms in DOT_LENGTHS]
        makers: dict[str, Callable[[], Iterator[Case]]] = {
            "add": lambda: self._binary(self.field.add, lambda a, c: self.field.sub(c, a)),
            "sub": lambda: self._binary(self.field.sub, self.field.sub),
            "mul": self._products,
            "imul": self._products,
            "sqr": self._squares,
            "inv": self._inverses,
            "div": self._quotients,
            "sqrt": lambda: ((self.field.sqr(root), root) for root in self._units_and_roots()),
        }
        cases = list(makers[op]())
        values = len(cases[0]) - 1
        return [field_batch(self.field, single(op, values), cases), *self._declared(op, cases)]

    def _declared(self, op: str, cases: list[Case]) -> Iterator[Batch]:
        """What is tried only where a label invites it."""
        sample = self.rng.sample(cases, min(len(cases), 64))
        values = len(sample[0]) - 1
        trials = [("aliasing", Step(op, result, 0, values - 1), sample) for result in range(values)]
        if op in ("add", "sub", "mul"):
            same: list[Case] = [(a, self.field.step(op)(a, a)) for a, *_ in sample]
            trials.append(("aliasing", Step(op, 0, 0, 0), same))
        if op == "inv":
            trials.append(("inverts_zero", Step(op, 1, 0, 0), [(0, 0)]))
        for label, step, chosen in trials:
            yield replace(field_batch(self.field, (step,), chosen), needs=frozenset({label}))

    def _pattern(self) -> int:
        return self.patterns.draw(self.patterns.style())

    def _pairs(self) -> Iterator[tuple[int, int]]:
        field, patterns = self.field, self.patterns
        yield from product(patterns.edges, repeat=2)
        for _ in range(self.many * 9 // 16):
            style = patterns.style()
            yield patterns.draw(style), patterns.draw(style)
        for _ in range(self.many // 16):
            yield field.random(self.rng), field.random(self.rng)

    def _binary(
        self, op: Callable[[int, int], int], solve: Callable[[int, int], int]
    ) -> Iterator[Case]:
        """`solve(a, c)` is the second operand that gives the result c."""
        yield from ((a, b, op(a, b)) for a, b in self._pairs())
        for _ in range(self.many * 6 // 16):
            a, c = self.rng.choice(self._firsts), self._pattern()
            yield a, solve(a, c), c

    @cached_property
    def _firsts(self) -> list[int]:
        """First operands for chosen results: mostly random, so that the product is a full one."""
        count = max(4, self.many // 40)
        units = [self.field.random_unit(self.rng) for _ in range(count)]
        return units + [self._pattern() or 1 for _ in range(count // 4)]

    def _products(self) -> Iterator[Case]:
        inverse = dict(self._first_pairs)
        return self._binary(self.field.mul, lambda a, c: self.field.mul(c, inverse[a]))

    def _sparse(self, count: int) -> list[int]:
        sparse = self.patterns.sparse
        return sparse if len(sparse) <= count else self.rng.sample(sparse, count)

    def _roots_of_patterns(self, count: int) -> list[int]:
        roots = (self.field.sqrt(self._pattern()) for _ in range(count))
        return [root for root in roots if root is not None]

    def _singles(self, count: int) -> list[int]:
        return [
            *self.patterns.edges,
            *self._sparse(count),
            *(self._pattern() for _ in range(count * 7 // 8)),
            *(self.field.random(self.rng) for _ in range(count // 8)),
        ]

    def _root_count(self, full: int) -> int:
        binary = self.field.characteristic == 2  # where a root costs one product
        microseconds = self.field.cost * (2 if binary else self.field.bits)
        return min(bounded(full, microseconds, self.effort), int(2e6 / microseconds))

    def _squares(self) -> Iterator[Case]:
        operands = self._singles(self.many) + self._roots_of_patterns(self._root_count(8_192))
        return ((a, self.field.sqr(a)) for a in operands)

    def _units_and_roots(self) -> list[int]:
        return self._singles(self.few // 8) + self._roots_of_patterns(self._root_count(512))

    def _inverses(self) -> Iterator[Case]:
        units = [a for a in self._singles(self.few) if a]
        pairs = list(zip(units, self.field.inverses(units), strict=True))
        yield from pairs
        yield from ((inverse, a) for a, inverse in pairs[::3])

    def _quotients(self) -> Iterator[Case]:
        for b in filter(None, self._singles(self.few // 2)):
            c = self._pattern()
            yield self.field.mul(b, c), b, c
        units = [b for b in self.patterns.edges if b][:: 1 if self.few > 256 else 5]
        for b, inverse in zip(units, self.field.inverses(units), strict=True):
            yield from ((a, b, self.field.mul(a, inverse)) for a in (0, *units))

    def _dot(self, terms: int) -> Batch:
        field, cases = self.field, []
        # Equal terms next to the modulus make the largest sums.
        vectors = [[edge] * (2 * terms) for edge in self.patterns.edges]
        for _ in range(max(2, self.many // (8 * terms))):
            style = self.patterns.style()
            vectors.append([self.patterns.draw(style) for _ in range(2 * terms)])
        for number, vector in enumerate(vectors):
            others = reduce(field.add, map(field.mul, vector[1:terms], vector[terms + 1 :]), 0)
            if number % 3 == 2 and number > len(self.patterns.edges):  # choose the result
                vector[0], inverse = self.rng.choice(self._first_pairs)
                vector[terms] = field.mul(field.sub(vector[terms], others), inverse)
            cases.append((*vector, field.add(others, field.mul(vector[0], vector[terms]))))
        return field_batch(field, (Step("dot", 2 * terms, 0, terms),), cases)

    @cached_property
    def _first_pairs(self) -> list[tuple[int, int]]:
        return list(zip(self._firsts, self.field.inverses(self._firsts), strict=True))
