"""Merges the bundled configs and the user's own into one catalog of names."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

import msgspec

from fieldbench import paths
from fieldbench.catalog import curves, expression, jacobians, names, surfaces
from fieldbench.catalog.elements import GivenElement, parse_element
from fieldbench.catalog.fields import FAMILIES, Field, parse_field, polynomial_hint
from fieldbench.catalog.platforms import Platform, compiler_platform, starts_with_compiler
from fieldbench.catalog.subjects import AnyCurve, Subject
from fieldbench.catalog.toml import S, Schema, convert, read_toml
from fieldbench.errors import InputError
from fieldbench.oracle.jacobian import seeded_polynomial

USER_CONFIG = Path("fieldbench.toml")

T = TypeVar("T")
# The families and forms of the first release. A config may have taken a later one as a name.
_FIRST_KINDS = ("prime", "binary", "extension", "weierstrass", "montgomery", "hyperelliptic")


class FieldEntry(Schema, frozen=True, kw_only=True):
    modulus: str | int
    aliases: tuple[str, ...] = ()
    curve: str = ""  # the field's usual curve
    description: str = ""


class CurveEntry(Schema, frozen=True, kw_only=True):
    form: curves.Form = "weierstrass"
    field: str | int
    a: GivenElement
    b: GivenElement
    gx: GivenElement
    gy: GivenElement
    order: str | int
    cofactor: str | int = 1
    x_only: bool = False
    aliases: tuple[str, ...] = ()
    description: str = ""


class EdwardsEntry(CurveEntry, frozen=True, kw_only=True):
    form: curves.Form = "edwards"
    b: GivenElement = msgspec.field(name="d")


class JacobianEntry(Schema, frozen=True, kw_only=True):
    """This describes a Jacobian. Without `f`, its curve is a random one, seeded by its name."""

    form: Literal["hyperelliptic"] = "hyperelliptic"
    field: str | int
    f: tuple[str | int, ...] | None = None
    genus: Literal[2, 3] | None = None
    order: str | int | None = None
    scalar_bits: int | None = None
    aliases: tuple[str, ...] = ()
    description: str = ""


class SurfaceEntry(Schema, frozen=True, kw_only=True):
    form: Literal["kummer"] = "kummer"
    field: str | int
    constants: tuple[str | int, ...]
    base: tuple[str | int, ...]
    order: str | int
    cofactor: str | int = 1
    aliases: tuple[str, ...] = ()
    description: str = ""


AnyCurveEntry = CurveEntry | JacobianEntry | SurfaceEntry


def _curve_schema(table: Any) -> type[AnyCurveEntry]:
    keys = table if isinstance(table, dict) else {}
    form = keys.get("form", "hyperelliptic" if "f" in keys or "genus" in keys else "")
    if form == "kummer" or (not form and "constants" in keys):
        return SurfaceEntry
    if form == "edwards" or (not form and "d" in keys):
        return EdwardsEntry
    return JacobianEntry if form == "hyperelliptic" else CurveEntry


class Suite(Schema, frozen=True, kw_only=True):
    fields: tuple[str, ...] = ()
    curves: tuple[str, ...] = ()
    ops: tuple[str, ...] = ()
    impls: tuple[str, ...] = ()
    description: str = ""


class _File(Schema, frozen=True, kw_only=True):
    fields: dict[str, Any] = {}
    curves: dict[str, Any] = {}
    platforms: dict[str, Any] = {}
    suites: dict[str, Any] = {}
    tables: dict[str, Any] = {}
    claims: dict[str, Any] = {}
    prefixes: dict[str, str | tuple[str, ...]] = {}


@dataclass(frozen=True)
class ConfigItem(Generic[T]):
    name: str
    value: T
    path: Path
    key: str

    @property
    def bundled(self) -> bool:
        return self.path.is_relative_to(paths.CONFIGS)

    @contextmanager
    def blamed(self, key: str = "") -> Iterator[None]:
        """Puts the file and the key before any error from within."""
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.path}: {self.key}{key}: {error}") from None


class Section(Generic[S]):
    """A section holds the entries of one kind, by name and by alias."""

    def __init__(self, kind: str, schema: type[S] | Callable[[Any], type[S]]) -> None:
        """Takes the entries' schema, or a function that tells it from an entry's table."""
        self.kind, self._schema = kind, schema
        self.entries: list[ConfigItem[S]] = []
        self.spellings: dict[str, ConfigItem[S]] = {}
        self._folded: dict[str, ConfigItem[S]] = {}
        self._bundled: dict[str, ConfigItem[S]] = {}  # also under names that the user has taken

    def add(self, tables: dict[str, Any], path: Path) -> None:
        for name, table in tables.items():
            key = f"{self.kind}s.{name}"
            schema = self._schema if isinstance(self._schema, type) else self._schema(table)
            entry: ConfigItem[S] = ConfigItem(name, convert(table, schema, path, key), path, key)
            self.entries.append(entry)
            bundled = entry.bundled
            for spelling in (name, *getattr(entry.value, "aliases", ())):
                names.require_name(spelling, f"{path}: {key}")
                if (other := self.find(spelling)) and other is not entry:
                    self._take_over(spelling, other, entry)
                self.spellings[spelling] = self._folded[names.fold(spelling)] = entry
                if bundled:
                    self._bundled[names.fold(spelling)] = entry

    def _take_over(self, spelling: str, owner: ConfigItem[S], entry: ConfigItem[S]) -> None:
        """Frees a name that was bundled after the first release, and refuses any other.

        A config that was written before then may have the name already, and must still open.
        """
        where, folded = f"{entry.path}: {entry.key}: {spelling}", names.fold(spelling)
        first = _first_names(self.kind)
        if entry.bundled or not owner.bundled or not first or folded in first:
            whose = "a bundled" if owner.bundled else "another"
            raise InputError(f"{where} already names {whose} {self.kind}. Choose another name.")
        warnings.warn(f"{where} hides the bundled {self.kind} of that name.", stacklevel=1)
        whole = folded == names.fold(owner.name)
        for known in [known for known, its in self.spellings.items() if its is owner]:
            if whole or names.fold(known) == folded:
                del self.spellings[known]
                self._folded.pop(names.fold(known), None)
        if whole:
            self.entries.remove(owner)

    def find(self, name: str, bundled: bool = False) -> ConfigItem[S] | None:
        return (self._bundled if bundled else self._folded).get(names.fold(name))

    def get(self, name: str) -> ConfigItem[S]:
        advice = f"`bench list {self.kind}s` shows all."
        return self.find(name) or names.look_up(self.kind, name, self.spellings, advice)


class Catalog:
    def __init__(self, config: Path | None = None) -> None:
        self.fields = Section("field", FieldEntry)
        self.curves: Section[AnyCurveEntry] = Section("curve", _curve_schema)
        self.platforms = Section("platform", Platform)
        self.suites = Section("suite", Suite)
        self.prefixes: dict[str, tuple[Path, ...]] = {}  # by library
        self.papers: list[tuple[Path, dict[str, Any], dict[str, Any]]] = []  # see papers.py
        self.from_files: dict[str, curves.Curve] = {}  # those of --curve FILE, by folded name
        self._made: dict[str, Field] = {}

        own = config or (USER_CONFIG if USER_CONFIG.exists() else None)
        for path in sorted(paths.CONFIGS.glob("*.toml")):
            self._add(_bundled(path), path)
        if own:
            self._add(convert(read_toml(own), _File, own), own)
            self._validate_own()

    def _add(self, file: _File, path: Path) -> None:
        self.fields.add(file.fields, path)
        self.curves.add(file.curves, path)
        self.platforms.add(file.platforms, path)
        self.suites.add(file.suites, path)
        self.papers.append((path, file.tables, file.claims))
        for library, given in file.prefixes.items():
            listed = given.split(":") if isinstance(given, str) else given
            self.prefixes[library] = tuple(path.parent / Path(p).expanduser() for p in listed if p)

    def _validate_own(self) -> None:
        for spelling, field in self.fields.spellings.items():
            if not field.bundled and _is_reserved(spelling):
                raise InputError(
                    f"{field.path}: {field.key}: {spelling} already has a meaning as a field. "
                    "Choose another name."
                )
        for field in self.fields.entries:
            if not field.bundled:
                self._field(field)
                with field.blamed(".curve"):
                    if field.value.curve:
                        self.usual_curve(self._field(field))
        for curve in self.curves.entries:
            if not curve.bundled:
                made = self._curve(curve)
                with curve.blamed():
                    if isinstance(made, jacobians.Jacobian):
                        jacobians.validate(made)
                    elif isinstance(made, surfaces.KummerSurface):
                        surfaces.validate(made)
                    else:
                        curves.validate(made)

    def field(self, text: str) -> Field:
        """Returns the field of this name or modulus. A bundled field's modulus gets its name."""
        if entry := self.fields.find(text):
            return self._field(entry)
        if text not in self._made:
            typed = parse_field(text)
            if typed is None:
                raise self._unknown_field(text)
            self._made[text] = twin = self._twin(typed) or typed
            if twin is typed and (hint := polynomial_hint(text)):
                prime = f"{names.shorten(text)} is the prime {names.shorten(typed.name)}"
                warnings.warn(f"{prime}. {hint}", stacklevel=1)
        return self._made[text]

    def _twin(self, typed: Field) -> Field | None:
        """Returns the bundled field whose name a typed modulus takes.

        A prime or polynomial takes none that came after the first release, since its rows would
        no longer match those that were stored before.
        """
        for entry in self.fields.entries:
            is_first = names.fold(entry.name) in _first_names("field")
            if is_first or (typed.family in ("extension", "quadratic") and entry.bundled):
                twin = self._field(entry)
                if replace(twin, name=typed.name) == typed:
                    return twin
        return None

    def _unknown_field(self, text: str) -> InputError:
        opening = names.fold(text)
        longer = {
            entry.name
            for spelling, entry in self.fields.spellings.items()
            if names.fold(spelling) in (f"{opening}fp", f"{opening}fr")
        }
        if longer:
            return InputError(
                f"{text} is ambiguous: write {' or '.join(sorted(longer))}. "
                "-fp is the field of the coordinates, and -fr that of the scalars."
            )
        if curve := self.curves.find(text):
            field = self._curve(curve).field.name
            return InputError(f"{text} is a curve. Write --curve {curve.name} or --field {field}.")
        advice = "`bench list fields` shows all, and any prime or polynomial can be typed."
        return names.unknown("field", text, self.fields.spellings, advice)

    def _field(self, entry: ConfigItem[FieldEntry]) -> Field:
        with entry.blamed(".modulus"):
            return _named_field(entry.name, str(entry.value.modulus))

    def curve(self, name: str) -> AnyCurve:
        return self.from_files.get(names.fold(name)) or self._curve(self.curves.get(name))

    def _curve(self, entry: ConfigItem[AnyCurveEntry]) -> AnyCurve:
        with entry.blamed(".field"):
            named = self.fields.find(str(entry.value.field), entry.bundled)
            field = self._field(named) if named else self.field(str(entry.value.field))
        if isinstance(entry.value, JacobianEntry):
            return _jacobian(entry, entry.value, field)
        if isinstance(entry.value, SurfaceEntry):
            return _surface(entry, entry.value, field)
        numbers = {}
        for key in ("a", "b", "gx", "gy"):
            with entry.blamed(f".{curves.config_key(entry.value.form, key)}"):
                numbers[key] = parse_element(getattr(entry.value, key), field)
        for key in ("order", "cofactor"):
            with entry.blamed(f".{key}"):
                numbers[key] = expression.parse_integer(str(getattr(entry.value, key)))
        kind = curves.CurveOnX if entry.value.x_only else curves.Curve
        return kind(entry.name, entry.value.form, field, **numbers, file="")

    def takes_in(self, word: str, subject: Subject, bundled: bool) -> bool:
        """Returns whether a word of a manifest's `fields` or `curves` covers the subject.

        A bundled manifest means what is bundled, even where the user's config has taken the word.
        """
        if subject.curve:
            is_kind, entry = (
                word.removesuffix("-fp2") in curves.FORMS,
                self.curves.find(word, bundled),
            )
            if is_kind and (word in _FIRST_KINDS or not entry):
                return word == subject.kind
            return (self._curve(entry) if entry else self.curve(word)) == subject.curve
        named = self.fields.find(word, bundled)
        if word in FAMILIES and not named:
            return word == subject.kind
        field = self._field(named) if named else self.field(word)
        return field.definition == subject.field.definition

    def usual_curve(self, field: Field) -> AnyCurve | None:
        entry = self.fields.find(field.name)
        curve = self.curve(entry.value.curve) if entry and entry.value.curve else None
        if curve and curve.field.definition != field.definition:
            raise InputError(f"{curve.name} is not a curve over {field.name}.")
        return curve

    def platform(self, name: str) -> Platform:
        """Returns the platform of this name, which may be a compiler's with its flags."""
        if not self.platforms.find(name) and starts_with_compiler(name):
            return compiler_platform(name)
        entry = self.platforms.get(name)
        given = entry.value.sysroot
        sysroot = given and str(entry.path.parent.absolute() / Path(given).expanduser())
        return msgspec.structs.replace(entry.value, name=entry.name, sysroot=sysroot)


