"""`bench ci`: a commit and the working tree, built apart, checked, and measured in one run."""

from collections.abc import Callable, Sequence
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
    passed,
)
from fieldbench.gate.trial import Trial
from fieldbench.measure.entry import Entry
from fieldbench.measure.paired import Pair, PairedSchedule
from fieldbench.measure.run import Observer, Run, Slot
from fieldbench.measure.sample import Cell, Sampler
from fieldbench.options import Options
from fieldbench.store.key import CellKey
from fieldbench.store.row import Row
from fieldbench.toolchain import host
from fieldbench.toolchain.git import Repository
from fieldbench.toolchain.implementations import UnknownImplementationError
from fieldbench.toolchain.trees import Tree, copies

TRAILER = "Bench-Accept"


class _HeldRun(Run):
    """Builds, checks and counts as usual, but keeps the cells that it would time."""

    held: dict[CellKey, tuple[Slot, Cell, Sampler]]

    def _time(
        self, cells: dict[Slot, Cell], sampler: Sampler, advance: Callable[[float], None]
    ) -> dict[Slot, Row]:
        for slot, cell in cells.items():
            self.held[CellKey.of(self._maker.row(*slot, None))] = slot, cell, sampler
        return {}

    def late_failures(self) -> dict[CellKey, Row]:
        """The rows of the cells that went wrong while they were timed. Reports them too."""
        failed = {key: held for key, held in self.held.items() if held[1].problem}
        self._report({slot: cell.problem for slot, cell, _ in failed.values()})
        return {
            key: self._maker.row(*slot, cell.problem) for key, (slot, cell, _) in failed.items()
        }


class _Labelled(Observer):
    def __init__(self, name: str, inner: Observer) -> None:
        self._name, self._inner = name, inner

    def progress(self, activity: str, done: float) -> None:
        self._inner.progress(f"{self._name}, {activity}", done)

    def finding(self, text: str) -> None:
        self._inner.finding(text if self._name == "head" else f"in the base, {text}")


class _Side:
    """One tree. A pattern of --impl need not match in both."""

    def __init__(self, name: str, tree: Tree, options: Options, observer: Observer) -> None:
        self.unmatched: dict[str, InputError] = {}
        self.rows: dict[CellKey, Row] = {}
        self.run: _HeldRun | None = None
        adapters, patterns = sides.adapters_of(tree, options), options.impl
        while self.run is None and (patterns or not options.impl):
            own = replace(sides.options_of(tree, options), impl=patterns)
            try:
                self.run = _HeldRun(own, False, _Labelled(name, observer), adapters)
            except UnknownImplementationError as error:
                self.unmatched[error.pattern] = error
                patterns = tuple(pattern for pattern in patterns if pattern != error.pattern)
        self.held: dict[CellKey, tuple[Slot, Cell, Sampler]] = {}
        if self.run:
            self.run.held = self.held
            self.rows = {CellKey.of(row): row for rows in self.run.rows() for row in rows}

    def identity(self, key: CellKey) -> str:
        """Of the worker and the libraries that it loads; empty if that cannot be known."""
        entries = (entry for group in (self.run.groups if self.run else ()) for entry in group)
        entry = next(entry for entry in entries if _serves(entry, key))
        return entry.entrant.identity if entry.entrant else ""


def _serves(entry: Entry, key: CellKey) -> bool:
    subject, platform = entry.task.subject, entry.builder.toolchain.platform
    own = (platform.name, subject.field.name, subject.curve.name if subject.curve else "")
    return (*own, entry.impl.name) == (key.platform, key.field, key.curve, key.impl)


def compare_trees(ref: str, options: Options, rules: Rules, observer: Observer) -> Comparison:
    """`ref` against the working tree around the current folder."""
    look_up("metric", options.metric, {m: m for m in METRICS}, "Gate on time or instructions.")
    options = with_suites(options, Catalog(options.config))
    repository = Repository.around(Path.cwd())
    commit = repository.commit(ref)
    accepted = [p for line in repository.trailers(TRAILER, commit) for p in line.split()]
    rules = replace(rules, accept=(*rules.accept, *accepted))
    with copies(repository, commit) as (base_tree, head_tree):
        sides.require_subjects(options, base_tree, head_tree)
        edited = sides.changed_code(base_tree, head_tree) if options.with_ else []
        head = _Side("head", head_tree, options, observer)
        try:
            base = _Side("base", base_tree, options, observer)
        except InputError as error:
            raise InputError(f"in the base ({ref}): {error}") from None
        for pattern in base.unmatched.keys() & head.unmatched.keys():
            raise InputError(
                f"--impl {pattern} matches nothing that is judged here: the --with rows and, in "
                "fieldbench's own repository, fieldgen."
            )
        changes = _changes(base, head, options, rules, observer)
    name = commit[:12] if commit.startswith(ref) else f"{ref} ({commit[:12]})"
    notes = [*_identical_note(changes, edited), f"Measured on {host.cpu_name()}."]
    advice = "Choose cells that both trees offer, or raise --budget if they were too noisy."
    return Comparison(name, "the working tree", rules, rules.applied(changes), notes, advice)


def _changes(
    base: _Side, head: _Side, options: Options, rules: Rules, observer: Observer
) -> list[Change]:
    changes: dict[CellKey, Change | None] = {}
    pairs: dict[CellKey, Pair] = {}
    for key in head.rows | base.rows:
        old, new = base.rows.get(key), head.rows.get(key)
        if not (old and new and passed(old) and passed(new)):
            changes[key] = by_status(key, old, new)
        elif base.identity(key) and base.identity(key) == head.identity(key):
            changes[key] = Change(key.name, Verdict.IDENTICAL)
        elif old.instructions is not None and new.instructions is not None:
            changes[key] = by_count(key, old.instructions, new.instructions, rules)
        else:
            pairs[key] = Pair(base.held[key][1], head.held[key][1])

    timed = _timed(pairs, head, options, rules, observer)
    for side in (base, head):
        side.rows |= side.run.late_failures() if side.run else {}
    for key, pair in pairs.items():
        changes[key] = timed.get(pair) or by_status(key, base.rows[key], head.rows[key])
    return [change for change in changes.values() if change]


def _timed(
    pairs: dict[CellKey, Pair], head: _Side, options: Options, rules: Rules, observer: Observer
) -> dict[Pair, Change]:
    """The subjects take turns, so that a busy spell costs each cell few of its restarts."""
    by_sampler: dict[Sampler, list[Pair]] = {}
    for key, pair in pairs.items():
        by_sampler.setdefault(head.held[key][2], []).append(pair)
    cpus = host.choose_cpus(options.cpu)
    schedules = [PairedSchedule(own, sampler, cpus) for sampler, own in by_sampler.items()]

    def restart(wanted: Sequence[Pair], done: float) -> None:
        observer.progress(f"timing {len(wanted)} cells", done)
        for schedule in schedules:
            schedule.restart([pair for pair in schedule.pairs if pair in wanted])

    names = {pair: key.name for key, pair in pairs.items()}
    return Trial(names, rules, restart, options.budget).changes()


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
