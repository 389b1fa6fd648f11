"""Multiplies polynomials without a carry-less multiplier. Each algorithm defines imul."""

from dataclasses import replace
from itertools import combinations, zip_longest

from fieldgen.fields.binary.context import Context
from fieldgen.ir.function import Function, Part
from fieldgen.ir.word.program import Value, WordProgram, Words


def shift_and_add(field: Context) -> list[Part]:
    return field.template("shift_add", "imul", B=field.words_for(field.m + field.word_bits - 1))


def comb(field: Context) -> list[Part]:
    """Returns imul. A multiple of b has 3 bits more, and the first window holds a's highest bit."""
    row, first = field.words_for(field.m + 3), (min(field.word_bits, field.m) - 1) // 4 * 4
    top_bits = (field.m - 1) % field.word_bits + 1
    return field.template("comb", "imul", leaks=True, B=row, first=first, top_bits=top_bits)


def comb_in_vectors(field: Context) -> list[Part]:
    row, first = -(-(field.m + 3) // 128), min(15, (field.m - 1) // 8)  # in limbs, and in bytes
    return field.template("comb_simd", "imul", leaks=True, B=row, first=first)


def karatsuba_on_table(field: Context) -> list[Part]:
    """Returns a product that leaks, since each product of words indexes a table."""
    return [*field.template("clmul_table"), replace(_unrolled(field), constant_time=False)]


def karatsuba_on_integers(field: Context) -> list[Part]:
    """Returns imul. Every fourth bit of a word is taken, and 16 would carry into the next."""
    crowded = -(-min(field.m, field.word_bits) // 4) >= 16
    return [*field.template("clmul_integer", crowded=crowded), _unrolled(field)]


def _unrolled(field: Context) -> Function:
    code = field.target.program()
    field.store_wide(code, "r", karatsuba(code, field.load(code, "a"), field.load(code, "b")))
    return field.function("imul", code, "r = ab, by Karatsuba's method down to single words.")


def karatsuba(code: WordProgram, a: Words, b: Words) -> list[Value]:
    """Returns ab, from two or three pieces of each. With x the weight of a piece,

    ab = (sum of x^i) (sum of a_i b_i x^i) + the sum over i < j of (a_i + a_j) (b_i + b_j) x^(i+j).
    """
    if len(a) == 1:
        return list(code.clmul(a[0], b[0]))
    size = len(a) // 3 if len(a) % 3 == 0 else -(-len(a) // 2)
    starts = range(0, len(a), size)
    diagonal: list[Value] = []
    product: list[Value] = []
    for i in starts:
        diagonal = add(code, diagonal, karatsuba(code, a[i : i + size], b[i : i + size]), i)
    for i in starts:
        product = add(code, product, diagonal, i)
    for i, j in combinations(starts, 2):
        sums = [add(code, x[i : i + size], x[j : j + size]) for x in (a, b)]
        product = add(code, product, karatsuba(code, *sums), i + j)
    return product[: 2 * len(a)]


def add(code: WordProgram, a: Words, b: Words, offset: int = 0) -> list[Value]:
    """Returns a + b, with b moved up by `offset` words."""
    return [code.xor(x, y) for x, y in zip_longest(a, [*[0] * offset, *b], fillvalue=0)]