def _jacobian(entry: ConfigItem[Any], given: JacobianEntry, field: Field) -> jacobians.Jacobian:
    with entry.blamed(".field"):
        jacobians.require_field(field)
    with entry.blamed(".f"):
        if given.f is not None:
            numbers = (expression.parse_integer(str(number)) for number in given.f)
            f = tuple(number + field.modulus * (number < 0) for number in numbers)
        elif given.genus:
            f = seeded_polynomial(entry.name, field.modulus, given.genus)
        else:
            raise InputError("it is missing. List its coefficients, or give genus for a random f.")
        if given.genus and len(f) != 2 * given.genus + 2:
            raise InputError(f"genus {given.genus} needs {2 * given.genus + 2} coefficients.")
    with entry.blamed(".order"):
        order = 0 if given.order is None else expression.parse_integer(str(given.order))
    usual_bits = order.bit_length() or (len(f) - 2) // 2 * field.bits
    bits = usual_bits if given.scalar_bits is None else given.scalar_bits
    return jacobians.Jacobian(entry.name, field, f, order, bits)


def _surface(entry: ConfigItem[Any], given: SurfaceEntry, field: Field) -> surfaces.KummerSurface:
    def integer(key: str, text: str | int) -> int:
        with entry.blamed(f".{key}"):
            return expression.parse_integer(str(text))

    def elements(key: str) -> tuple[int, ...]:
        numbers = (integer(key, text) for text in getattr(given, key))
        return tuple(n + field.modulus * (n < 0 and field.family == "prime") for n in numbers)

    order, cofactor = integer("order", given.order), integer("cofactor", given.cofactor)
    constants, base = elements("constants"), elements("base")
    return surfaces.KummerSurface(entry.name, field, constants, base, order, cofactor)


def _is_reserved(name: str) -> bool:
    """Returns whether the name would hide a modulus, a systematic name or a family."""
    pattern = r"[0-9].*|(b|random)[0-9]+|[0-9a-f]{8,}|[xzt](\+.*)?"
    folded = names.fold(name)
    return bool(re.fullmatch(pattern, folded)) or (folded in FAMILIES and folded in _FIRST_KINDS)


@cache
def _first_names(kind: str) -> frozenset[str]:
    """Returns the names, folded, that the first release gave to its fields or its curves."""
    path = paths.CONFIGS / "first-names" / f"{kind}s.txt"
    return frozenset(map(names.fold, path.read_text().split() if path.exists() else ()))


@cache
def _bundled(path: Path) -> _File:
    return convert(read_toml(path), _File, path)


@cache
def _named_field(name: str, modulus: str) -> Field:
    field = parse_field(modulus)
    if field is None:
        raise InputError(f"{names.shorten(modulus)!r} is no prime or polynomial.")
    return replace(field, name=name, typed="")
