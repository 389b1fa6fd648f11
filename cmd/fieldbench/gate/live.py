"""`bench ci` builds a commit and the working tree apart, then checks and measures both."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fieldbench.catalog.config import Catalog
from fieldbench.catalog.names import look_up
from fieldbench.catalog.selection import with_suites
from fieldbench.errors import InputError
from fieldbench.gate import sides
from fieldbench.gate.change import (
    METRICS,
    Change,
    Comparison,
    Rules,
    Verdict,
    by_count,
    by_status,
    has_finding,
    passed,
    with_typed_fields,
)
from fieldbench.gate.leaks import new_leaks
from fieldbench.gate.proofs import lost_proofs
from fieldbench.gate.sequential import SequentialTest
from fieldbench.gate.tree_run import Held, TreeRun
from fieldbench.measure.paired import Pair, PairedSchedule
from fieldbench.measure.sample import Sampler
from fieldbench.options import Options
from fieldbench.runs.observer import Observer
from fieldbench.store.key import CellKey
from fieldbench.toolchain import host
from fieldbench.toolchain.git import Repository
from fieldbench.toolchain.trees import copies

TRAILER = "Bench-Accept"
_LONE_RESTARTS = 4


def compare_trees(ref: str, options: Options, rules: Rules, observer: Observer) -> Comparison:
    """Returns the comparison of `ref` with the working tree around the current folder."""
    look_up("metric", options.metric, {m: m for m in METRICS}, "Gate on time or instructions.")
    catalog = Catalog(options.config)
    options = with_suites(options, catalog)
    for platform in map(catalog.platform, options.platform):
        if platform.device:
            raise InputError(
                f"the platform {platform.name} is timed by the GPU's own clock, which cannot take "
                "paired samples. Save two runs, and use `bench compare`."
            )
    repository = Repository.around(Path.cwd())
    commit = repository.commit(ref)
    accepted = [p for line in repository.trailers(TRAILER, commit) for p in line.split()]
    rules = replace(rules, accept=(*rules.accept, *accepted))
    with copies(repository, commit) as (base_tree, head_tree):
        sides.require_subjects(options, base_tree, head_tree)
        edited = sides.changed_code(base_tree, head_tree) if options.with_ else []
        head = TreeRun("head", head_tree, options, observer, every_op=True)
        # The base's other operations matter only for telling whose fault a broken one is.
        broken = any(map(has_finding, (head.rows | head.unmeasured).values()))
        try:
            base = TreeRun("base", base_tree, options, observer, every_op=broken)
        except InputError as error:
            raise InputError(f"in the base ({ref}): {error}") from None
        for pattern in sorted(base.unmatched & head.unmatched):
            raise InputError(
                f"--impl {pattern} matches nothing that is judged here: the --with rows and, in "
                "fieldbench's own repository, fieldgen."
            )
        changes = _changes(base, head, options, rules, observer)
        changes += new_leaks(base, head, options, observer)
        lost, on_proofs = lost_proofs(base, head, observer) if options.prove else ([], "")
        changes += lost
    name = commit[:12] if commit.startswith(ref) else f"{ref} ({commit[:12]})"
    notes = [*_identical_note(changes, edited), *_absent_note(head, changes)]
    notes += [*_unmeasured_note(head), *filter(None, [on_proofs])]
    if any(change.unit == "ns" for change in changes):
        cpus = " and ".join(dict.fromkeys(row.cpu for row in head.rows.values())) or host.cpu_name()
        notes.append(f"Timed on {cpus}, busy or not: quote only the changes.")
    advice = "Choose cells that both trees offer, or raise --budget if they were too noisy."
    only_new = _adds_an_adapter(base, head) and all(c.verdict is Verdict.NEW for c in changes)
    changes = rules.applied(with_typed_fields(changes, [*head.rows.values(), *base.rows.values()]))
    return Comparison(name, "the working tree", rules, changes, notes, advice, only_new)


def _adds_an_adapter(base: TreeRun, head: TreeRun) -> bool:
    """Returns whether a chosen cell passed whose whole adapter the base lacks."""
    known = {adapter.given_as for adapter in base.adapters}
    return any(
        passed(row) and head.slots[key].job.impl.adapter.given_as not in known
        for key, row in head.rows.items()
    )


def _changes(
    base: TreeRun, head: TreeRun, options: Options, rules: Rules, observer: Observer
) -> list[Change]:
    keys = list(head.rows | base.rows)
    compared: dict[CellKey, Change] = {}
    pairs: dict[CellKey, Pair] = {}
    for key in keys:
        old, new = base.rows.get(key), head.rows.get(key)
        if not (old and new and passed(old) and passed(new)):
            continue
        if base.identity(key) and base.identity(key) == head.identity(key):
            compared[key] = Change(key.name, Verdict.IDENTICAL)
        elif old.instructions is not None and new.instructions is not None:
            compared[key] = by_count(key, old.instructions, new.instructions, rules)
        else:
            pairs[key] = Pair(base.held[key].cell, head.held[key].cell)
    timed = _timed(pairs, head, options, rules, observer)
    compared |= {key: timed[pair] for key, pair in pairs.items() if pair in timed}

    for key, held in head.held.items():
        if key not in compared:
            _time_alone(held, options)
            if held.cell.problem and key in base.held:
                _time_alone(base.held[key], options)
    base.note_late_failures()
    head.note_late_failures()

    changes = [compared.get(k) or by_status(k, base.rows.get(k), head.rows.get(k)) for k in keys]
    for key, row in head.unmeasured.items():
        if has_finding(row):
            changes.append(by_status(key, base.unmeasured.get(key), row))
    return [change for change in changes if change]


def _time_alone(held: Held, options: Options) -> None:
    """Runs the timed loop of a cell that has no sound partner, to see whether it goes wrong."""
    pair = Pair(held.cell, held.cell)
    schedule = PairedSchedule([pair], held.sampler, host.placement(options.cpu))
    for _ in range(_LONE_RESTARTS):
        if not pair.failed:
            schedule.restart([pair])


def _timed(
    pairs: dict[CellKey, Pair], head: TreeRun, options: Options, rules: Rules, observer: Observer
) -> dict[Pair, Change]:
    """Returns the change of each pair that did not fail.

    The subjects take turns, so that a busy spell costs each cell few of its restarts.
    """
    by_sampler: dict[Sampler, list[Pair]] = {}
    for key, pair in pairs.items():
        by_sampler.setdefault(head.held[key].sampler, []).append(pair)
    cores = host.placement(options.cpu)
    schedules = [PairedSchedule(own, sampler, cores) for sampler, own in by_sampler.items()]

    def restart(wanted: Sequence[Pair], done: float) -> None:
        observer.progress(f"timing {len(wanted)} cells", done)
        for schedule in schedules:
            schedule.restart([pair for pair in schedule.pairs if pair in wanted])

    names = {pair: key.name for key, pair in pairs.items()}
    return SequentialTest(names, rules, restart, options.budget).changes()


def _identical_note(changes: list[Change], edited: list[str]) -> list[str]:
    same = sum(change.verdict is Verdict.IDENTICAL for change in changes)
    if not same:
        return []
    if same < len(changes) or not edited:
        return ["Where both trees give identical binaries, there is nothing to measure."]
    files = ", ".join(edited[:3]) + (f" and {len(edited) - 3} more" if edited[3:] else "")
    return [
        f"All binaries are identical, although {files} changed. If that code should be in them, "
        "the adapter is using an installed or prebuilt library."
    ]


def _unmeasured_note(head: TreeRun) -> list[str]:
    keys = [key for key, row in head.unmeasured.items() if passed(row)]
    if not keys:
        return []
    ops = ", ".join(dict.fromkeys(key.op for key in keys))
    return [f"Cells that passed the check and were not measured: {len(keys)} ({ops})."]


def _absent_note(head: TreeRun, changes: list[Change]) -> list[str]:
    listed = {change.cell for change in changes}
    absent = [(key, row) for key, row in head.rows.items() if key.name not in listed]
    if not absent:
        return []
    key, row = absent[0]
    others = f" or {len(absent) - 1} more" * (len(absent) > 1)
    return [f"Neither tree offers {key.name} ({row.reason}){others}."]
