"""The reference arithmetic for GF(p^2) and curves over it, and how users describe them."""

from itertools import product
from pathlib import Path
from random import Random

import pytest

import support
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.subjects import Subject
from fieldbench.catalog.vectors import read_vectors
from fieldbench.errors import InputError
from fieldbench.oracle.extension_field import ExtensionField
from fieldbench.oracle.loci import loci_of
from fieldbench.oracle.quadratic_curve import QuadraticCurve
from fieldbench.oracle.quadratic_field import QuadraticField

CONFIG = Path(support.__file__).with_name("over_fp2.toml")


@pytest.mark.parametrize(("p", "c"), [(3, 2), (5, 2), (7, 6), (17, 3)])
def test_it_agrees_with_the_general_extension(p, c):
    quick, general = QuadraticField(p, c), ExtensionField(p, 2, c)
    elements = [general.element(pair) for pair in product(range(p), repeat=2)]
    for a, b in product(elements, elements[::7]):
        for op in ("add", "sub", "mul"):
            assert quick.step(op)(a, b) == general.step(op)(a, b)
    for a in elements[1:]:
        assert quick.inv(a) == general.inv(a)
        root = general.sqrt(a)
        assert quick.sqrt(a) in (root, root and general.neg(root))


@pytest.mark.parametrize("a", [0, 5 + (3 << 64)])
def test_each_locus_solves_its_equation(a):
    f, rng = QuadraticField(2**61 - 1, 2**61 - 2), Random(0)
    curve = QuadraticCurve(f, a, f.pair(4, 4))
    loci, start = loci_of(curve, rng), next(filter(None, map(curve.lift, range(1, 20))))

    def slope(p):
        return f.div(curve.derivative(p[0]), f.add(p[1], p[1]))

    # Each gives points, and how to read the value back from them.
    solvers = [
        (lambda v: loci.with_coordinate(1, v), lambda p: p[1]),
        (loci.with_derivative, lambda p: curve.derivative(p[0])),
        (loci.doubling_to, lambda p: curve.double(p)[0]),
        (lambda v: [p for p in loci.with_tangent(v) if slope(p) != f.neg(v)], slope),
        (
            lambda v: loci.on_line(start, v),
            lambda p: f.div(f.sub(p[1], start[1]), f.sub(p[0], start[0])),
        ),
        (
            lambda v: [(*q, p[0]) for p, q in loci.level_pairs(v)],
            lambda q: f.mul(q[2], f.sqr(f.sub(q[0], q[2]))),
        ),
    ]
    for solve, read in solvers:
        values = (f.random_unit(rng) for _ in range(100))
        value, points = next((v, found) for v in values if (found := solve(v)))
        assert all(curve.contains(p[:2]) and read(p) == value for p in points)


def test_a_typed_field_takes_the_bundled_name_and_reads_back():
    catalog = Catalog()
    assert catalog.field("GF(2^127-1)[z]/(z^2+1)").name == "fourq-fp2"
    assert catalog.field("GF(2^61-1)[z]/(z^2+1)").family == "extension"
    for text in ("GF(2^255-19)[z]/(z^2-2)", "GF(2^127-1)[z]/(z^2+(2^100))"):
        field = catalog.field(text)
        assert (field.family, field.name) == ("quadratic", text)


def test_a_manifest_for_prime_curves_is_not_given_g2():
    g1, g2 = (Catalog().curve(name) for name in ("BLS12-381", "BLS12-381-G2"))
    assert [Subject(c.field, c).kind for c in (g1, g2)] == ["weierstrass", "weierstrass-fp2"]


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("b", "[0, 0]", "the curve is singular"),
        ("b", "[1, 2, 3]", "b: list 2 coefficients"),
        ("gx", '"2^100"', "gx: each coefficient must be below p"),
        ("gy", "[1, 1]", "not on the curve"),
        ("order", "101", "is not infinity"),
        ("cofactor", "1", "Hasse"),
        ("field", '"p192"', "b: an element of p192 is one number"),
        ("field", '"GF(2^127-1)[z]/(z^2-4)"', "is a square modulo p"),
        ("form", '"montgomery"', "needs a prime field"),
    ],
)
def test_an_invalid_curve_is_refused_with_its_cause(key, value, message, tmp_path):
    kept = [line for line in CONFIG.read_text().splitlines() if not line.startswith(f"{key} =")]
    (tmp_path / "mine.toml").write_text("\n".join([*kept, f"{key} = {value}"]))
    with pytest.raises(InputError, match=message):
        Catalog(tmp_path / "mine.toml")


def test_vectors_spell_the_coefficient_of_z_first(tmp_path):
    z, minus_one = 1 << 128, 2**127 - 2
    path = tmp_path / "vectors.csv"
    path.write_text(f"field,op,a,b,result\nfourq-fp2,sqr,{z:x},,{minus_one:x}\n")
    ((subject, by_op),) = read_vectors((path,), Catalog()).items()
    assert by_op["sqr"][0].expected == [subject.field.oracle.encode(subject.field.oracle.sqr(z))]
    path.write_text(f"field,op,a,b,result\nfourq-fp2,sqr,{minus_one + 1:x},,0\n")
    with pytest.raises(InputError, match="no reduced element"):
        read_vectors((path,), Catalog())
