"""Finds the subpackage that serves a field or a curve."""

from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Protocol, cast

from fieldgen import spec
from fieldgen.code import Code, FieldCode
from fieldgen.protocol import Preset

_PACKAGES = {
    spec.PrimeField: "fields.prime",
    spec.BinaryField: "fields.binary",
    spec.ExtensionField: "fields.extension",
}
_GROUPS = {"groups.elliptic": "curves", "groups.hyperelliptic": "hyperelliptic curves"}


class Family(Protocol):
    """What the subpackage of a family of fields offers."""

    def knows(self, variant: str) -> bool:
        """Whether the name is a variant for some field of the family."""

    def presets(self, field: Any, machine: spec.Machine) -> list[Preset]: ...

    def field_code(
        self, field: Any, machine: spec.Machine, variant: str, prefix: str
    ) -> FieldCode: ...


class Curves(Protocol):
    """What the subpackages `curves` and `jacobians` offer."""

    def knows(self, variant: str) -> bool: ...

    def presets(self, request: spec.Request) -> list[Preset]: ...

    def curve_code(
        self, request: spec.Request, variant: str, prefix: str, field: FieldCode | None = None
    ) -> Code:
        """`field` takes the place of a generated one."""


def family(field: spec.Field) -> Family:
    return cast(Family, import_module(f"fieldgen.{_PACKAGES[type(field)]}"))


def curves(curve: spec.Curve | spec.Jacobian) -> Curves:
    name = "groups.hyperelliptic" if isinstance(curve, spec.Jacobian) else "groups.elliptic"
    return cast(Curves, import_module(f"fieldgen.{name}"))


def owner(variant: str) -> str | None:
    """The first subpackage that knows the variant."""
    for name in (*_PACKAGES.values(), *_GROUPS):
        if find_spec(f"fieldgen.{name}") and import_module(f"fieldgen.{name}").knows(variant):
            return name
    return None


def is_for_fields(variant: str) -> bool:
    return any(import_module(f"fieldgen.{name}").knows(variant) for name in _PACKAGES.values())


def subjects_of(package: str) -> str:
    return _GROUPS.get(package, f"{package.removeprefix('fields.')} fields")


def field_under(request: spec.Request, variant: str, prefix: str, grammar: str) -> FieldCode:
    """The field for the tokens that a curve's variant leaves over. `grammar` lists the others."""
    try:
        return field_code(request.field, request.machine, variant, prefix)
    except spec.UnknownVariantError as error:
        if package := owner(variant):
            raise spec.UnsupportedError(f"{variant} is for {subjects_of(package)}") from None
        raise spec.UnknownVariantError(f"{str(error).rstrip('.')}. {grammar}.") from None


def field_code(field: spec.Field, machine: spec.Machine, variant: str, prefix: str) -> FieldCode:
    code = family(field).field_code(field, machine, variant, prefix)
    multiplies = not isinstance(field, spec.BinaryField)
    if multiplies and machine.arch == "sparc64" and code.word_bits == 64:
        # It has no instruction for a product's upper half, and the compiler's stand-in branches.
        warning = "NOT constant-time on this processor, whatever a function says. Try w32."
        labels = {**code.labels, "constant_time": "no"}
        return replace(code, labels=labels, summary=(*code.summary, warning))
    return code
