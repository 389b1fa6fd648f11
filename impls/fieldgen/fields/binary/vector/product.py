"""Multiplies without carries: by schoolbook, by Karatsuba, and with sub-products in lanes."""

from itertools import combinations, zip_longest
from typing import Literal, NamedTuple

from fieldgen.algebra.digits import diagonal
from fieldgen.fields.binary.vector.sums import Sum, add_words, limbs_of, lined_up
from fieldgen.ir.vector.program import NO_WORD, LaneWord, Vector, VectorProgram

Factors = tuple[list[LaneWord], list[LaneWord]]


class PlanLevel(NamedTuple):
    """A `split` is Karatsuba on pieces of `size` words; a `pack`, `size` products side by side.

    `rows` ends a plan. It is schoolbook with `size` limbs of one factor in the lanes of a register.
    """

    kind: Literal["split", "pack", "rows"]
    size: int


# The steps to take, outermost first. What is left after them is done by schoolbook.
ProductPlan = tuple[PlanLevel, ...]


def product(code: VectorProgram, a: list[LaneWord], b: list[LaneWord], plan: ProductPlan) -> Sum:
    return products(code, [(a, b)], plan)[0]


def products(code: VectorProgram, pairs: list[Factors], plan: ProductPlan) -> list[Sum]:
    if not plan:
        return [schoolbook(code, a, b) for a, b in pairs]
    kind, size = plan[0]
    if kind == "rows":
        results = [_by_rows(code, a, b, size) for a, b in pairs]
    else:
        results = (_karatsuba if kind == "split" else _in_lanes)(code, pairs, size, plan[1:])
    return [result.known_below(_length(*pair)) for result, pair in zip(results, pairs, strict=True)]


def _length(a: list[LaneWord], b: list[LaneWord]) -> int:
    """Returns the length of the product, in bits."""
    lengths = [sum(word.bits << 64 * i for i, word in enumerate(x)).bit_length() for x in (a, b)]
    return sum(lengths) - 1 if all(lengths) else 0


def schoolbook(code: VectorProgram, a: list[LaneWord], b: list[LaneWord]) -> Sum:
    """Returns ab, highest column first, since a reduction starts from the top."""
    total = Sum(code)
    for k in reversed(range(len(a) + len(b) - 1)):
        for i, j in diagonal(k, len(a), len(b)):
            total.add(code.clmul(a[i], b[j]), k)
    return total


def _by_rows(code: VectorProgram, a: list[LaneWord], b: list[LaneWord], lanes: int) -> Sum:
    """Returns ab, where each lane multiplies one limb of a by the whole of b.

    The highest limb gets the lowest lane, which is free to read, since a reduction starts there.
    """
    limbs = limbs_of(code, a)[::-1]
    if len(limbs) != lanes:
        return schoolbook(code, a, b)

    def words(parts: list[Vector]) -> list[LaneWord]:
        return [LaneWord(code.pack(parts), half) for half in (0, 1)]

    factor = words(limbs)
    copies = [word for limb in limbs_of(code, b) for word in words([limb] * lanes)]
    total = Sum(code)
    for offset, term in schoolbook(code, factor, copies).compacted().collected():
        for lane in range(lanes):
            total.add(code.lane(term, lane), offset + 2 * (lanes - 1 - lane))
    return total


def _karatsuba(
    code: VectorProgram, pairs: list[Factors], size: int, rest: ProductPlan
) -> list[Sum]:
    """Returns the products by one level of k pieces, which takes k (k + 1) / 2 sub-products.

    With x = z^(64 size), ab = (sum of x^i) (sum of a_i b_i x^i)
                               + the sum over i < j of (a_i + a_j) (b_i + b_j) x^(i + j).
    """
    wanted: list[Factors] = []
    for a, b in pairs:
        wanted += zip(_evaluations(code, a, size), _evaluations(code, b, size), strict=True)
    found = iter(products(code, wanted, rest))
    results = []
    for a, _ in pairs:
        pieces = _highest_first(len(a), size)
        diagonal, total = Sum(code), Sum(code)
        for i in pieces:
            diagonal.add_sum(next(found).compacted(), i)
        for i in pieces:
            total.add_sum(diagonal, i)
        for i, j in combinations(pieces, 2):
            total.add_sum(next(found).compacted(), i + j)
        results.append(total)
    return results


def _highest_first(length: int, size: int) -> list[int]:
    return list(reversed(range(0, length, size)))


def _evaluations(code: VectorProgram, a: list[LaneWord], size: int) -> list[list[LaneWord]]:
    pieces = [lined_up(code, a[i : i + size]) for i in _highest_first(len(a), size)]
    sums = [
        [add_words(code, x, y) for x, y in zip_longest(low, high, fillvalue=NO_WORD)]
        for high, low in combinations(pieces, 2)
    ]
    return pieces + sums


def _in_lanes(
    code: VectorProgram, pairs: list[Factors], lanes: int, rest: ProductPlan
) -> list[Sum]:
    """Returns the products. Those of like length share a register, the longest first."""
    order = sorted(range(len(pairs)), key=lambda i: -len(pairs[i][0]))
    results = [Sum(code) for _ in pairs]
    for start in range(0, len(order), lanes):
        group = order[start : start + lanes]
        if len(group) == 1:
            results[group[0]] = product(code, *pairs[group[0]], rest)
            continue
        a, b = (packed(code, [pairs[i][side] for i in group]) for side in (0, 1))
        for offset, term in product(code, a, b, rest).compacted().collected():
            for lane, i in enumerate(group):
                results[i].add(code.lane(term, lane), offset)
    return results


def packed(code: VectorProgram, operands: list[list[LaneWord]]) -> list[LaneWord]:
    """Returns words that have one operand in each lane."""
    return [
        LaneWord(code.pack([code.move(word, column[0].half) for word in column]), column[0].half)
        for column in zip_longest(*operands, fillvalue=NO_WORD)
    ]


def square(code: VectorProgram, a: list[LaneWord], shuffled: int) -> Sum:
    """Returns a^2. The lowest `shuffled` words go through shuffles, the rest the multiplier."""
    total = Sum(code)
    for i, word in reversed(list(enumerate(a))):
        total.add(code.spread(word) if i < shuffled else code.clmul(word, word), 2 * i)
    return total
