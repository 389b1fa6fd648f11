"""Turns the names that were asked for into the subjects and operations of a run."""

import re
import warnings
from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from fieldbench.catalog.config import Catalog
from fieldbench.catalog.fields import Field
from fieldbench.catalog.jacobians import Jacobian
from fieldbench.catalog.names import shorten
from fieldbench.catalog.ops import OPS, Op, op_named
from fieldbench.catalog.subjects import AnyCurve, Subject
from fieldbench.catalog.surfaces import SURFACE_OPS, KummerSurface
from fieldbench.catalog.vectors import Vectors, read_vectors
from fieldbench.errors import InputError
from fieldbench.options import Options, split_names
from fieldbench.oracle.case_set import CaseSet

_USUAL_OPS = ("mul", "sqr", "inv", "pmul")


@dataclass(frozen=True)
class Task:
    subject: Subject
    ops: tuple[Op, ...]
    only_offered: bool  # whether an operation that is not offered goes without a row
    vectors: dict[str, list[CaseSet]] = field(default_factory=dict)
    note: str = ""  # for each of its rows


def named_subjects(catalog: Catalog) -> list[Subject]:
    """Returns every field, and then every curve."""
    fields = [Subject(catalog.field(entry.name)) for entry in catalog.fields.entries]
    curves = (catalog.curve(entry.name) for entry in catalog.curves.entries)
    return fields + [Subject(curve.field, curve) for curve in curves]


def with_suites(options: Options, catalog: Catalog) -> Options:
    """Returns the options with their suites spelt out.

    Suites add their fields and curves; their operations and implementations are defaults.
    """
    suites = [catalog.suites.get(name) for name in options.suite]
    for entry in suites:
        with entry.blamed():
            _ = [*map(catalog.field, entry.value.fields), *map(catalog.curve, entry.value.curves)]
            _ = [*map(op_named, entry.value.ops)]

    def gathered(key: str) -> tuple[str, ...]:
        return tuple(name for entry in suites for name in getattr(entry.value, key))

    return replace(
        options,
        field=options.field + gathered("fields"),
        curve=options.curve + gathered("curves"),
        op=options.op or gathered("ops"),
        impl=options.impl or gathered("impls"),
    )


def select(options: Options, catalog: Catalog, checking: bool) -> list[Task]:
    fields = [catalog.field(name) for name in options.field]
    named = tuple(dict.fromkeys(map(op_named, options.op)))
    # Files of parameters are read first, since vectors may name their curves.
    read = {text: given_curve(text, catalog) for text in options.curve if _is_file(text, catalog)}
    vectors = read_vectors(options.vectors, catalog)
    from_files = {subject.name: subject.curve for subject in vectors} | read
    curves = [from_files.get(name) or catalog.curve(name) for name in options.curve]
    ops = named or tuple(op for op in OPS.values() if checking or op.name in _USUAL_OPS)

    if fields or curves:
        subjects = _subjects(fields, curves, named, catalog)
    elif vectors:
        subjects = list(vectors)
    else:
        raise InputError("name a field or a curve, as in `bench --field p192 --op mul`.")

    notes = _namesakes(options.field, curves, catalog)
    tasks = [
        Task(subject, own, checking and not named, vectors.get(subject, {}), notes.get(subject, ""))
        for subject in subjects
        if (own := tuple(op for op in ops if _applies(op, subject)))
    ]
    _require_use(vectors, tasks)
    if not tasks and any(isinstance(subject.curve, KummerSurface) for subject in subjects):
        raise InputError("a Kummer surface has only pdbl and pmul, since its points have no sign.")
    if not tasks:
        raise InputError("a Jacobian has no base point, and so no pmul-base. Take pmul.")
    return tasks


def given_curve(text: str, catalog: Catalog) -> AnyCurve:
    """Returns the curve that --curve means by the text, which is a name or a file."""
    if not _is_file(text, catalog):
        return catalog.curve(text)
    from fieldbench.catalog.foreign.curve_file import read_curve  # slow to import

    return read_curve(text, catalog)


