import subprocess
import sys

from support import ROOT


def test_every_mutant_of_a_two_word_field_is_made_and_caught():
    command = [sys.executable, ROOT / "scripts" / "mutate.py", "2^127-735"]
    heading, row, *survivors = subprocess.check_output(command, text=True).strip().splitlines()
    counts = dict(zip(heading.split(), map(int, row.split()[1:]), strict=True))
    assert min(counts["carry"], counts["fold"], counts["correction"]) > 0
    assert (counts["survived"], survivors) == (0, [])
