"""Holds an implementation's operations against the oracle."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import msgspec

from fieldbench.checks.counterexample import Mismatch, examples, operand_lines
from fieldbench.checks.evaluation import Evaluator, WorkerLostError
from fieldbench.checks.expectations import Expectations
from fieldbench.checks.resemblance import shared_traits
from fieldbench.oracle.case_set import CaseSet, additions
from fieldbench.oracle.chains import expected_after
from fieldbench.toolchain import cache
from fieldbench.worker.built import BuiltWorker
from fieldbench.worker.problem import Problem


@dataclass
class CheckResult:
    """What the check of one operation found."""

    cases: int = 0
    skipped: int = 0
    notes: list[str] = field(default_factory=list)
    problem: Problem | None = None


class _Failure(NamedTuple):
    problem: Problem
    case: int | None  # the first that failed, if that is known


class Checker:
    """Checks one implementation. A worker that dies is replaced for the next operation."""

    def __init__(self, built: BuiltWorker, expectations: Expectations) -> None:
        self.built, self.expectations = built, expectations
        self._evaluator = Evaluator(built)
        self._faulty: dict[str, Problem] = {}
        self._asked: Sequence[str] = ()

    def check(
        self, ops: Sequence[str], vectors: dict[str, list[CaseSet]]
    ) -> dict[str, CheckResult]:
        self._asked = ops
        with closing(self._evaluator):
            results = {op: self._result(op, vectors.get(op, [])) for op in ops}
        return {op: replace(r, problem=self._faulty.get(op)) for op, r in results.items()}

    def _result(self, op: str, vectors: list[CaseSet]) -> CheckResult:
        """Returns what the cases show. Only a clean pass is cached, and never the given vectors."""
        key = cache.digest(self.built.identity, self.expectations.key, op)
        result = cache.recall("verdicts", key, CheckResult) if self.built.identity else None
        if result is None:
            result = self._try_all(op, self.expectations.case_sets(op, self.built.labels))
            if self.built.identity and not self._faulty:
                cache.store("verdicts", key, result)
        if vectors and op not in self._faulty:
            given = self._try_all(op, vectors)
            result.cases += given.cases
            result.skipped += given.skipped
            skipped = f", {given.skipped} skipped" if given.skipped else ""
            result.notes.append(f"{given.cases} of the cases are given vectors{skipped}")
        return result

    def _try_all(self, op: str, case_sets: list[CaseSet]) -> CheckResult:
        labels, result = self.built.labels, CheckResult()
        offered = self.built.ops - set(labels.unsupported)
        allowed = []
        for case_set in case_sets:
            invited = all(getattr(labels, label) for label in case_set.needs)
            if _ops_of(case_set) <= offered and (invited or case_set.origins):
                kept = self._within_limits(case_set) if invited else None
                result.skipped += len(case_set.expected) - (len(kept.expected) if kept else 0)
                allowed += [kept] if kept else []
        for number, case_set in enumerate(allowed):
            if op in self._faulty:
                break
            if _ops_of(case_set) & set(self._faulty):
                result.skipped += len(case_set.expected)
            elif failure := self._failure(case_set, allowed, number + 1):
                self._blame(op, case_set, failure)
            else:
                result.cases += len(case_set.expected)
        for other in self._faulty:
            if other != op and any(other in _ops_of(case_set) for case_set in case_sets):
                result.notes.append(f"not checked after {other}, which is itself at fault")
        return result

    def _within_limits(self, case_set: CaseSet) -> CaseSet | None:
        """Returns the cases that lie within the implementation's declared limits, if any do."""
        labels, curve = self.built.labels, self.built.subject.curve
        if labels.max_additions is not None and additions(case_set.chain) > labels.max_additions:
            return None
        if any(getattr(labels, limit) for limit in case_set.beyond):
            return None
        if not (curve and case_set.scalar and labels.excluded()):
            return case_set
        excluded = {named.value(curve.order) for named in labels.excluded()}
        scalars = (int.from_bytes(case[-curve.oracle.scalar_size :]) for case in case_set.operands)
        kept = [case for case, k in enumerate(scalars) if k not in excluded]
        return case_set.subset(kept) if kept else None

    def _blame(self, op: str, case_set: CaseSet, failure: _Failure) -> None:
        """Lays the fault at the first step of the chain that shows it.

        A step that fails on what `op` gave it may be right itself. If it has no row of its own to
        show the fault in, `op` takes it.
        """
        if failure.problem.status == "unavailable":  # The device or the board has gone.
            self._faulty[op] = failure.problem
            return
        for opening in self._openings(case_set, failure.case):
            if earlier := self._failure(opening):
                case_set = self._opening(case_set, len(opening.chain))
                failure = self._failure(case_set) or earlier
                break
        *earlier_steps, last = case_set.chain
        fed = last.op not in self._asked and any(step.op == op for step in earlier_steps)
        blamed = op if fed and self._is_right_alone(last.op) else last.op
        self._faulty.setdefault(blamed, failure.problem)

    def _is_right_alone(self, op: str) -> bool:
        case_sets = self.expectations.case_sets(op, self.built.labels)
        alone = (self._within_limits(s) for s in case_sets if len(s.chain) == 1 and not s.needs)
        return not any(map(self._failure, filter(None, alone)))

    def _openings(self, case_set: CaseSet, case: int | None) -> Iterator[CaseSet]:
        """Yields the failing case with one step of its chain, then two, and so on, in its lane."""
        if case is not None:
            first, lanes = case - case % self.built.lanes, self.built.lanes
            case_set = case_set.subset(range(len(case_set.operands))[first : first + lanes])
        return (self._opening(case_set, length) for length in range(1, len(case_set.chain)))

    def _opening(self, case_set: CaseSet, length: int) -> CaseSet:
        """Returns the same operands with only the first steps of the chain."""
        subject, chain = self.built.subject, case_set.chain[:length]
        arithmetic = subject.curve.oracle.group if subject.curve else subject.field.oracle
        expected = [expected_after(arithmetic, chain, case) for case in case_set.operands]
        return msgspec.structs.replace(case_set, chain=chain, expected=expected)

    def _failure(
        self, case_set: CaseSet, others: Sequence[CaseSet] = (), start: int = 0
    ) -> _Failure | None:
        """Returns how the cases fail, if they do.

        After a wrong result, those of `others` from `start` on that have the same chain are tried
        too, so that the report can say what all the failures share.
        """
        try:
            mismatches = self._evaluator.mismatches(case_set)
        except WorkerLostError as lost:
            return self._loss(case_set, lost)
        if not mismatches:
            return None
        tried = sum(len(s.expected) for s in others[: start - 1] if _is_like(s, case_set))
        tried += len(case_set.expected)
        with suppress(WorkerLostError):  # The wrong results are reported, and counted this far.
            for other in (s for s in others[start:] if _is_like(s, case_set)):
                mismatches += self._evaluator.mismatches(other)
                tried += len(other.expected)
        return _Failure(self._disagreement(mismatches, tried), mismatches[0].case)

    def _loss(self, case_set: CaseSet, lost: WorkerLostError) -> _Failure:
        """Returns the failure of a dead worker, with the operands of each lane that it was on."""
        lines = [
            line
            for lane, case in enumerate(lost.cases)
            for line in [("lane", str(lane))] * (self.built.lanes > 1)
            + operand_lines(self.built.subject, case_set, case)
        ]
        shown, error = (tuple(lines),) if lines else (), lost.error
        problem = Problem(error.status, error.reason, shown, error.log)
        return _Failure(problem, lost.cases.start if lost.cases else None)

    def _disagreement(self, mismatches: list[Mismatch], tried: int) -> Problem:
        subject, lanes, (case_set, case, _) = self.built.subject, self.built.lanes, mismatches[0]
        kind = "chains" if len(case_set.chain) > 1 else "operands"
        parts = [f"{len(mismatches):,} of {tried:,} {kind}"]
        if case_set.origins:
            more = f", and {len(mismatches) - 1:,} more" * (len(mismatches) > 1)
            parts = [f"vector at {case_set.origins[case]}{more}"]
        parts += shared_traits(subject, mismatches, lanes)
        return Problem("wrong", "; ".join(parts), examples(subject, mismatches, lanes))


def _ops_of(case_set: CaseSet) -> set[str]:
    return {step.op for step in case_set.chain}


def _is_like(first: CaseSet, second: CaseSet) -> bool:
    return (first.chain, first.values) == (second.chain, second.values)
