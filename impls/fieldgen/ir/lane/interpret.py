"""Runs a lane program on Python integers, holding each value to its bounds."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

from fieldgen.algebra import gf2x
from fieldgen.ir.lane.program import HALF, IFMA_BITS, WORD, LaneProgram, Value
from fieldgen.ir.word.interpret import BoundError

CLASSES = {
    "mul": ("mul", "mul_halves", "add_low", "add_high", "clmul"),
    "add": ("add", "sub", "add_where", "sub_where", "add_halves", "sub_halves"),
    "shift": ("shl", "shr"),
    "shuffle": ("high_twice", "halves", "permute", "permute_by", "blend", "shuffle"),
    "logic": ("and", "xor", "if_below", "min_halves"),
    "load": ("load",),
    "store": ("store",),
}


def _on_halves(op: Callable[[int, int], int]) -> Callable[[int, int], int]:
    return lambda x, y: sum((op(x >> i & HALF, y >> i & HALF) & HALF) << i for i in (0, 32))


def _product_52(x: int, y: int) -> tuple[int, int]:
    radix = 1 << IFMA_BITS
    return divmod((x % radix) * (y % radix), radix)


# Each takes one lane of every input, and then the immediates.
_MEANINGS: dict[str, Callable[..., int]] = {
    "assume": lambda x: x,
    "wrap": lambda x: x & WORD,
    "add": lambda x, y: x + y,
    "sub": lambda x, y: x - y,
    "and": lambda x, y: x & y,
    "xor": lambda x, y: x ^ y,
    "shl": lambda x, count: x << count,
    "shr": lambda x, count: x >> count,
    "if_below": lambda x, y, then, otherwise: then if x < y else otherwise,
    "mul": lambda x, y: (x & HALF) * (y & HALF),
    "add_low": lambda total, x, y: total + _product_52(x, y)[1],
    "add_high": lambda total, x, y: total + _product_52(x, y)[0],
    "add_halves": _on_halves(lambda x, y: x + y),
    "sub_halves": _on_halves(lambda x, y: x - y),
    "mul_halves": _on_halves(lambda x, y: x * y),
    "min_halves": _on_halves(min),
    "high_twice": lambda x: (x >> 32 & HALF) * (HALF + 2),
    "halves": lambda low, high: low & HALF | high & WORD - HALF,
}


def run(
    code: LaneProgram, arrays: Mapping[str, Sequence[Sequence[int]]]
) -> dict[str, list[list[int]]]:
    """Returns the arrays that were stored. An array is a list of vectors, each a list of lanes.

    A flag is given as an array of one vector.
    """
    values: dict[Value, list[int]] = {}
    stored: defaultdict[str, dict[int, list[int]]] = defaultdict(dict)
    for op, result, inputs, immediates, array in code.instructions():
        given = [values[value] for value in inputs]
        if op == "store":
            stored[array][immediates[0]] = given[0]
            continue
        if op == "load":
            lanes = list(arrays[array][immediates[0]])
        elif op == "flag":
            lanes = list(arrays[array][0])
        elif op == "constant":
            lanes = list(immediates)
        elif op in ("permute", "shuffle"):
            lanes = [given[source // 4][source % 4] for source in immediates]
        elif op == "clmul":
            (x, y), (i, j) = given, immediates
            products = [gf2x.multiply(x[half + i], y[half + j]) for half in (0, 2)]
            lanes = [product >> shift & WORD for product in products for shift in (0, 64)]
        elif op == "permute_by":
            lanes = [given[0][source] for source in given[1]]
        elif op in ("add_where", "sub_where"):
            each = zip(immediates, *given, strict=True)
            lanes = [_MEANINGS[op[:3]](x, y) if taken else other for taken, x, y, other in each]
        elif op == "blend":
            lanes = [given[side][lane] for lane, side in enumerate(immediates)]
        else:
            lanes = [_MEANINGS[op](*lane, *immediates) for lane in zip(*given, strict=True)]
        if min(lanes) < result.low or max(lanes) > result.high:
            raise BoundError(f"{op} left the bounds {result.low:#x} to {result.high:#x}")
        values[result] = lanes
    return {name: [vectors[i] for i in sorted(vectors)] for name, vectors in stored.items()}


def count(code: LaneProgram) -> dict[str, int]:
    """Returns the instructions by class."""
    ops = Counter(instruction.op for instruction in code.instructions())
    return {name: sum(ops[op] for op in members) for name, members in CLASSES.items()}
