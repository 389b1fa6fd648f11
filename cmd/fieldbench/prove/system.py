"""Holds integer variables with ranges, and the exact linear equations between them.

A variable is free, or defined by earlier ones. Cutting x at 2^k makes a free `low` in [0, 2^k) and
defines `high` as (x - low) / 2^k. In terms of the free variables the carries of a long sum cancel,
so ranges alone give most bounds. Each variable also has an `integral` form, in which the roles
are swapped: high stands for itself and low is x - 2^k high. Congruences are read from that.
"""

from collections.abc import Iterable
from copy import copy
from typing import Self

from fieldbench.prove.verdict import Deadline

Form = dict[int, int]  # the coefficient of each variable; forms are never changed once made
Dyadic = tuple[Form, int]  # a form divided by 2 to this power

ONE = 0  # the variable that is always 1
_MOST_MONOMIALS = 1_200


class InfeasibleError(Exception):
    """No operands lead to this case."""


def combined(*parts: tuple[Form, int]) -> Form:
    """Returns the sum of the forms, each times its factor."""
    total: Form = {}
    for form, factor in parts:
        for v, c in form.items():
            total[v] = total.get(v, 0) + c * factor
    return {v: c for v, c in total.items() if c}


def plus(form: Form, constant: int) -> Form:
    return combined((form, 1), ({ONE: constant}, 1))


