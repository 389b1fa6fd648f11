"""Faults that Edwards code really has are planted in the starter, and must be caught."""

import pytest

import fieldbench
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.subjects import Subject
from support import assert_all_ok
from support.planting import edited_starter, statuses

CURVE = Catalog().curve("Ed25519")
LAST = "    gf_mul(&sum->x, &e, &f);\n"
LAST_T = "    gf_mul(&sum->t, &e, &h);\n"
FLAG = "    bytes[0] = 1;\n"
LOOP = "int i = 0; i < 8 * scalar_bytes"
BASE = "    bench_pmul(r, &base, k);\n"

# This is the addition that needs no d. It fails if p - q has order 1, 2 or 4.
WITHOUT_D = """gf_fe u, v;
gf_mul(&u, &p->t, &q->z); gf_mul(&v, &p->z, &q->t); gf_add(&e, &u, &v); gf_sub(&h, &u, &v);
gf_mul(&u, &p->x, &q->y); gf_mul(&v, &p->y, &q->x); gf_sub(&f, &u, &v);
gf_mul(&u, &p->y, &q->y); gf_mul(&v, &p->x, &q->x); gf_sub(&g, &u, &v);
"""
UNLESS_EQUAL = """gf_fe m[4];
gf_mul(m, &p->x, &q->z); gf_mul(m + 1, &q->x, &p->z);
gf_mul(m + 2, &p->y, &q->z); gf_mul(m + 3, &q->y, &p->z);
if (!gf_equal(m, m + 1) || !gf_equal(m + 2, m + 3))
"""


def spoilt_if_small(value):
    """Returns a fault that needs `term`, which the statements set, to be from 2 to 255."""
    is_small = "!memcmp(bytes, zero, 31) && bytes[31] > 1"
    start = "uint8_t bytes[32], zero[32] = {0};"
    return f"{start} {value} gf_to_bytes(bytes, &term); if ({is_small}) e = h;\n{LAST}"


FAULTS = {
    "no d, but for doubling": ("padd", LAST, f"{UNLESS_EQUAL} {{ {WITHOUT_D} }}\n{LAST}"),
    "t has the wrong sign": ("padd", LAST_T, LAST_T + "gf_neg(&sum->t, &sum->t);"),
    "(0, -1) taken for neutral": ("pdbl", FLAG, FLAG + "if (gf_is_zero(&p.x)) gf_set_one(&p.y);"),
    "a rare d t1 t2": ("padd", LAST, spoilt_if_small("")),
    "a rare xy": ("pdbl", LAST, spoilt_if_small("term = p->t;")),
    "a rare y + x": ("pdbl", LAST, spoilt_if_small(
        "gf_add(&term, &p->y, &p->x); if (gf_is_zero(&p->t)) term = p->t;")),
    "scalars cut to the order's length": ("pmul", LOOP, LOOP.replace("0", "3")),
    "-kG": ("pmul-base", BASE, BASE + "point *s = r; gf_neg(&s->x, &s->x);"),
}  # fmt: skip


def written(folder, *edits):
    options = edited_starter(folder, Subject(CURVE.field, CURVE), *edits)
    return {"curve": CURVE.name, "effort": 0.05, **options}


QUICK = ("no d, but for doubling", "(0, -1) taken for neutral", "a rare xy", "-kG")


@pytest.mark.parametrize(
    "fault", [pytest.param(f, marks=[] if f in QUICK else [pytest.mark.sweep]) for f in FAULTS]
)
def test_a_fault_is_caught(tmp_path, fault):
    op, *edit = FAULTS[fault]
    options = written(tmp_path, edit) | ({"effort": 1} if "rare" in fault else {})
    assert statuses(fieldbench.check(op=op, **options)) == {op: "wrong"}


def test_the_addition_without_d_is_caught_over_fp2(tmp_path):
    curve, edit = Catalog().curve("FourQ"), FAULTS["no d, but for doubling"][1:]
    options = edited_starter(tmp_path, Subject(curve.field, curve), edit)
    frame = fieldbench.check(curve=curve.name, op="padd,pdbl", effort=0.02, **options)
    assert statuses(frame) == {"padd": "wrong", "pdbl": "ok"}


def test_the_addition_without_d_passes_as_incomplete(tmp_path):
    edits = FAULTS["no d, but for doubling"][1:], ("constant_time=no", "incomplete_addition=yes")
    assert_all_ok(fieldbench.check(op="padd", **written(tmp_path, *edits)))


@pytest.mark.parametrize(
    ("limit", "guard"),
    [("clamped_scalars", "k[0] >> 6 != 1 || k[31] & 7"), ("scalar_below_order", "k[0] > 16")],
)
def test_code_is_timed_on_scalars_within_its_limit(tmp_path, limit, guard):
    edits = [("constant_time=no", f"{limit}=yes")]
    edits += [(BASE, f"static const uint8_t zero[32]; if ({guard}) k = zero;\n{BASE}")]
    frame = fieldbench.run(op="pmul-base", budget=0.05, **written(tmp_path, *edits))
    assert frame.ns.notna().all(), frame.reason.item()
