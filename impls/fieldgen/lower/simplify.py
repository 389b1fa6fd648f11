"""Holds the passes that every program goes through. Each returns the rewritten results."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from fieldgen.ir.formula.value import Expr, rewrite


def share(results: Sequence[Expr]) -> list[Expr]:
    """Computes equal expressions once, and makes x * x a squaring."""
    known: dict[Hashable, Expr] = {}

    def rule(value: Expr) -> Expr:
        if value.op == "mul" and value.args[0] is value.args[1]:
            value = replace(value, op="sqr", args=value.args[:1])
        args = frozenset(value.args) if value.op in ("add", "mul") else value.args
        name = value.name if value.op == "input" else ""
        return known.setdefault((value.op, args, value.number, name), value)

    return rewrite(results, rule)


def by_additions(value: Expr, k: int, add: str = "add") -> Expr:
    """Returns k * value for k >= 1, by doubling and adding."""
    if k == 1:
        return value
    half = by_additions(value, k // 2, add)
    even = half.apply(add, half)
    return even.apply(add, value) if k % 2 else even


def expand_multiples(results: Sequence[Expr]) -> list[Expr]:
    def rule(value: Expr) -> Expr:
        return by_additions(value.args[0], value.number) if value.op == "multiple" else value

    return rewrite(results, rule)


def use_small_products(results: Sequence[Expr], limit: int) -> list[Expr]:
    """Multiplies by constants below `limit` with the field's mul_small."""

    def rule(value: Expr) -> Expr:
        if value.op == "mul" and value.args[1].op == "constant" and value.args[1].number < limit:
            return value.args[0].apply("mul_small", number=value.args[1].number)
        return value

    return rewrite(results, rule)


def avoid_halving(results: Sequence[Expr]) -> list[Expr]:
    """Multiplies by 1/2 in place of halving, for a field that has no `half`."""

    def rule(value: Expr) -> Expr:
        if value.op != "half":
            return value
        return value.args[0] * ((value.ring.characteristic + 1) // 2)

    return rewrite(results, rule)
