"""Files of known answers, as cases for the check."""

import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

import msgspec

from fieldbench.catalog import jacobians
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.curves import Curve
from fieldbench.catalog.fields import Field
from fieldbench.catalog.names import shorten
from fieldbench.catalog.ops import OPS, op_named
from fieldbench.catalog.subjects import Subject
from fieldbench.catalog.surfaces import KummerSurface
from fieldbench.errors import InputError
from fieldbench.files import parse_table, read_text
from fieldbench.oracle.case_set import CaseSet, single
from fieldbench.oracle.curves import INFINITY, Point
from fieldbench.oracle.field_cases import field_case_set
from fieldbench.oracle.kummer_cases import NONZERO
from fieldbench.oracle.point_cases import PointCase, point_case_sets

FIELD_HEADER = ("field", "op", "a", "b", "result")
CURVE_HEADER = ("curve", "k", "px", "py", "qx", "qy")
JACOBIAN_HEADER = ("genus", "p", "f", "order")
SURFACE_HEADER = ("curve", "k", "p", "q")
_DIVISORS = 10  # that each order is tried on
_FIELD_OPS = ("add", "sub", "mul", "div", "sqr", "inv", "sqrt")

Vectors = dict[Subject, dict[str, list[CaseSet]]]  # by operation
Cells = dict[str, str]
Reader = Callable[[Cells, Catalog], Iterator[tuple[Subject, str, CaseSet]]]


def read_vectors(files: tuple[Path, ...], catalog: Catalog) -> Vectors:
    vectors: Vectors = defaultdict(lambda: defaultdict(list))
    for path in files:
        reader, records = _records(path, catalog)
        for place, cells in records:
            origin = f"{path}, {place}"
            try:
                for subject, op, case_set in reader(cells, catalog):
                    origins = [origin] * len(case_set.operands)
                    vectors[subject][op].append(msgspec.structs.replace(case_set, origins=origins))
            except InputError as error:
                raise InputError(f"{origin}: {error}") from None
    return {subject: dict(by_op) for subject, by_op in vectors.items()}


def _records(path: Path, catalog: Catalog) -> tuple[Reader, list[tuple[str, Cells]]]:
    """Returns the reader of the file's records, and each record with its place in the file."""
    from fieldbench.catalog.foreign import cavp, json_text, wycheproof  # slow to import
    from fieldbench.catalog.foreign.answers import Answers

    readers: dict[tuple[str, ...], Reader] = {
        FIELD_HEADER: _field_vector,
        CURVE_HEADER: _curve_vector,
        JACOBIAN_HEADER: _jacobian_vector,
        SURFACE_HEADER: _surface_vector,
    }
    text = read_text(path)
    if json_text.is_json(text) or cavp.is_cavp(text):
        answers = Answers(catalog)
        (wycheproof if json_text.is_json(text) else cavp).read(text, path, answers)
        return _curve_vector, answers.records(path)
    table = parse_table(text, path, list(readers))
    if not table.records:
        raise InputError(f"{path} has a header and no vectors.")
    return readers[table.header], [(f"line {line}", cells) for line, cells in table.records]


def _require_unrounded(text: str, column: str) -> None:
    if re.fullmatch(r"[0-9]([.,][0-9]+)?E\+[0-9]+", text, re.IGNORECASE):
        raise InputError(
            f"{column} is {text}: a spreadsheet has rounded it. "
            "Format the column as text, or write each number in hexadecimal after 0x."
        )


def _number(cells: Cells, column: str) -> int:
    text = cells[column]
    _require_unrounded(text, column)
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


def _field_vector(cells: Cells, catalog: Catalog) -> Iterator[tuple[Subject, str, CaseSet]]:
    field, op = catalog.field(cells["field"]), op_named(cells["op"]).name
    if op not in _FIELD_OPS:
        raise InputError(f"a vector's operation is one of {', '.join(_FIELD_OPS)}, not {op}.")
    operands = [_element(cells, column, field) for column in "ab"[: OPS[op].signature.arity]]
    if op in ("inv", "div") and operands[-1] == 0:
        raise InputError("zero has no inverse.")
    case = (*operands, _element(cells, "result", field))
    yield Subject(field), op, field_case_set(field.oracle, single(op, len(operands)), [case])


def _curve_vector(cells: Cells, catalog: Catalog) -> Iterator[tuple[Subject, str, CaseSet]]:
    curve = catalog.curve(cells["curve"])
    if isinstance(curve, jacobians.Jacobian):
        columns = ",".join(JACOBIAN_HEADER)
        raise InputError(f"{curve.name} is a Jacobian, whose vectors have the columns {columns}.")
    if isinstance(curve, KummerSurface):
        columns = ",".join(SURFACE_HEADER)
        raise InputError(f"{curve.name} is a surface, whose vectors have the columns {columns}.")
    subgroup, k = curve.oracle, _number(cells, "k")
    if curve.form == "edwards" and not (cells["py"] and bool(cells["qx"]) == bool(cells["qy"])):
        raise InputError(f"{curve.name} is an Edwards curve, whose points need both x and y.")
    p, on_twist = _base(cells, curve)
    only_x = not (cells["py"] and cells["qy"]) and curve.form != "edwards"
    result = INFINITY
    if cells["qx"] or cells["qy"]:
        y = 0 if only_x else _element(cells, "qy", curve.field)
        result = subgroup.group.point(_element(cells, "qx", curve.field), y)

    inside = curve.cofactor == 1 or p == subgroup.base
    outside = on_twist or not (inside or subgroup.surely_contains(p) or subgroup.contains(p))
    if k >> curve.scalar_bits and not on_twist:
        k %= curve.order * curve.cofactor if outside else curve.order
    if k >> curve.scalar_bits:
        raise InputError(f"k has more than {curve.scalar_bits} bits, and cannot be reduced here.")

    case = PointCase((p,), k, result, frozenset({"subgroup_only"} if outside else ()))
    trials = {"pmul": case}
    if p == subgroup.base or (only_x and p[:1] == (curve.gx,)):
        trials["pmul-base"] = replace(case, points=())
    needs = frozenset({"x_only"} if on_twist else ())
    for op, trial in trials.items():
        for case_set in point_case_sets(subgroup, single(op, 1), [trial]):
            changed = msgspec.structs.replace(case_set, only_x=only_x, needs=needs)
            yield Subject(curve.field, curve), op, changed


