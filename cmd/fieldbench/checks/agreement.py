"""Holds an implementation's operations against the oracle."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import msgspec

from fieldbench.checks.counterexample import operand_lines, result_lines
from fieldbench.checks.expectations import Expectations
from fieldbench.oracle.case_set import CaseSet, additions
from fieldbench.oracle.chains import expected_after
from fieldbench.toolchain import cache
from fieldbench.worker.built import BuiltWorker
from fieldbench.worker.client import Worker, WorkerError
from fieldbench.worker.problem import Problem

_REQUEST_SECONDS = 0.05  # requests grow to this, so that the timeout is about hangs and not size
_REQUEST_BYTES = 1 << 20


@dataclass
class CheckResult:
    cases: int = 0
    skipped: int = 0
    notes: list[str] = field(default_factory=list)
    problem: Problem | None = None


class Checker:
    """Checks one built. A worker that dies is replaced for the next operation."""

    def __init__(self, built: BuiltWorker, expectations: Expectations) -> None:
        self.built, self.expectations = built, expectations
        self._worker: Worker | None = None
        self._faulty: dict[str, Problem] = {}
        self._asked: Sequence[str] = ()

    def check(
        self, ops: Sequence[str], vectors: dict[str, list[CaseSet]]
    ) -> dict[str, CheckResult]:
        self._asked = ops
        try:
            verdicts = {op: self._verdict(op, vectors.get(op, [])) for op in ops}
        finally:
            if self._worker:
                self._worker.close()
        return {op: replace(v, problem=self._faulty.get(op)) for op, v in verdicts.items()}

    def _verdict(self, op: str, vectors: list[CaseSet]) -> CheckResult:
        """Only a clean pass is cached, and the user's vectors never are."""
        key = cache.digest(self.built.identity, self.expectations.key, op)
        verdict = cache.recall("verdicts", key, CheckResult) if self.built.identity else None
        if verdict is None:
            self._try_all(op, self.expectations.case_sets(op), verdict := CheckResult())
            if self.built.identity and not self._faulty:
                cache.store("verdicts", key, verdict)
        if vectors and op not in self._faulty:
            self._try_all(op, vectors, given := CheckResult())
            verdict.cases += given.cases
            verdict.skipped += given.skipped
            skipped = f", {given.skipped} skipped" if given.skipped else ""
            verdict.notes.append(f"{given.cases} of the cases are given vectors{skipped}")
        return verdict

    def _try_all(self, op: str, case_sets: list[CaseSet], verdict: CheckResult) -> None:
        labels = self.built.labels
        for case_set in case_sets:
            used = {step.op for step in case_set.chain}
            if op in self._faulty:
                break
            if not used <= self.built.ops - set(labels.unsupported):
                continue
            invited = all(getattr(labels, label) for label in case_set.needs)
            if not invited and not case_set.origins:
                continue
            if not invited or used & set(self._faulty) or self._is_beyond_limits(case_set):
                verdict.skipped += len(case_set.expected)
            elif self._passes(op, case_set):
                verdict.cases += len(case_set.expected)
        for other in self._faulty:
            if other != op and any(step.op == other for b in case_sets for step in b.chain):
                verdict.notes.append(f"not checked after {other}, which is itself at fault")

    def _is_beyond_limits(self, case_set: CaseSet) -> bool:
        labels = self.built.labels
        if labels.max_additions is not None and additions(case_set.chain) > labels.max_additions:
            return True
        return any(getattr(labels, limit) for limit in case_set.beyond)

    def _passes(self, op: str, case_set: CaseSet) -> bool:
        """If not, lays the fault at the first step of the chain that shows it.

        A step that fails on what `op` gave it may be right itself. If it has no row of its own to
        show the fault in, `op` takes it.
        """
        failure = self._failure(case_set)
        if failure is None:
            return True
        problem, case = failure
        for shorter in self._openings(case_set, case):
            if earlier := self._failure(shorter):
                case_set, problem = shorter, earlier[0]
                break
        *earlier_steps, last = case_set.chain
        fed = last.op not in self._asked and any(step.op == op for step in earlier_steps)
        blamed = op if fed and self._is_right_alone(last.op) else last.op
        self._faulty.setdefault(blamed, problem)
        return False

    def _is_right_alone(self, op: str) -> bool:
        alone = (b for b in self.expectations.case_sets(op) if len(b.chain) == 1 and not b.needs)
        return not any(self._failure(b) for b in alone if not self._is_beyond_limits(b))

    def _openings(self, case_set: CaseSet, case: int | None) -> Iterator[CaseSet]:
        """The failing case with one step of its chain, then two, and so on, in its own lane."""
        subject, lanes = self.built.subject, self.built.lanes
        arithmetic = subject.curve.oracle.group if subject.curve else subject.field.oracle
        operands = (
            case_set.operands if case is None else case_set.operands[case - case % lanes :][:lanes]
        )
        for length in range(1, len(case_set.chain)):
            chain = case_set.chain[:length]
            expected = [expected_after(arithmetic, chain, one) for one in operands]
            yield msgspec.structs.replace(
                case_set, chain=chain, operands=operands, expected=expected
            )

    def _failure(self, case_set: CaseSet) -> tuple[Problem, int | None] | None:
        """With the first failing case, if that is known."""
        subject, results = self.built.subject, list[bytes]()
        try:
            for some in self._evaluate(case_set):
                results += some
        except WorkerError as error:
            self._worker = None
            case = None if error.case is None else len(results) + error.case * self.built.lanes
            if case is None or not 0 <= case < len(case_set.operands):
                return Problem(error.status, error.reason, log=error.log), None
            details = tuple(operand_lines(subject, case_set, case))
            return Problem(error.status, error.reason, details, error.log), case

        wrong = [] if results == case_set.expected else self._wrong_cases(case_set, results)
        if not wrong:
            return None
        case, lanes = wrong[0], self.built.lanes
        lines = operand_lines(subject, case_set, case)
        lines += [("lane", str(case % lanes))] if lanes > 1 else []
        lines += result_lines(subject, case_set.expected[case], results[case])
        kind = "chains" if len(case_set.chain) > 1 else "operands"
        reason = f"vector at {case_set.origins[case]}" if case_set.origins else ""
        reason = reason or f"{len(wrong):,} of {len(results):,} {kind}"
        return Problem("wrong", reason, tuple(lines)), case

    def _wrong_cases(self, case_set: CaseSet, results: list[bytes]) -> list[int]:
        def comparable(encoded: bytes) -> bytes:
            return self.built.comparable(encoded, case_set.only_x)

        accepted = zip(case_set.expected, case_set.alternatives or case_set.expected, strict=True)
        return [
            case
            for case, (got, right) in enumerate(zip(results, accepted, strict=True))
            if comparable(got) not in map(comparable, right)
        ]

    def _evaluate(self, case_set: CaseSet) -> Iterator[list[bytes]]:
        """The results, a request at a time."""
        worker = self._worker = self._worker or self.built.start()
        lanes, size = worker.lanes, self.built.subject.value_size
        steps = " ".join(str(word) for step in case_set.chain for word in step)
        most = max(1, _REQUEST_BYTES // (lanes * len(case_set.operands[0])))
        done, groups = 0, 4
        while cases := case_set.operands[done : done + min(groups, most) * lanes]:
            count, started = -(-len(cases) // lanes), time.monotonic()
            words = f"eval {count} {case_set.values} {int(case_set.scalar)} {steps}"
            payload = _interleaved(cases, lanes, case_set.values, size)
            _, reply = worker.ask(words, payload, count * lanes * size)
            yield [reply[at : at + size] for at in range(0, len(cases) * size, size)]
            done += len(cases)
            groups = (
                max(1, groups // 2) if time.monotonic() - started > _REQUEST_SECONDS else 2 * count
            )


def _interleaved(cases: list[bytes], lanes: int, values: int, size: int) -> bytes:
    """Neighbouring cases share a value, a lane each. The last case fills any lanes left over."""
    if lanes == 1:
        return b"".join(cases)
    padded = cases + cases[-1:] * (-len(cases) % lanes)
    parts: list[slice] = [slice(v * size, (v + 1) * size) for v in range(values)]
    parts.append(slice(values * size, None))  # the scalar
    groups = (padded[at : at + lanes] for at in range(0, len(padded), lanes))
    return b"".join(case[part] for group in groups for part in parts for case in group)
