"""`bench compare` judges two saved runs, which were neither paired nor can be measured again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from fieldbench import stats, store
from fieldbench.catalog.names import look_up
from fieldbench.errors import InputError
from fieldbench.files import PathLike
from fieldbench.gate.change import (
    METRICS,
    Change,
    Comparison,
    Rules,
    Verdict,
    by_count,
    by_status,
    confidence,
    has_finding,
    passed,
    why,
    with_typed_fields,
)
from fieldbench.store.key import CellKey
from fieldbench.store.row import FINDINGS, Row

_SETTINGS = {"compiler": "compiler", "flags": "flags", "cpu": "CPU", "driver": "driver"}
Keyed = dict[tuple[str, CellKey], Row]


def compare_files(old: PathLike, new: PathLike, metric: str, rules: Rules) -> Comparison:
    counting = (
        look_up("metric", metric, {m: m for m in METRICS}, "Compare time or instructions.")
        == "instructions"
    )
    runs = [store.to_rows(store.load(path)) for path in (old, new)]
    several = any(len({row.machine for row in rows}) > 1 for rows in runs)
    base, head = _keyed(old, runs[0], several), _keyed(new, runs[1], several)
    if not base.keys() & head.keys() and not any(row.status in FINDINGS for row in head.values()):
        raise InputError(
            f"{old} and {new} have no cell in common. Measure both with the same options."
        )
    both = [(base[k], head[k]) for k in base if passed(base[k]) and passed(head.get(k))]
    level, changes = confidence(len(both)), []
    for machine, key in head | base:
        before, after = base.get((machine, key)), head.get((machine, key))
        if change := judge(key, before, after, rules, level, counting):
            changes.append(replace(change, cell=f"{machine}/{change.cell}") if several else change)
    advice = _advice(both, counting)
    notes = [*_differences(both), *filter(None, [advice])]
    advice = advice or "Measure again, with a higher --budget if the runs were noisy."
    changes = rules.applied(with_typed_fields(changes, runs[1] + runs[0]))
    return Comparison(str(old), str(new), rules, changes, notes, advice)


def _keyed(path: PathLike, rows: Sequence[Row], by_machine: bool) -> Keyed:
    keys = [(row.machine if by_machine else "", CellKey.of(row)) for row in rows]
    for (_, key), times in Counter(keys).items():
        if times > 1:
            raise InputError(f"{path} holds {key.name} {times} times. Give one run in each file.")
    return dict(zip(keys, rows, strict=True))


def judge(
    key: CellKey, base: Row | None, head: Row | None, rules: Rules, level: float, counting: bool
) -> Change | None:
    """Returns a cell's change. One that has no times, as under an emulator, goes by its counts."""
    if head and has_finding(head) and base is None:  # The old run may just have left it out.
        return Change(key.name, Verdict.BROKEN, f"not in the base; {why(head)}")
    if not (base and head and passed(base) and passed(head)):
        return by_status(key, base, head)
    if counting or (base.ns is None and head.ns is None):
        if base.instructions is None or head.instructions is None:
            return _incomparable(key, "no instruction count" if counting else "no figure")
        if base.seed != head.seed and not base.constant_time == head.constant_time == "yes":
            return _incomparable(key, "the seeds differ, and the count may depend on operands")
        return by_count(key, base.instructions, head.instructions, rules)
    if not (base.ns and head.ns):
        return _incomparable(key, "no time")
    if _processor(base) != _processor(head):
        return _incomparable(key, "another CPU")
    if base.timer != head.timer:
        return _incomparable(key, "another timer")
    return _by_time(key, base, head, rules, level)


def _incomparable(key: CellKey, reason: str) -> Change:
    return Change(key.name, Verdict.INCOMPARABLE, reason)


def _processor(row: Row) -> str:
    kind = "" if row.core_type in ("", "uniform") else f" ({row.core_type} core)"
    return (row.cpu or row.machine) + kind


def _by_time(key: CellKey, base: Row, head: Row, rules: Rules, level: float) -> Change:
    """Returns the change in cycles if both rows have them, since the clock rate drifts."""
    in_cycles = bool(base.cycles and head.cycles) and base.cycles_source == head.cycles_source
    before, after = _samples(base, in_cycles), _samples(head, in_cycles)
    ratio = stats.ratio(after, before, level)
    verdict, remark = rules.verdict(ratio), ""
    if noisy := [name for name, row in (("base", base), ("head", head)) if row.status == "noisy"]:
        verdict, remark = Verdict.NOISY, f"noisy in the {' and the '.join(noisy)}"
    unit = "cycles" if in_cycles else "ns"
    return Change(key.name, verdict, remark, unit, median(before), median(after), ratio)


def _samples(row: Row, in_cycles: bool) -> list[float]:
    assert row.ns
    scale = row.cycles / row.ns if in_cycles and row.cycles else 1
    return [ns * scale for ns in [ns for ns in row.samples if ns > 0] or [row.ns]]


def _differences(both: Sequence[tuple[Row, Row]]) -> list[str]:
    notes = []
    for column, label in _SETTINGS.items():
        values = ((getattr(base, column), getattr(head, column)) for base, head in both)
        if found := next((pair for pair in values if pair[0] != pair[1]), None):
            notes.append(f"The {label} changed from {found[0] or 'none'} to {found[1] or 'none'}.")
    return notes


def _advice(both: Sequence[tuple[Row, Row]], counting: bool) -> str:
    counted = any(None not in (base.instructions, head.instructions) for base, head in both)
    how = "add --metric instructions" if counted else "save both runs with --metric instructions"
    if counting:
        return "" if counted else f"To compare counts, {how}."
    if any(base.ns and head.ns and _processor(base) != _processor(head) for base, head in both):
        return (
            "Times from different CPUs are not judged. Correctness is, and instruction counts can "
            f"be: {how}. `bench ci` times both sides on one machine."
        )
    return ""
