"""bench gen"""

import re
import subprocess
import sys

import pytest

from fieldgen_support.prime import compile_c
from support import ROOT, bench


def test_the_manuals_example_runs(tmp_path):
    page = (ROOT / "docs" / "generated-code.md").read_text()
    assert bench("gen", "--field", "p256", "--out", "p256.h", cwd=tmp_path).stdout == ""
    program = compile_c(tmp_path, re.search(r"```c\n(.*?)```", page, re.DOTALL)[1])
    assert subprocess.check_output([program]) == b"7\n"


def test_a_portable_header_under_a_prefix():
    done = bench("gen", "--field", "2^127-735", "--target", "portable32", "--prefix", "my_")
    opening = done.stdout.split("*/")[0]
    assert f"{2**127 - 735:#x}" in opening and "portable C, 32-bit words" in opening
    assert "void my_mul(" in done.stdout
    assert "__int128" not in done.stdout and "mulx" not in done.stdout


def test_explain_counts_the_word_products():
    done = bench("gen", "--field", "p256", "--impl", "fieldgen/comba+w32", "--explain")
    assert re.search(r"^p256_imul +64 ", done.stdout, re.MULTILINE)
    assert re.search(r"^p256_isqr +36 ", done.stdout, re.MULTILINE)


def test_a_curves_header_has_its_field():
    header = bench("gen", "--curve", "P-192").stdout
    assert "p192_point" in header and "void p192_mul(" in header


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "one field or one curve"),
        ("--field p256 --curve P-256", "one field or one curve"),
        ("--field p256 --impl comb+", "Did you mean comba"),
        ("--field p256 --impl gmp/mpz", "only fieldgen"),
        ("--field p25519 --impl nist", "cannot serve p25519"),
        ("--field p256 --impl asm --target portable64", "no assembly target"),
        ("--field p256 --prefix 1;x", "cannot start a C name"),
        ("--field p256 --target vax", "unknown target"),
        ("--field p256 --tune --target portable64", "no platform that runs on it"),
        ("--field p256 --tune --impl comb+", "Did you mean comba"),
        ("--field p256 --out absent/p256.h", "no folder"),
    ],
)
def test_bad_input(arguments, message, tmp_path):
    done = bench("gen", *arguments.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_a_question_imports_no_other_family_or_printer():
    """The generator starts afresh for each question, so each import is paid every time."""
    script = """
import sys, fieldgen
from fieldgen.spec import *
field = ExtensionField("f", 2**31 - 1, 6, 7)
fieldgen.source(Request(field, None, Machine("x86_64", 64)), "tuned")
print(*sys.modules)"""
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "fieldgen.targets.portable" in imported
    others = {"prime", "binary", "groups", "gpu", "cuda", "ptx", "aarch64", "x86_64", "mips32"}
    assert not others & {name.split(".")[-1] for name in imported if name.startswith("fieldgen")}
