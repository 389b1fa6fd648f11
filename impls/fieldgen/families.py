"""Finds the subpackage that serves a field or a curve."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any, Protocol, cast

from fieldgen import spec
from fieldgen.code import Code, FieldCode
from fieldgen.offer import Preset

_PACKAGES = {spec.PrimeField: "prime", spec.BinaryField: "binary", spec.ExtensionField: "extension"}


class Family(Protocol):
    """What the subpackage of a family of fields offers."""

    def knows(self, variant: str) -> bool:
        """Whether the name is a variant for some field of the family."""

    def presets(self, field: Any, machine: spec.Machine) -> list[Preset]: ...

    def field_code(
        self, field: Any, machine: spec.Machine, variant: str, prefix: str
    ) -> FieldCode: ...


class Curves(Protocol):
    """What the subpackage `curves` offers."""

    def knows(self, variant: str) -> bool: ...

    def presets(self, request: spec.Request) -> list[Preset]: ...

    def curve_code(self, request: spec.Request, variant: str, prefix: str) -> Code: ...


def family(field: spec.Field) -> Family:
    return cast(Family, import_module(f"fieldgen.{_PACKAGES[type(field)]}"))


def curves() -> Curves:
    return cast(Curves, import_module("fieldgen.curves"))


def owner(variant: str) -> str | None:
    """The first subpackage that knows the variant."""
    for name in (*_PACKAGES.values(), "curves"):
        if find_spec(f"fieldgen.{name}") and import_module(f"fieldgen.{name}").knows(variant):
            return name
    return None


def field_code(field: spec.Field, machine: spec.Machine, variant: str, prefix: str) -> FieldCode:
    return family(field).field_code(field, machine, variant, prefix)
