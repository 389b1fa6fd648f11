"""Writes a table's caption, which says what the figures mean and where they were made."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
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

Places = Mapping[str, Sequence[Row]]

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


def caption(places: Places, legend: Sequence[str]) -> list[str]:
    """Returns a paragraph on how to read the tables, then one on each machine.

    A GPU or an emulated CPU counts as a machine of its own.
    """
    rows = [row for own in places.values() for row in own]
    paragraphs = [" ".join([*_meanings(rows), *legend])]
    machines: dict[tuple[str, str], dict[str, list[Row]]] = {}
    for place, own in places.items():
        for row in own:
            machines.setdefault((row.machine, row.cpu), {}).setdefault(place, []).append(row)
    for its_places in machines.values():
        setting = _setting(its_places)
        name = ", ".join(names.distinct(w for place in its_places for w in place.split(", ")))
        paragraphs.append(f"{name}: {setting}" if len(machines) > 1 and setting else setting)
    return [paragraph for paragraph in paragraphs if paragraph]


def _meanings(rows: Sequence[Row]) -> list[str]:
    figured = [row for row in rows if has_figure(row)]
    sentences = [_MODES[mode] for mode in names.modes(figured) if mode in _MODES]
    if any((row.lanes or 1) > 1 and row.mode == "throughput" for row in figured):
        sentences.append("SIMD throughput is per lane.")
    if any(row.on_gpu for row in figured):
        sentences.append(_ON_A_GPU)
    return sentences + [_QUANTITIES[each] for each in quantities(figured) if each in _QUANTITIES]


def _setting(places: Places) -> str:
    rows = [row for own in places.values() for row in own]
    passed = [row for row in rows if row.status in PASSED]
    versioned = names.distinct(row.library for row in passed if row.library_version)

    def version(library: str, row: Row) -> str:
        has_one = row.library == library and row.library_version and row.status in PASSED
        return f"{library} {row.library_version}" if has_one else ""

    parts = [
        _processor(rows),
        names.listed(f"driver {row.driver}" for row in rows if row.driver),
        *_cycles(passed),
        names.listed(_placed(places, lambda row: row.compiler), 6),
        ", ".join(text for name in versioned for text in _placed(places, partial(version, name))),
    ]
    text = "; ".join(filter(None, parts))
    return text and text + "."


def _placed(places: Places, describe: Callable[[Row], str]) -> list[str]:
    """Returns each description, and where it holds if the places differ in that."""
    where: dict[str, list[str]] = {}
    for place, own in places.items():
        for text in filter(None, names.distinct(map(describe, own))):
            where.setdefault(text, []).append(place)
    if len(set(map(tuple, where.values()))) < 2:
        return list(where)
    return [f"{text} ({', '.join(own)})" for text, own in where.items()]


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
