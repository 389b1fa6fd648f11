"""Tests the check by taking single carries out of code that the generator did not write.

    .venv/bin/python scripts/mutate_carries.py [--seed N] [--effort X] [TARGET]...

The code is in tests/mutation. Each implementation is tried as a field, and behind `pmul` alone. The
script prints the counts and every survivor as Markdown.

One build loses whichever carry its environment names. A second build notes the carries that are
not zero in each part of the check's cases. A mutant is right wherever its carry is zero, so it is
run only on the other parts, and only until it first fails.
"""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from itertools import groupby, product
from pathlib import Path
from typing import NamedTuple

from fieldbench.catalog.labels import Labels
from fieldbench.checks.agreement import Checker
from fieldbench.checks.expectations import Expectations
from fieldbench.options import DEFAULT_SEED, Options
from fieldbench.oracle.case_set import CaseSet
from fieldbench.runs.plan import make_plan
from fieldbench.worker.built import BuiltWorker

SOURCES = Path(__file__).resolve().parents[1] / "tests" / "mutation"
TIMEOUT = 120
FIELD_PART, CURVE_PART = 2_000, 32  # A part has about this many cases.


class Target(NamedTuple):
    """`dead` maps patterns of carries to the arguments that they are always zero."""

    source: str
    field: str
    curve: str
    kinds: tuple[str, ...]  # of the carries that leave one word
    dead: dict[str, str]


MONTGOMERY = Target(
    "montgomery.c",
    "p256",
    "",
    ("own", "ripple"),
    {
        "*_plus_row * word 4 *": (
            "The sum is below 2p + (2^64 - 1)p, which is below 2^320 since p < 2^256 - 2^193."
        ),
        "???_multiple * word [12] *": (
            "Word 2 of p is zero and word 1 is below 2^32. So one sum is 0 + (less than 2^32) + "
            "carry, and the next is a word + 0 + 0."
        ),
        "*_p word 2 own": "Word 2 of p is zero, and adding or subtracting zero never carries.",
    },
)
UNSATURATED = Target("unsaturated.c", "p25519", "", ("",), {})
TARGETS = {
    "montgomery": MONTGOMERY,
    "montgomery-pmul": MONTGOMERY._replace(curve="P-256"),
    "unsaturated": UNSATURATED,
    "unsaturated-pmul": UNSATURATED._replace(
        curve="Curve25519",
        dead={
            "encode_pass word [01]": (
                "Only products and decoded values are encoded, whose limbs 0 and 1 are masked."
            )
        },
    ),
}


class Part(Expectations):
    """Holds some of the check's cases for one operation."""

    def __init__(self, whole: Expectations, op: str, sets: list[CaseSet]) -> None:
        super().__init__(whole.subject, whole.seed, whole.effort)
        self.op, self._sets = op, sets

    def case_sets(self, op: str, labels: Labels) -> list[CaseSet]:
        return self._sets if op == self.op else []


@dataclass
class Outcome:
    cases: int = 0
    caught: list[str] = field(default_factory=list)
    dead: list[str] = field(default_factory=list)
    unreached: list[str] = field(default_factory=list)  # survivors whose carry was always zero
    masked: list[str] = field(default_factory=list)  # survivors whose loss changed no result


def build(target: Target, cflags: str) -> BuiltWorker:
    options = Options.of(
        field=None if target.curve else target.field,
        curve=target.curve or None,
        with_=SOURCES / target.source,
        impl="user",
        cflags=f"-O3 {cflags} {'-DPMUL_ALONE' if target.curve else ''}",
    )
    (job,) = make_plan(options, check_only=True).jobs
    job.prepare(TIMEOUT)
    if job.built is None:
        raise SystemExit(f"{target.source} does not start: {job.problem}")
    return job.built


def with_variable(built: BuiltWorker, assignment: str) -> BuiltWorker:
    """Returns the worker with a variable set, and with no identity under which to cache a pass."""
    executable = replace(built.executable, launcher=("env", assignment), identity="")
    return BuiltWorker(executable, built.subject, built.labels, TIMEOUT)


def carry_names(built: BuiltWorker, kinds: Sequence[str]) -> Iterator[str]:
    """Yields each number's name, or "" for the ripple in word 0, into which nothing is carried."""
    for chain in built.labels.note.lower().split():
        name, rounds, words = chain.split(",")
        for round_, word, kind in product(range(int(rounds)), range(int(words)), kinds):
            pieces = [name, f"round {round_}" if rounds != "1" else "", f"word {word}", kind]
            yield "" if (word, kind) == (0, "ripple") else " ".join(filter(None, pieces))


