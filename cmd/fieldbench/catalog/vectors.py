"""Files of known answers, as batches for the check."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

import msgspec

from fieldbench.catalog.config import Catalog
from fieldbench.catalog.curves import Curve
from fieldbench.catalog.fields import Field
from fieldbench.catalog.names import shorten
from fieldbench.catalog.ops import op_named
from fieldbench.catalog.subjects import Subject
from fieldbench.errors import InputError
from fieldbench.files import read_table
from fieldbench.oracle.batch import Batch, single
from fieldbench.oracle.curve_cases import PointCase, point_batches
from fieldbench.oracle.curves import INFINITY, Point
from fieldbench.oracle.field_cases import field_batch

FIELD_HEADER = ("field", "op", "a", "b", "result")
CURVE_HEADER = ("curve", "k", "px", "py", "qx", "qy")
_OPERANDS = {
    "add": "ab",
    "sub": "ab",
    "mul": "ab",
    "div": "ab",
    "sqr": "a",
    "inv": "a",
    "sqrt": "a",
}

Vectors = dict[Subject, dict[str, list[Batch]]]  # by operation
Cells = dict[str, str]


def read_vectors(files: tuple[Path, ...], catalog: Catalog) -> Vectors:
    vectors: Vectors = defaultdict(lambda: defaultdict(list))
    for path in files:
        table = read_table(path, [FIELD_HEADER, CURVE_HEADER])
        if not table.records:
            raise InputError(f"{path} has a header and no vectors.")
        read = _field_vector if table.header == FIELD_HEADER else _curve_vector
        for line, cells in table.records:
            origin = f"{path}, line {line}"
            try:
                for subject, op, batch in read(cells, catalog):
                    vectors[subject][op].append(msgspec.structs.replace(batch, origins=[origin]))
            except InputError as error:
                raise InputError(f"{origin}: {error}") from None
    return {subject: dict(by_op) for subject, by_op in vectors.items()}


def _number(cells: Cells, column: str) -> int:
    text = cells[column]
    if re.fullmatch(r"[0-9]([.,][0-9]+)?E\+[0-9]+", text, re.IGNORECASE):
        raise InputError(
            f"{column} is {text}: a spreadsheet has rounded it. "
            "Format the column as text, or start each number with 0x."
        )
    digits = re.sub(r"\s", "", text).removeprefix("'").lower().removeprefix("0x")
    if not re.fullmatch("[0-9a-f]+", digits):
        problem = f"is not hexadecimal: {shorten(text)!r}" if text else "is empty"
        raise InputError(f"{column} {problem}.")
    return int(digits, 16)


def _element(cells: Cells, column: str, field: Field) -> int:
    value = _number(cells, column)
    if not field.oracle.contains(value):
        raise InputError(f"{column} is no reduced element of {shorten(field.name)}.")
    return value


def _field_vector(cells: Cells, catalog: Catalog) -> Iterator[tuple[Subject, str, Batch]]:
    field, op = catalog.field(cells["field"]), op_named(cells["op"]).name
    if op not in _OPERANDS:
        raise InputError(f"a vector's operation is one of {', '.join(_OPERANDS)}, not {op}.")
    operands = [_element(cells, column, field) for column in _OPERANDS[op]]
    if op in ("inv", "div") and operands[-1] == 0:
        raise InputError("zero has no inverse.")
    case = (*operands, _element(cells, "result", field))
    yield Subject(field), op, field_batch(field.oracle, single(op, len(operands)), [case])


def _curve_vector(cells: Cells, catalog: Catalog) -> Iterator[tuple[Subject, str, Batch]]:
    curve = catalog.curve(cells["curve"])
    subgroup, k = curve.oracle, _number(cells, "k")
    p, on_twist = _base(cells, curve)
    only_x = not (cells["py"] and cells["qy"])
    result = INFINITY
    if cells["qx"] or cells["qy"]:
        y = 0 if only_x else _element(cells, "qy", curve.field)
        result = (_element(cells, "qx", curve.field), y)

    inside = curve.cofactor == 1 or p == subgroup.base
    outside = on_twist or not (inside or subgroup.contains(p))
    if k >> curve.scalar_bits and not on_twist:
        k %= curve.order * curve.cofactor if outside else curve.order
    if k >> curve.scalar_bits:
        raise InputError(f"k has more than {curve.scalar_bits} bits, and cannot be reduced here.")

    case = PointCase((p,), k, result, frozenset({"subgroup_only"} if outside else ()))
    trials = {"pmul": case}
    if p == subgroup.base or (only_x and p[0] == curve.gx):
        trials["pmul-base"] = replace(case, points=())
    needs = frozenset({"x_only"} if on_twist else ())
    for op, trial in trials.items():
        for batch in point_batches(subgroup, single(op, 1), [trial]):
            changed = msgspec.structs.replace(batch, only_x=only_x, needs=needs)
            yield Subject(curve.field, curve), op, changed


def _base(cells: Cells, curve: Curve) -> tuple[Point, bool]:
    """The point, and whether it is on the twist, which only its x can say."""
    group, x = curve.oracle.group, _element(cells, "px", curve.field)
    if not cells["py"]:
        lifted = group.lift(x, Random(0))
        return lifted or (x, 0), lifted is None
    p = (x, _element(cells, "py", curve.field))
    if not group.contains(p):
        raise InputError(f"the point (px, py) is not on {curve.name}.")
    return p, False
