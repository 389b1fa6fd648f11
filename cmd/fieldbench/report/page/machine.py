"""Gathers what the rows say of the machine and the software that made them."""

from collections import Counter
from collections.abc import Sequence
from statistics import median

from fieldbench.report import names
from fieldbench.report.quantities import CYCLES, TIME
from fieldbench.store.row import PASSED, Row

_MOST = 40


def facts(rows: Sequence[Row]) -> list[tuple[str, str]]:
    passed = [row for row in rows if row.status in PASSED]
    clocks = [cycles / ns for row in rows if (cycles := CYCLES.of(row)) and (ns := TIME.of(row))]
    statuses = Counter(row.status for row in rows).most_common()
    dates = sorted({row.date for row in rows} - {""})
    found = [
        ("CPU", "; ".join(names.distinct(row.cpu for row in rows if not row.on_gpu))),
        ("GPU", names.listed(f"{row.cpu}, driver {row.driver}" for row in rows if row.on_gpu)),
        ("Core", names.listed(row.core_type for row in rows if row.core_type != "uniform")),
        ("Clock", f"{median(clocks):.2f} GHz" if clocks else ""),
        ("Cycles from", names.listed(row.cycles_source for row in passed)),
        ("Rows", ", ".join(f"{count:,} {status}" for status, count in statuses)),
        ("Date", " to ".join(names.distinct(dates[:1] + dates[-1:]))),
        ("Commit", names.listed(row.commit for row in rows)),
        ("Seed", names.listed(str(row.seed) for row in rows if row.seed is not None)),
    ]
    for platform, own in names.grouped(passed, lambda row: row.platform).items():
        found.append((f"Platform {platform}", names.listed((row.compiler for row in own), _MOST)))
    for library, own in sorted(names.grouped(passed, lambda row: row.library).items()):
        versions = names.listed((row.library_version for row in own), _MOST)
        found.append((library, versions or "no version given"))
    return [(name, text) for name, text in found if text]
