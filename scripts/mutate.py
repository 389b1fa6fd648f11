"""Tests the check: takes single carries, folds and corrections out of generated code.

    .venv/bin/python scripts/mutate.py [SUBJECT[:VARIANT]]...

Each mutant is one function with one thing removed, and goes through `bench check` as a user's file
would. A subject is a field, or `curve=NAME` for that curve's fused formulas. The script prints the
counts and every survivor. mutate_carries.py does the like for hand-written code.
"""

import contextlib
import copy
import io
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import fieldbench
import fieldgen
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.selection import one_subject
from fieldbench.toolchain.compiler import Toolchain
from fieldbench.toolchain.generator import question
from fieldgen import spec
from fieldgen.ir.function import Function, FusedProgram
from fieldgen.ir.word.program import Op, Value, WordProgram
from fieldgen.targets.code import Code

SUBJECTS = (
    "p192", "p224", "p256", "p25519", "2^127-735", "goldilocks", "random-192",
    "random-128:comba+barrett", "random-64:karatsuba+w32",
)  # fmt: skip
OPERATIONS = ("add", "sub", "mul", "sqr")
# The operations of the harness that run each fused formula.
FUSED = {
    "point_double": "pdbl", "point_add_distinct": "padd", "point_add_affine_distinct": "pmul",
    "point_double_usual": "pdbl", "point_add_usual": "padd", "point_add_affine_usual": "pmul",
    "ladder_step": "pmul", "ladder_swap": "pmul",
}  # fmt: skip
EFFORTS = (0.02, 1)  # most mutants die of a few cases; the rest get the whole check
KINDS = ("carry", "fold", "correction")

# The other operations stay, since only a chain through them shows a result that is p too large.
_WRAPPER = """\
#include "field.h"
#include <fieldbench.h>
const size_t bench_element_size = sizeof(fg_fe);
void bench_decode(void *r, const uint8_t *bytes) {{ fg_from_bytes(r, bytes); }}
void bench_encode(uint8_t *bytes, const void *a) {{ fg_to_bytes(bytes, a); }}
{function}
#define fg_{op} fg_mutant
void bench_add(void *r, const void *a, const void *b) {{ fg_add(r, a, b); }}
void bench_sub(void *r, const void *a, const void *b) {{ fg_sub(r, a, b); }}
void bench_mul(void *r, const void *a, const void *b) {{ fg_mul(r, a, b); }}
void bench_sqr(void *r, const void *a) {{ fg_sqr(r, a); }}
"""


@dataclass(frozen=True)
class Mutant:
    op: str
    kind: str
    place: str
    forced: dict[Value, int]  # words that are replaced by constants wherever they are used


def _carries(program: WordProgram) -> Iterator[tuple[Op, str]]:
    """Yields each addition and subtraction, with the note that it stands under."""
    note, count = "start", 0
    seen: Counter[str] = Counter()
    for op in program.live_ops():
        if op.kind == "note":
            seen[op.text] += 1
            note, count = f"{op.text} (#{seen[op.text]})", 0
        elif op.kind in ("add", "sub"):
            count += 1
            yield op, f"{note}, {op.kind} {count}"


def mutants(name: str, program: WordProgram) -> Iterator[Mutant]:
    ops = program.live_ops()
    used = {arg for op in ops for arg in op.args}
    chooses = {op.args[0]: op.kind for op in ops if op.kind in ("select", "mask")}
    for op, place in _carries(program):
        carry = op.results[1]
        if carry in chooses:
            yield Mutant(name, "correction", f"{place}, stuck at 0", {carry: 0})
            yield Mutant(name, "correction", f"{place}, stuck at 1", {carry: 1})
        elif carry in used:
            yield Mutant(name, "carry", place, {carry: 0})
    for i, words in enumerate(program.folds, 1):
        yield Mutant(name, "fold", f"fold {i}", dict.fromkeys(set(words) - {0}, 0))


def dead_carries(program: WordProgram) -> int:
    """Returns how many carries the bounds put at zero, so that they are not in the code."""
    return sum(not op.results[1].bound for op, _ in _carries(program))


