"""The loop bounds that templates are given, followed on Python integers."""

from itertools import product

import pytest

from fieldgen.algebra.digits import diagonal
from fieldgen.fields.modulus import Modulus
from fieldgen.fields.prime.loops import square_rows
from fieldgen.fields.prime.products import limbs
from fieldgen.fields.rolled import sweeps
from fieldgen.groups.scalar.koblitz import TauAdic
from fieldgen.groups.scalar.methods import ScalarMethod
from fieldgen.groups.variant import GroupVariant
from fieldgen.spec import Machine

B = 100  # the address of b, where that of a is 0


def followed(name, n):
    """Returns the pairs of addresses in each column, as the loops of field/sweeps find them."""
    columns = []

    def at(pointer, edge=None):
        return {"a": 0, "b": B, "edge": edge}[pointer[0]] + pointer[1]

    for sweep in sweeps(name, n):
        for edge in range(at(sweep.first), at(sweep.end)):
            x, y = at(sweep.x, edge), at(sweep.y, edge)
            if name == "imul":
                count = at(sweep.stop) - x if sweep.runner == "x" else y - at(sweep.stop)
            else:
                count = (y - x + 1) // 2
            columns.append([(x + i, y - 1 - i) for i in range(count)])
    return columns


@pytest.mark.parametrize("n", [1, 2, 3, 6, 32])
def test_rolled_loops_visit_each_column_of_a_product_and_half_of_a_square(n):
    columns = [[(i, k - i) for i in range(n) if 0 <= k - i < n] for k in range(2 * n - 1)]
    assert [diagonal(k, n, n) for k in range(2 * n - 1)] == columns
    assert followed("imul", n) == [[(i, B + j) for i, j in column] for column in columns]
    assert followed("isqr", n) == [[(i, j) for i, j in column if i <= j] for column in columns]


def test_the_rows_of_a_long_square_cover_it_and_stay_within_their_padding():
    for words in range(18, 129):
        rows = square_rows(words)
        taken = [(i, length) for length, first, end in rows for i in range(first, end)]
        assert [i for i, _ in taken] == list(range(words - 1))
        assert all(words <= i + 1 + length <= words + rows[-1][0] for i, length in taken)


@pytest.mark.parametrize(
    ("name", "feature", "exact_bits"),
    [("float", "", 53), ("simd", "sse2", 63), ("simd", "avx2", 63)],
)
def test_short_limbs_meet_once_each_and_their_columns_stay_exact(name, feature, exact_bits):
    machine = Machine("x86_64", 64, frozenset({"sse2", feature}))
    for bits in (2, 26, 27, 64, 127, 256, 521):
        layout = limbs.layout(name, Modulus(2**bits - 1, 64), machine, portable=False)
        n, lanes = layout.count, range(layout.lanes)
        assert n * layout.bits >= bits
        assert n * (2**layout.bits - 1) ** 2 < 2**exact_bits
        met = [(i, k + j - i) for k, of_a in layout.columns.items() for i in of_a for j in lanes]
        assert all(-layout.lanes < j < n + layout.lanes - 1 for _, j in met)
        assert sorted((i, j) for i, j in met if 0 <= j < n) == list(product(range(n), repeat=2))


@pytest.mark.parametrize(("mu", "word_bits"), [(1, 32), (1, 64), (-1, 32), (-1, 64)])
def test_the_longest_tau_adic_expansions_have_room(mu, word_bits):
    for degree, width in product((11, 47, 163), range(2, 9)):
        tau = TauAdic(mu, degree, width)
        method = ScalarMethod(
            GroupVariant(width=width), degree, word_bits, 1, False, tau.lattice, tau
        )
        low_bits, steps, size = method.tau_batches
        assert steps + width <= low_bits
        for c, d in product((tau.lattice.bound, -tau.lattice.bound), repeat=2):
            rest = c, d
            for _ in range(size):
                rest = without_a_digit(tau, *rest)
            assert rest == (0, 0)


def without_a_digit(tau, c, d):
    """Returns (c + d tau - its lowest digit) / tau."""
    size = 2**tau.width
    if (residue := (c + d * tau.tau_as_integer) % size) % 2:
        sign = 1 if 2 * residue < size else -1
        x, y = tau.digits[sign * residue % size // 2]
        c, d = c - sign * x, d - sign * y
    return d + tau.mu * c // 2, -c // 2
