"""Writes the report of a wrong result, a crash or a hang, with a command that repeats it."""

import shlex
import textwrap

from fieldbench.catalog.names import shorten
from fieldbench.catalog.platforms import compiler_platform
from fieldbench.options import DEFAULT_TIMEOUT, Options
from fieldbench.runs.job import Job
from fieldbench.worker.problem import Problem

_VERBS = {"wrong": "is wrong", "crashed": "crashed", "timeout": "hangs"}
_LOG_LINES = 12


def complaint(job: Job, op: str | None, problem: Problem, options: Options) -> str:
    """Returns the report. `op` is None if the worker never got as far as an operation."""
    subject = shorten(job.task.subject.name)
    verb = _VERBS[problem.status]
    lines = [f"{job.impl.name}: {op or 'the worker'} {verb} on {subject} ({problem.reason})"]
    for example in problem.examples:
        lines += [f"  {label:8} = {text}".rstrip() for label, text in example]
    if problem.log:
        log = "".join(c if c.isprintable() or c in "\n\t" else "?" for c in problem.log)
        lines.append(textwrap.indent("\n".join(log.splitlines()[:_LOG_LINES]), "  | "))
    by_prover = op in job.proofs and job.proofs[op].witness
    finder = "run" if problem.timed else "prove" if by_prover else "check"
    command = repeating_command(job, op, options, finder)
    lines.append(f"  repeat:    {shlex.join(command)}")
    return "\n".join(lines)


def repeating_command(job: Job, op: str | None, options: Options, *verb: str) -> list[str]:
    """Returns the words of a command that does this one job and operation again."""
    if job.built_for:  # Only a run on that curve can build this code.
        job, op = job.built_for, None
    subject, adapter = job.task.subject, job.impl.adapter
    platform = job.builder.toolchain.platform.name
    from_cc = any(compiler_platform(cc).name == platform for cc in options.cc)
    words = ["bench", *verb, subject.option, subject.argument]
    given: list[tuple[str, object]] = [
        ("op", op),
        ("with", adapter.given_as),
        ("cflags", adapter.given_as and options.cflags),
        ("impl", job.impl.name),
        ("cc" if from_cc else "platform", platform != "native" and platform),
        ("config", options.config),
        *(("vectors", path) for path in options.vectors if job.task.vectors),
        ("effort", options.effort != 1 and options.effort),
        ("timeout", options.timeout != DEFAULT_TIMEOUT and options.timeout),
        ("seed", str(options.seed)),
    ]
    for name, value in given:
        if value:
            words += [f"--{name}={value}"] if str(value)[0] == "-" else [f"--{name}", str(value)]
    return words
