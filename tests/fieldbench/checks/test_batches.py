"""`inv-batch` is checked in every entry, and timed for each value."""

import pytest

import fieldbench

SOURCE = """
#include <fieldbench.h>
const size_t bench_element_size = 1;
void bench_decode(void *r, const uint8_t *bytes) { *(uint8_t *)r = *bytes; }
void bench_encode(uint8_t *bytes, const void *a) { *bytes = *(const uint8_t *)a; }
void bench_inv_batch(void *results, const void *operands, size_t n) {
    uint8_t *r = results;
    const uint8_t *a = operands;
    for (size_t i = 0; i < n; i++)
        for (r[i] = 1; a[i] && r[i] * a[i] % 101 != 1;)
            r[i]++;
    FAULT
}
"""


def row(folder, fault, call=fieldbench.check):
    path = folder / "mine.c"
    path.write_text(SOURCE.replace("FAULT", fault))
    rows = call(field="101", op="inv-batch", with_=str(path), impl="user", effort=0.05)
    return rows.iloc[0]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("if (n == 64) r[40] ^= 1;", "operands"),
        ("r[n] = 0;", "wrote past the end of its output"),
        ("((uint8_t *)a)[n / 2] = 7;", "changed"),
        ('} const char bench_labels[] = "inverts_zero=yes"; void unused(void) {', "operands"),
    ],
)
def test_a_fault_in_any_entry_is_found(tmp_path, fault, reason):
    found = row(tmp_path, fault)
    assert found.status == "wrong"
    assert reason in found.reason


def test_right_code_is_checked_and_timed(tmp_path):
    found = row(tmp_path, "", fieldbench.run)
    assert (found.status, found["mode"]) == ("ok", "throughput")
    assert found.cases > 1000
