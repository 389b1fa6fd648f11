"""Faults are planted in the starters for Kummer surfaces and for curve2251, and must be caught."""

import pytest

import fieldbench
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.subjects import Subject
from support import assert_all_ok
from support.planting import edited_starter, statuses

GS = "gaudry-schost-kummer"
LOOP = "    for (int i = 0; i < 8 * scalar_bytes; i++) {\n"
RESULT = "    *(point *)r = scaled(pair[0]);\n"
DOUBLE = "    *(point *)r = doubled(*(const point *)p);\n"
FAULTS = {
    "no limit is declared": (GS, "pmul", "; nonzero_coordinates=yes", ""),
    "x is taken to be non-zero": ("surf2113", "pmul", "first < 3 &&", "first < 0 &&"),
    "the top bit is dropped": (GS, "pmul", LOOP, LOOP.replace("i = 0", "i = 6")),
    "zero gives the point": ("surf127eps", "pmul", RESULT,
        "int any = 0; for (int i = 0; i < scalar_bytes; i++) any |= k[i];"
        "*(point *)r = scaled(pair[!any]);\n"),
    "a small coordinate": (GS, "pdbl", DOUBLE,
        "gf_fe one; gf_set_one(&one); const point *q = (const point *)p;"
        "*(point *)r = gf_equal(&q->at[2], &one) ? *q : doubled(*q);\n"),
    "doubling needs x = 1": ("surf2113", "pdbl", DOUBLE,
        "point q = *(const point *)p; if (!gf_is_zero(&q.at[0])) gf_set_one(&q.at[0]);"
        "*(point *)r = doubled(q);\n"),
}  # fmt: skip


def starter(folder, name, *edits):
    curve = Catalog().curve(name)
    options = edited_starter(folder, Subject(curve.field, curve), *edits)
    return {"curve": name, "effort": 0.05, **options}


@pytest.mark.parametrize("name", [GS, pytest.param("surf2113", marks=pytest.mark.sweep)])
def test_a_starter_passes_and_is_timed(tmp_path, name):
    frame = fieldbench.run(op="pdbl,pmul", budget=0.05, **starter(tmp_path, name))
    assert len(frame) == 3
    assert frame.ns.notna().all()


@pytest.mark.parametrize(
    "fault",
    [*list(FAULTS)[:3], *(pytest.param(f, marks=pytest.mark.sweep) for f in list(FAULTS)[3:])],
)
def test_a_fault_is_caught(tmp_path, fault):
    name, op, old, new = FAULTS[fault]
    assert statuses(fieldbench.check(op=op, **starter(tmp_path, name, (old, new)))) == {op: "wrong"}


def test_code_on_x_alone_must_serve_the_twist(tmp_path):
    """The starter adds whole points, so it is right on the curve and wrong on the twist."""
    assert_all_ok(fieldbench.check(op="pdbl", **starter(tmp_path, "curve2251")))
    options = starter(tmp_path, "curve2251", ("constant_time=no", "x_only=yes"))
    assert statuses(fieldbench.check(op="pdbl", **options)) == {"pdbl": "wrong"}
