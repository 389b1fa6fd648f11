"""Sends a set of cases to a worker, and finds the results that the oracle does not accept."""

from collections.abc import Iterator

from fieldbench.checks.counterexample import Mismatch
from fieldbench.oracle.case_set import CaseSet
from fieldbench.worker.built import BuiltWorker
from fieldbench.worker.client import Worker, WorkerError

_REQUEST_SECONDS = 0.05  # requests grow to this, so that the timeout is about hangs and not size
_REQUEST_BYTES = 1 << 20


class WorkerLostError(Exception):
    """A crash, a hang or a guard ended the worker, on one of `cases` if it could tell."""

    def __init__(self, error: WorkerError, cases: range) -> None:
        super().__init__(error.reason)
        self.error, self.cases = error, cases


class Evaluator:
    """Keeps one worker running, and replaces it when it has died."""

    def __init__(self, built: BuiltWorker) -> None:
        self._built = built
        self._worker: Worker | None = None
        self._steps: dict[frozenset[str], int] = {}  # that fit a request, by a chain's operations

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    def mismatches(self, case_set: CaseSet) -> list[Mismatch]:
        """Returns the cases whose result is wrong. Raises WorkerLostError."""
        size, lanes = self._built.subject.value_size, self._built.lanes * case_set.batch
        found, done = list[Mismatch](), 0
        try:
            for reply in self._replies(case_set):
                cases = range(done, done := done + len(reply) // size)
                if reply != b"".join(case_set.expected[cases.start : done]):
                    results = (reply[at : at + size] for at in range(0, len(reply), size))
                    pairs = zip(cases, results, strict=True)
                    found += [Mismatch(case_set, *p) for p in pairs if self._is_wrong(case_set, *p)]
        except WorkerError as error:
            self._worker = None
            first = -1 if error.case is None else done + error.case * lanes
            group = range(first, min(first + lanes, len(case_set.operands)))
            raise WorkerLostError(error, group if first >= 0 else range(0)) from None
        return found

    def _is_wrong(self, case_set: CaseSet, case: int, got: bytes) -> bool:
        if got == case_set.expected[case]:
            return False
        accepted = (case_set.expected[case], *case_set.alternatives[case : case + 1])
        seen, *right = (self._built.comparable(x, case_set.only_x) for x in (got, *accepted))
        return seen not in right

    def _replies(self, case_set: CaseSet) -> Iterator[bytes]:
        """Yields the encoded results, a request at a time."""
        worker = self._worker = self._worker or self._built.start()
        # The entries of a batch follow each other as the lanes of a value do.
        lanes, size = worker.lanes * case_set.batch, self._built.subject.value_size
        values = case_set.values * case_set.batch
        steps = " ".join(str(word) for step in case_set.chain for word in step)
        most = max(1, _REQUEST_BYTES // (lanes * len(case_set.operands[0])))
        ops, length = frozenset(step.op for step in case_set.chain), max(1, len(case_set.chain))
        is_even = not case_set.scalar and "dot" not in ops  # Else the cases differ widely in cost.
        done, groups = 0, max(4, self._steps.get(ops, 0) // length * is_even)
        while cases := case_set.operands[done : done + min(groups, most) * lanes]:
            count = -(-len(cases) // lanes)
            words = f"eval {count} {values} {int(case_set.scalar)} {steps}"
            payload = _interleaved(cases, lanes, case_set.values, size)
            _, reply = worker.ask(words, payload, count * lanes * size)
            elapsed = worker.answer_ns / 1e9
            yield reply[: len(cases) * size]
            done += len(cases)
            growth = 8 if elapsed < _REQUEST_SECONDS / 8 else 2
            groups = max(1, count // 2) if elapsed > _REQUEST_SECONDS else growth * count
            self._steps[ops] = groups * length


def _interleaved(cases: list[bytes], lanes: int, values: int, size: int) -> bytes:
    """Returns a request's bytes, in which neighbouring cases share a value, a lane each.

    The last case fills any lanes that are left over.
    """
    if lanes == 1:
        return b"".join(cases)
    padded = cases + cases[-1:] * (-len(cases) % lanes)
    parts: list[slice] = [slice(v * size, (v + 1) * size) for v in range(values)]
    parts.append(slice(values * size, None))  # the scalar
    groups = (padded[at : at + lanes] for at in range(0, len(padded), lanes))
    return b"".join(case[part] for group in groups for part in parts for case in group)
