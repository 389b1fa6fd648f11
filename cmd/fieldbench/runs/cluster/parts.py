"""Splits a command's work into one part for each subject, and does a part on a node."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from fieldbench.catalog.config import Catalog
from fieldbench.catalog.figures import Need
from fieldbench.catalog.platforms import Platform
from fieldbench.catalog.selection import select, with_suites
from fieldbench.catalog.subjects import Subject
from fieldbench.errors import InputError
from fieldbench.options import Options
from fieldbench.runs.observer import Observer
from fieldbench.runs.plan import Plan, make_plan
from fieldbench.runs.resuming import BuildInputs
from fieldbench.runs.run import run_plan
from fieldbench.runs.shortfalls import Shortfalls
from fieldbench.runs.tables import TableRun
from fieldbench.store.row import Row
from fieldbench.toolchain.implementations import load_adapters


@dataclass
class Outcome(Observer):
    """An outcome is what a node sends back."""

    rows: list[Row] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    shortfalls: Shortfalls = field(default_factory=Shortfalls)
    refusal: str = ""  # the message of an InputError, which no second attempt would mend
    has_begun: bool = False  # A refusal before then holds for every subject.
    inputs: BuildInputs = field(default_factory=BuildInputs)

    @property
    def still_holds(self) -> bool:
        """Returns whether a rerun may take it. What was lacking may have been supplied since."""
        return not (self.refusal or any(self.shortfalls) or self.inputs.changed())

    def finding(self, text: str) -> None:
        self.findings.append(text)


class Part(NamedTuple):
    subject: str
    work: Callable[[Options, Outcome], None]  # It is pickled, and its repr says all about it.
    is_timed: bool


@dataclass(frozen=True)
class _Subject:
    """Does one subject of `run` or `check`."""

    number: int
    description: dict[str, str]  # A file may come to give the name to another curve.
    check_only: bool

    def __call__(self, options: Options, outcome: Outcome) -> None:
        # The whole plan is made, since a pattern of --impl need only match on some subject.
        whole = make_plan(options, check_only=self.check_only)
        subjects = _subjects(options, self.check_only)
        if self.description not in [s.description() for s in subjects[self.number :][:1]]:
            raise InputError("the fields or curves were redefined while the jobs waited.")
        own = [jobs for jobs in whole.by_subject if jobs[0].task.subject == subjects[self.number]]
        budget = options.budget and options.budget / len(subjects)
        plan = Plan(replace(whole.options, budget=budget), own)
        outcome.has_begun = True
        for rows in run_plan(plan, outcome, keep_going=True):
            outcome.rows += rows
        outcome.shortfalls = Shortfalls.of(plan, outcome.rows)


@dataclass(frozen=True)
class _Needs:
    """Measures what the tables need of one subject."""

    needs: tuple[Need, ...]
    retry: float

    def __call__(self, options: Options, outcome: Outcome) -> None:
        run = TableRun(self.needs, options)
        run.forget()
        outcome.has_begun = True
        _ = [*run.steps(outcome), *run.retries(outcome, self.retry)]
        outcome.rows = run.rows()
        run.forget()


def _subjects(options: Options, check_only: bool) -> list[Subject]:
    catalog = Catalog(options.config)
    return [task.subject for task in select(with_suites(options, catalog), catalog, check_only)]


def of_run(options: Options, check_only: bool) -> list[Part]:
    """Returns the parts, and refuses the bad input that needs no node's tools to be seen."""
    load_adapters(options.with_)
    platforms = _platforms(options.platform, options)
    has_clock = options.cc or not platforms or any(platform.is_timed for platform in platforms)
    is_timed = not check_only and options.metric.casefold() == "time" and bool(has_clock)
    return [
        Part(subject.name, _Subject(number, subject.description(), check_only), is_timed)
        for number, subject in enumerate(_subjects(options, check_only))
    ]


def of_tables(needs: Sequence[Need], options: Options, retry: float) -> list[Part]:
    load_adapters(options.with_)
    _platforms(filter(Catalog(options.config).platforms.find, {n.platform for n in needs}), options)
    grouped: dict[str, list[Need]] = {}
    for need in dict.fromkeys(needs):
        grouped.setdefault(need.curve or need.field, []).append(need)
    return [
        Part(subject, _Needs(tuple(own), retry), any(need.metric == "time" for need in own))
        for subject, own in grouped.items()
    ]


def _platforms(names: Iterable[str], options: Options) -> list[Platform]:
    """Returns the platforms, and refuses a board, on whose one core all the jobs would meet."""
    platforms = list(map(Catalog(options.config).platform, names))
    for platform in platforms:
        if platform.host:
            raise InputError(
                f"the platform {platform.name} runs on {platform.host}, and not on a cluster's "
                "node. Run it without --slurm."
            )
    return platforms
