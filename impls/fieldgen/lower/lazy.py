"""Reduces once a sum of products that nothing else needs (Avanzi, 2004)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from fieldgen.ir.formula.value import PRODUCTS, Expr, in_order
from fieldgen.lower.simplify import by_additions

Term = tuple[int, Expr]


def delay_reductions(results: Sequence[Expr]) -> list[Expr]:
    """Returns the results with lazy sums. Exprs must be shared, and multiples unexpanded."""
    uses = Counter([*results, *(arg for value in in_order(results) for arg in value.args)])
    done: dict[Expr, Expr] = {}

    def terms(value: Expr, factor: int) -> list[Term]:
        """Returns the linear combination that `value` is, down to parts that are shared."""
        weights = _weights(value)
        return [
            term
            for weight, arg in zip(weights, value.args, strict=False)
            for term in (
                terms(arg, factor * weight)
                if uses[arg] == 1 and _weights(arg)
                else [(factor * weight, arg)]
            )
        ]

    def visit(value: Expr) -> Expr:
        if value not in done:
            parts = terms(value, 1)
            products = [(k, v) for k, v in parts if v.op in PRODUCTS and uses[v] == 1]
            if len(products) < 2:
                done[value] = replace(value, args=tuple(map(visit, value.args)))
            else:
                total = _reduced_sum([(k, visit(v)) for k, v in products])
                rest = (k * visit(v) for k, v in parts if (k, v) not in products)
                done[value] = sum(rest, total)
        return done[value]

    return [visit(result) for result in results]


def _weights(value: Expr) -> tuple[int, ...]:
    """Returns the coefficients of a linear operation's arguments, and none for any other."""
    linear = {"add": (1, 1), "sub": (1, -1), "neg": (-1,), "multiple": (value.number,)}
    return linear.get(value.op, ())


def _reduced_sum(products: list[Term]) -> Expr:
    if all(k < 0 for k, _ in products):
        return -_reduced_sum([(-k, product) for k, product in products])
    first, *others = sorted(products, key=lambda term: term[0] < 0)
    total = _unreduced(*first)
    for k, product in others:
        total = total.apply("wide_add" if k > 0 else "wide_sub", _unreduced(abs(k), product))
    return total.apply("reduce")


def _unreduced(k: int, product: Expr) -> Expr:
    if product.op == "sqr":
        return by_additions(replace(product, op="isqr"), k, "wide_add")
    a, b = product.args  # a single-length multiple is the cheaper one
    return a.apply("imul", k * b)
