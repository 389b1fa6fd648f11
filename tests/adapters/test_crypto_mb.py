"""crypto_mb's adapter against a stand-in that needs no IFMA, and the library's own known fault."""

import subprocess
from pathlib import Path

import pytest

import fieldbench
from support import assert_all_ok, peers

pytestmark = pytest.mark.slow_build


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    peers.require("crypto-mb")
    (tmp_path / "include").symlink_to(Path(peers.installs("crypto-mb")[0].where, "include"))
    source = Path(__file__).with_name("crypto_mb_stand_in.c")
    subprocess.run(["cc", "-fPIC", "-c", source, "-o", tmp_path / "crypto_mb.o"], check=True)
    monkeypatch.setenv("FIELDBENCH_CRYPTO_MB", str(tmp_path))


@pytest.mark.usefixtures("stand_in")
@pytest.mark.parametrize("curve", ["P-256", "P-384", "P-521", "Curve25519"])
def test_it_is_checked_and_timed_with_no_scalar_left_out(curve):
    rows = fieldbench.run(
        curve=curve, op="pmul,pmul-base", impl="crypto-mb", effort=0.01, budget=0.05
    )
    assert_all_ok(rows.replace({"status": {"noisy": "ok"}}))
    assert list(rows.lanes) == [8, 8]
    assert not rows.note.str.contains("not for k").any()
    assert set(rows.constant_time) == {"yes" if curve == "Curve25519" else "no"}


def test_the_library_is_wrong_on_a_point_near_p(tmp_path):
    """If a later release passes, docs/libraries.md and test_conformance.py lose their exception."""
    k = "40000000000000000000000000000000537be77a8bde735960498c6973d74fb8"
    x = "3176ac7503279fa102fd86148663a167bf4329090784c0e457b92a1e1b3a4acf"
    known = tmp_path / "known.csv"
    known.write_text(f"curve,k,px,py,qx,qy\nCurve25519,{k},{2**255 - 23:x},,{x},\n")
    rows = peers.check("crypto-mb/x25519", op="pmul", vectors=known)
    if set(rows.reason) == {"needs a CPU with IFMA"}:
        pytest.skip("needs a CPU with IFMA")
    assert list(rows.status) == ["wrong"]
    assert x in rows.counterexamples.iloc[0]
