"""Measures our code beside every library found, into results/speed-run.csv.

Usage: speed_run.py [NAME...]. With names, only those fields and curves are measured again. Run it
on an idle machine. A field or curve that has a noisy row is measured again as a whole, so that each
ratio comes from one interleaved run.
"""

import sys

import fieldbench
from fieldbench import paths, store
from fieldbench.catalog.config import Catalog
from fieldbench.store import Row
from fieldbench.toolchain.implementations import load_adapters

SAVED = paths.ROOT / "results" / "speed-run.csv"
TRIES = 3
EFFORT = 0.1


def rivals() -> list[str]:
    """Returns patterns for our tuned code, in lanes too, and for every route of every peer."""
    peers = [
        f"{adapter.library}/*"
        for adapter in load_adapters(())
        if any(recipe.default and not recipe.is_cuda for recipe in adapter.variants.values())
        and not adapter.generator
    ]
    return ["fieldgen", "fieldgen/tuned-[lv]*", *peers]


def noise(rows: list[Row]) -> int:
    return sum(row.status == "noisy" for row in rows)


def measured(field: str | None = None, curve: str | None = None) -> list[Row]:
    """Returns the rows of the first run without noise, or else of the one with the least."""
    runs: list[list[Row]] = []
    while len(runs) < TRIES and all(map(noise, runs)):
        runs.append(store.to_rows(fieldbench.run(field, curve=curve, impl=rivals(), effort=EFFORT)))
    return [row for row in min(runs, key=noise) if row.status != "unsupported"]


def main(wanted: list[str]) -> int:
    suite = Catalog().suites.get("speed").value
    names = list(dict.fromkeys([*suite.fields, *suite.curves]))
    if unknown := sorted(set(wanted) - set(names)):
        print(f"not in the suite speed: {', '.join(unknown)}", file=sys.stderr)
        return 2
    rows = store.to_rows(store.load(SAVED)) if wanted and SAVED.exists() else []
    for name in wanted or names:
        fresh = measured(field=name) if name in suite.fields else measured(curve=name)
        if name in suite.fields and name in suite.curves:
            fresh += measured(curve=name)
        rows = [row for row in rows if (row.curve or row.field) != name] + fresh
        rows.sort(key=lambda row: (bool(row.curve), names.index(row.curve or row.field)))
        fieldbench.save(store.to_frame(rows), SAVED)
        print(f"{name}: {len(fresh)} rows, {noise(fresh)} noisy", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
