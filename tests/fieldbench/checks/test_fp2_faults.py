"""Faults are planted in the starters for Fp2 and for a curve over it, and must be caught."""

from pathlib import Path

import pytest

import fieldbench
import support
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.subjects import Subject
from fieldbench.errors import InputError
from fieldbench.starters import languages
from support import assert_all_ok
from support.planting import edited_starter, statuses

CONFIG = Path(support.__file__).with_name("over_fp2.toml")
CURVE = Catalog(CONFIG).curve("small-g2")
FIELD = CURVE.field
SPOIL = "{ memset(r, 0x01, 8); ((uint8_t *)r)[8] = 0; return; }\n"

# Most faults wait for one value of the base field, as a lost carry does: none is ever random.
IS = """static int is(const gf_fe *a, uint32_t n) {
    uint8_t bytes[gf_BYTES] = {0};
    gf_fe value;
    for (int i = 0; i < 4; i++) bytes[gf_BYTES - 1 - i] = (uint8_t)(n >> 8 * i);
    gf_from_bytes(&value, bytes);
    return gf_equal(a, &value);
}
"""
PRODUCT = "    *(element *)r = product;\n"
NORM = "    gf_inv(&norm.c0, &norm.c0);\n"
FIELD_FAULTS = {
    "low coefficient": ("mul", PRODUCT, "is(&x->c0, 1u << 31)"),
    "high coefficient": ("mul", PRODUCT, "is(&y->c1, 1u << 31)"),
    "high result": ("mul", PRODUCT, "is(&product.c1, 11)"),
    "equal products": (
        "mul", PRODUCT,
        "gf_equal(&x->c0, &y->c1) && gf_equal(&x->c1, &y->c0) && !gf_equal(&x->c0, &x->c1)"
        " && !gf_is_zero(&x->c0) && !gf_is_zero(&x->c1) && x->c1.w[0] % 7 == 3",
    ),
    "high square": ("sqr", PRODUCT, "is(&product.c1, 5)"),
    "norm": ("inv", NORM, "is(&norm.c0, 7)"),
}  # fmt: skip
CHORD = "    gf_div(&slope, &slope, &run);\n"
CURVE_FAULTS = {
    "P - P": ("padd", "if (gf_is_zero(&slope) && gf_is_zero(&run))", "if (gf_is_zero(&run))"),
    "half an abscissa": (
        "padd", CHORD, CHORD + "if (gf_fp_is_zero(&run.c[0])) gf_neg(&slope, &slope);",
    ),
    "tangent in GF(p)": (
        "pdbl", CHORD, CHORD + "if (gf_fp_is_zero(&slope.c[1])) gf_neg(&slope, &slope);",
    ),
}  # fmt: skip


def check_field(folder, op, *edits):
    options = edited_starter(folder, Subject(FIELD), *edits)
    return fieldbench.check(FIELD.name, op, effort=0.05, **options)


def check_curve(folder, op, *edits):
    options = edited_starter(folder, Subject(FIELD, CURVE), *edits)
    return fieldbench.check(curve=CURVE.name, op=op, config=CONFIG, effort=0.1, **options)


def test_the_starters_pass(tmp_path):
    assert_all_ok(check_field(tmp_path, "add,sub,mul,sqr,inv"))
    assert_all_ok(check_curve(tmp_path, "padd,pdbl,pmul"))


@pytest.mark.parametrize("fault", FIELD_FAULTS)
def test_a_fault_in_the_field_is_caught(tmp_path, fault):
    op, place, condition = FIELD_FAULTS[fault]
    declared = "static gf_fe non_residue;\n"
    edits = (declared, declared + IS), (place, f"if ({condition}) {SPOIL}{place}")
    assert statuses(check_field(tmp_path, op, *edits)) == {op: "wrong"}


@pytest.mark.parametrize(
    "fault",
    [
        "half an abscissa",
        *(pytest.param(f, marks=pytest.mark.sweep) for f in ("P - P", "tangent in GF(p)")),
    ],
)
def test_a_fault_on_the_curve_is_caught(tmp_path, fault):
    op, *edit = CURVE_FAULTS[fault]
    assert statuses(check_curve(tmp_path, op, edit)) == {op: "wrong"}


@pytest.mark.sweep
def test_our_code_on_a_users_curve():
    frame = fieldbench.check(curve=CURVE.name, config=CONFIG, impl="fieldgen/*", effort=0.2)
    assert_all_ok(frame[frame.status != "unsupported"])


def test_no_starter_for_a_prime_field_is_given_for_fp2(tmp_path):
    with pytest.raises(InputError, match="are for prime and binary fields"):
        languages.folder_files(tmp_path, Subject(FIELD), "rust")
