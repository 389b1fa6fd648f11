"""A curve variant's name, taken apart."""

import re
from dataclasses import dataclass, replace

from fieldgen.spec import UnknownVariantError

STARTS = ("tuned", "tuned-var")
COORDINATES = (
    "affine",
    "affine-div",
    "projective",
    "jacobian",
    "chudnovsky",
    "modified",
    "lopez-dahab",
)
OPTIONS = ("glv", "subgroup", "lazy", "fused", "generic-a", "rescale-a")
WIDTHS = range(2, 9)

_METHODS = {
    "double-add": ("double-add", 0),
    "ladder": ("ladder", 0),
    "naf": ("wnaf", 2),
    "tnaf": ("wtnaf", 2),
}
_WINDOWED = re.compile(r"(wnaf|wtnaf|fixed-window|base-comb|base-window)(\d*)")

GRAMMAR = (
    f"A curve's variant joins with + any of: {' or '.join(STARTS)}; coordinates "
    f"({', '.join(COORDINATES)}); a method ({', '.join(_METHODS)}, wnafN, wtnafN, fixed-windowN); "
    f"a table for the base point (base-combN, base-windowN); {', '.join(OPTIONS)}; "
    "and the tokens of a field variant"
)


@dataclass(frozen=True)
class GroupVariant:
    """An empty string or a zero width is a choice that is still open."""

    start: str = ""
    coordinates: str = ""
    method: str = ""
    width: int = 0
    base: str = ""
    base_width: int = 0
    options: frozenset[str] = frozenset()
    field: str = ""

    @property
    def constant_time(self) -> bool:
        regular = self.method in ("fixed-window", "ladder")
        return regular and not self.coordinates.startswith("affine") and self.start != "tuned-var"

    @property
    def is_for_curves(self) -> bool:
        return bool(self.coordinates or self.method or self.base or self.options)


def parse(variant: str) -> GroupVariant:
    """Tokens that are not a curve's are left to the field."""
    recipe, others = GroupVariant(), []
    for token in variant.split("+"):
        windowed = _WINDOWED.fullmatch(token)
        if token in STARTS:
            recipe = replace(recipe, start=_once(recipe.start, token))
        elif token in COORDINATES:
            recipe = replace(recipe, coordinates=_once(recipe.coordinates, token))
        elif token in OPTIONS:
            recipe = replace(recipe, options=recipe.options | {token})
        elif windowed and token.startswith("base-"):
            base = _once(recipe.base, windowed[1])
            recipe = replace(recipe, base=base, base_width=_width(windowed))
        elif windowed or token in _METHODS:
            method, width = (windowed[1], _width(windowed)) if windowed else _METHODS[token]
            recipe = replace(recipe, method=_once(recipe.method, method), width=width)
        elif token:
            others.append(token)
        else:
            raise UnknownVariantError(f"{variant!r} has an empty token. {GRAMMAR}.")
    return replace(recipe, field="+".join(others))


def _once(earlier: str, token: str) -> str:
    if earlier:
        raise UnknownVariantError(f"{earlier} and {token} make the same choice; name one of them")
    return token


def _width(token: re.Match[str]) -> int:
    if token[2] and int(token[2]) not in WIDTHS:
        raise UnknownVariantError(
            f"{token[0]}: the width must be from {WIDTHS[0]} to {WIDTHS[-1]}, or left out"
        )
    return int(token[2] or 0)
