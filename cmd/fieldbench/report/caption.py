"""Writes a table's caption, which says what the figures mean and where they were made."""

from collections.abc import Mapping, Sequence
from statistics import median

from fieldbench.report import names
from fieldbench.report.quantities import (
    CYCLES,
    INSTRUCTIONS,
    MODEL_CYCLES,
    OPERATIONS,
    TIME,
    has_figure,
    quantities,
)
from fieldbench.store.row import PASSED, Row

_MODES = {
    "latency": "Latency: each operation waits for the one before.",
    "throughput": "Throughput: independent operations.",
}
_QUANTITIES = {
    MODEL_CYCLES: "Model cycles come from a simulator, not from hardware.",
    INSTRUCTIONS: "Instructions are counted, not timed.",
    OPERATIONS[0]: "M, S and I count field multiplications, squarings and inversions.",
}
_ON_A_GPU = (
    "A GPU's throughput is the whole device's time for each value, with the data resident, and its "
    "latency is one thread's; a CPU's figures are one core's."
)
_CYCLE_SOURCES = {
    "counter": "cycles from the hardware counter",
    "estimate": "cycles estimated from a chain of dependent additions",
}


def caption(places: Mapping[str, Sequence[Row]], legend: Sequence[str]) -> list[str]:
    """Returns a paragraph on how to read the tables, then one on each machine and platform."""
    rows = [row for own in places.values() for row in own]
    paragraphs = [" ".join([*_meanings(rows), *legend])]
    for place, own in places.items():
        setting = _setting(own)
        paragraphs.append(f"{place}: {setting}" if len(places) > 1 and setting else setting)
    return [paragraph for paragraph in paragraphs if paragraph]


def _meanings(rows: Sequence[Row]) -> list[str]:
    figured = [row for row in rows if has_figure(row)]
    sentences = [_MODES[mode] for mode in names.modes(figured) if mode in _MODES]
    if any((row.lanes or 1) > 1 and row.mode == "throughput" for row in figured):
        sentences.append("SIMD throughput is per lane.")
    if any(row.on_gpu for row in figured):
        sentences.append(_ON_A_GPU)
    return sentences + [_QUANTITIES[each] for each in quantities(figured) if each in _QUANTITIES]


def _setting(rows: Sequence[Row]) -> str:
    passed = [row for row in rows if row.status in PASSED]
    versions = (f"{row.library} {row.library_version}" for row in passed if row.library_version)
    parts = [
        _processor(rows),
        names.listed(f"driver {row.driver}" for row in rows if row.driver),
        *_cycles(passed),
        names.listed((row.compiler for row in rows), 6),
        ", ".join(names.distinct(versions)),
    ]
    text = "; ".join(filter(None, parts))
    return text and text + "."


def _processor(rows: Sequence[Row]) -> str:
    cpu = names.listed(row.cpu for row in rows)
    if core := names.listed(row.core_type for row in rows if row.core_type != "uniform"):
        cpu += f" ({core} core)"
    clocks = [cycles / ns for row in rows if (cycles := CYCLES.of(row)) and (ns := TIME.of(row))]
    return f"{cpu} at {median(clocks):.2f} GHz" if cpu and clocks else cpu


def _cycles(rows: Sequence[Row]) -> list[str]:
    sources = names.distinct(row.cycles_source for row in rows if CYCLES.of(row))
    return [
        _CYCLE_SOURCES.get(source, f"cycles from: {source or 'an unstated source'}")
        for source in sources
    ]
