"""Reads a curve in the JSON of std-curves: one curve, or one of a category."""

from msgspec import Struct

from fieldbench.catalog import curves, names
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.elements import parse_element
from fieldbench.catalog.expression import parse_integer, spell_polynomial
from fieldbench.catalog.fields import MAX_BINARY_DEGREE, Field
from fieldbench.catalog.foreign import json_text
from fieldbench.errors import InputError

_LAYOUT = "the layout of std-curves"
_MOST_NAMED = 8

Number = str | int


class _Term(Struct):
    power: int
    coeff: Number


class _Element(Struct):
    raw: Number | None = None
    poly: list[_Term] = []


class _Field(Struct):
    type: str = ""
    p: Number | None = None
    base: Number = 2
    poly: list[_Term] = []
    basis: str = "poly"


class _Point(Struct):
    x: _Element
    y: _Element


class _Curve(Struct):
    field: _Field
    form: str
    params: dict[str, _Element]
    generator: _Point
    order: Number
    cofactor: Number
    name: str = ""


def curve_of(text: str, wanted: str, catalog: Catalog) -> curves.Curve:
    given = json_text.convert(_chosen(json_text.parse(text), wanted), _Curve, _LAYOUT)
    field = catalog.field(_modulus(given.field))
    params = {key: _element(value, field, key) for key, value in given.params.items()}
    form, a, b = _equation(given.form, params, field)
    gx, gy = (_element(getattr(given.generator, key), field, f"generator.{key}") for key in "xy")
    order, cofactor = _integer(given.order, "order"), _integer(given.cofactor, "cofactor")
    return curves.Curve(given.name, form, field, a, b, gx, gy, order, cofactor)


def _chosen(document: object, wanted: str) -> object:
    """Returns the file's only curve, or the one that is wanted. The others may be of any kind."""
    held = document.get("curves", [document]) if isinstance(document, dict) else document
    listed = json_text.convert(held, list[dict[str, object]], _LAYOUT)
    by_name = {str(curve.get("name", "")): curve for curve in listed}
    if wanted:
        return names.look_up("curve", wanted, by_name)
    if len(listed) != 1:
        some = ", ".join(map(names.shorten, list(by_name)[:_MOST_NAMED]))
        more = ", ..." * (len(by_name) > _MOST_NAMED)
        raise InputError(
            f"it holds {len(listed)} curves ({some}{more}). Choose one with --curve FILE:NAME."
        )
    return listed[0]


def _integer(number: Number, key: str) -> int:
    try:
        return parse_integer(str(number))
    except InputError as error:
        raise InputError(f"{key}: {error}") from None


def _terms(poly: list[_Term], key: str) -> dict[int, int]:
    """Returns the coefficients that are not zero, by power."""
    if not all(0 <= term.power <= MAX_BINARY_DEGREE for term in poly):
        raise InputError(f"{key}: a power is outside the limits of 0 to {MAX_BINARY_DEGREE}.")
    return {term.power: c for term in poly if (c := _integer(term.coeff, key))}


def _modulus(field: _Field) -> str:
    if field.p is not None:
        return str(_integer(field.p, "field.p"))
    if field.basis != "poly":
        raise InputError("its field is in a normal basis. Give the curve in a polynomial basis.")
    p, terms = _integer(field.base, "field.base"), _terms(field.poly, "field.poly")
    if not terms:
        raise InputError("its field has neither p nor poly.")
    if p == 2:
        return spell_polynomial(list(terms))
    if set(terms) != {0, 2} or terms[2] != 1:
        raise InputError("of extension fields, only GF(p)[z]/(z^2-c) can have a curve.")
    return f"GF({p})[z]/(z^2{terms[0]:+})"


def _element(given: _Element, field: Field, key: str) -> int:
    if given.raw is not None:
        return parse_element(_integer(given.raw, key), field)
    terms = _terms(given.poly, key)
    if field.family == "binary":
        return sum((c & 1) << power for power, c in terms.items())
    listed = tuple(terms.get(power, 0) for power in range(max([field.degree - 1, *terms]) + 1))
    return parse_element(listed if len(listed) > 1 else listed[0], field)


def _equation(form: str, params: dict[str, int], field: Field) -> tuple[curves.Form, int, int]:
    """Returns our name of the form, and its two coefficients."""
    match names.fold(form), params:
        case "weierstrass", {"a": a, "b": b}:
            return "binary" if field.family == "binary" else "weierstrass", a, b
        case "montgomery", {"a": a, "b": b}:
            return "montgomery", a, b
        case ("twistededwards", {"a": a, "d": d}) | ("edwards", {"c": 1 as a, "d": d}):
            return "edwards", a, d
    raise InputError(
        f"form {names.shorten(form)!r} with these params is none of Weierstrass (a, b), "
        "Montgomery (a, b), TwistedEdwards (a, d) and Edwards (c = 1, d)."
    )
