"""The seeded curves, a user's own Jacobians, and files of orders."""

from math import isqrt

import pytest

import fieldbench
from fieldbench.catalog import curves, jacobians
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.vectors import read_vectors
from fieldbench.errors import InputError
from fieldbench.oracle.jacobian import seeded_element
from support import OWN_JACOBIANS, bench, csv_rows, vectors

SIZES = (128, 144, 160, 192, 224, 256, 320, 512)
OWN = OWN_JACOBIANS


@pytest.mark.parametrize("size", SIZES)
def test_the_seeded_curves_have_groups_of_one_size(size):
    catalog = Catalog()
    for genus in (1, 2, 3):
        curve = catalog.curve(f"g{genus}-{size}")
        (jacobians if genus > 1 else curves).validate(curve)
        assert curve.scalar_bits == size
        assert curve.field.name == f"random-{-(-size // genus)}"


@pytest.mark.parametrize("size", SIZES)
def test_the_elliptic_ones_follow_from_their_seeds_and_allow_no_shortcut(size):
    catalog, name = Catalog(), f"g1-{size}"
    curve, words = catalog.curve(name), catalog.curves.get(name).value.description.split()
    field = curve.field.oracle
    if "attempt" in words:
        seeded = [seeded_element(f"{name} {key} {words[-1]}", field.p) for key in "ab"]
        assert [curve.a, curve.b] == seeded
    else:
        trace = field.p + 1 - curve.order
        square, rest = divmod(trace**2 - 4 * field.p, int(words[-1]))
        assert rest == 0 and isqrt(square) ** 2 == square
    root = field.sqrt(field.div(field.p - 3, curve.a))
    assert root is None or (field.sqrt(root), field.sqrt(field.neg(root))) == (None, None)


def test_a_seeded_jacobian_never_changes():
    assert Catalog().curve("g2-128").f[0] == 14649196054384327149


def test_the_gaudry_schost_order_is_right():
    jacobians.validate(Catalog().curve("gaudry-schost"))


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("field = 31\nf = [0, 0, 1, 0, 0, 1]", "not squarefree"),
        ("field = 5\nf = [1, 0, 0, 0, 0, 1]", "not squarefree"),  # its derivative is zero
        ("field = 31\nf = [1, 2, 3, 4, 0, 2]", "monic, of degree 5 or 7"),
        ("field = 31\nf = [1, 2, 3, 4, 0, 0, 1]", "monic, of degree 5 or 7"),
        ("field = 31\nf = []", "monic, of degree 5 or 7"),
        ("field = 31\nf = [31, 2, 3, 4, 0, 1]", "no element of 31"),
        ("field = 31\nf = [20, 7, 17, 28, 0, 1]\ngenus = 3", "needs 8 coefficients"),
        ("field = 31\nf = [20, 7, 17, 28, 0, 1]\norder = 848", "is not zero"),
        ("field = 31\nf = [20, 7, 17, 28, 0, 1]\norder = 8470", "Hasse-Weil"),
        ("field = 31\ngenus = 2\nscalar_bits = 0", "scalar_bits"),
        ("field = 31\ngenus = 4", "curves.mine.genus"),
        ("field = 31\nform = 'hyperelliptic'", "curves.mine.f: it is missing"),
        ("field = 'b163'\ngenus = 2", "needs a prime field"),
        ("field = 31\ngenus = 2\ngx = 1", "gx"),
    ],
)
def test_a_bad_jacobian_is_refused(tmp_path, keys, words):
    (tmp_path / "own.toml").write_text(f"[curves.mine]\n{keys}\n")
    with pytest.raises(InputError, match=words):
        Catalog(tmp_path / "own.toml")


def test_the_order_is_optional_and_sets_the_scalars(tmp_path):
    keys = "field = 31\nf = [20, 7, 17, -3, 0, 1]\n"
    (tmp_path / "own.toml").write_text(f"[curves.a]\n{keys}[curves.b]\n{keys}order = '7*11^2'\n")
    a, b = map(Catalog(tmp_path / "own.toml").curve, "ab")
    assert (a.order, a.scalar_bits, b.order, b.scalar_bits) == (0, 10, 847, 10)
    assert a.f == b.f == (20, 7, 17, 28, 0, 1)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("2,31,0 0 1 0 0 1,847", "not squarefree"),
        ("3,31,20 7 17 28 0 1,847", "f has genus 2"),
        ("2,33,20 7 17 28 0 1,847", "not prime"),
        ("2,31,20 7 x 28 0 1,847", "no decimal number"),
        ("2,31,20 7 17 28 0 1,2.5E+49", "spreadsheet"),
        ("2,31,20 7 17 28 0 1,0", "order must be positive"),
    ],
)
def test_a_bad_vector_is_refused(tmp_path, line, words):
    (tmp_path / "orders.csv").write_text(f"genus,p,f,order\n{line}\n")
    with pytest.raises(InputError, match=f"line 2: .*{words}"):
        read_vectors((tmp_path / "orders.csv",), Catalog())


def test_a_named_curve_takes_its_vectors():
    frame = fieldbench.check(
        curve="gaudry-schost",
        op="pmul",
        impl="fieldgen",
        vectors=vectors("jacobians.csv"),
        effort=0.02,
    )
    assert list(frame.status) == ["ok"]
    assert "10 of the cases are given vectors" in frame.note[0]


def test_a_wrong_order_is_a_finding_that_can_be_repeated(tmp_path):
    (tmp_path / "orders.csv").write_text("genus,p,f,order\n2,251,124 56 56 42 0 1,64159\n")
    options = ["--op", "pmul", "--impl", "fieldgen/cantor+naf", "--effort", "0.02"]
    done = bench("check", "--vectors", "orders.csv", *options, cwd=tmp_path)
    assert done.returncode == 1
    assert "orders.csv, line 2" in done.stderr
    repeat = done.stderr.partition("repeat:")[2].split("\n")[0].split()[1:]
    again = bench(*repeat, "--format", "csv", cwd=tmp_path)
    assert [row["status"] for row in csv_rows(again.stdout)] == ["wrong"]


def test_there_is_no_base_point():
    with pytest.raises(InputError, match="no base point"):
        fieldbench.check(curve="tiny2", op="pmul-base", config=OWN)
