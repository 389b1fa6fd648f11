"""Generates GF(p)[z] / (z^2 - c) over a generated prime field, whose functions start with fp_."""

from dataclasses import replace
from typing import NamedTuple

from fieldgen import targets, variants
from fieldgen.fields import prime
from fieldgen.fields.field import Field, field_module
from fieldgen.fields.quadratic import calls, fused
from fieldgen.fields.quadratic.tower import Tower
from fieldgen.fields.quadratic.vector_form import VectorForm
from fieldgen.ir.function import Part
from fieldgen.ir.module import nested
from fieldgen.protocol import Preset
from fieldgen.spec import ExtensionField, Machine, PrimeField, UnsupportedError

_PRODUCT, _INVERSION = ("mul", "sqr"), ("inv", "div")
_OWN_SLOTS = ("tower", "fp2-mul", "fp2-sqr")
# A token in one of these slots asks for products that fused code, which has its own, would ignore.
_BASE_PRODUCT_SLOTS = {"product", "reduction", "mul", "sqr"}

_METHODS = {
    "fp2-schoolbook": "Four products, each reduced",
    "fp2-karatsuba": "Karatsuba's three products, each reduced",
    "fp2-lazy": "Karatsuba's three products and two reductions, by calls of the base field",
}


class _Products(NamedTuple):
    """The parts define mul and sqr, and the line describes them."""

    parts: list[Part]
    line: str
    needs_avx2: bool = False


def presets(field: ExtensionField, machine: Machine) -> list[Preset]:
    found = [
        Preset("tuned", "Our fastest constant-time code", default=True),
        Preset("tuned-var", "tuned, with Pornin's binary GCD in variable time", True, _INVERSION),
        *(Preset(name, text, differs=_PRODUCT) for name, text in _METHODS.items()),
    ]
    if targets.assembly(machine):
        found.append(Preset("tuned+c", "tuned, in portable C"))
    return found


def _tower(field: ExtensionField, machine: Machine, named: dict[str, str]) -> Tower:
    tokens = [token for slot, token in named.items() if slot not in _OWN_SLOTS]
    base = prime.build(PrimeField("p", field.p), machine, "+".join(tokens) or "tuned")
    return Tower(field.p, field.constant, base)


def _forms(tower: Tower, machine: Machine, named: dict[str, str]) -> dict[str, list[fused.Form]]:
    """Returns the forms of mul and sqr as one word program each, or none if that is ruled out."""
    is_open = named.get("tower", "fp2-fused") == "fp2-fused" and named.get("language") != "c"
    is_open = is_open and _BASE_PRODUCT_SLOTS.isdisjoint(named)
    return fused.forms(tower, machine) if is_open else {}


def open_forms(field: ExtensionField, machine: Machine, variant: str) -> dict[str, list[str]]:
    """Returns the tokens that could be added to the variant for each of mul and sqr."""
    named = variants.QUADRATIC.parse(variant)
    forms = _forms(_tower(field, machine, named), machine, named)
    return {
        function: [f"fp2-{function}={form.name}" for form in fused.leading(listed)]
        for function, listed in forms.items()
        if f"fp2-{function}" not in named
    }


def _products(tower: Tower, machine: Machine, named: dict[str, str]) -> _Products:
    if forms := _forms(tower, machine, named):
        chosen = [fused.choose(forms[name], named.get(f"fp2-{name}"), machine) for name in _PRODUCT]
        tokens = "+".join(f"fp2-{form.function}={form.name}" for form in chosen)
        parts = [part for form in chosen for part in form.parts()]
        in_vectors = [form for form in chosen if isinstance(form, VectorForm)]
        if in_vectors:
            return _Products([in_vectors[0].finish(), *parts], f"Forms: {tokens}", needs_avx2=True)
        return _Products(parts, f"Forms: {tokens}")
    method = named.get("tower", "fp2-lazy")
    if method == "fp2-fused" or not named.keys().isdisjoint(_OWN_SLOTS[1:]):
        raise UnsupportedError(f"fp2-fused and its forms need {fused.NEEDS}")
    return _Products(calls.products(tower, method), f"{_METHODS[method]}.")


def build(field: ExtensionField, machine: Machine, variant: str) -> Field:
    named = variants.QUADRATIC.parse(variant)
    tower = _tower(field, machine, named)
    base, products = tower.base.module, _products(tower, machine, named)
    parts = [
        *nested(base, "fp"),
        *calls.linear(tower),
        *calls.unreduced(tower),
        *products.parts,
        *calls.inverse(tower),
        *calls.square_root(tower),
    ]
    c = tower.signed_constant
    summary = (
        f"Arithmetic in GF(p)[z] / (z^2 - c), where c = {c if abs(c) < 1 << 64 else hex(c)}.",
        "An element is c[0] + c[1] z. The names of the base field start with {P}_fp.",
        products.line,
        "",
        *base.summary,
    )
    held, needs = replace(base.representation, degree=2), replace(base.build, inline=False)
    if products.needs_avx2:
        needs = replace(needs, includes=("immintrin.h",), cflags=("-mavx2",))
    return Field(field_module(summary, held, parts, needs, base.labels.threads))