class System:
    """Each variable also has its values on sample operands. Those only say what is worth trying."""

    def __init__(self, samples: int, deadline: Deadline) -> None:
        self.deadline = deadline
        self.low, self.high = [1], [1]
        self.definitions: list[Dyadic | None] = [None]
        self.expansions: list[Dyadic] = [({ONE: 1}, 0)]  # in terms of the free variables
        self.integrals: list[Form] = [{ONE: 1}]
        self.samples = [[1] * samples]
        self.addresses = [0]  # of the instruction that gave rise to each variable
        self.address = 0
        self.alive = list(range(samples))  # the samples that belong to this case
        self.precision = 0  # the largest power of 2 that an expansion is divided by
        self.facts: set[int] = set()  # the variables whose ranges are premises, or define the case
        self.equations: list[Form] = []  # integral forms that are 0
        self.suspects: list[int] = []
        self._cuts: dict[int, tuple[int, int]] = {}  # the x and k of each low
        self._monomials: dict[tuple[int, int], int] = {}
        self._factors: dict[int, tuple[int, int]] = {}

    def fork(self) -> Self:
        twin = copy(self)
        for name, value in vars(self).items():
            if isinstance(value, list | dict | set):
                setattr(twin, name, copy(value))
        return twin

    def free(self, low: int, high: int, samples: list[int]) -> int:
        return self._added(low, high, samples, None, None)

    def _added(
        self,
        low: int,
        high: int,
        samples: list[int],
        definition: Dyadic | None,
        integral: Form | None,
    ) -> int:
        v = len(self.low)
        terms, shift = self.expanded(*definition) if definition else ({v: 1}, 0)
        self.definitions.append(definition)
        self.expansions.append((terms, shift))
        self.precision = max(self.precision, shift)
        self.integrals.append({v: 1} if integral is None else integral)
        self.samples.append(samples)
        self.addresses.append(self.address)
        self.low.append(low)
        self.high.append(high)
        least, most = self.interval(terms)
        self.narrow(v, -(-least >> shift), most >> shift)
        return v

    def narrow(self, v: int, low: int, high: int) -> None:
        self.low[v], self.high[v] = max(self.low[v], low), min(self.high[v], high)
        if self.low[v] > self.high[v]:
            raise InfeasibleError

    def define(self, form: Form) -> int:
        """Returns a variable that equals the form."""
        if list(form.values()) == [1]:
            return next(iter(form))
        low, high = self.interval(form)
        return self._added(low, high, self.values(form), (form, 0), self.integral(form))

    def suppose(self, v: int, value: int) -> None:
        self.narrow(v, value, value)
        self.facts.add(v)
        self.alive = [i for i in self.alive if self.samples[v][i] == value]

    def cut(self, x: int, k: int) -> tuple[int, int]:
        """Returns new variables for x mod 2^k and for the floor of x / 2^k."""
        mask = (1 << k) - 1
        low = self.free(0, mask, [value & mask for value in self.samples[x]])
        high = self.quotient(x, {low: 1}, k, None)
        self.integrals[low] = combined((self.integrals[x], 1), ({high: 1}, -1 << k))
        self._cuts[low] = x, k
        return low, high

    def quotient(self, x: int, remainder: Form, k: int, integral: Form | None) -> int:
        """Returns the floor of x / 2^k, given x mod 2^k."""
        definition = combined(({x: 1}, 1), (remainder, -1)), k
        samples = [value >> k for value in self.samples[x]]
        return self._added(self.low[x] >> k, self.high[x] >> k, samples, definition, integral)

    def product(self, x: int, y: int) -> int:
        """Returns xy, multiplied out into products of free variables unless those are too many."""
        (xs, x_shift), (ys, y_shift) = self.expansions[x], self.expansions[y]
        if len(xs) * len(ys) > _MOST_MONOMIALS:
            return self._monomial(x, y)
        form = combined(*(({self._monomial(u, v): xs[u]}, ys[v]) for u in xs for v in ys))
        if (shift := x_shift + y_shift) == 0:
            made = self.define(form)
            self.narrow(made, *self._corners(x, y))
            return made
        made = self._added(*self._corners(x, y), self._products(x, y), (form, shift), None)
        self.equations.append(self.integral(combined((form, 1), ({made: 1}, -1 << shift))))
        return made

    def _monomial(self, x: int, y: int) -> int:
        if ONE in (x, y):
            return x + y
        if (key := (min(x, y), max(x, y))) not in self._monomials:
            self._monomials[key] = self.free(*self._corners(x, y), self._products(x, y))
            self._factors[self._monomials[key]] = key
        return self._monomials[key]

    def _corners(self, x: int, y: int) -> tuple[int, int]:
        ends = [a * b for a in (self.low[x], self.high[x]) for b in (self.low[y], self.high[y])]
        return min(ends), max(ends)

    def _products(self, x: int, y: int) -> list[int]:
        return list(map(int.__mul__, self.samples[x], self.samples[y]))

    def squared_bits(self, v: int) -> int:
        """Returns k if the variable is a square modulo 2^k, and otherwise 0."""
        x, k = self._cuts.get(v, (ONE, 0))
        terms, shift = self.expansions[x]
        if shift or list(terms.values()) != [1]:
            return 0
        factors = self._factors.get(next(iter(terms)))
        return k if factors and factors[0] == factors[1] else 0

    def natural(self, v: int, values: list[int], scale: int) -> int:
        """Returns a value for a free variable that suits those before it, which are scaled."""
        value = self.samples[v][self.alive[0] if self.alive else 0]
        if v in self._cuts:
            (x, k), high = self._cuts[v], v + 1
            quotient = min(max(values[x] // scale >> k, self.low[high]), self.high[high])
            whole = values[x] // scale if quotient == self.low[high] else -(-values[x] // scale)
            value = whole - (quotient << k)
        elif v in self._factors:
            x, y = self._factors[v]
            value = (values[x] // scale) * (values[y] // scale)
        return min(max(value, self.low[v]), self.high[v])

    def expanded(self, form: Form, shift: int = 0) -> Dyadic:
        parts = [(*self.expansions[v], c) for v, c in form.items()]
        common = max((own for _, own, _ in parts), default=0)
        terms = combined(*((terms, c << common - own) for terms, own, c in parts))
        twos = 1 << common + shift
        for c in terms.values():
            twos |= c
        spare = (twos & -twos).bit_length() - 1
        return {v: c >> spare for v, c in terms.items()} if spare else terms, common + shift - spare

    def integral(self, form: Form) -> Form:
        return combined(*((self.integrals[v], c) for v, c in form.items()))

    def interval(self, form: Form) -> tuple[int, int]:
        low, high = self.low, self.high
        return (
            sum(c * (low[v] if c > 0 else high[v]) for v, c in form.items()),
            sum(c * (high[v] if c > 0 else low[v]) for v, c in form.items()),
        )

    def values(self, form: Form) -> list[int]:
        totals = [0] * len(self.samples[ONE])
        for v, c in form.items():
            totals = [t + c * value for t, value in zip(totals, self.samples[v], strict=True)]
        return totals

    def seen(self, values: list[int], shift: int = 0) -> set[int]:
        return {values[i] >> shift for i in self.alive}

    def is_constant(self, v: int) -> bool:
        return self.low[v] == self.high[v]

    def undecided(self, variables: Iterable[int]) -> list[int]:
        """Returns those with a few possible values, the latest first."""
        return sorted((v for v in variables if 0 < self.high[v] - self.low[v] <= 3), reverse=True)

    def agrees_with_samples(self) -> bool:
        """Returns whether every range and definition holds on the samples of this case."""
        for v, definition in enumerate(self.definitions):
            own = [self.samples[v][i] for i in self.alive]
            if own and not self.low[v] <= min(own) <= max(own) <= self.high[v]:
                return False
            if definition:
                values = self.values(definition[0])
                if [values[i] for i in self.alive] != [value << definition[1] for value in own]:
                    return False
        return True
