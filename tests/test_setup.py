"""scripts/setup.sh, with stand-ins for Debian's tools."""

import os
import shutil
import subprocess

from support import ROOT

STAND_INS = {
    "id": "echo 0",
    "cksum": "echo current",
    "dpkg-query": 'case "$*" in *present) echo install ok installed; esac',
    "apt-get": 'case "$*" in update*) ;; *absent*) exit 100 ;; *) echo "$*" >>installed; esac',
}


def test_a_package_that_the_release_lacks_does_not_cost_the_others(tmp_path):
    (scripts := tmp_path / "scripts").mkdir()
    shutil.copy(ROOT / "scripts" / "setup.sh", scripts)
    (scripts / "debian-packages.txt").write_text("run: first absent present\nmore: last\nno: never")
    for name, body in STAND_INS.items():
        (scripts / name).write_text(f"#!/bin/sh\n{body}\n")
        (scripts / name).chmod(0o755)
    (tmp_path / ".venv").mkdir()
    (tmp_path / ".venv" / "stamp").write_text("current")  # Python's packages are up to date.
    env = {"PATH": f"{scripts}:{os.environ['PATH']}"}
    done = subprocess.run(
        [scripts / "setup.sh", "more"], env=env, capture_output=True, text=True, check=True
    )
    installed = (tmp_path / "installed").read_text().splitlines()
    assert [line.split()[-1] for line in installed] == ["first", "last"]
    assert "could not install absent;" in done.stderr
