"""Finds the family of a field or a group, and has it build a module."""

from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, cast

from fieldgen import spec, variants
from fieldgen.fields.batch_inverse import with_batch_inverse
from fieldgen.fields.field import Field
from fieldgen.ir.function import Function
from fieldgen.ir.module import Module
from fieldgen.protocol import Preset

if TYPE_CHECKING:
    from fieldgen.groups.variant import GroupVariant

# A family is imported when it is needed, since the generator starts afresh for each question.
_PACKAGES = {
    spec.PrimeField: "fields.prime",
    spec.BinaryField: "fields.binary",
    spec.ExtensionField: "fields.extension",
    spec.QuadraticField: "fields.quadratic",
    spec.Curve: "groups.elliptic",
    spec.EdwardsCurve: "groups.edwards",
    spec.Jacobian: "groups.hyperelliptic",
    spec.KummerSurface: "groups.kummer",
}


class FieldFamily(Protocol):
    """Each package under `fields` offers these functions."""

    def presets(self, field: Any, machine: spec.Machine) -> list[Preset]: ...

    def build(self, field: Any, machine: spec.Machine, variant: str) -> Field: ...


class GroupFamily(Protocol):
    """The package of each family under `groups` offers these names."""

    GRAMMAR: variants.Grammar

    def presets(self, request: spec.Request) -> list[Preset]: ...

    def choose(self, request: spec.Request, variant: str) -> "GroupVariant":
        """Returns the variant with every choice made."""

    def build(self, request: spec.Request, variant: "GroupVariant", field: Field) -> Module: ...


def field_family(field: spec.AnyField) -> FieldFamily:
    return cast(FieldFamily, import_module(f"fieldgen.{_PACKAGES[type(field)]}"))


def group_family(curve: spec.AnyCurve) -> GroupFamily:
    return cast(GroupFamily, import_module(f"fieldgen.{_PACKAGES[type(curve)]}"))


def has_lanes(request: spec.Request) -> bool:
    """Returns whether `tuned-lanes` serves the subject."""
    return not request.curve or request.curve.form in ("weierstrass", "montgomery", "binary")


def build(request: spec.Request, variant: str) -> Module:
    """Returns the module of the request's curve, or of its field if it has no curve."""
    if not request.curve:
        return _field(request, variant).module
    family = group_family(request.curve)
    chosen = family.choose(request, variant)
    with variants.reading_field_tokens(chosen.field_tokens, family.GRAMMAR):
        field = _field(request, chosen.field)
    return family.build(request, chosen, field)


def _field(request: spec.Request, variant: str) -> Field:
    field = field_family(request.field).build(request.field, request.machine, variant)
    field = field if request.machine.is_gpu else with_batch_inverse(field)
    held = field.representation
    if request.machine.arch == "sparc64" and held.radix_bits == 64 and held.characteristic > 2:
        # It has no instruction for a product's upper half, and the compiler's stand-in branches.
        return replace(field, module=_without_constant_time(field.module))
    return field


def _without_constant_time(module: Module) -> Module:
    warning = "NOT constant-time on this processor, whatever a function says. Try w32."
    parts = (
        replace(p, constant_time=False) if isinstance(p, Function) else p for p in module.parts
    )
    labels = replace(module.labels, constant_time=False)
    return replace(module, summary=(*module.summary, warning), parts=tuple(parts), labels=labels)
