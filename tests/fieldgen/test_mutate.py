import runpy
import subprocess
import sys

import pytest

from fieldgen_support.prime import HAS_ASSEMBLY, HOST
from support import ROOT


def test_every_mutant_of_a_two_word_field_is_made_and_caught():
    command = [sys.executable, ROOT / "scripts" / "mutate.py", "2^127-735"]
    heading, row, *survivors = subprocess.check_output(command, text=True).strip().splitlines()
    counts = dict(zip(heading.split(), map(int, row.split()[1:]), strict=True))
    assert min(counts["carry"], counts["fold"], counts["correction"]) > 0
    assert (counts["survived"], survivors) == (0, [])


@pytest.mark.sweep
@pytest.mark.skipif(not HAS_ASSEMBLY or HOST.arch != "x86_64", reason="only x86-64 fuses formulas")
def test_faults_in_fused_formulas_are_made_and_caught():
    examine = runpy.run_path(str(ROOT / "scripts" / "mutate.py"))["examine"]
    counts, survivors = examine("curve=secp112r1:jacobian+wnaf+fused", most=2)
    assert (counts["carry"] + counts["correction"], survivors) == (6, [])
