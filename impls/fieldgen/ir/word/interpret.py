"""Runs a WordProgram on Python integers, checking every bound, and counts its work."""

from collections import Counter
from collections.abc import Mapping

from fieldgen.algebra import gf2x
from fieldgen.ir.word.program import ON_ACCUMULATOR, Op, Value, WordProgram


class BoundError(AssertionError):
    """A word or a number exceeds its bound; a dropped carry was not zero, say."""


def _evaluate(op: Op, args: list[int], word_bits: int) -> int:
    """Returns the results as one number, the first in the lowest word."""
    match op.kind, args:
        case "add", [a, b, carry]:
            return a + b + carry
        case "sub", [a, b, borrow]:
            return (a - b - borrow) % (2 << word_bits)
        case "mul" | "mul_low" | "mul_add", [a, b, *terms]:
            return a * b + sum(terms)
        case "accumulate", [low, high, term]:
            return (high << word_bits | low) + term
        case "clmul", [a, b]:
            return gf2x.multiply(a, b)
        case "and", [a, b]:
            return a & b
        case "or", [a, b]:
            return a | b
        case "xor", [a, b]:
            return a ^ b
        case "shl", [a]:
            return a << op.count
        case "shr", [a]:
            return a >> op.count
        case "funnel", [low, high]:
            return (high << word_bits | low) >> op.count
        case "mask", [bit]:
            return -bit
        case "select", [bit, if_zero, if_one]:
            return if_one if bit else if_zero
    raise ValueError(f"cannot interpret {op.kind}")


def _accumulated(op: Op, args: list[int], total: int, word_bits: int) -> int:
    """Returns the accumulator after the operation, given the `total` before it."""
    kept = 0 if op.kind.startswith("acc_set") else total
    match op.kind, args:
        case "acc_add", [a, b]:
            return kept + a + b
        case "acc_add_product" | "acc_set_product", [a, b]:
            return kept + a * b
        case "acc_add_product_twice", [a, b]:
            return kept + 2 * a * b
        case "acc_add_carryless" | "acc_set_carryless", [a, b]:
            return kept ^ gf2x.multiply(a, b)
    return total >> word_bits


def _hold(op: Op, value: int, limit: int) -> None:
    if value > limit:
        raise BoundError(f"{op.kind}: {value:#x} is over {limit:#x}")


def run(code: WordProgram, inputs: Mapping[str, int]) -> dict[str, int]:
    """Returns the arrays that were stored to, and `return`. Each array is one number."""
    width = code.word_bits
    values: dict[Value, int] = {}
    outputs: dict[str, int] = {}
    accumulator = number = 0
    for op in code.ops:
        args = [arg if isinstance(arg, int) else values[arg] for arg in op.args]
        if op.kind in ("store", "return"):
            name = op.text or "return"
            outputs[name] = outputs.get(name, 0) | args[0] << (op.count * width)
        elif op.kind in ("assume", "deduce"):
            _hold(op, sum(word << i * width for i, word in enumerate(args)), op.limit)
        elif op.kind in ("load", "argument"):
            number = inputs[op.text] >> (op.count * width)
        elif op.kind in ON_ACCUMULATOR:
            number = accumulator
            if op.kind != "acc_read":
                accumulator = _accumulated(op, args, accumulator, width)
                _hold(op, accumulator, op.limit)
        elif op.results:
            number = _evaluate(op, args, width)
        for i, word in enumerate(op.results):
            values[word] = number >> (i * width) & code.ones
            _hold(op, values[word], word.derived)
    return outputs


_CLASSES = {
    "mul": ("mul", "mul_low", "mul_add", *(kind for kind in ON_ACCUMULATOR if "product" in kind)),
    "clmul": ("clmul", "acc_add_carryless", "acc_set_carryless"),
    "add": ("add", "sub", "acc_add"),
    "shift": ("shl", "shr", "funnel", "acc_shift_out"),
    "logic": ("and", "or", "xor", "mask"),
    "select": ("select",),
    "load": ("load",),
    "store": ("store",),
}


def count(code: WordProgram) -> dict[str, int]:
    """Returns the word operations by class. Each term of a `mul_add` is two additions."""
    ops = code.live_ops()
    kinds: Counter[str] = Counter(op.kind for op in ops)
    kinds["add"] += 2 * kinds["accumulate"]
    kinds["add"] += sum(2 for op in ops if op.kind == "mul_add" for x in op.args[2:] if x != 0)
    return {name: sum(kinds[kind] for kind in members) for name, members in _CLASSES.items()}
