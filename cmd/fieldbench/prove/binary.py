"""Reduces a proof in GF(2^m) to finitely many operands.

Each bit of the result is a polynomial over GF(2) in the operands' bits. The coefficient of a
monomial is the sum of the polynomial's values at the subsets of the monomial's bits. So two
polynomials are equal if they agree at every operand whose set bits could be a monomial of either.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from fieldbench.prove.graph import BITWISE, Graph, Word, node_of, position_of
from fieldbench.prove.verdict import HERE, OpenError

_MOST = 2  # Beyond this degree the operands are too many.


class Degree(NamedTuple):
    """Bounds on a polynomial's degree in the bits of a, in those of b, and in all."""

    a: int = 0
    b: int = 0
    total: int = 0

    def times(self, other: "Degree") -> "Degree":
        return Degree(self.a + other.a, self.b + other.b, self.total + other.total)


_OF_OPERANDS = (Degree(1, 0, 1), Degree(0, 1, 1))
_OF_OPERATIONS = {"mul": Degree(1, 1, 2), "sqr": Degree(1, 0, 1)}


def highest(degrees: Iterable[Degree]) -> Degree:
    return Degree(*map(max, zip(Degree(), *set(degrees), strict=True)))


def degree_of(graph: Graph, op: str, operands: Sequence[Word], result: Word) -> Degree:
    """Returns a degree that neither the result nor the right one exceeds. Raises OpenError."""
    whole = {node_of(bit): _OF_OPERANDS[i] for i, word in enumerate(operands) for bit in word}
    whole[0] = Degree()
    by_bit: dict[int, dict[int, Degree]] = {}

    def of(bit: int) -> Degree:
        node = node_of(bit)
        return whole[node] if node in whole else by_bit[node][position_of(bit)]

    for number, used in graph.cone([result]).items():
        node, address = graph.nodes[number], graph.addresses[number]
        if node.kind in BITWISE:
            by_bit[number] = {}
            for i, bits in enumerate(zip(*node.words, strict=True)):
                if used >> i & 1:
                    first, *others = map(of, bits)
                    rest = highest(others)
                    is_sum = node.kind == "xor"
                    by_bit[number][i] = highest([first, rest]) if is_sum else first.times(rest)
            found = highest(by_bit[number].values())
        elif node.kind == "clmul":
            x, y = (highest(map(of, word)) for word in node.words)
            found = whole[number] = x if node.words[0] == node.words[1] else x.times(y)
        elif node.kind == "input":
            if number not in whole:
                raise OpenError(
                    f"the result may depend on another lane, or on what {HERE} finds unset", address
                )
            continue
        else:
            raise OpenError(f"cannot bound the degree of the integer arithmetic at {HERE}", address)
        if found.total > _MOST:
            raise OpenError(f"cannot show that the bits at {HERE} are at most quadratic", address)
    return highest([_OF_OPERATIONS.get(op, Degree(1, 1, 1)), *map(of, result)])


def _with_bits(count: int, bits: Sequence[int]) -> list[int]:
    return [sum(1 << i for i in chosen) for chosen in combinations(bits, count)]


def deciding_operands(degree: Degree, bits: Sequence[int]) -> Iterator[tuple[int, list[int]]]:
    """Yields each a with its values of b. `bits` are the positions that an operand may set."""
    for in_a in range(degree.a + 1):
        counts = range(min(degree.b, degree.total - in_a) + 1)
        seconds = [b for count in counts for b in _with_bits(count, bits)]
        for a in _with_bits(in_a, bits):
            yield a, seconds
