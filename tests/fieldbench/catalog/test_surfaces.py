"""Users' Kummer surfaces, and files of vectors on them."""

import pytest

import fieldbench
from fieldbench.catalog import curves
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.vectors import read_vectors
from fieldbench.errors import InputError
from support.surfaces import KNOWN, K, vector_file

CATALOG = Catalog()
GS = CATALOG.curve("gaudry-schost-kummer")
KEYS = {
    "field": "2^127-1",
    "constants": [-11, 22, 19, 3],
    "base": list(map(str, GS.base)),
    "order": str(GS.order),
    "cofactor": 16,
}


def configured(folder, **changes):
    lines = (f"{key} = {value!r}\n" for key, value in (KEYS | changes).items())
    (folder / "own.toml").write_text("format = 1\n[curves.mine]\n" + "".join(lines))
    return Catalog(folder / "own.toml").curve("mine")


def test_a_base_point_may_have_any_scale(tmp_path):
    curve = configured(tmp_path, base=[str(-coordinate) for coordinate in GS.base])
    assert curve.oracle.base == GS.base


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"field": "oef-m31-6"}, "field: a Kummer surface needs a prime or binary field"),
        ({"field": "p521"}, "at most 512 bits"),
        ({"constants": [1, 2, 3]}, "constants: it must list four elements, not 3"),
        ({"constants": [1, 2, 3, "2^127"]}, "constants: one of them is no element"),
        ({"constants": [1, 2, 3, "x"]}, r"curves\.mine\.constants"),
        ({"constants": [1, 0, 3, 5]}, "one of them is zero"),
        ({"constants": [1, 2, 3, 4]}, "degenerate"),
        ({"constants": [1, 2, 5, 10]}, "degenerate"),
        ({"base": [1, 2, 3, 4]}, "base: the point is not on the surface"),
        ({"base": [1, 0, 3, 4]}, "base: a coordinate is zero"),
        ({"base": [-11, 22, 19, 3]}, "the base point's order divides 1"),
        ({"order": str(3 * GS.order)}, "an odd prime"),
        ({"order": 0}, "an odd prime"),
        ({"order": 101}, "is not the neutral point"),
        ({"order": str(2 * GS.order)}, f"divides {GS.order}"),
        ({"cofactor": 8}, "Hasse-Weil"),
    ],
)
def test_an_invalid_surface_is_refused_with_its_cause(tmp_path, changes, cause):
    with pytest.raises(InputError, match=cause):
        configured(tmp_path, **changes)


@pytest.mark.parametrize("op", ["padd", "pmul-base"])
def test_a_surface_says_which_operations_it_has(op):
    with pytest.raises(InputError, match="only pdbl and pmul"):
        fieldbench.check(curve="surf2113", op=op)


def cases(path):
    (by_op,) = read_vectors((path,), CATALOG).values()
    return [(each.operands, each.expected, each.beyond) for each in by_op["pmul"]]


def test_vectors_are_equal_up_to_a_factor_and_to_the_order(tmp_path):
    p, q = GS.base, KNOWN[GS.name]
    thrice = [[3 * coordinate % GS.field.modulus for coordinate in point] for point in (p, q)]
    rows = (GS.name, K, p, q), (GS.name, K, *thrice), (GS.name, 64 * GS.order - K, p, q)
    first, *others = cases(vector_file(tmp_path, *rows))
    assert others == [first, first]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ((GS.name, 1, (1, 2, 3), GS.base), "p must be four hexadecimal coordinates"),
        ((GS.name, 1, (1, 2, 3, 4), GS.base), "p is not on gaudry-schost-kummer"),
        ((GS.name, 1, GS.base, (0, 0, 0, 0)), "q is no point"),
        ((GS.name, 1, GS.base, (1, 1, 2**127, 1)), "q's z is no reduced element"),
        (("P-256", 1, GS.base, GS.base), "P-256 is no Kummer surface"),
    ],
)
def test_a_bad_vector_is_refused_with_its_line(tmp_path, row, cause):
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        cases(vector_file(tmp_path, row))


def test_a_curves_vector_on_a_surface_names_the_right_columns(tmp_path):
    (tmp_path / "v.csv").write_text("curve,k,px,py,qx,qy\nsurf2113,1,1,1,1,1\n")
    with pytest.raises(InputError, match="curve,k,p,q"):
        cases(tmp_path / "v.csv")


def test_curve2251_is_valid_and_only_a_binary_curve_is_put_on_x(tmp_path):
    curves.validate(CATALOG.curve("curve2251"))
    keys = "field = 97\na = 2\nb = 3\ngx = 3\ngy = 6\norder = 5\ncofactor = 20\nx_only = true\n"
    (tmp_path / "own.toml").write_text(f"format = 1\n[curves.toy]\n{keys}")
    with pytest.raises(InputError, match="x_only: it is for binary curves"):
        Catalog(tmp_path / "own.toml")
