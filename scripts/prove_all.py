"""Runs the prover on every bundled field, on other code, and on the mutants of mutate.py.

    .venv/bin/python scripts/prove_all.py [fields] [others] [mutants] > results/proofs.md

It prints Markdown, with each obligation that stays open. It fails if wrong code is proved. The
prover gets no help from the check here, and recalls no verdict: its times are those of CPU.
"""

import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any

import mutate

from fieldbench.catalog.config import Catalog
from fieldbench.catalog.names import shorten
from fieldbench.options import Options
from fieldbench.oracle.primes import is_prime
from fieldbench.prove import store
from fieldbench.prove.verdict import SCOPE, ProofVerdict
from fieldbench.runs import proofs, stages
from fieldbench.runs.job import Job
from fieldbench.runs.plan import make_plan
from fieldbench.toolchain import host

PLAIN_C = Path(__file__).resolve().parents[1] / "tests" / "fieldbench" / "prove" / "montgomery.c"
BINARY = ("b163", "b233", "b283", "b409", "b571")
IN_LANES = ("p256", "p25519", "bn254-fr")
RANDOM_PRIMES, MOST_BITS = 20, 521


def random_primes() -> Iterator[str]:
    rng = Random(1)
    for _ in range(RANDOM_PRIMES):
        bits = rng.randint(16, MOST_BITS)
        while not is_prime(p := rng.getrandbits(bits) | 1 << bits - 1 | 1):
            pass
        yield hex(p)


def built(**given: Any) -> Iterator[Job]:
    options = Options.of(op="mul", **given)
    for jobs in make_plan(options, check_only=True).by_subject:
        yield from stages.prepare(jobs, options)


def attempt(job: Job, ops: Sequence[str]) -> dict[str, ProofVerdict]:
    assert job.built, job.problem
    found = store.attempted(job.built, [op for op in ops if op in job.built.ops])
    return {op: proofs.located(job, verdict) for op, verdict in found}


def table(title: str, jobs: Iterator[Job]) -> None:
    print(f"\n## {title}\n\n| Field | Bits | Code | {' | '.join(SCOPE)} | Seconds |")
    print("|---|--:|---|" + "---|" * len(SCOPE) + "--:|")
    left = []
    for job in jobs:
        field, platform = job.task.subject.field, job.platform.name
        code = f"`{job.impl.name}`" + f", {platform}" * (platform != "native")
        name = shorten(field.name, 20)
        if job.problem:
            left.append(f"- {name}, {code}: {job.problem.status}, {job.problem.reason}")
            continue
        started = time.process_time()
        found = attempt(job, SCOPE)
        cells = " | ".join(found[op].outcome if op in found else "–" for op in SCOPE)
        seconds = time.process_time() - started
        print(f"| {name} | {field.bits} | {code} | {cells} | {seconds:.1f} |", flush=True)
        left += [
            f"- {name}, {code}, `{op}`: {verdict.reason}"
            for op, verdict in found.items()
            if verdict.outcome != "proved"
        ]
    print("", *left or ["Nothing is left open."], sep="\n")


def fields() -> None:
    catalog = Catalog()
    bundled = (catalog.field(entry.name) for entry in catalog.fields.entries)
    primes = [f.name for f in bundled if f.family == "prime" and f.bits <= MOST_BITS]
    table("Bundled fields", built(field=[*primes, *BINARY], impl="fieldgen/tuned"))
    table("Seeded random primes", built(field=list(random_primes()), impl="fieldgen/tuned"))


def others() -> None:
    table("In lanes", built(field=IN_LANES, impl="fieldgen/tuned-lanes"))
    table("Libraries", built(field="p256", impl="s2n-bignum/adx,s2n-bignum/alt,fiat-crypto"))
    compilers = [f"{name} -O{level}" for name in ("gcc", "clang") for level in range(4)]
    table("Plain C", built(field="p256", impl="user", with_=PLAIN_C, cc=compilers))


def judged(subject: str) -> Iterator[tuple[mutate.Mutant, ProofVerdict, bool]]:
    """Yields each mutant, its verdict, and whether it is not refuted but the check catches it."""
    name, _, variant = subject.partition(":")
    code = mutate.generated(name, False, variant or "tuned")
    for op in SCOPE:
        made = list(mutate.mutants(op, code.module.word_programs[op]))
        sources = [mutate.source_of(code, mutant) for mutant in made]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "field.h").write_text(code.header())
            files = [Path(folder, f"m{i}.c") for i in range(len(made))]
            for file, source in zip(files, sources, strict=True):
                file.write_text(source)
            jobs = built(field=name, impl="user", with_=files, cflags="-O0")
            found = {job.impl.name: attempt(job, [op])[op] for job in jobs}
        verdicts = [found[f"user/{file.stem}"] for file in files]
        rest = [i for i, verdict in enumerate(verdicts) if verdict.outcome != "refuted"]
        statuses = mutate.statuses_of(name, code, [sources[i] for i in rest], op) if rest else []
        caught = {i for i, status in zip(rest, statuses, strict=True) if status != "ok"}
        for i, mutant in enumerate(made):
            yield mutant, verdicts[i], i in caught


def mutants(subjects: Sequence[str] = mutate.SUBJECTS) -> None:
    columns = ("Refuted by the prover", "Open, and caught by the check", "Proved", "Open")
    print(f"\n## Mutants\n\n| Field and variant | {' | '.join(columns)} |\n|---|" + "--:|" * 4)
    left = []
    for subject in subjects:
        counts: Counter[int] = Counter()
        for mutant, verdict, is_caught in judged(subject):
            where = f"`{subject}`, `{mutant.op}`, {mutant.kind} at {mutant.place}"
            if (is_caught and verdict.outcome == "proved") or "bug in fieldbench" in verdict.reason:
                raise SystemExit(f"The prover is unsound on {where}.")
            column = 1 if is_caught else {"refuted": 0, "proved": 2, "open": 3}[verdict.outcome]
            counts[column] += 1
            left += [f"- {where}: {verdict.outcome}; {verdict.reason}"] * (column > 1)
        print(f"| `{subject}` | {' | '.join(str(counts[i]) for i in range(4))} |", flush=True)
    print("", *left, sep="\n")


if __name__ == "__main__":
    parts = {"fields": fields, "others": others, "mutants": mutants}
    print(f"# Proofs\n\nThis is the output of `scripts/prove_all.py` on {host.cpu_name()}.")
    for part in sys.argv[1:] or parts:
        parts[part]()
