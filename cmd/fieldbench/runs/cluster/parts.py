"""Splits a command's work into one part for each subject, and does a part on a node."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from fieldbench.catalog.config import Catalog
from fieldbench.catalog.figures import Need
from fieldbench.catalog.selection import select, with_suites
from fieldbench.catalog.subjects import Subject
from fieldbench.options import Options
from fieldbench.runs.observer import Observer
from fieldbench.runs.plan import Plan, make_plan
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

    def finding(self, text: str) -> None:
        self.findings.append(text)


class Part(NamedTuple):
    subject: str
    work: Callable[[Options, Outcome], None]  # It is pickled, and its repr says all about it.


@dataclass(frozen=True)
class _Subject:
    """Does one subject of `run` or `check`."""

    number: int
    check_only: bool

    def __call__(self, options: Options, outcome: Outcome) -> None:
        # The whole plan is made, since a pattern of --impl need only match on some subject.
        whole = make_plan(options, check_only=self.check_only)
        subjects = _subjects(options, self.check_only)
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
    _ = [*map(Catalog(options.config).platform, options.platform)]
    subjects = enumerate(_subjects(options, check_only))
    return [Part(subject.name, _Subject(number, check_only)) for number, subject in subjects]


def of_tables(needs: Sequence[Need], options: Options, retry: float) -> list[Part]:
    load_adapters(options.with_)
    grouped: dict[str, list[Need]] = {}
    for need in dict.fromkeys(needs):
        grouped.setdefault(need.curve or need.field, []).append(need)
    return [Part(subject, _Needs(tuple(own), retry)) for subject, own in grouped.items()]