def _base(cells: Cells, curve: Curve) -> tuple[Point, bool]:
    """Returns the point, and whether it is on the twist, which only its x can say."""
    group, x = curve.oracle.group, _element(cells, "px", curve.field)
    if not cells["py"]:
        lifted = group.lift(x)
        return lifted or (x, 0), lifted is None
    p = group.point(x, _element(cells, "py", curve.field))
    if not group.contains(p):
        raise InputError(f"the point (px, py) is not on {curve.name}.")
    return p, False


def _surface_point(cells: Cells, column: str, curve: KummerSurface) -> Point:
    words = cells[column].removeprefix("'").split(":")
    if len(words) != 4:
        raise InputError(f"{column} must be four hexadecimal coordinates, joined by colons.")
    named = {f"{column}'s {name}": word.strip() for name, word in zip("xyzt", words, strict=True)}
    point = [_element(named, name, curve.field) for name in named]
    if not any(point):
        raise InputError(f"{column} is no point, since all its coordinates are zero.")
    return curve.oracle.group.scaled(point)


def _surface_vector(cells: Cells, catalog: Catalog) -> Iterator[tuple[Subject, str, CaseSet]]:
    curve = catalog.curve(cells["curve"])
    if not isinstance(curve, KummerSurface):
        raise InputError(f"{curve.name} is no Kummer surface, and these columns are for those.")
    subgroup, surface, k = curve.oracle, curve.oracle.group, _number(cells, "k")
    p, q = (_surface_point(cells, column, curve) for column in "pq")
    if not surface.contains(p):
        raise InputError(f"the point p is not on {curve.name}.")
    inside = p == subgroup.base or subgroup.contains(p)
    if k >> curve.scalar_bits and all(p):
        period = curve.order if inside else curve.order * curve.cofactor
        if inside or surface.multiple(period, p) == surface.neutral:
            k = min(k % period, -k % period)
    if k >> curve.scalar_bits:
        raise InputError(f"k has more than {curve.scalar_bits} bits, and cannot be reduced here.")
    outside = {"subgroup_only": not inside, NONZERO: not all(p)}
    case = PointCase((p,), k, q, frozenset(limit for limit in outside if outside[limit]))
    for case_set in point_case_sets(subgroup, single("pmul", 1), [case]):
        yield Subject(curve.field, curve), "pmul", case_set


def _decimal(text: str, column: str) -> int:
    _require_unrounded(text, column)
    digits = text.removeprefix("'").lower()
    if not re.fullmatch("-?(0x[0-9a-f]{1,1000}|[0-9]{1,1000})", digits):
        problem = f"is no decimal number: {shorten(text)!r}" if text else "is empty"
        raise InputError(f"{column} {problem}.")
    return int(digits, 16 if "x" in digits else 10)


def _jacobian_vector(cells: Cells, catalog: Catalog) -> Iterator[tuple[Subject, str, CaseSet]]:
    """Yields random divisors times the order, which is under test and so kept from the oracle."""
    genus, p, order = (_decimal(cells[column], column) for column in ("genus", "p", "order"))
    field = catalog.field(str(p))
    jacobians.require_field(field)
    if not 0 < order < 1 << jacobians.MAX_SCALAR_BITS:
        raise InputError(f"order must be positive, and below 2^{jacobians.MAX_SCALAR_BITS}.")
    numbers = (_decimal(word, "f") for word in cells["f"].split())
    f = tuple(number + p * (number < 0) for number in numbers)
    name = f"g{genus}-{field.bits}bit-{zlib.crc32(repr((p, f, order)).encode()):08x}"
    curve = jacobians.Jacobian(name, field, f, 0, max(2, order.bit_length()))
    jacobians.validate(curve)
    if genus != curve.genus:
        raise InputError(f"genus is {shorten(cells['genus'])}, and f has genus {curve.genus}.")
    curve, rng = _named_twin(curve, catalog) or curve, Random(name)
    cases = [
        PointCase((curve.oracle.random_point(rng),), order, INFINITY) for _ in range(_DIVISORS)
    ]
    for case_set in point_case_sets(curve.oracle, single("pmul", 1), cases):
        yield Subject(curve.field, curve), "pmul", case_set


def _named_twin(curve: jacobians.Jacobian, catalog: Catalog) -> jacobians.Jacobian | None:
    """Returns the same curve in the catalog, if its scalars are long enough."""
    for known in (catalog.curve(entry.name) for entry in catalog.curves.entries):
        if not isinstance(known, jacobians.Jacobian) or known.scalar_bits < curve.scalar_bits:
            continue
        if (known.field.modulus, known.f) == (curve.field.modulus, curve.f):
            return known
    return None
