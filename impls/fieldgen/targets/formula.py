"""Prints a formula's program as calls of the field, and decides where each value lives in C."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count

from fieldgen.ir.formula.program import FormulaProgram, Place
from fieldgen.ir.formula.value import WIDE, Expr, in_order
from fieldgen.ir.types import FLAG


@dataclass
class Storage:
    """`pointers` holds a C expression for each value. `copies` are made after the last step."""

    pointers: dict[Expr, str] = field(default_factory=dict)
    constants: dict[str, int] = field(default_factory=dict)
    elements: list[str] = field(default_factory=list)
    wides: list[str] = field(default_factory=list)
    copies: list[tuple[str, str]] = field(default_factory=list)


def statements(program: FormulaProgram, prefix: str, element: Callable[[int], str]) -> list[str]:
    """Returns the body of the function. `element` gives the initializer of a constant."""
    storage = allocate(program)
    constants = storage.constants.items()
    lines = [f"static const {prefix}_fe {name} = {element(value)};" for name, value in constants]
    for type_, names in (("fe", storage.elements), ("wide", storage.wides)):
        lines += [f"{prefix}_{type_} {', '.join(names)};"] if names else []
    for step in program.steps:
        arguments = [storage.pointers[value] for value in (step, *step.args)]
        arguments += [str(step.number)] if step.op == "mul_small" else []
        lines.append(f"{prefix}_{'inv0' if step.op == 'inv' else step.op}({', '.join(arguments)});")
    return lines + [f"{target} = {source};" for target, source in storage.copies]


def counting(program: FormulaProgram) -> list[str]:
    """Returns the lines by which fused code, which calls nothing, counts its field operations."""
    counts = program.counts._asdict().items()
    tallies = (f"bench_counts[BENCH_COUNT_{kind.upper()}] += {n};" for kind, n in counts if n)
    return ["#ifdef BENCH_COUNTING", *tallies, "#endif"]


def allocate(program: FormulaProgram) -> Storage:
    """Returns the storage. A result goes straight to its place if no later step reads that.

    So an output may be any input of its type, unless a result is a plain copy of another member.
    """
    storage = Storage({value: _pointer(place) for value, place in program.sources.items()})
    _name_constants(program, storage)
    last_use = {arg: i for i, step in enumerate(program.steps) for arg in step.args}
    last_use |= dict.fromkeys(program.results.values(), len(program.steps))
    live: dict[Expr, str] = {}
    for i, step in enumerate(program.steps):
        live = {value: name for value, name in live.items() if last_use[value] > i}
        place = next((place for place, value in program.results.items() if value is step), None)
        if place and all(last_use[value] <= i for value in _overlapping(program, place)):
            storage.pointers[step] = _pointer(place)
        else:
            live[step] = _temporary(storage, step, set(live.values()))
            storage.pointers[step] = f"&{live[step]}"
    # Inputs are copied first, before another copy can overwrite them.
    for place, value in sorted(program.results.items(), key=lambda item: item[1].op != "input"):
        if storage.pointers[value] != _pointer(place):
            storage.copies.append((_target(_pointer(place)), _target(storage.pointers[value])))
    return storage


def _name_constants(program: FormulaProgram, storage: Storage) -> None:
    for value in in_order(program.results.values()):
        if value.op in ("constant", "opaque"):
            name = value.name or {0: "zero", 1: "one"}.get(value.number)
            if not name or name in storage.constants:
                name = f"c{len(storage.constants)}"
            storage.constants[name] = value.number
            storage.pointers[value] = f"&{name}"


def _overlapping(program: FormulaProgram, output: Place) -> list[Expr]:
    return [
        value
        for value, place in program.sources.items()
        if (place.shape.name, place.member) == (output.shape.name, output.member)
    ]


def _temporary(storage: Storage, step: Expr, taken: set[str]) -> str:
    letter, declared = ("w", storage.wides) if step.op in WIDE else ("t", storage.elements)
    name = next(name for i in count() if (name := f"{letter}{i}") not in taken)
    if name not in declared:
        declared.append(name)
    return name


def _pointer(place: Place) -> str:
    if place.shape == FLAG or not place.member:
        return place.operand
    return f"&{place.operand}->{place.member}"


def _target(pointer: str) -> str:
    return pointer[1:] if pointer.startswith("&") else f"*{pointer}"
