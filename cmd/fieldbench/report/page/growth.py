"""Plots each library's fastest route against field size, by operation and kind of field."""

import re
from collections import Counter
from collections.abc import Sequence

from fieldbench.report import charts, names, plotting
from fieldbench.report.quantities import TIME, fastest, interval
from fieldbench.store.row import Row

_OPS = ("mul", "sqr", "inv", "pmul")
_FEWEST_SIZES = 2


def plots(rows: Sequence[Row]) -> list[str]:
    """Returns the plots as SVG, for the platform that has the most times."""
    timed = [row for row in rows if TIME.of(row) and row.op in _OPS and _size(row)]
    timed = [row for row in timed if not names.is_batch(row)]
    timed = max(names.grouped(timed, lambda row: row.platform).values(), key=len, default=[])
    row_counts = Counter(row.library for row in timed)  # The most rows get the clearest colour.
    libraries = sorted(row_counts, key=lambda name: (-row_counts[name], name))
    chosen = _one_mode(timed)
    groups = names.grouped(chosen, lambda row: (row.platform, _kind(row), row.op, row.mode))
    drawn = []
    for key in sorted(groups, key=lambda key: (key[1], _OPS.index(key[2]))):
        platform, kind, op, mode = key
        series = _series(groups[key])
        if max(len({p.x for p in points}) for points in series.values()) < _FEWEST_SIZES:
            continue
        with plotting.figure(6, 3.6) as figure:
            axes = figure.subplots()
            charts.lines(axes, series, libraries)
            axes.set(xlabel="bits", ylabel="ns")
            axes.set_title(f"{op} {mode}, {kind}, {platform}", loc="left")
            charts.explain(figure, axes, series, groups[key][0].machine)
            drawn.append(plotting.svg(figure))
    return drawn


def _one_mode(rows: Sequence[Row]) -> list[Row]:
    """Returns each operation's throughput rows, or its latency rows if it has no others."""
    with_throughput = {row.op for row in rows if row.mode == "throughput"}
    return [row for row in rows if row.mode == "throughput" or row.op not in with_throughput]


def _kind(row: Row) -> str:
    """Returns the name of the plot that the row belongs in.

    Curves of one size differ too much to share a line, unless their names are of one series.
    """
    if row.curve:
        return f"curves {re.sub(r'[0-9]{3}', 'N', row.curve, count=1)}"
    if row.modulus.startswith("0x"):
        return "random primes" if row.field.startswith("random-") else "named primes"
    return "binary fields"


def _size(row: Row) -> int:
    """Returns the bits of the row's prime or binary field, or 0 for any other field."""
    if re.fullmatch("0x[0-9a-fA-F]+", row.modulus):
        return int(row.modulus, 16).bit_length()
    degree = re.match(r"x\^([0-9]{1,6})\b", row.modulus)
    return int(degree[1]) if degree else 0


def _series(rows: Sequence[Row]) -> dict[str, list[charts.Point]]:
    series: dict[str, list[charts.Point]] = {}
    by_cell = names.grouped(rows, lambda row: (row.library, row.field, row.curve))
    for (library, _, _), own in sorted(by_cell.items()):
        if best := fastest(own, TIME):
            point = charts.Point(_size(best), interval(best, TIME), best.status == "noisy")
            series.setdefault(library, []).append(point)
    return series
