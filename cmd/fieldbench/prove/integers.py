"""Reads a graph's nodes as integers, for the operands of one case.

A node's value is one variable, which is cut into segments wherever a word takes some of its bits.
A bitwise node mostly turns out to be a copy of other bits, once a few single bits are decided.
"""

from bisect import bisect_right
from copy import copy
from functools import partial
from itertools import pairwise
from typing import NamedTuple, Self

from fieldbench.prove import graph as graphs
from fieldbench.prove.graph import BITWISE, Graph, Node, Run, Word, node_of, position_of, runs_of
from fieldbench.prove.simplex import at_most
from fieldbench.prove.system import ONE, Form, System, combined, plus
from fieldbench.prove.verdict import HERE, OpenError

PIVOTS = 60  # for one bound
_EAGER_SPLITS = 3  # So many masks are decided although they could stay linear.
_SHORTEST_MASK = 8  # Fewer bits of a sum of carries are taken for a count.

Residue = tuple[int, frozenset[tuple[int, int]]]  # k, and an integral form modulo 2^k


class UndecidedError(Exception):
    """The reading goes on once this variable has a value."""

    def __init__(self, variable: int) -> None:
        self.variable = variable


class Segments(NamedTuple):
    """A node's value is the sum of 2^start times each variable. Only the last may be negative."""

    starts: tuple[int, ...]
    variables: tuple[int, ...]


