"""Edwards curves in configs, in vector files and on the command line."""

import pytest

from fieldbench.catalog.config import Catalog
from fieldbench.catalog.selection import select
from fieldbench.catalog.vectors import read_vectors
from fieldbench.errors import InputError
from fieldbench.options import Options
from support import bench
from support.edwards import OWN_EDWARDS

GOOD = {"form": '"edwards"', "field": 101, "a": -1, "d": 12, "gx": 2, "gy": 54}
GOOD |= {"order": 11, "cofactor": 8}


def catalog_with(folder, **changes):
    lines = (f"{key} = {value}\n" for key, value in (GOOD | changes).items() if value is not None)
    (folder / "own.toml").write_text("format = 1\n[curves.mine]\n" + "".join(lines))
    return Catalog(folder / "own.toml")


def test_the_key_d_implies_the_form(tmp_path):
    curve = catalog_with(tmp_path, form=None).curve("mine")
    assert (curve.form, curve.a, curve.b, curve.scalar_bits) == ("edwards", 100, 12, 7)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"d": -1}, "a and d: they must differ"),
        ({"d": 0}, "a and d: .* singular"),
        ({"a": 0}, "a and d: .* singular"),
        ({"d": 101}, "d: it is no element"),
        ({"d": '"twelve"'}, r"mine\.d: "),
        ({"d": None}, "lacks `d`"),
        ({"d": None, "b": 12}, "unknown key 'b'"),
        ({"form": '"montgomery"'}, "unknown key 'd'"),
        ({"field": '"b7"'}, "field: .* prime field"),
        ({"gy": 55}, "not on the curve"),
        ({"gx": 0, "gy": 1}, "neutral point"),
        ({"gx": 0, "gy": -1, "order": 2, "cofactor": 44}, "must be odd"),
        ({"gx": -2, "gy": -54}, "order: that multiple"),
        ({"order": 88}, "prime"),
        ({"cofactor": None}, "multiple of 4"),
        ({"cofactor": 4}, "Hasse"),
    ],
    ids=str,
)
def test_an_invalid_curve_is_refused_with_its_cause(tmp_path, changes, cause):
    with pytest.raises(InputError, match=cause):
        catalog_with(tmp_path, **changes)


def case_of(folder, line):
    (folder / "v.csv").write_text(f"curve,k,px,py,qx,qy\nmine,{line}\n")
    (by_op,) = read_vectors((folder / "v.csv",), catalog_with(folder)).values()
    return by_op["pmul"][0]


@pytest.mark.parametrize("line", ["b,2,36,0,1", "b,2,36,,", "5,0,1,0,1"])
def test_a_vector_may_spell_the_neutral_point_or_leave_it_empty(tmp_path, line):
    case = case_of(tmp_path, line)
    assert (case.expected, case.only_x) == ([b"\1\0\1"], False)
    assert "finite_points" in case.beyond


@pytest.mark.parametrize("line", ["1,2,,2,36", "1,2,36,2,", "1,2,36,,36"])
def test_a_vector_with_one_coordinate_is_refused(tmp_path, line):
    with pytest.raises(InputError, match="need both x and y"):
        case_of(tmp_path, line)


@pytest.mark.parametrize(
    ("given", "runs", "points_to"),
    [
        ({"field": "ed25519"}, "Curve25519", "Ed25519"),
        ({"field": "Ed448"}, "Curve448", "Ed448"),
        ({"field": "x25519"}, "Curve25519", ""),
        ({"field": "p25519"}, "Curve25519", ""),
        ({"field": "ed25519", "curve": "Ed25519"}, "Ed25519", ""),
        ({"field": "ed25519", "curve": "X25519"}, "Curve25519", ""),
    ],
    ids=str,
)
def test_a_field_named_as_an_edwards_curve_says_that_it_runs_the_ladder(given, runs, points_to):
    (task,) = select(Options.of(op="pmul", **given), Catalog(), checking=False)
    assert task.subject.name == runs
    assert task.note.rpartition("--curve ")[2] == points_to
    assert ("Montgomery ladder" in task.note) == bool(points_to)


def test_the_command_that_new_suggests_names_the_config(tmp_path):
    done = bench("new", tmp_path / "mine.c", "--curve", "general", "--config", OWN_EDWARDS)
    assert f"bench --config {OWN_EDWARDS} --curve general --with" in done.stderr
