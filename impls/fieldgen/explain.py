"""What `bench gen --explain` prints: the choices made, and each straight-line function's work."""

from fieldgen.code import Code

_LEGEND = """\
Counted from the generator's program, before registers are allocated. A product counts once,
whether one half of it is used or both; add includes subtraction. Loops are not counted."""


def explain(code: Code) -> str:
    counts = {f"{code.prefix}_{name}": row for name, row in code.counts().items()}
    if not counts:
        return "\n".join([*code.summary, "", "This variant has no word programs to count.", ""])
    classes = list(dict.fromkeys(c for row in counts.values() for c in row if row[c]))
    title = f"{code.word_bits}-bit operations"
    width = max(map(len, [title, *counts]))
    table = [f"{title:{width}}" + "".join(f"{name:>8}" for name in classes)]
    for function, row in sorted(counts.items()):
        table.append(f"{function:{width}}" + "".join(f"{row.get(name, 0):8}" for name in classes))
    return "\n".join([*code.summary, "", *table, "", _LEGEND, ""])