class Reading:
    def __init__(self, graph: Graph, cone: dict[int, int], system: System) -> None:
        self.graph, self.system, self._cone = graph, system, cone
        self.splits = 0
        self._order, self._done = list(cone), 0
        self._segments: dict[int, Segments] = {}
        self._copies: dict[int, Word] = {}  # the bits that a bitwise node's or a mask's bits equal
        self._remainders: dict[Residue, int] = {}
        self._addends: dict[Residue, Form] = {}  # Each is its own remainder.
        self._products: dict[tuple[int, int], int] = {}
        # These variables have two values: one where a form is 0, and the other where it is 1.
        self._switches: dict[int, tuple[Form, int, int]] = {}
        self._tried: set[tuple[int, int]] = set()

    def supposing(self, variable: int, value: int) -> Self:
        twin = copy(self)
        for name in ("_segments", "_copies", "_remainders", "_addends", "_products", "_switches"):
            setattr(twin, name, copy(getattr(self, name)))
        twin.system, twin.splits = self.system.fork(), self.splits + 1
        twin._tried = set()
        twin.system.suppose(variable, value)
        return twin

    def bind(self, node: int, variable: int) -> None:
        self._segments[node] = Segments((0,), (variable,))

    def read_all(self) -> None:
        """Reads the nodes that are left. After UndecidedError, it takes up the same node again."""
        for number in self._order[self._done :]:
            self.system.deadline.check()
            node, self.system.address = self.graph.nodes[number], self.graph.addresses[number]
            if node.kind in BITWISE:
                self._read_bitwise(number, node)
            elif node.kind == "sum":
                self._read_sum(number, node)
            elif node.kind == "product":
                x, y = sorted(self.system.define(self.form(word)) for word in node.words)
                self.bind(number, self._product(x, y))
            elif node.kind != "input":
                raise OpenError(f"the product at {HERE} is carry-less", self.system.address)
            self._done += 1

    def _product(self, x: int, y: int) -> int:
        for v, other in ((x, y), (y, x)):
            if self.system.is_constant(v):
                return self.system.define(combined(({other: 1}, self.system.low[v])))
        if (x, y) not in self._products:
            self._products[x, y] = self.system.product(x, y)
        return self._products[x, y]

    def _read_sum(self, number: int, node: Node) -> None:
        """If its upper bits are not used, a sum may be replaced by any that is congruent.

        That undoes a wrap-around which a later one would cancel, as in (a - b) + c.
        """
        system, width = self.system, self._cone[number].bit_length()
        terms = list(zip(node.words, node.factors, strict=True))
        forms = list(map(self.form, node.words))
        exact = plus(combined(*zip(forms, node.factors, strict=True)), node.constant)
        longest = max(map(len, node.words))
        for form in forms:  # C finds a carry by comparing the sum with one of its terms.
            self._addends.setdefault(_residue(system.integral(form), longest), form)
        total = system.define(exact)
        if width <= longest and not self.settle(total, width):
            whole = combined(*((self.form(word, max(0, width - _twos(c))), c) for word, c in terms))
            half = 1 << width - 1
            least = {
                v: (c + half) % (2 * half) - half for v, c in plus(whole, node.constant).items()
            }
            if (unwrapped := combined((least, 1))) != exact:
                total = system.define(unwrapped)
        self.bind(number, total)

    def settle(self, v: int, k: int) -> bool:
        """Returns whether the floor of v / 2^k is constant, after trying to show that it is."""
        system = self.system
        first, last = system.low[v] >> k, system.high[v] >> k
        seen = system.seen(system.samples[v], k)
        if first == last or len(seen) > 1 or (v, k) in self._tried:
            return first == last
        self._tried.add((v, k))
        if not seen and last - first > 3:
            seen = {0}
        for quotient in seen or range(first, last + 1):
            least, most = quotient << k, (quotient + 1 << k) - 1
            if system.high[v] > most and at_most(system, {v: 1}, most, PIVOTS):
                system.narrow(v, system.low[v], most)
            if system.low[v] < least and at_most(system, {v: -1}, -least, PIVOTS):
                system.narrow(v, least, system.high[v])
        return system.low[v] >> k == system.high[v] >> k

    def form(self, word: Word, modulus_bits: int | None = None) -> Form:
        """Returns the word's value or, given `modulus_bits`, one congruent modulo 2 to that."""
        word = tuple(map(self._copied, word[:modulus_bits]))
        runs = list(runs_of(word))
        for run, following in pairwise(runs):
            is_mask = run.length == following.length == 1 and run[:2] == following[:2]
            if is_mask and self.splits < _EAGER_SPLITS:
                self._decide(word[run.offset])
        parts = []
        for run in runs:
            is_top = modulus_bits is not None and run.offset + run.length >= modulus_bits
            value = self._slice(run.node, run.start, None if is_top else run.start + run.length)
            if is_top and value:  # As one variable, it keeps its upper part whatever the modulus.
                value = {self.system.define(value): 1}
            if run.negated:
                value = plus(combined((value, -1)), (1 << run.length) - 1)
            parts.append((value, 1 << run.offset))
        return plus(combined(*parts), graphs.ones_of(word))

    def _slice(self, node: int, start: int, end: int | None) -> Form:
        self._cut_at(node, start)
        if end is not None:
            self._cut_at(node, end)
        system, parts = self.system, []
        for at, v in zip(*self._segments[node], strict=True):
            if start <= at and (end is None or at < end):
                value = {ONE: system.low[v]} if system.is_constant(v) else {v: 1}
                parts.append((value, 1 << at - start))
        return combined(*parts)

    def _cut_at(self, node: int, position: int) -> None:
        if node not in self._segments:
            self._read_opaque(node)
        starts, variables = self._segments[node]
        if position in starts:
            return
        i, system = bisect_right(starts, position) - 1, self.system
        least, most = system.low[variables[i]], system.high[variables[i]]
        sign = starts[i] + max(most, ~least).bit_length()
        if least < 0 <= most and starts[i] < sign < position:  # The bits above are all one bit.
            self._cut_at(node, sign)
            self._cut_at(node, position)
            return
        before, system.address = system.address, self.graph.addresses[node]
        width = max(map(len, self.graph.nodes[node].words), default=0)
        if not (position == width and self._cone[node] >> width):  # A carry that is used may vary.
            self.settle(variables[i], position - starts[i])
        halves = self._halves(variables[i], position - starts[i])
        system.address = before
        self._segments[node] = Segments(
            (*starts[: i + 1], position, *starts[i + 1 :]),
            (*variables[:i], *halves, *variables[i + 1 :]),
        )

    def _halves(self, x: int, k: int) -> tuple[int, int]:
        """Returns x mod 2^k and the floor of x / 2^k. Congruent numbers share their remainder."""
        system, mask = self.system, (1 << k) - 1
        least, most, integral = system.low[x], system.high[x], system.integrals[x]
        key = _residue(integral, k)
        residue = dict(key[1])
        if most == least + 1:
            self._switches.setdefault(x, (plus({x: 1}, -least), least, most))
        if least >> k == most >> k:
            low = system.define(plus({x: 1}, -(least >> k << k)))
            self._remainders.setdefault(key, low)
            return low, system.define(plus({}, least >> k))
        if x in self._switches:
            bit, off, on = self._switches[x]
            return self._switch(bit, off & mask, on & mask), self._switch(bit, off >> k, on >> k)
        twin = self._remainders.get(key)
        if twin is None and key in self._addends:
            twin = self._remainders[key] = system.define(self._addends[key])
            system.narrow(twin, 0, mask)
        if twin is None and (residue.keys() <= {ONE} or list(residue.values()) == [1]):
            first, last = system.interval(residue)
            twin = system.define(residue) if 0 <= first <= last <= mask else None
        if twin is None:
            self._remainders[key], quotient = system.cut(x, k)
            return self._remainders[key], quotient
        difference = combined((integral, 1), (system.integrals[twin], -1))
        assert not any(c & mask for c in difference.values())
        return twin, system.quotient(x, {twin: 1}, k, {v: c >> k for v, c in difference.items()})

    def _switch(self, bit: Form, off: int, on: int) -> int:
        v = self.system.define(plus(combined((bit, on - off)), off))
        self._switches[v] = bit, off, on
        return v

    def _copied(self, bit: int) -> int:
        copies = self._copies.get(node_of(bit))
        return copies[position_of(bit)] ^ (bit & 1) if copies else bit

    def _meaning(self, bit: int) -> int:
        """Returns an equal bit: a constant if ranges fix it, and one for all copies of a sign."""
        bit = self._copied(bit)
        if (segments := self._segments.get(node_of(bit))) is None:
            return bit
        i = bisect_right(segments.starts, position_of(bit)) - 1
        v, at = segments.variables[i], position_of(bit) - segments.starts[i]
        least, most = self.system.low[v], self.system.high[v]
        if least >> at == most >> at:
            return (least >> at ^ bit) & 1
        return bit - 2 * max(0, at - max(least, most, ~least, ~most).bit_length())

    def _decide(self, bit: int) -> None:
        """Raises UndecidedError unless the bit is constant."""
        if (bit := self._meaning(bit)) > 1:
            for v in self._slice(node_of(bit), position_of(bit), position_of(bit) + 1):
                if not self.settle(v, 0):
                    raise UndecidedError(v)

    def _unresolved(self, number: int, node: Node) -> list[tuple[int, ...]]:
        """Records what the node's bits equal, and returns the operands of those that are new."""
        copies, left = list(graphs.bits_of(number, len(node.words[0]))), []
        for i, operands in enumerate(zip(*node.words, strict=True)):
            if self._cone[number] >> i & 1:
                bits = tuple(map(self._meaning, operands))
                if (same := self.graph.simplified(node.kind, bits, self._meaning)) is None:
                    left.append(bits)
                else:
                    copies[i] = same
        self._copies[number] = tuple(copies)
        return left

    def _read_bitwise(self, number: int, node: Node) -> None:
        decide_masks = partial(self._decide_masks, node)
        for attempt in (decide_masks, self._find_leading_zeros, self._decide_summed_masks):
            if not (left := self._unresolved(number, node)):
                return
            attempt(left)
        self._unresolved(number, node)

    def _decide_masks(self, node: Node, left: list[tuple[int, ...]]) -> None:
        if node.kind == "select":
            for condition in dict.fromkeys(bits[0] for bits in left):
                self._decide(condition)
        for first, second in pairwise(left):
            for bit, following in zip(first, second, strict=True):
                if bit == following:
                    self._decide(bit)

    def _decide_summed_masks(self, left: list[tuple[int, ...]]) -> None:
        """Makes a constant of each mask that is a sum, such as of a borrow's sign and a carry."""
        for word in zip(*left, strict=True):
            for run in runs_of(word):
                if run.length >= _SHORTEST_MASK and self._is_sum_of_bits(run.node):
                    self._evaluate(run.node)

    def _is_sum_of_bits(self, number: int) -> bool:
        """Returns whether the node adds only single bits, their copies, and other such sums."""
        self.system.deadline.check()
        node = self.graph.nodes[number]
        return node.kind == "sum" and all(
            run.length == 1 or self._is_sum_of_bits(run.node)
            for word in node.words
            for run in runs_of(word)
        )

    def _evaluate(self, number: int) -> None:
        """Decides the bits that such a sum adds, and records its own bits as constants."""
        self.system.deadline.check()
        node = self.graph.nodes[number]
        total = node.constant
        for word, factor in zip(node.words, node.factors, strict=True):
            for run in runs_of(word):
                if run.length == 1:
                    self._decide(word[run.offset])
                else:
                    self._evaluate(run.node)
            if (value := graphs.known(tuple(map(self._meaning, word)))) is None:
                return
            total += factor * value
        self._copies[number] = graphs.constant(total, self._cone[number].bit_length())

    def _find_leading_zeros(self, left: list[tuple[int, ...]]) -> None:
        for word in zip(*left, strict=True):
            for run in runs_of(word):
                self._bound_run(run)

    def _bound_run(self, run: Run) -> None:
        """Tries to show that the run's upper bits are constant, as far as samples suggest it."""
        if run.node not in self._segments:
            return
        system, (starts, variables) = self.system, self._segments[run.node]
        i = bisect_right(starts, run.start + run.length - 1) - 1
        seen = system.seen(system.samples[variables[i]]) or {0}
        size = max(max(seen), ~min(seen)).bit_length()
        if (k := max(size, run.start - starts[i])) < run.start + run.length - starts[i]:
            self.settle(variables[i], k)

    def _read_opaque(self, number: int) -> None:
        """Gives a variable to the bits of an `and` or an `xor` that are no copies."""
        system, node = self.system, self.graph.nodes[number]
        own = [
            bit == copied and self._cone[number] >> i & 1
            for i, (bit, copied) in enumerate(
                zip(graphs.bits_of(number, len(node.words[0])), self._copies[number], strict=True)
            )
        ]
        x, y = (
            self.form(
                tuple(self._meaning(b) if kept else 0 for b, kept in zip(w, own, strict=True))
            )
            for w in node.words
        )
        ones, total = graphs.ones_of(tuple(map(int, own))), combined((x, 1), (y, 1))
        values = list(map(int.__and__, system.values(x), system.values(y)))
        both: Form | None = None
        if ones == 1:  # Two carries that never come together are often joined by `or`.
            sums = system.seen(system.values(total))
            if 2 not in sums and at_most(system, total, 1, PIVOTS):
                both = {}
            elif 0 not in sums and at_most(system, combined((total, -1)), -1, PIVOTS):
                both = plus(total, -1)
        if both is None:
            both = {system.free(0, ones, values): 1}
            either = combined((total, 1), (both, -1))
            for part in (combined((x, 1), (both, -1)), combined((y, 1), (both, -1)), either):
                system.narrow(system.define(part), 0, ones)
        value = system.define(both if node.kind == "and" else combined((total, 1), (both, -2)))
        system.narrow(value, 0, ones)
        self.bind(number, value)


def _residue(integral: Form, k: int) -> Residue:
    mask = (1 << k) - 1
    return k, frozenset((v, c & mask) for v, c in integral.items() if c & mask)


def _twos(factor: int) -> int:
    return (factor & -factor).bit_length() - 1
