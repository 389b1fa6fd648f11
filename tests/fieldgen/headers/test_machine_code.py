"""Compilers make of a header the machine code that it counts on for its speed."""

import subprocess

import pytest

from fieldgen_support.shipped import ADX, build, header, sweep

MAIN = """
#include "ec.h"
ec_affine point;
uint8_t scalar[ec_SCALAR_BYTES];
int main(void) { ec_affine_mul(&point, &point, scalar); return 0; }
"""


def disassembled(folder, curve, compiler):
    program = build(folder, header(ADX, curve=curve), MAIN, f"{compiler} -O2")
    return subprocess.check_output(["objdump", "-d", program], text=True)


@pytest.mark.parametrize("curve", ["FourQ", sweep("BLS12-381-G2")])
def test_clang_does_not_copy_a_quadratic_fields_products_to_each_call(curve, tmp_path):
    """With those copies a program had at least 15 times the products of its header."""
    in_header = header(ADX, curve=curve).count('"mulx ')
    assert 0 < disassembled(tmp_path, curve, "clang").count("\tmulx ") < 2 * in_header


def test_gcc_clears_no_table_scan_by_a_string_instruction(tmp_path):
    assert "rep stos" not in disassembled(tmp_path, "Ed25519", "gcc")
