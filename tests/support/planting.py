"""Running the files of fieldbench/checks/planted, with or without a fault."""

import random

import fieldbench
from fieldbench import starters
from fieldbench.options import Options
from fieldbench.runs.plan import make_plan
from support import ROOT

PLANTED = ROOT / "tests" / "fieldbench" / "checks" / "planted"


def planted(file, fault="NONE", cflags=""):
    """The options that run this file alone."""
    return {"with_": PLANTED / file, "impl": "user", "cflags": f"-DFAULT={fault} {cflags}"}


def edited_starter(folder, subject, *edits):
    """Writes the starter file with each (old, new) edit, and returns the options that run it."""
    source = folder / "mine.c"
    files = starters.source_files(source, subject)
    for old, new in edits:
        assert files[source].count(old) == 1
        files[source] = files[source].replace(old, new)
    for path, text in files.items():
        path.write_text(text)
    return {"with_": source, "impl": "user", "cflags": "-O1"}


def statuses(frame):
    return dict(zip(frame.op, frame.status, strict=True))


def checked(field, file, fault="NONE", cflags="", **options):
    return fieldbench.check(field, **planted(file, fault, cflags), **options)


def passes_random_operands(field, op, file, fault, cflags="", count=10_000):
    (job,) = make_plan(
        Options.of(field=field, **planted(file, fault, cflags)), check_only=True
    ).jobs
    job.prepare(timeout=60)
    oracle, rng = job.task.subject.field.oracle, random.Random(0)
    pairs = [(oracle.random_unit(rng), oracle.random_unit(rng)) for _ in range(count)]
    with job.built.start() as worker:
        operands = b"".join(oracle.encode(value) for pair in pairs for value in pair)
        _, results = worker.ask(f"eval {count} 2 0 {op} 2 0 1", operands, count * oracle.size)
    return results == b"".join(oracle.encode(oracle.step(op)(*pair)) for pair in pairs)
