"""Multiplies by Comba's method with delayed carry (Kovtun and Okhrimenko, Algorithm 2).

The low and the high halves of a column's products are summed apart, each in a double word, so a
carry passes from one sum to the other only once per column.
"""

from fieldgen.algebra.digits import diagonal
from fieldgen.ir.word import Number, Value, WordProgram, number


def multiply(code: WordProgram, a: Number, b: Number) -> Number:
    lows: tuple[Value, Value] = (0, 0)
    highs: tuple[Value, Value] = (0, 0)
    product = []
    for k in range(len(a) + len(b) - 1):
        code.note(f"column {k}")
        for i, j in diagonal(k, len(a), len(b)):
            low, high = code.mul(a.words[i], b.words[j])
            lows = code.accumulate(*lows, low)
            highs = code.accumulate(*highs, high)
        product.append(lows[0])
        highs = code.accumulate(*highs, lows[1])
        lows, highs = (highs[0], 0), (highs[1], 0)
    return number.bounded(code, [*product, lows[0], highs[0]], a.bound * b.bound)


def square(code: WordProgram, a: Number) -> Number:
    """Returns the product of a with itself, since the paper has no squaring."""
    return multiply(code, a, a)
