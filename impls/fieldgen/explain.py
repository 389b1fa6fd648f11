"""Writes what `bench gen --explain` prints: the choices, and the work of each program."""

from fieldgen.ir.function import VectorBody
from fieldgen.ir.lane import interpret as lanes
from fieldgen.ir.lane.program import LaneProgram
from fieldgen.ir.module import Module
from fieldgen.ir.vector import interpret as vectors
from fieldgen.ir.word import interpret as words
from fieldgen.targets.code import Code

_LEGEND = """\
Counted from the generator's program, before registers are allocated. A product counts once,
whether one half of it is used or both; add includes subtraction. Loops are not counted."""


def counts(module: Module) -> dict[str, dict[str, int]]:
    """Returns the operations of each word, fused, vector and lane program, by class."""
    found = {name: words.count(program) for name, program in module.word_programs.items()}
    for name, function in module.functions.items():
        if isinstance(function.body, VectorBody):
            found[f"{name} (vectors)"] = vectors.count(function.body.instructions)
        elif isinstance(function.body, LaneProgram):
            found[f"{name} (vectors)"] = lanes.count(function.body)
        elif function.word_program and (fold := function.word_program.vector_fold):
            found[f"{name} (vectors)"] = fold.counts
    return found


def explain(code: Code) -> str:
    rows = {f"{code.prefix}_{name}": row for name, row in counts(code.module).items()}
    if not rows:
        return "\n".join([*code.summary, "", "This variant has no word programs to count.", ""])
    in_order = dict.fromkeys(name for row in rows.values() for name in row)
    classes = [name for name in in_order if any(row.get(name) for row in rows.values())]
    title = f"{code.module.labels.word_bits}-bit operations"
    width = max(map(len, [title, *rows]))
    table = [f"{title:{width}}" + "".join(f"{name:>8}" for name in classes)]
    for function, row in sorted(rows.items()):
        table.append(f"{function:{width}}" + "".join(f"{row.get(name, 0):8}" for name in classes))
    return "\n".join([*code.summary, "", *table, "", _LEGEND, ""])
