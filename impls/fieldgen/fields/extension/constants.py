"""Works out the constants of inversion and square roots in GF(p)[z] / (z^d - w)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from fieldgen.algebra import gfp
from fieldgen.spec import ExtensionField

# An element as {exponent: coefficient}. Those used here never have more than two terms.
Sparse = dict[int, int]


def frobenius(field: ExtensionField, times: int) -> list[tuple[int, int]]:
    """Returns for each j the (k, c) with (z^j)^(p^times) = c z^k."""
    images = [divmod(j * field.p**times, field.degree) for j in range(field.degree)]
    return [(k, pow(field.constant, wraps % (field.p - 1), field.p)) for wraps, k in images]


@dataclass(frozen=True)
class ExtensionRoot:
    """With p^d - 1 = q 2^s and q odd, `digits` are (q - 1) / 2 in hex and `root` has order 2^s."""

    s: int
    digits: list[int]
    root: list[int]


def square_root(field: ExtensionField) -> ExtensionRoot:
    order = field.p**field.degree - 1
    s = gfp.twos(order)
    non_square = next(
        x for x in _candidates(field) if _power(field, x, order // 2) == {0: field.p - 1}
    )
    root = _power(field, non_square, order >> s)
    digits = [int(digit, 16) for digit in reversed(f"{order >> s + 1:x}")]
    return ExtensionRoot(s, digits, [root.get(i, 0) for i in range(field.degree)])


def _candidates(field: ExtensionField) -> Iterator[Sparse]:
    """Yields sparse elements, among which a non-square comes soon.

    A non-square stays one in an extension of odd degree, so a small subfield has one. If 4 divides
    d, then p = 1 mod 4 and z is one itself.
    """
    if field.degree % 2:
        yield from ({0: c} for c in count(2))
    yield {1: 1}
    yield from ({0: c, field.degree // 2: 1} for c in count(1))


def _multiply(field: ExtensionField, a: Sparse, b: Sparse) -> Sparse:
    product: Sparse = {}
    for i, x in a.items():
        for j, y in b.items():
            wraps, k = divmod(i + j, field.degree)
            product[k] = (product.get(k, 0) + x * y * field.constant**wraps) % field.p
    return {k: c for k, c in product.items() if c}


def _power(field: ExtensionField, a: Sparse, exponent: int) -> Sparse:
    result = {0: 1}
    for digit in f"{exponent:b}":
        result = _multiply(field, result, result)
        if digit == "1":
            result = _multiply(field, result, a)
    return result
