"""Holds straight-line code as a graph of operations on words of symbolic bits.

A word is a tuple of bits, lowest first. A bit is 0, 1, or a number that names one position of a
node's value; `bit ^ 1` is its negation. So copies, shifts, shuffles and constant masks make no
node. A node's value is an integer without a width, in two's complement.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

Word = tuple[int, ...]
Kind = Literal["constant", "input", "sum", "product", "clmul", "and", "xor", "select"]

BITWISE = ("and", "xor", "select")
_NODE_SHIFT = 11  # A bit is its node, then 10 bits of position, and then its negation.


class Node(NamedTuple):
    kind: Kind
    words: tuple[Word, ...] = ()  # A select has the conditions, then the choices for 1 and for 0.
    factors: tuple[int, ...] = ()  # A sum is its constant plus each word times its factor.
    constant: int = 0  # An input has its width here.
    name: str = ""


class Run(NamedTuple):
    """Neighbouring bits of one node, which stand in a word from `offset` on."""

    node: int
    start: int
    length: int
    offset: int
    negated: bool


def node_of(bit: int) -> int:
    return bit >> _NODE_SHIFT


def position_of(bit: int) -> int:
    return (bit & (1 << _NODE_SHIFT) - 1) >> 1


def bits_of(node: int, count: int, start: int = 0) -> Word:
    first = (node << _NODE_SHIFT) + 2 * start
    return tuple(range(first, first + 2 * count, 2))


@lru_cache(maxsize=1 << 12)
def constant(value: int, width: int) -> Word:
    return tuple(value >> i & 1 for i in range(width))


def ones_of(word: Word) -> int:
    """Returns the number that the word's constant bits spell."""
    return sum(1 << i for i, bit in enumerate(word) if bit == 1)


def known(word: Word) -> int | None:
    return ones_of(word) if max(word, default=0) <= 1 else None


def inverted(word: Word) -> Word:
    return tuple(bit ^ 1 for bit in word)


def extended(word: Word, width: int, signed: bool = False) -> Word:
    return word[:width] + (word[-1] if signed else 0,) * (width - len(word))


def runs_of(word: Word) -> Iterator[Run]:
    at = 0
    while at < len(word):
        first, end = word[at], at + 1
        if first > 1:
            while end < len(word) and word[end] == word[end - 1] + 2:
                end += 1
            yield Run(node_of(first), position_of(first), end - at, at, bool(first & 1))
        at = end


