"""Products of polynomials without a carry-less multiplier. Each defines P_imul."""

from itertools import combinations, zip_longest

from fieldgen.fields.binary.context import Context, Part, joined
from fieldgen.ir.word.program import Value, WordProgram, Words


def shift_and_add(field: Context) -> Part:
    return Part(field.render("shift_add"))


def comb(field: Context) -> Part:
    return Part(field.render("comb"), leaks=True)


def comb_in_vectors(field: Context) -> Part:
    return Part(field.render("comb_simd"), leaks=True)


def karatsuba_on_table(field: Context) -> Part:
    return joined(Part(field.render("clmul_table"), leaks=True), _unrolled_karatsuba(field))


def karatsuba_on_integers(field: Context) -> Part:
    return joined(Part(field.render("clmul_integer")), _unrolled_karatsuba(field))


def _unrolled_karatsuba(field: Context) -> Part:
    code = field.target.program()
    field.store_wide(code, "r", karatsuba(code, field.load(code, "a"), field.load(code, "b")))
    return field.part("imul", "r = ab, by Karatsuba's method down to single words.", code)


def karatsuba(code: WordProgram, a: Words, b: Words) -> list[Value]:
    """In two or three pieces. With x the weight of a piece,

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
    """a + b, with b moved up by `offset` words."""
    return [code.xor(x, y) for x, y in zip_longest(a, [*[0] * offset, *b], fillvalue=0)]
