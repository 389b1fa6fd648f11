"""The cases that each field operation is checked on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import accumulate, cycle, product, repeat
from random import Random

from msgspec.structs import replace

from fieldbench.oracle.budget import affordable
from fieldbench.oracle.case_set import Assignment, CaseSet, Chain, single
from fieldbench.oracle.extension_field import ExtensionField
from fieldbench.oracle.field import FiniteField
from fieldbench.oracle.landmarks import Landmarks, landmarks
from fieldbench.oracle.norms import with_small_norms
from fieldbench.oracle.patterns import USUAL, QuadraticPatterns, patterns_for
from fieldbench.oracle.primes import odd_part
from fieldbench.oracle.quadratic_cases import with_hard_norms
from fieldbench.oracle.quotients import hard_factors, hard_roots
from fieldbench.oracle.square_roots import roots_of_landmarks, roots_of_patterns

Case = tuple[int, ...]  # the operands, then the result

DOT_LENGTHS = (1, 2, 3, 4, 5, 8, 17, 64)
_TIMED_DOT_LENGTH = 4
BATCH_LENGTHS = (1, 2, 3, 4, 5, 7, 8, 9, 17, 33, 63, 64)
_ROOMY_UP_TO = 128  # bytes in an element; beyond, landmarks as operands are paired with each other


def encoded(field: FiniteField, column: Iterable[int]) -> list[bytes]:
    return list(map(int.to_bytes, column, repeat(field.size)))


def joined(field: FiniteField, columns: Iterable[Iterable[int]]) -> list[bytes]:
    """Returns the encoded operands of each case, given a column for each operand."""
    parts = (map(int.to_bytes, column, repeat(field.size)) for column in columns)
    return list(map(b"".join, zip(*parts, strict=True)))


def field_case_set(field: FiniteField, chain: Chain, cases: Sequence[Case]) -> CaseSet:
    *operands, results = ([case[i] for case in cases] for i in range(len(cases[0])))
    is_root = bool(chain) and chain[-1].op == "sqrt"
    return CaseSet(
        chain=chain,
        values=len(operands),
        operands=joined(field, operands),
        expected=encoded(field, results),
        alternatives=encoded(field, map(field.neg, results)) if is_root else [],
    )


class FieldCases:
    """Makes the cases of single operations.

    They are edge values in all pairs; landmarks and patterns, as operands and as results; operands
    with a chosen quotient; and a few random ones.
    """

    def __init__(self, field: FiniteField, rng: Random, effort: float) -> None:
        self.field, self.rng, self.effort = field, rng, effort
        self.patterns = patterns_for(field, rng)
        self._many = affordable(32_768, field.cost, effort)
        self._quotient_count = affordable(16_384, 4 * field.cost, effort)
        # An implementation's inversion or root may cost the cube of the size.
        self._inversion_cost = 20 + 8 * field.cost + (field.bits / 90) ** 3
        self._few = affordable(8_192, self._inversion_cost, effort)

    def case_sets(self, op: str) -> list[CaseSet]:
        if op == "dot":
            return [self._dot(terms) for terms in DOT_LENGTHS]
        if op == "inv-batch":
            return list(self._batches())
        makers: dict[str, Callable[[], list[Case]]] = {
            "add": lambda: self._binary(self.field.add, self._addends),
            "sub": lambda: self._binary(self.field.sub, self._subtrahends),
            "mul": self._products,
            "sqr": self._squares,
            "inv": self._inverses,
            "div": self._quotients,
            "sqrt": self._roots,
        }
        cases = list(dict.fromkeys(makers[op]()))
        values = len(cases[0]) - 1
        return [field_case_set(self.field, single(op, values), cases), *self._declared(op, cases)]

    def _declared(self, op: str, cases: list[Case]) -> Iterator[CaseSet]:
        """Yields the cases that are tried only where a label invites it."""
        sample = self.rng.sample(cases, min(len(cases), 64))
        values = len(sample[0]) - 1
        trials = [("aliasing", Assignment(op, r, 0, values - 1), sample) for r in range(values)]
        if op in ("add", "sub", "mul"):
            same: list[Case] = [(a, self.field.step(op)(a, a)) for a, *_ in sample]
            trials.append(("aliasing", Assignment(op, 0, 0, 0), same))
        if op == "inv":
            trials.append(("inverts_zero", Assignment(op, 1, 0, 0), [(0, 0)]))
        for label, step, chosen in trials:
            yield replace(field_case_set(self.field, (step,), chosen), needs=frozenset({label}))

    def _landmarks(self, microseconds: float = 0) -> list[Landmarks]:
        """Returns the landmarks for an inversion or a root of this cost, or else for a product.

        The former fail on small integers, so those get most of a short budget. For a product in a
        large field, memory is the limit.
        """
        if microseconds:
            return list(landmarks(self.patterns, microseconds, self.effort, powers_share=0.25))
        cost = max(30 + 4 * self.field.cost, self.field.size**2 / 300)
        return list(landmarks(self.patterns, cost, self.effort))

    def _elements(self, places: Iterable[Landmarks]) -> list[int]:
        return list(dict.fromkeys(x for place in places for x in place.elements(self.patterns)))

    def _random(self, count: int) -> list[int]:
        return [self.field.random_unit(self.rng) for _ in range(count)]

    @cached_property
    def _firsts(self) -> list[int]:
        """First operands for chosen results: mostly random, so that the product is a full one."""
        count = max(4, self._many // 32)
        firsts = self._random(count) + [x or 1 for x in self.patterns.mixed(count // 8)]
        self.rng.shuffle(firsts)
        return firsts

    @cached_property
    def _first_pairs(self) -> list[tuple[int, int]]:
        return list(zip(self._firsts, self.field.inverses(self._firsts), strict=True))

    def _addends(self, results: list[int]) -> list[Case]:
        sub = self.field.sub
        return [(a, sub(c, a), c) for a, c in zip(cycle(self._firsts), results)]

    def _subtrahends(self, results: list[int]) -> list[Case]:
        sub = self.field.sub
        return [(a, sub(a, c), c) for a, c in zip(cycle(self._firsts), results)]

    def _factors(self, results: list[int]) -> list[Case]:
        mul = self.field.mul
        return [
            (a, mul(inverse, c), c) for (a, inverse), c in zip(cycle(self._first_pairs), results)
        ]

    def _binary(
        self, op: Callable[[int, int], int], giving: Callable[[list[int]], list[Case]]
    ) -> list[Case]:
        """Returns the cases of an operation, where `giving` makes cases with chosen results."""
        patterns, many = self.patterns, self._many
        pairs = [*product(patterns.edges, repeat=2), *patterns.tuples(many * 11 // 16, 2)]
        pairs += zip(self._random(many // 32), self._random(many // 32), strict=True)
        results = patterns.mixed(many * 6 // 16) + patterns.after_last_fold(many // 16)
        for place in self._landmarks():
            elements = place.elements(patterns)
            results += elements
            if place.likelihood == USUAL and self.field.size <= _ROOMY_UP_TO:
                pairs += zip(elements, cycle(self._firsts))
                pairs += zip(cycle(self._firsts), elements)
                # Whether a result takes the last fold depends on the operands too.
                results += elements[: len(place.powers)]
            else:
                middle = len(elements) // 2
                pairs += zip(elements[: middle + 1], reversed(elements), strict=False)
        return [(a, b, op(a, b)) for a, b in pairs] + giving(results)

    def _products(self) -> list[Case]:
        mul = self.field.mul
        cases = self._binary(mul, self._factors)
        cases += [(a, b, mul(a, b)) for a, b in hard_factors(self.patterns, self._quotient_count)]
        return cases

    def _singles(self, count: int) -> list[int]:
        return [*self.patterns.edges, *self.patterns.mixed(count), *self._random(count // 16)]

    def _squares(self) -> list[Case]:
        patterns, places, sqr = self.patterns, self._landmarks(), self.field.sqr
        operands = self._singles(self._many) + self._elements(places)
        operands += roots_of_landmarks(patterns, places, self.effort)
        operands += roots_of_patterns(patterns, 4_096, self.effort)
        operands += hard_roots(patterns, self._quotient_count)
        return [(a, sqr(a)) for a in operands]

    def _roots(self) -> list[Case]:
        patterns, places = self.patterns, self._landmarks(24 * self._inversion_cost)
        roots = self._singles(self._few // 8) + self._elements(self._landmarks_as_results(200))
        roots += roots_of_landmarks(patterns, places, self.effort)
        roots += roots_of_patterns(patterns, 512, self.effort)
        return [(self.field.sqr(root), root) for root in roots + self._of_each_even_order()]

    def _of_each_even_order(self) -> list[int]:
        """Returns repeated squares, whose orders have ever fewer factors of two.

        Those factors steer Tonelli and Shanks's method, and a random element has nearly all.
        """
        field, twos = self.field, odd_part(self.field.order - 1)[1]
        chains = (
            accumulate(range(twos), lambda x, _: field.sqr(x), initial=x) for x in self._random(4)
        )
        return [x for chain in chains for x in chain][:: 1 + 4 * twos // self._few]

    def _landmarks_as_results(self, thinning: int) -> list[Landmarks]:
        """Returns fewer, for a slow operation that ends with a product, which has them all."""
        return self._landmarks(thinning * self._inversion_cost)

    def _with_inverses(self, values: list[int]) -> list[Case]:
        units = [a for a in values if a]
        return list(zip(units, self.field.inverses(units), strict=True))

    def _small_on_the_way(self, places: list[Landmarks]) -> list[int]:
        """Returns operands that an inversion turns into a small integer before its real work.

        In an extension it takes the norm. In Montgomery form it may reduce the stored xR twice,
        because the plain inverse of x/R is the wanted R/x.
        """
        field = self.field
        usual = [place for place in places if place.likelihood == USUAL]
        if isinstance(field, ExtensionField):
            plain = [place for place in usual if place.shape == 1]
            found = with_small_norms(field, plain, self.effort)
            if isinstance(self.patterns, QuadraticPatterns):
                found += with_hard_norms(self.patterns, plain, self.effort)
            return found
        radixes = [(field.inv(p.representation.factor), p.small) for p in usual]
        return [field.mul(n, radix) for radix, small in radixes if radix != 1 for n in small]

    def _inverses(self) -> list[Case]:
        drawn = self._with_inverses(self._singles(self._few))
        places = self._landmarks(self._inversion_cost)
        operands = self._with_inverses(self._elements(places) + self._small_on_the_way(places))
        results = self._with_inverses(self._elements(self._landmarks_as_results(24)))
        return drawn + operands + [(inverse, a) for a, inverse in drawn[::3] + results]

    def _batches(self) -> Iterator[CaseSet]:
        """Yields arrays of each length: of one value throughout, of pairs whose product is 1, and
        mixed. The inversion of an array of one meets the edge values themselves.
        """
        rng, edges = self.rng, self._with_inverses(self.patterns.edges)
        drawn = self._with_inverses(self._singles(self._few))
        drawn += [(inverse, a) for a, inverse in drawn]
        for n in BATCH_LENGTHS:
            chain = (Assignment("inv-batch", n, 0, n),)
            cases = [edge for edge in (edges if n == 1 else edges[:4]) for _ in range(n)]
            cases += [case for pair in rng.choices(drawn, k=n) for case in (pair, pair[::-1])]
            cases += rng.choices(drawn, k=n * max(4, self._few // (8 * n + 32)))
            yield field_case_set(self.field, chain, cases)
            with_zeros: list[Case] = [(0, 0)] * n
            for place in (0, n // 2, n - 1):
                with_zeros += [(0, 0) if i == place else rng.choice(drawn) for i in range(n)]
            found = field_case_set(self.field, chain, with_zeros)
            yield replace(found, needs=frozenset({"inverts_zero"}))

    def _quotients(self) -> list[Case]:
        mul, patterns = self.field.mul, self.patterns
        cases: list[Case] = []
        for place in self._landmarks(4 * self._inversion_cost):
            divisors = self._with_inverses(elements := place.elements(patterns))
            pairs = zip(reversed(elements), divisors, strict=False)
            cases += [(a, b, mul(a, inverse)) for a, (b, inverse) in pairs]
        results = self._elements(self._landmarks_as_results(24))
        cases += [(mul(b, c), b, c) for b, c in zip(cycle(self._firsts), results)]
        drawn = [b for b in self._singles(self._few // 2) if b]
        cases += [(mul(b, c), b, c) for b, c in zip(drawn, patterns.mixed(len(drawn)), strict=True)]
        edges = self._with_inverses(patterns.edges[:: 1 if self._few > 256 else 5])
        for b, inverse in edges:
            cases += [(a, b, mul(a, inverse)) for a in (0, *(edge for edge, _ in edges))]
        return cases

    def _dot(self, terms: int) -> CaseSet:
        field, patterns = self.field, self.patterns

        def total(vector: Case, start: int = 0) -> int:
            products = map(field.mul, vector[start:terms], vector[terms + start :])
            return reduce(field.add, products, 0)

        # Equal terms next to the modulus make the largest sums.
        count = max(2, self._many // (10 * terms))
        drawn = patterns.tuples(count, 2 * terms)
        vectors = [(edge,) * (2 * terms) for edge in patterns.edges] + drawn
        results = patterns.mixed(count // 2)
        if terms == 1:
            vectors += hard_factors(patterns, self._quotient_count // 2)
        if terms == _TIMED_DOT_LENGTH:
            usual = [place for place in self._landmarks() if place.likelihood == USUAL]
            results += (elements := self._elements(usual))
            vectors += zip(*[iter(elements)] * (2 * terms), strict=False)
        cases = [(*vector, total(vector)) for vector in vectors]

        # The first term makes up the difference between the others and a chosen result.
        others = [(v, total(v, 1)) for v in drawn[:: 1 + count // 256]]
        missing = [field.sub(c, rest) for (_, rest), c in zip(cycle(others), results)]
        for (v, _), (a, b, _), c in zip(cycle(others), self._factors(missing), results):
            cases.append((a, *v[1:terms], b, *v[terms + 1 :], c))
        return field_case_set(field, (Assignment("dot", 2 * terms, 0, terms),), cases)
