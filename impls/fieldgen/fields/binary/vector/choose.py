"""Builds the candidates for each operation and keeps the one with the best estimate."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from fieldgen.algebra import gf2x
from fieldgen.fields.binary.vector import fold, halves
from fieldgen.fields.binary.vector.fold import Folding, Multiplier
from fieldgen.fields.binary.vector.product import PlanLevel, ProductPlan, product, square
from fieldgen.fields.binary.vector.sums import Sum
from fieldgen.ir.vector.program import Instruction, VectorProgram
from fieldgen.targets import cores
from fieldgen.targets.vector.cost import estimate

Choice = TypeVar("Choice")
Unreduced = Callable[[VectorProgram], Sum]

# Beyond these, folding takes too many rounds and multiplying by shifts too many shifts.
_MOST_ROUNDS = 4
_MOST_TERMS = 8


def best(choices: Iterable[Choice], build: Callable[[Choice], list[Instruction]]) -> Choice:
    return min(choices, key=lambda choice: estimate(build(choice)).blended)


def plans(words: int, lanes: int) -> list[ProductPlan]:
    found = []
    if words < cores.WORDS_FOR_FOUR_LANES:
        lanes = min(lanes, 2)
    for splits in _splits(words):
        found.append(splits)
        for depth in range(1, min(len(splits), 2) + 1):
            found += [
                (*splits[:depth], PlanLevel("pack", width), *splits[depth:])
                for width in (2, 4)
                if width <= lanes
            ]
        # Two rows suit pieces of two limbs, and take the place of the levels below those.
        sizes = [words, *(level.size for level in splits)]
        depths = [depth for depth, size in enumerate(sizes) if size in (3, 4) and lanes > 1]
        found += [(*splits[:depth], PlanLevel("rows", 2)) for depth in depths]
    return list(dict.fromkeys(found))


def _splits(words: int) -> Iterator[ProductPlan]:
    """Yields the Karatsuba plans: halves, in whole limbs or not, and thirds where they are even."""
    if words <= 3:
        yield ()
    sizes = {-(-words // 2), -(-words // 4) * 2 if words < 8 else words}
    if words % 3 == 0 or words == 5:
        sizes.add(-(-words // 3))
    for size in sorted(sizes - {words}):
        if size < words:
            yield from ((PlanLevel("split", size), *rest) for rest in _splits(size))


@dataclass(frozen=True)
class Chooser:
    """Chooses for one modulus, with up to `lanes` lanes. `shifts` allows folds without products."""

    modulus: int
    lanes: int
    shifts: bool = True

    @property
    def m(self) -> int:
        return gf2x.degree(self.modulus)

    @property
    def words(self) -> int:
        return -(-self.m // 64)

    def foldings(self) -> list[Folding]:
        tail = self.modulus ^ 1 << self.m
        sparse = self.shifts and tail.bit_count() <= _MOST_TERMS
        narrow: list[Multiplier] = [1, "shifts"] if sparse else [1]
        wide: list[Multiplier] = [2] if self.lanes > 1 else []
        too_slow = (self.m - gf2x.degree(tail)) * _MOST_ROUNDS < self.m - 1
        too_long = not sparse and gf2x.degree(tail) > max(128, self.m // 2)
        if too_slow or too_long:
            firsts: list[Multiplier] = [1, *wide]
            return [Folding("barrett", first, last) for first in firsts for last in narrow + wide]
        found = [
            Folding(kind, first, later)
            for kind in ("words", "bits")
            for first in narrow + wide
            for later in narrow
        ]
        if sparse and 2 * gf2x.degree(tail) <= self.m:  # two rounds; more would be too many shifts
            found.append(Folding("direct", "shifts", "shifts"))
        if sparse and self.words % 2:
            found += [Folding("limbs", "shifts", later) for later in narrow]
        return found

    def wide(self, unreduced: Unreduced, limbs: int) -> list[Instruction]:
        code = VectorProgram()
        code.store("r", unreduced(code).limbs(limbs))
        return code.instructions()

    def reduced(self, unreduced: Unreduced, how: Folding | None = None) -> list[Instruction]:
        """Returns the program that reduces as told, or else as suits these unreduced best."""
        how = how or best(self.foldings(), lambda how: self.reduced(unreduced, how))
        code = VectorProgram()
        code.store("r", fold.reduce(unreduced(code), self.modulus, how).limbs(-(-self.m // 128)))
        return code.instructions()

    def loaded(self, code: VectorProgram) -> Sum:
        return Sum.of(code, code.load("a", 2 * self.m - 1))

    @cached_property
    def folding(self) -> Folding:
        """Returns the best folding for a product in memory; other choices are made under it."""
        return best(self.foldings(), lambda how: self.reduced(self.loaded, how))

    def _judged(self, unreduced: Unreduced) -> list[Instruction]:
        """Returns the program to estimate, without Barrett's method, which would swamp it."""
        if self.folding.kind == "barrett":
            return self.wide(unreduced, self.words)
        return self.reduced(unreduced, self.folding)

    def product(self, plan: ProductPlan) -> Unreduced:
        return lambda code: product(code, code.load("a", self.m), code.load("b", self.m), plan)

    def square(self, shuffled: int) -> Unreduced:
        return lambda code: square(code, code.load("a", self.m), shuffled)

    def best_product(self) -> Unreduced:
        return best(map(self.product, plans(self.words, self.lanes)), self._judged)

    def squares(self) -> list[Unreduced]:
        return [self.square(count) for count in sorted({0, self.words // 4 * 2, self.words})]

    def best_square(self) -> Unreduced:
        return best(self.squares(), self._judged)

    def squares_by_halves(self) -> list[list[Instruction]]:
        """Returns the programs that reduce first. They suit the tails that a direct fold does."""
        if not any(how.kind == "direct" for how in self.foldings()):
            return []
        return [halves.square_program(self.modulus, shuffled) for shuffled in range(3)]

    def best_reduced_square(self) -> list[Instruction]:
        return best([self.reduced(self.best_square()), *self.squares_by_halves()], list)
