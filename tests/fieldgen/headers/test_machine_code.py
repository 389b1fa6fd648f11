"""Compilers make of a header the machine code that it counts on for its speed."""

import re
import subprocess

import pytest

from fieldgen_support.shipped import ADX, build, header, sweep

MAIN = """
#include "ec.h"
ec_affine point;
uint8_t scalar[ec_SCALAR_BYTES];
int main(void) { ec_affine_mul(&point, &point, scalar); return 0; }
"""


def disassembled(folder, text, compiler):
    program = build(folder, text, MAIN, f"{compiler} -O2")
    return subprocess.check_output(["objdump", "-d", program], text=True)


@pytest.mark.parametrize(
    ("curve", "variant"),
    [
        ("FourQ", "tuned"),
        sweep("BLS12-381-G2", "tuned"),
        ("BLS12-381-G2", "tuned+fp2-mul=shared-avx2-load1+fp2-sqr=complex-avx2-load1"),
    ],
)
def test_clang_does_not_copy_a_quadratic_fields_products_to_each_call(curve, variant, tmp_path):
    """With those copies a program had at least 15 times the products of its header."""
    text = header(ADX, variant, curve=curve)
    assert 0 < disassembled(tmp_path, text, "clang").count("\tmulx ") < 2 * text.count('"mulx ')


def test_gcc_clears_no_table_scan_by_a_string_instruction(tmp_path):
    assert "rep stos" not in disassembled(tmp_path, header(ADX, curve="Ed25519"), "gcc")


@pytest.mark.parametrize(("staging", "in_rdx"), [("loadall", 6), ("load2", 0)])
def test_montgomerys_quotients_are_computed_in_rdx_if_all_reads_are_staged(staging, in_rdx):
    text = header(ADX, f"tuned+mul=montgomery-interleaved-stride1-{staging}", field="bls12-381-fp")
    body = text.partition("void ec_mul(")[2].partition("\n}")[0]
    assert len(re.findall(r"imul \{%%\w+, %%rdx\|", body)) == in_rdx
