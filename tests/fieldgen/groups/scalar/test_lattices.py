"""The integer constants behind split scalars and the τ-adic NAF."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fieldgen.groups.scalar.koblitz import TauAdic
from fieldgen.groups.scalar.lattice import reduced


@settings(derandomize=True, deadline=None)
@given(st.integers(2, 2**260), st.data())
def test_a_split_is_congruent_and_within_its_bound(n, data):
    eigenvalue, k = (data.draw(st.integers(0, limit)) for limit in (n - 1, 2 * n))
    lattice, shift = reduced((n, 0), (-eigenvalue, 1)), n.bit_length() + 11
    counts = [k * r + (1 << shift - 1) >> shift for r in lattice.reciprocals(shift)]
    (a, b), (c, d) = lattice.basis
    parts = k - counts[0] * a - counts[1] * c, -counts[0] * b - counts[1] * d
    assert (parts[0] + parts[1] * eigenvalue - k) % n == 0
    assert max(map(abs, parts)) <= lattice.bound


@pytest.mark.parametrize(("mu", "width"), list(product((1, -1), range(2, 9))))
def test_small_elements_have_short_expansions(mu, width):
    """The template's array has 30 digits beyond log2 of the norm. Large norms halve at each step,
    so only elements near the size of a digit could overrun it, or never reach zero."""
    tau, size = TauAdic(mu, 5, width), 1 << width
    residues = [*tau.digits, *[(-c, -d) for c, d in reversed(tau.digits)]]
    for c, d in product(range(-40, 41), repeat=2):
        for _ in range(tau.norm((c, d)).bit_length() + width + 3):
            if c % 2:
                digit = residues[(c + d * tau.tau_as_integer) % size // 2]
                c, d = c - digit[0], d - digit[1]
            c, d = d + mu * c // 2, -c // 2
        assert (c, d) == (0, 0)