class Graph:
    """Makes each distinct node once, after its operands. Node 0 stands for the constants."""

    def __init__(self) -> None:
        self.nodes = [Node("constant")]
        self.addresses = [0]  # of the instruction that first made each node
        self.address = 0
        self._numbers: dict[Node, int] = {}

    def _made(self, node: Node, width: int) -> Word:
        if node not in self._numbers:
            self._numbers[node] = len(self.nodes)
            self.nodes.append(node)
            self.addresses.append(self.address)
        return bits_of(self._numbers[node], width)

    def input(self, name: str, width: int) -> Word:
        return self._made(Node("input", constant=width, name=name), width)

    def unknown(self, width: int) -> Word:
        """Returns bits about which nothing is known, not even that they equal any others."""
        return self.input(f"unknown {len(self.nodes)}", width)

    def sum(self, terms: Iterable[tuple[Word, int]], width: int, plus: int = 0) -> Word:
        """Returns the lowest bits of the sum of words, each without a sign, times their factors."""
        merged: dict[Word, int] = {}
        for word, factor in terms:
            if (value := known(word)) is None:
                merged[word] = merged.get(word, 0) + factor
            else:
                plus += factor * value
        merged = {word: factor for word, factor in sorted(merged.items()) if factor}
        if len({bit >> 1 for word in merged for bit in word if bit > 1}) <= 1:
            return _function_of_one_bit(merged, plus, width)
        if (joined := _without_carries(merged, plus, width)) is not None:
            return joined
        return self._made(Node("sum", tuple(merged), tuple(merged.values()), plus), width)

    def product(self, x: Word, y: Word, width: int) -> Word:
        for word, other in ((x, y), (y, x)):
            if (value := known(other)) is not None:
                return self.sum([(word, value)], width)
        return self._made(Node("product", tuple(sorted((x, y)))), width)

    def clmul(self, x: Word, y: Word) -> Word:
        """Returns the carry-less product, with a constant 0 wherever no two bits can meet."""
        reach, spread = 0, sum(1 << i for i, bit in enumerate(y) if bit)
        for i, bit in enumerate(x):
            reach |= spread << i if bit else 0
        made = self._made(Node("clmul", tuple(sorted((x, y)))), len(x) + len(y))
        return tuple(bit if reach >> i & 1 else 0 for i, bit in enumerate(made))

    def bitwise(self, kind: Kind, *words: Word) -> Word:
        simple = [self.simplified(kind, bits) for bits in zip(*words, strict=True)]
        made = self._made(Node(kind, words), len(simple)) if None in simple else ()
        return tuple(made[i] if bit is None else bit for i, bit in enumerate(simple))

    def or_(self, x: Word, y: Word) -> Word:
        return inverted(self.bitwise("and", inverted(x), inverted(y)))

    def select(self, condition: int, if_one: Word, if_zero: Word) -> Word:
        return self.bitwise("select", (condition,) * len(if_one), if_one, if_zero)

    def is_zero(self, word: Word) -> int:
        return self.sum([(word, 1)], len(word) + 1, -1)[-1]

    def simplified(
        self, kind: Kind, bits: Sequence[int], meaning: Callable[[int], int] = int
    ) -> int | None:
        """Returns an existing bit that equals this function of the bits, if one is plain to see.

        `meaning` gives a bit that equals the one that it is given, as far as more is known.
        """
        if kind == "select":
            condition, if_one, if_zero = bits
            if condition <= 1 or if_one == if_zero:
                return if_one if condition else if_zero
            return condition ^ if_zero if max(if_one, if_zero) <= 1 else None
        x, y = sorted(bits)
        if kind == "and":
            return 0 if x in (0, y ^ 1) else y if x in (1, y) else None
        if x <= 1 or x >> 1 == y >> 1:
            return x ^ y
        for bit, other in ((x, y), (y, x)):
            if (node := self.nodes[node_of(other)]).kind == "xor":
                u, v = (meaning(word[position_of(other)]) for word in node.words)
                if bit >> 1 in (u >> 1, v >> 1):
                    return bit ^ u ^ v ^ (other & 1)
        return None

    def cone(self, outputs: Iterable[Word]) -> dict[int, int]:
        """Returns the nodes that the outputs depend on, in order, with a mask of the bits used."""
        used = [0] * len(self.nodes)

        def use(word: Word, mask: int) -> None:
            for run in runs_of(word):
                used[run.node] |= (mask >> run.offset & (1 << run.length) - 1) << run.start

        for word in outputs:
            use(word, -1)
        for number in range(len(used) - 1, 0, -1):
            node = self.nodes[number]
            for word in node.words if used[number] else ():
                use(word, used[number] if node.kind in BITWISE else -1)
        return {number: mask for number, mask in enumerate(used) if mask}

    def evaluate(
        self, outputs: Sequence[Word], inputs: Mapping[int, list[int]], count: int
    ) -> list[list[int]]:
        """Returns each output's values in `count` trials, given those of the input nodes."""
        values = dict(inputs)

        def value_of(word: Word) -> list[int]:
            totals = [ones_of(word)] * count
            for node, start, length, offset, negated in runs_of(word):
                if node in values:  # If not, these bits lie outside the cone.
                    mask, flip = (1 << length) - 1, -negated
                    pairs = zip(totals, values[node], strict=True)
                    totals = [t | ((v ^ flip) >> start & mask) << offset for t, v in pairs]
            return totals

        for number in self.cone(outputs):
            if (node := self.nodes[number]).kind != "input":
                trials = zip(*map(value_of, node.words), strict=True)
                values[number] = [_computed(node, trial) for trial in trials]
        return [value_of(word) for word in outputs]


def _computed(node: Node, x: Sequence[int]) -> int:
    match node.kind:
        case "sum":
            return node.constant + sum(map(int.__mul__, x, node.factors))
        case "product":
            return x[0] * x[1]
        case "and":
            return x[0] & x[1]
        case "xor":
            return x[0] ^ x[1]
        case "select":
            return x[0] & x[1] | ~x[0] & x[2]
    total, rest = 0, x[1]
    while rest:
        total ^= x[0] * (rest & -rest)
        rest &= rest - 1
    return total


def _function_of_one_bit(terms: Mapping[Word, int], plus: int, width: int) -> Word:
    """Returns a sum that depends on one bit at most. Each of its bits is that one, or constant."""
    source = max((max(word) for word in terms), default=0) & ~1
    if_zero, if_one = (
        plus
        + sum(
            factor * ones_of(tuple(bit if bit <= 1 else bit & 1 ^ value for bit in word))
            for word, factor in terms.items()
        )
        for value in (0, 1)
    )
    pairs = zip(constant(if_zero, width), constant(if_one, width), strict=True)
    return tuple(low if low == high else source ^ low for low, high in pairs)


def _without_carries(terms: Mapping[Word, int], plus: int, width: int) -> Word | None:
    """Returns the sum if it only sets shifted words side by side."""
    joined = list(constant(plus, width))
    for word, factor in terms.items():
        if factor < 0 or factor.bit_count() != 1:
            return None
        for at, bit in zip(range(factor.bit_length() - 1, width), word, strict=False):
            if bit and joined[at]:
                return None
            joined[at] |= bit
    return tuple(joined)