def _mutated(function: Function, mutant: Mutant) -> Function:
    """Returns the function with the fault in it, as portable C whatever its target was."""
    assert function.word_program
    changed = copy.copy(function.word_program)
    changed.ops = [
        replace(op, args=tuple(mutant.forced.get(arg, arg) for arg in op.args))
        for op in changed.ops
    ]
    if isinstance(function.body, FusedProgram):
        return replace(function, body=function.body._replace(words=changed), target="c")
    return replace(function, body=changed, target="c")


def source_of(code: Code, mutant: Mutant) -> str:
    module, intact = code.module, code.module.functions[mutant.op]
    function = _mutated(intact, mutant)
    if module.kind == "field":
        return _WRAPPER.format(function=code.define(replace(function, name="mutant")), op=mutant.op)
    parts = tuple(function if part is intact else part for part in module.parts)
    return Code(replace(module, parts=parts), code.prefix).source().text


def generated(name: str, is_curve: bool, variant: str) -> Code:
    catalog = Catalog()
    machine = Toolchain(catalog.platform("native")).machine
    subject = one_subject(catalog, *((None, name) if is_curve else (name, None)))
    return fieldgen.generate(spec.request_of(question(subject, machine, variant)), variant, "fg")


def statuses_of(name: str, code: Code, sources: list[str], op: str) -> list[str]:
    field, curve = (name, None) if code.module.kind == "field" else (None, name)
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stderr(io.StringIO()):
        Path(folder, "field.h").write_text(code.header())
        files = [Path(folder, f"m{i}.c") for i in range(len(sources))]
        for file, source in zip(files, sources, strict=True):
            file.write_text(source)
        status: dict[str, str] = {}
        for effort in EFFORTS:
            alive = [file for file in files if status.get(f"user/{file.stem}", "ok") == "ok"]
            if not alive:
                break
            rows = fieldbench.check(
                field, op, curve=curve, with_=alive, impl="user", cflags="-O0", effort=effort
            )
            status.update(zip(rows.impl, rows.status, strict=True))
    return [status[f"user/{file.stem}"] for file in files]


def examine(subject: str, most: int | None = None) -> tuple[Counter[str], list[Mutant]]:
    """Returns the counts and the survivors, of the first `most` mutants of each function."""
    name, _, variant = subject.removeprefix("curve=").partition(":")
    is_curve = subject.startswith("curve=")
    code = generated(name, is_curve, variant or "tuned")
    programs = code.module.word_programs
    ops = FUSED if is_curve else {op: op for op in OPERATIONS}
    if not ops.keys() & programs.keys():
        raise SystemExit(f"{subject} has no word program to mutate on this machine")
    counts: Counter[str] = Counter()
    survivors = []
    for function in (function for function in ops if function in programs):
        made = list(mutants(function, programs[function]))[:most]
        sources = [source_of(code, mutant) for mutant in (Mutant(function, "none", "", {}), *made)]
        control, *statuses = statuses_of(name, code, sources, ops[function])
        # A wrong formula may also make a loop that never ends, or a point that is refused.
        if control != "ok" or set(statuses) - {"ok", "wrong", *("timeout", "crashed") * is_curve}:
            raise SystemExit(f"{subject}: {function} is {control} intact; mutants: {set(statuses)}")
        counts["dead"] += dead_carries(programs[function])
        counts.update(mutant.kind for mutant in made)
        survivors += [m for m, status in zip(made, statuses, strict=True) if status == "ok"]
    return counts, survivors


def main(subjects: list[str]) -> None:
    print(f"{'':26}{'dead':>8}" + "".join(f"{kind:>12}" for kind in KINDS) + f"{'survived':>12}")
    for subject in subjects or SUBJECTS:
        counts, survivors = examine(subject)
        cells = "".join(f"{counts[kind]:12}" for kind in KINDS)
        print(f"{subject:26}{counts['dead']:8}{cells}{len(survivors):12}", flush=True)
        for mutant in survivors:
            print(f"    {mutant.op}: {mutant.kind} at {mutant.place}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
