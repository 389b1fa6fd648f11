"""The script that removes single carries reports what the whole check would find."""

import re
import subprocess
import sys

import pytest

import fieldbench
from support import ROOT

SCRIPT = ROOT / "scripts" / "mutate_carries.py"


def mutated(*arguments):
    """Returns the report, and the counts of its one target."""
    report = subprocess.check_output([sys.executable, SCRIPT, *arguments], text=True)
    heading, _, row = re.findall(r"(?m)^\|(.*)\|$", report)
    cells = zip(heading.split("|")[1:], row.split("|")[1:], strict=True)
    return report, {name.strip(): int(count.replace(",", "")) for name, count in cells}


def test_the_script_agrees_with_the_check_behind_pmul(monkeypatch):
    """Carries 0 and 26 are add_pass word 0, which nearly any case sets, and encode_pass word 2."""
    report, counts = mutated("unsaturated-pmul", "--effort=0.02")
    assert counts["Carries"] == 38 == counts["Dead"] + counts["Caught"] + counts["Survived"]
    assert counts["Caught"] >= 30
    assert "`add_pass`" not in report
    survives = "- `encode_pass`: word 2" in report
    for lost, status in ((0, "wrong"), (26, "ok" if survives else "wrong")):
        monkeypatch.setenv("LOST", str(lost))
        # A cached pass belongs to a binary, so each mutant needs one of its own.
        flags = f"-DPMUL_ALONE -Wl,--defsym=mutant={lost}"
        given = {"with_": ROOT / "tests/mutation/unsaturated.c", "impl": "user", "cflags": flags}
        frame = fieldbench.check(curve="Curve25519", effort=0.02, **given)
        assert list(frame.status) == [status]


@pytest.mark.sweep
@pytest.mark.parametrize("target", ["montgomery", "unsaturated"])
def test_no_carry_of_a_field_can_be_lost_unseen(target):
    report, counts = mutated(target)
    assert counts["Caught"] > 0
    assert counts["Survived"] == 0, report
