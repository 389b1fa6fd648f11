"""Faults are planted in the starters for Ed448 and Curve448, and must be caught."""

import pytest

import fieldbench
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.subjects import Subject
from support import assert_all_ok
from support.planting import edited_starter, statuses

pytestmark = pytest.mark.sweep

LOOP = "int i = 0; i < 8 * scalar_bytes"
BIT = "k[i / 8] << i % 8 & 0x80"
BASE = "    bench_pmul(r, &base, k);\n"
EDWARDS_SUM = "    gf_mul(&sum->x, &e, &f);\n"
FINITE = "    p->finite = bytes[0];\n"
SLOPE = "    gf_div(&slope, &slope, &run);\n"


def if_halves_are_equal(value, spoil):
    """Returns a fault of Karatsuba's trick on 2^224, which needs the value's halves to agree."""
    return (
        f"uint8_t own[56]; gf_to_bytes(own, &{value});"
        f"if (!gf_is_zero(&{value}) && !memcmp(own, own + 28, 28)) {spoil};\n"
    )


FAULTS = {
    "Ed448: scalars cut to the order's length": ("pmul", LOOP, LOOP.replace("0", "2")),
    "Ed448: the base table clears two bits": ("pmul-base", BASE,
        "uint8_t c[56]; memcpy(c, k, 56); c[55] &= 252; k = c;\n" + BASE),
    "Ed448: points of order 4 are doubled to neutral": ("pdbl", EDWARDS_SUM,
        "if (gf_is_zero(&p->y)) h = f;\n" + EDWARDS_SUM),
    "Ed448: an ordinate with equal halves": ("padd", EDWARDS_SUM,
        if_halves_are_equal("q->y", "e = h") + EDWARDS_SUM),
    "Curve448: the top bit is always set": ("pmul", BIT, f"i == 0 || ({BIT})"),
    "Curve448: (0, 0) is taken for infinity": ("pmul", FINITE,
        "static const uint8_t zero[56]; p->finite = !!memcmp(bytes + 1, zero, 56);\n"),
    "Curve448: a slope with equal halves": ("pdbl", SLOPE,
        SLOPE + if_halves_are_equal("slope", "slope = run")),
}  # fmt: skip


def starter(folder, name, *edits):
    curve = Catalog().curve(name)
    return {"curve": name, **edited_starter(folder, Subject(curve.field, curve), *edits)}


@pytest.mark.parametrize("name", ["Ed448", "Curve448"])
def test_the_starter_passes(tmp_path, name):
    assert_all_ok(fieldbench.check(effort=0.02, **starter(tmp_path, name)))


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_caught(tmp_path, fault):
    op, *edit = FAULTS[fault]
    options = starter(tmp_path, fault.partition(":")[0], edit)
    frame = fieldbench.check(op=op, effort=1 if "halves" in fault else 0.02, **options)
    assert statuses(frame) == {op: "wrong"}
