"""Curves small enough to list, and generated code for them loaded into this process."""

import ctypes
import subprocess
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import fieldgen
from fieldgen import spec
from fieldgen.groups.elliptic.model import ring_of

WORKER = Path(__file__).parents[3] / "cmd" / "worker"
WARNINGS = ["-Wall", "-Wextra", "-Werror"]
MACHINE = spec.Machine("x86_64", 64, portable=True)

STUBS = """
#include <stdlib.h>
uint64_t bench_counts[BENCH_COUNT_KINDS];
void bench_fail(const char *reason) { (void)reason; abort(); }
"""


@dataclass(frozen=True)
class TinyCurve:
    """c y^2 + a1 xy = x^3 + a2 x^2 + a4 x + a6 covers all three forms. Infinity is None."""

    form: str
    modulus: int
    a: int
    b: int

    def __str__(self):
        return f"{self.form}-{self.modulus}-{self.a}-{self.b}"

    @cached_property
    def field(self):
        return (spec.BinaryField if self.form == "binary" else spec.PrimeField)("f", self.modulus)

    @cached_property
    def ring(self):
        return ring_of(self.field)

    @cached_property
    def coefficients(self):
        return {
            "weierstrass": (1, 0, 0, self.a, self.b),
            "binary": (1, 1, self.a, 0, self.b),
            "montgomery": (self.b, 0, self.a, 1, 0),
        }[self.form]

    def total(self, *terms):
        return self.ring.add(terms[0], self.total(*terms[1:])) if terms else 0

    @cached_property
    def points(self):
        (c, a1, a2, a4, a6), mul, total = self.coefficients, self.ring.mul, self.total
        elements = range(self.ring.size)

        @cache
        def left_sides(a1x):
            return [mul(y, total(mul(c, y), a1x)) for y in elements]

        right = [total(mul(x, total(mul(x, total(x, a2)), a4)), a6) for x in elements]
        return [
            (x, y) for x in elements for y, v in enumerate(left_sides(mul(a1, x))) if v == right[x]
        ]

    def add(self, p, q):
        if p is None or q is None:
            return p or q
        (c, a1, a2, a4, _), total = self.coefficients, self.total
        (x1, y1), (x2, y2), mul, neg = p, q, self.ring.mul, self.ring.neg
        if x1 != x2:
            rise, run = total(y2, neg(y1)), total(x2, neg(x1))
        else:
            rise = total(mul(x1, total(x1, x1, x1, a2, a2)), a4, mul(a1, y1))
            run = total(mul(c, total(y1, y2)), mul(a1, x1))
        if run == 0:
            return None
        slope = mul(rise, self.ring.inv(run))
        x3 = total(mul(slope, total(mul(c, slope), a1)), neg(total(a2, x1, x2)))
        return x3, total(mul(slope, total(x1, neg(x3))), neg(y1), mul(a1, x3))

    def multiples(self, p):
        """0p, p, 2p... up to the order of p."""
        found = [None]
        while (following := self.add(found[-1], p)) is not None:
            found.append(following)
        return found

    @cached_property
    def curve(self):
        """The base point has the largest prime order that there is."""
        count = len(self.points) + 1
        order = max(n for n in range(2, count + 1) if count % n == 0 and _is_prime(n))
        base = next(p for p in self.points if len(self.multiples(p)) == order)
        bits = (self.modulus if self.form == "montgomery" else order).bit_length()
        return spec.Curve("tiny", self.form, self.a, self.b, *base, order, count // order, bits)


def _is_prime(n):
    return all(n % d for d in range(2, n))


class Loaded:
    """The bench_* functions of one variant. Every result overwrites its first operand."""

    def __init__(self, request, variant, folder, flags=("-O0",)):
        code = fieldgen.generate(request, variant, "fg")
        source = code.source()
        (folder / "code.c").write_text(source.text + STUBS)
        compiler = ["gcc", "-shared", "-fPIC", f"-I{WORKER}", *WARNINGS, *flags, *source.cflags]
        subprocess.run([*compiler, "code.c", "-o", "code.so"], cwd=folder, check=True)
        self.library = ctypes.CDLL(str(folder / "code.so"))
        self.library.bench_init(None)
        self.point_size = ctypes.c_size_t.in_dll(self.library, "bench_point_size").value
        self.element_bytes = ((ring_of(request.field).size - 1).bit_length() + 7) // 8
        self.scalar_bytes = (request.curve.scalar_bits + 7) // 8
        self.labels = code.module.labels

    def decode(self, point):
        numbers = b"".join(n.to_bytes(self.element_bytes) for n in point or (0, 0))
        value = (ctypes.c_longdouble * (self.point_size // 16 + 1))()
        self.library.bench_point_decode(value, bytes([point is not None]) + numbers)
        return value

    def encode(self, value):
        size = self.element_bytes
        data = ctypes.create_string_buffer(1 + 2 * size)
        self.library.bench_point_encode(data, value)
        point = int.from_bytes(data[1 : 1 + size]), int.from_bytes(data[1 + size :])
        assert data.raw[0] == 1 or point == (0, 0)
        return point if data.raw[0] else None

    def apply(self, op, value, *others):
        getattr(self.library, f"bench_{op}")(value, value, *others)
        return value

    def pmul(self, point, k):
        return self.encode(self.apply("pmul", self.decode(point), k.to_bytes(self.scalar_bytes)))

    def pmul_base(self, k):
        value = self.decode(None)
        self.library.bench_pmul_base(value, k.to_bytes(self.scalar_bytes))
        return self.encode(value)
