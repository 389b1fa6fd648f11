"""Every kind of wrong result on a curve is planted in a working file, and must be caught."""

import pytest

import fieldbench
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.subjects import Subject
from support import assert_all_ok
from support.planting import edited_starter, statuses

CURVE = Catalog().curve("secp112r1")
PADD = "    const point *p = (const point *)a, *q = (const point *)b;\n"
PMUL = "    memset(r, 0, sizeof(point));\n"
BASE = "    bench_pmul(r, &base, k);\n"
TANGENT = "if (gf_is_zero(&slope) && gf_is_zero(&run))"


def spoil_scalar(k):
    listed = ", ".join(map(str, k.to_bytes(14)))
    return f"if (!memcmp(k, (const uint8_t[]){{{listed}}}, 14)) {{ *(point *)r = base; return; }}\n"


FAULTS = {
    "P + P": ("padd", PADD, PADD + "if (p != q && p->finite && q->finite && gf_equal(&p->x, &q->x))"
              "{ ((point *)r)->finite = 0; return; }"),
    "P - P": ("padd", TANGENT, "if (gf_is_zero(&run))"),
    "P + O": ("padd", "!q->finite ? *p", "!q->finite ? *q"),
    "2O": ("pdbl", "!p->finite ? *q", "!p->finite ? (p == q ? base : *q)"),
    "n - 34": ("pmul", PMUL, spoil_scalar(CURVE.order - 34) + PMUL),
    "n + 200": ("pmul", PMUL, spoil_scalar(CURVE.order + 200) + PMUL),
    "zero": ("pmul", PMUL, spoil_scalar(0) + PMUL),
    "255, fixed base": ("pmul-base", BASE, spoil_scalar(255) + BASE),
    "one bit length": ("pmul-base", BASE, "if (!(k[0] | k[1] | k[2] | k[3]) && k[4] >> 2 == 1)"
                       "{ *(point *)r = base; return; }" + BASE),
}  # fmt: skip


def written(folder, old="", new="", labels=""):
    edits = [(old, new)] * bool(old) + [("constant_time=no", labels)]
    return {"curve": CURVE.name, **edited_starter(folder, Subject(CURVE.field, CURVE), *edits)}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_caught(tmp_path, fault):
    op, old, new = FAULTS[fault]
    assert statuses(fieldbench.check(op=op, **written(tmp_path, old, new))) == {op: "wrong"}


def test_the_file_passes_without_a_fault_and_is_timed(tmp_path):
    frame = fieldbench.run(
        op="padd,pdbl,pmul,pmul-base", budget=0.1, effort=0.1, **written(tmp_path)
    )
    assert len(frame) == 6
    assert frame.ns.notna().all()


@pytest.mark.parametrize(
    ("fault", "limit"), [("P + P", "incomplete_addition"), ("n + 200", "scalar_below_order")]
)
def test_a_declared_limit_is_no_fault(tmp_path, fault, limit):
    op, old, new = FAULTS[fault]
    frame = fieldbench.check(op=op, **written(tmp_path, old, new, f"{limit}=yes"))
    assert_all_ok(frame)
    assert frame.skipped[0] > 0


def test_equal_points_with_different_z_are_tried(tmp_path):
    """The stand-in for Z is a count of additions; only equal Zs are seen as a doubling."""
    options = written(tmp_path, TANGENT, TANGENT[:-1] + " && p->finite == q->finite)")
    text = options["with_"].read_text()
    text = text.replace(
        "r.finite = !gf_is_zero(&run);", "r.finite = gf_is_zero(&run) ? 0 : p->finite + 1;"
    )
    options["with_"].write_text(text)
    assert statuses(fieldbench.check(op="padd,pdbl", **options)) == {"padd": "wrong", "pdbl": "ok"}
