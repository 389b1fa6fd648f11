"""What the counting build executes, against the Explicit-Formulas Database."""

import ctypes
import random

import pytest

from fieldgen import spec
from fieldgen_support.tiny_curves import MACHINE, Loaded, TinyCurve

GENERAL = TinyCurve("weierstrass", 251, 100, 26)
MINUS_3 = TinyCurve("weierstrass", 251, 248, 26)
KOBLITZ = TinyCurve("binary", 0b10000011, 1, 1)


class Counter:
    def __init__(self, tiny, variant, folder):
        request = spec.Request(tiny.field, tiny.curve, MACHINE)
        self.code = Loaded(request, variant, folder, ("-O0", "-DBENCH_COUNTING"))
        self.counts = (ctypes.c_uint64 * 4).in_dll(self.code.library, "bench_counts")
        self.base = tiny.curve.gx, tiny.curve.gy

    def __call__(self, op, operand=None):
        """M, S, I and reductions of one operation on the base point."""
        point = self.code.decode(self.base)
        self.counts[:] = [0] * 4
        self.code.apply(op, point, operand)
        return tuple(self.counts)

    def padd(self):
        return self("padd", self.code.apply("pdbl", self.code.decode(self.base)))

    def pmul(self, k):
        return self("pmul", k.to_bytes(self.code.scalar_bytes))


def cost(mul, sqr, a=0, inv=0, saved=0):
    """The database lists products by the coefficient a apart; here they are multiplications."""
    return mul + a, sqr, inv, mul + a + sqr - saved


@pytest.mark.parametrize(
    ("tiny", "variant", "addition", "mixed", "doubling"),
    [
        (GENERAL, "affine", cost(2, 1, inv=1), cost(2, 1, inv=1), cost(2, 2, inv=1)),
        (GENERAL, "projective", cost(12, 2), cost(9, 2), cost(6, 5, a=1)),
        (GENERAL, "jacobian", cost(12, 4), cost(8, 3), cost(3, 6, a=1)),
        (GENERAL, "modified", cost(12, 6, a=1), cost(8, 5, a=1), cost(4, 4)),
        (MINUS_3, "jacobian", cost(12, 4), cost(8, 3), cost(4, 4)),
        (MINUS_3, "jacobian+generic-a", cost(12, 4), cost(8, 3), cost(3, 6, a=1)),
        (
            GENERAL,
            "projective+lazy",
            cost(12, 2, saved=1),
            cost(9, 2, saved=1),
            cost(6, 5, a=1, saved=2),
        ),
        (KOBLITZ, "lopez-dahab", cost(13, 4), cost(8, 5), cost(3, 5)),
    ],
    ids=str,
)
def test_executed_counts_are_the_published_ones(tiny, variant, addition, mixed, doubling, tmp_path):
    count = Counter(tiny, f"{variant}+double-add", tmp_path)
    assert count.padd() == addition
    assert count("pdbl") == doubling
    one, two, three = map(count.pmul, (1, 2, 3))
    assert tuple(b - a for a, b in zip(one, two, strict=True)) == doubling
    assert tuple(b - a for a, b in zip(two, three, strict=True)) == mixed


def test_constant_time_code_executes_the_same_for_every_scalar(tmp_path):
    count = Counter(MINUS_3, "tuned", tmp_path)
    scalars = [0, 1, MINUS_3.curve.order, *random.Random(0).sample(range(256), 20)]
    assert len({count.pmul(k) for k in scalars}) == 1
    assert count.pmul(0)[0] > 0
