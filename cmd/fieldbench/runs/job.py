"""Builds and checks one implementation on one subject and platform."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from fieldbench.catalog.ops import OPS, Op
from fieldbench.catalog.platforms import Platform
from fieldbench.catalog.selection import Task
from fieldbench.catalog.subjects import Subject
from fieldbench.checks.agreement import Checker, CheckResult
from fieldbench.checks.expectations import Expectations
from fieldbench.checks.leak_verdict import LeakVerdict
from fieldbench.errors import InputError
from fieldbench.measure.timer import Timer
from fieldbench.prove.verdict import ProofVerdict
from fieldbench.store.row import FINDINGS
from fieldbench.toolchain import process
from fieldbench.toolchain.build import MORE_TIME, Builder, UnsupportedError
from fieldbench.toolchain.compiler import BuildError, MissingToolError, UnavailableError
from fieldbench.toolchain.discovery import how_to_get
from fieldbench.toolchain.generator import GeneratorError
from fieldbench.toolchain.implementations import Implementation
from fieldbench.worker.built import BuiltWorker
from fieldbench.worker.client import WorkerError
from fieldbench.worker.problem import Problem

_MAX_OUTPUT_LINES = 40
_MAX_OUTPUT_COLUMNS = 1000
_PATIENCE_ELSEWHERE = (
    6  # An emulator, or a GPU that must first start, gets so many times --timeout.
)


def _abridged(output: str) -> str:
    """Returns the start, where a compiler has its first error, and the end, where make has it."""
    lines, half = output.splitlines(), _MAX_OUTPUT_LINES // 2
    if len(lines) > _MAX_OUTPUT_LINES:
        lines[half:-half] = ["..."]
    return "\n".join(line[:_MAX_OUTPUT_COLUMNS] for line in lines)


@dataclass(eq=False)
class Job:
    """Once it is prepared, a job has either a built worker or a problem."""

    impl: Implementation
    task: Task
    builder: Builder
    timer: Timer | None = None  # None if the job is only checked
    modes: tuple[str, ...] = ()  # those that were asked for
    built: BuiltWorker | None = None
    problem: Problem | None = None  # what stands against all its operations
    build_error: BuildError | None = None  # the cause of the problem, in the user's own code
    field_job: "Job | None" = None  # on a curve, the same implementation of the curve's field
    built_for: "Job | None" = None  # the curve's job, if this one runs that job's executable
    results: dict[str, CheckResult] = field(default_factory=dict)
    leaks: dict[str, LeakVerdict] = field(default_factory=dict)  # by operation
    proofs: dict[str, ProofVerdict] = field(default_factory=dict)  # likewise

    @property
    def platform(self) -> Platform:
        return self.builder.toolchain.platform

    def prepare(self, timeout: float) -> None:
        """Builds and greets the worker."""
        impl, subject = self.impl, self.task.subject
        if not impl.serves:
            served = ", ".join(impl.recipe.served) or "nothing"
            self.problem = Problem("unsupported", f"serves only: {served}")
            return
        if impl.install is None:
            self.problem = Problem("unavailable", how_to_get(impl.adapter, self.builder.toolchain))
            return
        if (most := impl.recipe.max_bits) and subject.field.bits > most:
            self.problem = Problem("unsupported", f"serves no field of over {most} bits")
            return
        try:
            with process.time_limit(impl.recipe.build_timeout):
                executable = self.builder.build(impl, subject)
            patience = 1 if self.platform.is_this_cpu else _PATIENCE_ELSEWHERE
            self.built = BuiltWorker(executable, subject, impl.recipe, timeout * patience)
        except UnsupportedError as error:
            self.problem = Problem("unsupported", str(error))
        except UnavailableError as error:
            self.problem = Problem("unavailable", str(error))
        except GeneratorError as error:
            self.problem = Problem("crashed", str(error))
        except WorkerError as error:
            self.problem = Problem(error.status, error.reason, log=error.log)
        except BuildError as error:
            self.problem = self._unbuilt(error)
        except process.TimeLimitError as error:
            self.problem = self._unbuilt(BuildError(f"{error}; {MORE_TIME}", error.output))

    def try_to_prepare(self, timeout: float) -> None:
        """Prepares the job, and takes even a fault of the platform for its problem."""
        try:
            self.prepare(timeout)
        except InputError as error:
            self.problem = Problem("unavailable", str(error))

    def for_field(self) -> "Job | None":
        """Returns a job that checks all that this one may offer in its curve's field."""
        subject = self.task.subject
        if not subject.curve or all(map(self.refusal, self.ops())):
            return None
        impl = self.impl.for_field(subject, self.builder.machine)
        ops = tuple(op for op in OPS.values() if not op.on_curve)
        return Job(impl, Task(Subject(subject.field), ops, True), self.builder) if impl else None

    def lend_to_field(self) -> None:
        """Has this executable serve the field too, if the same code builds only for curves."""
        field, built = self.field_job, self.built
        if not (field and built and field.problem and field.problem.status == "unavailable"):
            return
        if field.impl.name == self.impl.name:
            with suppress(WorkerError):
                field.built = BuiltWorker(
                    built.executable, field.task.subject, field.impl.recipe, built.timeout
                )
                field.problem, field.built_for = None, self

    def _unbuilt(self, error: BuildError) -> Problem:
        output = _abridged(error.output)
        if self.impl.adapter.given_as:
            self.build_error = error
        elif self.impl.generator and not isinstance(error, MissingToolError):
            return Problem("crashed", str(error), log=output)
        return Problem("unavailable", str(error), log=output)

    def build_failure(self, with_output: bool = True) -> str:
        """Returns what to tell the user if their own code has not built, and otherwise ""."""
        if self.build_error is None:
            return ""
        output = _abridged(self.build_error.output) if with_output else ""
        return f"--with {self.impl.adapter.given_as}: {self.build_error}.\n{output}".strip()

    def ops(self) -> list[Op]:
        """Returns the operations that get a row."""
        ops = self.task.ops
        if not self.task.only_offered:
            return list(ops)
        offered = [op for op in ops if self.built and op.name in self.built.ops]
        return offered or [op for op in ops if op.name in ("mul", "pmul")]

    def refusal(self, op: Op) -> Problem | None:
        """Returns why the operation is not even checked, if it is not."""
        if self.built is None:
            return self.problem
        unsupported = self.built.labels.unsupported
        if op.name not in self.built.ops:
            return Problem("unsupported", f"does not offer {op.name}")
        if reason := unsupported.get(op.name) or unsupported.get(op.checked_as):
            return Problem("unsupported", reason)
        return None

    def check(self, expectations: Expectations) -> None:
        if self.built:
            checker = Checker(self.built, expectations)
            self.results = checker.check(self.ops_to_check(), self.task.vectors)

    def ops_to_check(self) -> list[str]:
        """Returns the operations whose cases it needs or, before it is built, is likely to need."""
        if self.built or self.problem:
            ops = [op for op in self.ops() if self.refusal(op) is None]
        elif self.impl.serves and self.impl.install:
            ops = list(self.task.ops) if self.impl.generator else self.ops()
        else:
            ops = []
        return list(dict.fromkeys(op.checked_as or op.name for op in ops))

    def result(self, op: Op) -> CheckResult | None:
        return None if self.refusal(op) else self.results[op.checked_as or op.name]

    def faults(self) -> dict[str, Problem]:
        """Returns the problem of each operation that was wrong, crashed or hung in its check."""
        problems = {op: result.problem for op, result in self.results.items()}
        return {op: found for op, found in problems.items() if found and found.status in FINDINGS}

    def field_problem(self) -> Problem | None:
        """Returns the first fault in the curve's field, restated as a problem of the curve."""
        for op, fault in self.field_job.faults().items() if self.field_job else ():
            return replace(fault, reason=f"in its field's {op}: {fault.reason}")
        results = self.field_job.results.values() if self.field_job else ()
        cut_short = (r.problem for r in results if r.problem and r.problem.status == "unavailable")
        return next(cut_short, None)

    @property
    def lacks_field_check(self) -> bool:
        """Returns whether this job is on a curve, and no case was tried in the curve's field."""
        results = self.field_job.results.values() if self.field_job else ()
        tried = any(result.cases for result in results) or self.field_problem()
        return self.task.subject.curve is not None and not tried

    def obstacle(self, op: Op, mode: str | None) -> Problem | None:
        """Returns why the operation gets no figure in this mode or, without one, does not pass."""
        result = self.result(op)
        if result is None or self.built is None:
            return self.refusal(op)
        if problem := result.problem or self.field_problem():
            return problem
        if result.cases == 0:
            return Problem("unsupported", "every case lies outside its declared limits")
        labels, curve = self.built.labels, self.task.subject.curve
        if mode == "latency" and op.name in ("add", "sub") and labels.max_additions is not None:
            return Problem("unsupported", "a chain of additions would pass its declared limit")
        limited = labels.incomplete_addition or labels.finite_points or labels.clamped_scalars
        excludes = op.signature.takes_scalar and labels.excluded()
        if mode and (limited or excludes) and curve and curve.oracle.is_tiny:
            return Problem(
                "unsupported", "the group is too small to keep within its declared limits"
            )
        return None
