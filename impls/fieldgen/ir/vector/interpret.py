"""Runs a vector program on Python integers, holding each register to its known bits."""

from collections import Counter
from collections.abc import Mapping

from fieldgen.algebra import gf2x
from fieldgen.ir.vector.program import LANE, ZERO, Instruction, half_of, shift_word
from fieldgen.ir.word.interpret import BoundError

CLASSES = {
    "clmul": ("clmul",),
    "shift": ("shift",),
    "shuffle": ("join", "nibbles", "interleave", "pack", "lane"),
    "logic": ("xor", "and"),
    "load": ("load",),
    "store": ("store",),
}


def _in_one_lane(op: str, inputs: tuple[int, ...], immediates: tuple[int, ...]) -> int:
    match op, inputs, immediates:
        case "xor", (x, y), _:
            return x ^ y
        case "and", (x, y), _:
            return x & y
        case "assume", (x,), _:
            return x
        case "shift", (x,), (count,):
            return shift_word(half_of(x, 0), count) | shift_word(half_of(x, 1), count) << 64
        case "join", (x, y), (low, high):
            return half_of(x, low) | half_of(y, high) << 64
        case "clmul", (x, y), (i, j):
            return gf2x.multiply(half_of(x, i), half_of(y, j))
        case "nibbles", (x,), (which, odd):
            squares = [gf2x.square(byte >> 4 * which & 15) << odd for byte in x.to_bytes(16)]
            return int.from_bytes(bytes(squares))
        case "interleave", (x, y), (half,):
            pairs = zip(half_of(y, half).to_bytes(8), half_of(x, half).to_bytes(8), strict=True)
            return int.from_bytes(bytes(byte for pair in pairs for byte in pair))
    raise ValueError(f"cannot interpret {op}")


def run(instructions: list[Instruction], arrays: Mapping[str, int]) -> int:
    """Returns what was stored. Each array is one number."""
    values = {ZERO: [0] * 4}
    stored = 0
    for op, result, inputs, immediates, array in instructions:
        given = [values[vector] for vector in inputs]
        if op == "store":
            stored |= given[0][0] << 128 * immediates[0]
            continue
        if op == "load":
            lanes = [arrays[array] >> 128 * immediates[0] & LANE]
        elif op == "constant":
            lanes = [immediates[0]] * result.lanes
        elif op == "pack":
            lanes = [lane for part in given for lane in part[: result.lanes // 2]]
        elif op == "lane":
            lanes = [given[0][immediates[0]]]
        else:
            columns = (tuple(value[i] for value in given) for i in range(result.lanes))
            lanes = [_in_one_lane(op, column, immediates) for column in columns]
        if any(lane & ~result.bits for lane in lanes):
            raise BoundError(f"{op} set a bit outside {result.bits:#x}")
        values[result] = lanes
    return stored


def count(instructions: list[Instruction]) -> dict[str, int]:
    """Returns the instructions by class. Taking the lowest lane is free."""
    ops = Counter(each.op for each in instructions if (each.op, each.immediates) != ("lane", (0,)))
    return {name: sum(ops[op] for op in members) for name, members in CLASSES.items()}
