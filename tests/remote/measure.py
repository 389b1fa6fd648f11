"""Sets runs over ssh to this machine beside local ones. It is no test, and asserts no speed.

    scripts/isolated.sh .venv/bin/python tests/remote/measure.py [OPTIONS OF bench run]

Each way is run once with no verdict cached, and then the ways take turns.
"""

import os
import shutil
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1]))
from support import bench, csv_rows, servers

USUAL = ["--field", "p256", "--op", "mul,inv", "--impl", "fieldgen/tuned,gmp"]
WAYS = {"native": "local", "board": "ssh", "far": "ssh, 20 ms"}
TURNS = 5
FOLDER = Path(os.environ["ISOLATED"])


def run(platform):
    """Returns the seconds that a run takes, and its rows."""
    options = ["--config", FOLDER / "ways.toml", "--platform", platform, "--format", "csv"]
    started = time.monotonic()
    done = bench(*(sys.argv[1:] or USUAL), *options)
    assert done.returncode == 0, done.stderr
    return time.monotonic() - started, [row for row in csv_rows(done.stdout) if row["ns"]]


def excess(cells, way, column):
    """Returns how far each cell's median lies from the local one, as a median and at worst."""
    ratios = [
        median(float(row[column]) for row in runs[way])
        / median(float(row[column]) for row in runs["native"])
        - 1
        for runs in cells.values()
    ]
    return f"{median(ratios):+.1%}, at worst {max(ratios, key=abs):+.1%}"


def main():
    (FOLDER / "ways.toml").write_text(
        "".join(f'[platforms.{w}]\nhost = "{w}"\n' for w in ("board", "far"))
    )
    run("native,board")  # This builds and copies everything.
    first, later, cells = {}, defaultdict(list), defaultdict(lambda: defaultdict(list))
    for way in WAYS:
        shutil.rmtree(FOLDER / "cache" / "verdicts")
        first[way] = run(way)[0]
    for way in [*WAYS] * TURNS:
        seconds, rows = run(way)
        later[way].append(seconds)
        for row in rows:
            cells[row["curve"] or row["field"], row["op"], row["mode"], row["impl"]][way].append(
                row
            )
    print(f"{len(cells)} cells, medians of {TURNS} runs")
    for way, name in WAYS.items():
        noisy = sum(row["status"] == "noisy" for runs in cells.values() for row in runs[way])
        print(f"{name}: {first[way]:.1f} s with the check, {median(later[way]):.1f} s without")
        print(f"  {noisy} of {TURNS * len(cells)} rows noisy")
        for column in ("cycles", "ns") if way != "native" else ():
            print(f"  {column} against local: {excess(cells, way, column)}")


if __name__ == "__main__":
    with servers.sshd(FOLDER) as environment:
        os.environ.update(environment, FIELDBENCH_CACHE=str(FOLDER / "cache"))
        main()
