"""What an implementation says of itself: the same keys in a manifest, in C and in the protocol."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

import msgspec

from fieldbench.catalog.expression import parse_integer
from fieldbench.catalog.names import unknown
from fieldbench.catalog.ops import op_named
from fieldbench.catalog.scalar_names import NamedScalar, parse_scalar_names
from fieldbench.catalog.toml import Schema
from fieldbench.errors import InputError

_TRUTHS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}
_TEXTS = ("version", "options", "note", "limb_bounds")


class Labels(Schema, frozen=True, kw_only=True):
    """The labels, and then the limits. docs/adapters.md gives their meanings."""

    constant_time: bool | None = None
    variable_time: tuple[str, ...] = ()
    public_results: tuple[str, ...] = ()
    canonical: bool | None = None
    version: str = ""
    options: str = ""
    note: str = ""
    word_bits: int | None = None
    threads: bool = False
    counts: bool = False
    unsupported: dict[str, str] = {}
    aliasing: bool = False
    inverts_zero: bool = False
    radix: Annotated[int, msgspec.Meta(ge=0)] | None = None
    limb_bounds: str = ""
    value_bound: Annotated[int, msgspec.Meta(ge=0)] | None = None

    max_additions: int | None = None
    incomplete_addition: bool = False
    finite_points: bool = False
    x_only: bool = False
    clamped_scalars: bool = False
    scalar_below_order: bool = False
    subgroup_only: bool = False
    nonzero_coordinates: bool = False
    excluded_scalars: str | int | tuple[str | int, ...] = ""

    def __post_init__(self) -> None:
        try:
            self.excluded()
            self.limb_limits()
        except InputError as error:  # msgspec adds the place to a ValueError, and a full stop.
            raise ValueError(str(error).removesuffix(".")) from None

    def excluded(self) -> list[NamedScalar]:
        """Returns the scalars that `excluded_scalars` names, whether as a list or as one text."""
        given = self.excluded_scalars
        return parse_scalar_names(
            ",".join(map(str, given if isinstance(given, tuple) else [given]))
        )

    def limb_limits(self) -> tuple[int, ...]:
        """Returns the largest value of each limb, or one for all, that `limb_bounds` declares."""
        return _limb_limits(self.limb_bounds)

    def is_constant_time(self, op: str) -> bool | None:
        return False if op in self.variable_time else self.constant_time


L = TypeVar("L", bound=Labels)


def updated(labels: L, pairs: Mapping[str, str]) -> L:
    """Returns the labels, changed by those that a worker sent as text."""
    changes: dict[str, Any] = {"unsupported": dict(labels.unsupported)}
    for key, text in pairs.items():
        if key.startswith("unsupported."):
            changes["unsupported"][op_named(key.removeprefix("unsupported.")).name] = text
        else:
            changes[key] = _parse(key, text)
    return msgspec.structs.replace(labels, **changes)


def _limb_limits(text: str) -> tuple[int, ...]:
    bounds = [parse_integer(part) for part in text.split(",") if part.strip()]
    if not all(0 < bound <= 1 << 64 for bound in bounds):
        raise InputError(f"limb_bounds must be from 1 to 2^64, not {text!r}.")
    return tuple(bound - 1 for bound in bounds)


def _parse(key: str, text: str) -> object:
    if key not in Labels.__struct_fields__ or key == "unsupported":
        raise unknown("label", key, Labels.__struct_fields__)
    if key == "limb_bounds":
        _limb_limits(text)
    if key in _TEXTS:
        return text
    if key == "excluded_scalars":
        return tuple(map(str, parse_scalar_names(text)))
    if key == "variable_time":
        return tuple(op_named(op).name for op in text.split(",") if op.strip())
    if key == "public_results":
        return tuple(name.strip() for name in text.split(",") if name.strip())
    if key in ("word_bits", "max_additions", "radix", "value_bound"):
        if not (text.isascii() and text.isdigit() and len(text) < 10):
            raise InputError(f"the label {key} must be a whole number, not {text!r}.")
        return int(text)
    if text.lower() == "unknown" and key in ("constant_time", "canonical"):
        return None
    if text.lower() not in _TRUTHS:
        raise InputError(f"the label {key} must be yes or no, not {text!r}.")
    return _TRUTHS[text.lower()]