def _is_file(text: str, catalog: Catalog) -> bool:
    """Returns whether the text is meant as a file, which never hides a curve's name."""
    if catalog.curves.find(text):
        return False
    return bool(re.search(r"(?i)[/:]|\.(pem|der|json)$", text)) or Path(text[:255]).is_file()


def with_every_op(task: Task) -> Task:
    """Returns the task with whichever operations an implementation offers for its subject."""
    ops = tuple(op for op in OPS.values() if _applies(op, task.subject))
    return replace(task, ops=ops, only_offered=True)


def _applies(op: Op, subject: Subject) -> bool:
    if isinstance(subject.curve, KummerSurface):
        return op.name in SURFACE_OPS
    if isinstance(subject.curve, Jacobian) and op.name == "pmul-base":
        return False
    return op.on_curve == bool(subject.curve)


def one_subject(catalog: Catalog, field: str | None, curve: str | None) -> Subject:
    if len(split_names("field" if field else "curve", field or curve or "")) > 1:
        raise InputError("this command takes one field or curve at a time. Run it for each.")
    if curve and not field:
        found = given_curve(curve, catalog)
        return Subject(found.field, found)
    if field and not curve:
        return Subject(catalog.field(field))
    raise InputError("name one field or one curve: --field p256, or --curve P-256.")


def _subjects(
    fields: list[Field], curves: list[AnyCurve], named: tuple[Op, ...], catalog: Catalog
) -> list[Subject]:
    """Returns the fields and then the curves of a run.

    An operation on curves takes a field's usual curve, and one on fields a curve's field.
    """
    if not curves and any(op.on_curve for op in named):
        curves = [_usual_curve(own, catalog) for own in fields]
    if not fields and any(not op.on_curve for op in named):
        fields = [curve.field for curve in curves]
    if named and all(op.on_curve for op in named):
        curves += [_usual_curve(f, catalog) for f in fields if all(c.field != f for c in curves)]
    if named and not any(op.on_curve for op in named):
        fields += [curve.field for curve in curves]
    return list(dict.fromkeys([*map(Subject, fields), *(Subject(c.field, c) for c in curves)]))


def _usual_curve(own: Field, catalog: Catalog) -> AnyCurve:
    curve = catalog.usual_curve(own)
    if curve is None:
        raise InputError(
            f"{shorten(own.name)} has no usual curve. "
            "Name one with --curve; `bench list curves` shows all."
        )
    return curve


def _namesakes(
    typed: Iterable[str], curves: Container[object], catalog: Catalog
) -> dict[Subject, str]:
    """Returns a note for each usual curve whose field was named as another curve is."""
    notes = {}
    for name in filter(catalog.curves.find, typed):
        usual, namesake = catalog.usual_curve(catalog.field(name)), catalog.curve(name)
        if usual and usual != namesake and usual not in curves:
            ladder = ", by the Montgomery ladder" * (usual.form == "montgomery")
            notes[Subject(usual.field, usual)] = (
                f"--field {name} runs on {usual.name}{ladder}. "
                f"For the {namesake.form.title()} curve write --curve {namesake.name}"
            )
    return notes


def _require_use(vectors: Vectors, tasks: list[Task]) -> None:
    if vectors and not any(op.name in task.vectors for task in tasks for op in task.ops):
        held = ", ".join(shorten(subject.name) for subject in vectors)
        raise InputError(
            "none of the vectors is for the chosen fields, curves and operations. "
            f"They are for {held}."
        )
    every = _origins(sets for by_op in vectors.values() for sets in by_op.values())
    used = _origins(task.vectors.get(op.name, []) for task in tasks for op in task.ops)
    if unused := len(every - used):
        warnings.warn(
            f"{unused:,} of the {len(every):,} cases that were read did not apply: "
            "they are for fields, curves or operations that were not chosen.",
            stacklevel=1,
        )


def _origins(lists: Iterable[list[CaseSet]]) -> set[str]:
    return {origin for case_sets in lists for each in case_sets for origin in each.origins}
