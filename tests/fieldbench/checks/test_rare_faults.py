"""Faults that hard operands and hard results miss: one or more of each further kind of case."""

import pytest

import fieldbench
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.subjects import Subject
from support import assert_all_ok
from support.planting import checked, edited_starter, statuses

FULL_TOP_WORD = "0xffffffffffffffff9e3779b97f4a7c15f39cc0605cedc7b1"  # and random words below it
CURVE = Catalog().curve("secp112r1")

IN_A_FIELD = [
    ("SMALL_ADDEND", "", "add"),
    ("POWER_AS_RESULT", "", "mul"),
    ("LONG_RUN", "", "mul"),
    ("QUOTIENT_WORD_PRODUCT", "", "mul"),
    ("QUOTIENT_OVERFLOW", "", "sqr"),
    ("BARRETT_WORD_PRODUCT", "-DBARRETT", "mul"),
]


@pytest.mark.parametrize("cflags", ["", "-DBARRETT"])
def test_the_reductions_pass_without_a_fault(cflags):
    assert_all_ok(checked(FULL_TOP_WORD, "reductions.c", cflags=cflags, op="add,mul,sqr"))


@pytest.mark.parametrize(("fault", "cflags", "op"), IN_A_FIELD)
def test_a_fault_inside_a_field_operation_is_caught(fault, cflags, op):
    assert statuses(checked(FULL_TOP_WORD, "reductions.c", fault, cflags, op=op)) == {op: "wrong"}


def test_a_chosen_result_feeds_a_further_step():
    frame = checked("p-secp112r1", "reductions.c", "UNREDUCED_POWER", op="sub")
    assert statuses(frame) == {"sub": "wrong"}
    assert "chains" in frame.reason[0]


def test_a_power_of_z_is_a_result_in_a_binary_field(tmp_path):
    end = "    memcpy(r, t, sizeof t);\n"
    fault = "    if (t[0] == (1ULL << 37 | 1)) t[0] = 0;\n"
    options = edited_starter(tmp_path, Subject(Catalog().field("b47")), (end, fault + end))
    assert statuses(fieldbench.check("b47", "sqr", **options)) == {"sqr": "wrong"}


HELPERS = """
/* Returns whether the element is below 2^16, but not below 64, once multiplied by 2^shift. */
static int is_small(gf_fe a, int shift) {
    uint8_t bytes[gf_BYTES], zeros[gf_BYTES] = {0};
    while (shift--)
        gf_add(&a, &a, &a);
    gf_to_bytes(bytes, &a);
    return !memcmp(bytes, zeros, gf_BYTES - 2) && (bytes[gf_BYTES - 2] || bytes[gf_BYTES - 1] > 63);
}

/* Returns whether windows 3 to 14, of five bits each, all hold the digit. */
static int repeats(const uint8_t *k, int digit) {
    for (int i = 15; i < 75; i++)
        if ((k[13 - i / 8] >> i % 8 ^ digit >> i % 5) & 1)
            return 0;
    return 1;
}

/* Returns the same for n - k. */
static int reflection_repeats(const uint8_t *k, int digit) {
    uint8_t rest[14] = {ORDER};
    for (int i = 13, borrow = 0; i >= 0; i--) {
        int difference = rest[i] - k[i] - borrow;
        rest[i] = (uint8_t)difference, borrow = difference < 0;
    }
    return repeats(rest, digit);
}

""".replace("ORDER", ", ".join(map(str, CURVE.order.to_bytes(14))))
TANGENT = "/* The slope at p is rise / run. */\n"
SLOPE = "    gf_div(&slope, &slope, &run);\n"
BASE = "    bench_pmul(r, &base, k);\n"
PMUL_END = "            bench_padd(r, r, p);\n    }\n"
SPOIL = " ((point *)r)->finite = 0;\n"
IS_LONG = "k[0] && k[0] != 0xdb"  # so that only a product of two full factors counts

ON_A_CURVE = {
    "a repeated digit": ("pmul-base", BASE, "if (repeats(k, 15))" + SPOIL),
    "the same as n - k": ("pmul-base", BASE, "if (reflection_repeats(k, 16))" + SPOIL),
    "a small y as the result": (
        "pmul", PMUL_END, f"if ({IS_LONG} && is_small(((point *)r)->y, 0))" + SPOIL,
    ),
    "a small stored slope": ("padd", SLOPE, "if (is_small(slope, 128)) r.finite = 0;\n"),
    "a small difference": ("padd", SLOPE, "if (p != q && is_small(run, 0)) r.finite = 0;\n"),
}  # fmt: skip


@pytest.mark.parametrize("fault", ON_A_CURVE)
def test_a_fault_that_only_rare_points_or_scalars_reach_is_caught(tmp_path, fault):
    op, place, code = ON_A_CURVE[fault]
    edits = (TANGENT, HELPERS + TANGENT), (place, place + code)
    options = edited_starter(tmp_path, Subject(CURVE.field, CURVE), *edits)
    assert statuses(fieldbench.check(curve=CURVE.name, op=op, **options)) == {op: "wrong"}