def parts_of(whole: Expectations, built: BuiltWorker) -> Iterator[Part]:
    size = CURVE_PART if whole.subject.curve else FIELD_PART
    for op in sorted(built.ops - {"floor"}):
        gathered: list[CaseSet] = []
        for case_set in whole.case_sets(op, built.labels):
            numbers = range(len(case_set.operands))
            for start in numbers[::size]:
                gathered.append(case_set.subset(numbers[start : start + size]))
                if sum(len(some.operands) for some in gathered) >= size:
                    yield Part(whole, op, gathered)
                    gathered = []
        if gathered:
            yield Part(whole, op, gathered)


def cases_passed(built: BuiltWorker, part: Part) -> int | None:
    """Returns how many cases were run, or None if the check finds a fault in any operation."""
    results = Checker(built, part).check(sorted(built.ops - {"floor"}), {}).values()
    problems = [result.problem for result in results if result.problem]
    if any(problem.status != "wrong" for problem in problems):
        raise SystemExit(f"a mutant did not run: {problems}")
    return None if problems else sum(result.cases for result in results)


def examine(target: Target, seed: int, effort: float) -> Outcome:
    built, outcome = build(target, ""), Outcome()
    names = list(carry_names(built, target.kinds))
    parts = parts_of(Expectations(built.subject, seed, effort), built)

    reaching: list[list[Part]] = [[] for _ in names]
    with tempfile.TemporaryDirectory() as folder:
        fired = Path(folder, "fired")
        fired.write_bytes(bytes(len(names)))
        census = with_variable(build(target, "-DCENSUS"), f"FIRED={fired}")
        for part in parts:
            fired.write_bytes(bytes(len(names)))
            if (cases := cases_passed(census, part)) is None:
                raise SystemExit(f"{target.source} fails the check with all its carries")
            outcome.cases += cases
            for own, flag in zip(reaching, fired.read_bytes(), strict=True):
                own += [part] * flag

    for number, (name, own) in enumerate(zip(names, reaching, strict=True)):
        if not name or any(fnmatchcase(name, pattern) for pattern in target.dead):
            if own:
                raise SystemExit(f"carry {number} ({name}) is said to be dead, but is not")
            outcome.dead += filter(None, [name])
        elif not own:
            outcome.unreached.append(name)
        else:
            mutant = with_variable(built, f"LOST={number}")
            caught = any(cases_passed(mutant, part) is None for part in own)
            (outcome.caught if caught else outcome.masked).append(name)
    return outcome


def listed(names: list[str]) -> Iterator[str]:
    """Yields a line for each chain and round."""
    for chain, own in groupby((name.split(" word ") for name in names), lambda pair: pair[0]):
        yield f"- `{chain}`: word {', '.join(word for _, word in own)}"


def report(outcomes: dict[str, Outcome]) -> Iterator[str]:
    yield "| Target | Cases | Carries | Dead | Caught | Survived |"
    yield "|---|--:|--:|--:|--:|--:|"
    for name, o in outcomes.items():
        counts = [len(o.dead), len(o.caught), len(o.unreached) + len(o.masked)]
        yield f"| {name} | {o.cases:,} | {' | '.join(map(str, [sum(counts), *counts]))} |"
    for name, outcome in outcomes.items():
        if outcome.unreached or outcome.masked or outcome.dead:
            yield f"\n## {name}"
        for heading, names in (
            ("Survived, since no case sets the carry:", outcome.unreached),
            ("Survived, although a case sets the carry:", outcome.masked),
        ):
            yield from [f"\n{heading}\n", *listed(names)] if names else []
        for pattern, argument in TARGETS[name].dead.items():
            yield f"\nDead: {argument}\n"
            yield from listed([dead for dead in outcome.dead if fnmatchcase(dead, pattern)])


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--seed", type=int, default=DEFAULT_SEED)
    parser.add_argument("--effort", type=float, default=1.0)
    given = parser.parse_args()
    if unknown := set(given.targets) - set(TARGETS):
        parser.error(f"no target is named {min(unknown)}. Choose from {', '.join(TARGETS)}.")
    names = given.targets or TARGETS
    outcomes = {name: examine(TARGETS[name], given.seed, given.effort) for name in names}
    print(f"# Single carries removed, under seed {given.seed} and effort {given.effort:g}\n")
    print(*report(outcomes), sep="\n")


if __name__ == "__main__":
    main()
