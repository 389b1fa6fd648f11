"""Every scalar, on curves so small that each exceptional addition really occurs."""

import ctypes
import random
from itertools import product

import pytest

import fieldgen
from fieldgen import spec
from fieldgen_support.tiny_curves import MACHINE, Loaded, TinyCurve

PRIME_ORDER = TinyCurve("weierstrass", 1021, 1018, 3)  # 1039 points: most scalars exceed the order
NEARLY_FULL = TinyCurve("weierstrass", 1021, 2, 6)  # 1009 points
CUBE_ROOT = TinyCurve("weierstrass", 1021, 0, 10)  # 1069 points
CUBE_ROOT_COFACTOR = TinyCurve("weierstrass", 103, 0, 3)  # 4 * 31
THIRTEEN = TinyCurve("weierstrass", 7, 0, 3)
COFACTOR = TinyCurve("weierstrass", 61, 7, 9)  # 6 * 11
THROUGH_ORIGIN = TinyCurve("weierstrass", 59, 3, 0)  # 12 * 5
ORDER_TWO = TinyCurve("weierstrass", 7, 1, 0)
MONTGOMERY = TinyCurve("montgomery", 101, 5, 3)  # 16 * 7
BINARY = TinyCurve("binary", 0b10000011, 2, 3)  # 4 * 29
KOBLITZ_0 = TinyCurve("binary", 0b10000011, 0, 1)  # 4 * 29
KOBLITZ_1 = TinyCurve("binary", 0b10000011, 1, 1)  # 2 * 71
GF4 = TinyCurve("binary", 0b111, 1, 1)

CASES = {
    PRIME_ORDER: ["tuned", "tuned-var", "fixed-window5+base-comb3", "projective+fixed-window2"],
    NEARLY_FULL: ["tuned", "chudnovsky+fixed-window4+lazy+base-window2"],
    CUBE_ROOT: ["glv+fixed-window2", "glv+fixed-window4+w32", "glv+wnaf3"],
    CUBE_ROOT_COFACTOR: ["glv+fixed-window2", "glv+naf", "glv+subgroup+fixed-window2"],
    THIRTEEN: ["tuned", "glv+fixed-window5+base-comb8"],
    COFACTOR: ["tuned", "tuned-var", "modified+fixed-window4", "affine+wnaf5", "projective+naf"],
    THROUGH_ORIGIN: ["tuned", "affine-div+fixed-window3+base-comb2", "chudnovsky+wnaf4"],
    ORDER_TWO: ["tuned", "double-add"],
    MONTGOMERY: ["tuned", "tuned-var", "ladder", "jacobian+wnaf4+rescale-a+base-comb2"],
    BINARY: ["tuned", "tuned-var", "affine+naf", "lopez-dahab+fixed-window3", "wnaf4+lazy"],
    KOBLITZ_0: ["tuned", "tnaf", "wtnaf5+w32"],
    KOBLITZ_1: ["affine-div+wtnaf4", "wtnaf6"],
    GF4: ["tuned", "wtnaf3"],
}


def sample(points, count):
    return random.Random(0).sample(points, min(count, len(points)))


def check_exhaustively(tiny, variant, folder):
    curve = tiny.curve
    code = Loaded(spec.Request(tiny.field, curve, MACHINE), variant, folder)
    of_base = tiny.multiples((curve.gx, curve.gy))
    points = of_base[1:] if code.labels.subgroup_only else tiny.points
    points = [None, *sample(points, 2 if curve.order > 1000 else 150)]

    def expected(point):
        return point and ((point[0], 0) if point[0] else None) if code.labels.x_only else point

    for k in range(1 << curve.scalar_bits):
        assert code.pmul_base(k) == expected(of_base[k % len(of_base)]), k
    for p in points:
        multiples = tiny.multiples(p)
        for k in range(1 << curve.scalar_bits):
            assert code.pmul(p, k) == expected(multiples[k % len(multiples)]), (p, k)
        assert code.encode(code.apply("pdbl", code.decode(p))) == expected(tiny.add(p, p))
    if not code.labels.x_only:
        for p, q in product([None, *sample(points, 25)], points):
            twice = code.apply("pdbl", code.decode(p))  # so that z is not 1
            total = code.apply("padd", twice, code.decode(q))
            assert code.encode(total) == tiny.add(tiny.add(p, p), q), (p, q)


@pytest.mark.parametrize(
    ("tiny", "variant"), [(tiny, name) for tiny in CASES for name in CASES[tiny]], ids=str
)
def test_every_scalar(tiny, variant, tmp_path):
    check_exhaustively(tiny, variant, tmp_path)


@pytest.mark.sweep
@pytest.mark.parametrize("tiny", CASES, ids=str)
def test_every_preset(tiny, tmp_path_factory):
    for preset in fieldgen.presets(spec.Request(tiny.field, tiny.curve, MACHINE)):
        if not preset.name.startswith("tuned-lanes"):
            check_exhaustively(tiny, preset.name, tmp_path_factory.mktemp("code"))


@pytest.mark.sweep
@pytest.mark.parametrize("tiny", [tiny for tiny in CASES if tiny.curve.form != "binary"], ids=str)
def test_every_scalar_in_lanes(tiny, tmp_path):
    """The cases are shuffled, so that exceptional ones meet all kinds of neighbours."""
    code = Loaded(
        spec.Request(tiny.field, tiny.curve, MACHINE), "tuned-lanes+lanes-ifma+c", tmp_path
    )
    lanes, size = ctypes.c_size_t.in_dll(code.library, "bench_lanes").value, code.element_bytes

    def encoded(point):
        return bytes([point is not None]) + b"".join(n.to_bytes(size) for n in point or (0, 0))

    def expected(point):
        return point and ((point[0], 0) if point[0] else None) if code.labels.x_only else point

    multiples = {p: tiny.multiples(p) for p in [None, *sample(tiny.points, 8)]}
    cases = list(product(multiples, range(1 << tiny.curve.scalar_bits)))
    random.Random(1).shuffle(cases)
    value = (ctypes.c_longdouble * (code.point_size // 16 + 1))()
    got = ctypes.create_string_buffer(lanes * (1 + 2 * size))
    for start in range(0, len(cases), lanes):
        group = (cases[start : start + lanes] * lanes)[:lanes]
        code.library.bench_point_decode(value, b"".join(encoded(p) for p, _ in group))
        code.apply("pmul", value, b"".join(k.to_bytes(code.scalar_bytes) for _, k in group))
        code.library.bench_point_encode(got, value)
        products = (multiples[p][k % len(multiples[p])] for p, k in group)
        assert got.raw == b"".join(encoded(expected(q)) for q in products), group
