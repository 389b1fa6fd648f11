"""Weierstrass curves over GF(p^2): every point of tiny ones, and the split of G2's scalars."""

import ctypes
import random
import subprocess
from functools import cache
from itertools import product

import pytest

import fieldbench
import fieldgen
from fieldbench.oracle.primes import prime_factors
from fieldbench.oracle.quadratic_curve import QuadraticCurve
from fieldbench.oracle.quadratic_field import QuadraticField
from fieldgen import spec
from fieldgen.groups.elliptic.model import ring_of
from fieldgen.groups.scalar.frobenius import twisted_frobenius
from fieldgen_support.requests import request_for
from fieldgen_support.tiny_curves import MACHINE, Loaded
from support import assert_all_ok

# p, the value of z^2, and the coefficients of a and of b
GENERAL = (11, 10, (3, 5), (1, 2))
CUBE_ROOT = (13, 2, (0, 0), (0, 1))
BN_TWIST = (103, 102, (0, 0), None)  # The Barreto-Naehrig curve of order 97 has a twist of 97 * 109


def points_of(group):
    f = group.field
    lifted = map(group.lift, (f.pair(*pair) for pair in product(range(f.p), repeat=2)))
    return sorted({q for p in lifted if p for q in (p, group.neg(p))})


@cache
def tiny(p, c, a, b):
    """Returns the oracle's group and the generator's curve."""
    f = QuadraticField(p, c)
    if b:
        group = QuadraticCurve(f, f.pair(*a), f.pair(*b))
        points = points_of(group)
        count, order = len(points) + 1, max(prime_factors(len(points) + 1))
    else:
        count, order = 97 * 109, 97
        for group in (QuadraticCurve(f, 0, f.pair(k, 1)) for k in range(p)):
            points = list(filter(None, map(group.lift, range(20))))
            if not any(group.multiple(count, point) for point in points):
                break
    base = next(filter(None, (group.multiple(count // order, point) for point in points)))
    numbers = (*base, order, count // order, order.bit_length())
    return group, spec.Curve("tiny", "weierstrass", group.a, group.b, *numbers)


def loaded(family, parameters, variant, folder):
    field = family("f", parameters[0], 2, parameters[1])
    code = Loaded(spec.Request(field, tiny(*parameters)[1], MACHINE), variant, folder)
    code.element_bytes = 2
    return code


def check_every_scalar(code, parameters, points):
    group, curve = tiny(*parameters)
    for p in [(curve.gx, curve.gy), *points]:
        multiple = ()
        for k in range(1 << curve.scalar_bits):
            assert (code.pmul(p or None, k) or ()) == multiple, (p, k)
            if p == (curve.gx, curve.gy):
                assert (code.pmul_base(k) or ()) == multiple, k
            multiple = group.add(multiple, p)


@pytest.mark.parametrize(
    ("family", "parameters", "variant"),
    [
        (spec.QuadraticField, GENERAL, "tuned"),
        (spec.ExtensionField, GENERAL, "projective+wnaf3+lazy"),
        (spec.QuadraticField, CUBE_ROOT, "glv+fixed-window2+lazy"),
    ],
)
def test_all_pairs_of_points_and_every_scalar(family, parameters, variant, tmp_path):
    code, group = loaded(family, parameters, variant, tmp_path), tiny(*parameters)[0]
    points = [(), *points_of(group)]
    assert len(points) > 100
    encoded = {p: bytes(code.decode(p or None)) for p in points}
    blank = code.decode(None)
    for p, q in product(points, repeat=2):
        code.library.bench_padd(blank, encoded[p], encoded[q])
        assert (code.encode(blank) or ()) == group.add(p, q), (p, q)
    for p in points:
        twice = code.apply("pdbl", code.decode(p or None))  # so that z is not 1
        assert (code.encode(code.apply("padd", twice, encoded[p])) or ()) == group.multiple(3, p)
    check_every_scalar(code, parameters, random.Random(0).sample(points, 8))


@pytest.mark.parametrize("variant", ["fixed-window2+subgroup+gls", "wnaf3+subgroup+gls"])
def test_every_scalar_split_in_four(variant, tmp_path):
    group, curve = tiny(*BN_TWIST)
    code = loaded(spec.QuadraticField, BN_TWIST, variant, tmp_path)
    check_every_scalar(code, BN_TWIST, [(), group.multiple(5, (curve.gx, curve.gy))])


def test_the_lattice_of_g2():
    request = request_for(curve="BLS12-381-G2")
    p, n = request.field.p, request.curve.order
    lattice = twisted_frobenius(ring_of(request.field), request.curve).lattice
    assert lattice.bound.bit_length() <= 64
    assert all(sum(k * p**i for i, k in enumerate(v)) % n == 0 for v in lattice.basis)
    columns = zip(*lattice.basis, strict=True)
    assert [sum(map(int.__mul__, lattice.weights, column)) for column in columns] == [n, 0, 0, 0]


@pytest.mark.parametrize(
    ("curve", "variant"), [("BLS12-381-G2", "wnaf+gls"), ("BLS12-381", "wnaf+subgroup+gls")]
)
def test_gls_is_refused_where_it_would_be_wrong(curve, variant):
    with pytest.raises(spec.UnsupportedError, match="gls needs subgroup"):
        fieldgen.generate(request_for(curve=curve), variant, "P")


def test_a_coordinate_is_refused_if_either_coefficient_is_not_reduced(tmp_path):
    group, curve = tiny(*GENERAL)
    field = spec.QuadraticField("f", GENERAL[0], 2, GENERAL[1])
    header = fieldgen.generate(spec.Request(field, curve, MACHINE), "naf", "fg").header()
    (tmp_path / "code.c").write_text(
        header + "int accepts(const uint8_t *x, const uint8_t *y)"
        "{ fg_affine p; return fg_affine_from_bytes(&p, x, y); }"
    )
    subprocess.run(["gcc", "-shared", "-fPIC", "code.c", "-o", "code.so"], cwd=tmp_path, check=True)
    accepts = ctypes.CDLL(str(tmp_path / "code.so")).accepts
    excesses = (0, group.field.p, group.field.p << 8)
    verdicts = [accepts((curve.gx + e).to_bytes(2), curve.gy.to_bytes(2)) for e in excesses]
    assert verdicts == [1, 0, 0]


@pytest.mark.sweep
def test_tuned_on_g2_is_right_and_passes_the_leak_test():
    impl = "fieldgen/tuned,fieldgen/tuned+subgroup"
    frame = fieldbench.check(curve="BLS12-381-G2", impl=impl, effort=0.1, constant_time=True)
    assert_all_ok(frame)
    assert set(frame.leak_test) == {"passed"}
